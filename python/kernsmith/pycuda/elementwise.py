"""`pycuda.elementwise`."""

from __future__ import annotations

import builtins
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

import kernsmith as ks

from ._array import GPUArray
from ._context import Stream, home
from ._errors import misfit
from ._functions import Function
from ._layout import axes_in_memory, splay
from ._types import ScalarArg, VectorArg, dtype_to_ctype, parse_c_arg
from .compiler import SourceModule

Arguments = str | Sequence[VectorArg | ScalarArg]

HEADER = "#include <pycuda-complex.hpp>\n"
_PLACE = """size_t tid = threadIdx.x, total_threads = gridDim.x * (size_t)blockDim.x;
size_t cta_start = blockIdx.x * (size_t)blockDim.x;"""
# With any of these, code knows which thread it runs in.
_KNOWS_THREADS = re.compile(
    r"\b(tid|total_threads|cta_start|threadIdx|blockIdx|blockDim|gridDim|__sh\w+|__sync\w+|break)\b"
)


def declared(arguments: Arguments) -> str:
    if isinstance(arguments, str):
        return arguments.strip().rstrip(",")
    return ", ".join(each.declarator() for each in arguments)


def _loop(index: str, count: str) -> str:
    """This thread's share of the elements: on a GPU it strides, and on a CPU it is one stretch."""
    return f"""
#ifdef KS_ON_CPU
const size_t ks_each = ({count} + total_threads - 1) / total_threads, ks_first = (cta_start + tid) * ks_each;
const size_t ks_end = ks_first + ks_each < {count} ? ks_first + ks_each : {count};
for ({index} = ks_first; {index} < ks_end; ++{index})
#else
for ({index} = cta_start + tid; {index} < {count}; {index} += total_threads)
#endif
"""


def _module(parameters: str, body: str, name: str, preamble: str, options: Sequence[str] | None) -> SourceModule:
    return SourceModule(f"{HEADER}{preamble}\n__global__ void {name}({parameters}) {{\n{body}\n}}", options=options)


def get_elwise_module(
    arguments: Arguments,
    operation: str,
    name: str = "kernel",
    keep: bool = False,
    options: Sequence[str] | None = None,
    preamble: str = "",
    loop_prep: str = "",
    after_loop: str = "",
) -> SourceModule:
    """Its kernel runs on any grid. The count `n` is the last of `arguments`."""
    loop = f"{_loop('i', 'n')} {{\n{operation};\n}}"
    return _module(
        declared(arguments), f"{_PLACE} size_t i;\n{loop_prep};\n{loop}\n{after_loop};", name, preamble, options
    )


def get_elwise_kernel(arguments: Arguments, operation: str, name: str = "kernel", **keywords: Any) -> Function:
    """A prepared function, which takes the count after `arguments`."""
    listed = [
        *(map(parse_c_arg, arguments.split(",")) if isinstance(arguments, str) else arguments),
        ScalarArg(np.uintp, "n"),
    ]
    return (
        get_elwise_module(listed, operation, name, **keywords)
        .get_function(name)
        .prepare([each.struct_char for each in listed])
    )


def with_declared_types(parameters: Sequence[ks.Parameter], args: Sequence[Any]) -> list[Any]:
    """Here PyCUDA converts a number to its parameter's type."""
    is_number = [each.kind == "value" and each.lanes == 1 for each in parameters] + [False] * len(args)
    return [
        value.item() if plain and isinstance(value, np.number | np.bool_) else value
        for value, plain in zip(args, is_number, strict=False)
    ]


def leading_array(
    name: str, code: str, parameters: Sequence[ks.Parameter], args: Sequence[Any], *, counts: bool = True
) -> Any:
    """The first array, which gives the count. The others that `code` uses at `i` must go with it."""
    arrays = [
        (parameter, value)
        for parameter, value in zip(parameters, args, strict=False)
        if parameter.kind == "pointer" and hasattr(value, "shape") and not isinstance(value, np.generic)
    ]
    if not arrays:
        raise ks.ArgumentError(f"cannot launch '{name}': it needs an array, which gives the count")
    first, leader = arrays[0]
    for parameter, value in arrays[1:]:
        if not isinstance(value, GPUArray) or not re.search(rf"\b{re.escape(parameter.name)}\s*\[\s*i\s*\]", code):
            continue
        start = f"in a launch of '{name}', the parameter '{parameter.name}' has"
        if counts and value.nbytes < leader.size * parameter.size and not re.search(r"\bif\b|\?", code):
            raise ks.ArgumentError(f"{start} {value.size} elements, and '{first.name}' has {leader.size}")
        if (
            isinstance(leader, GPUArray)
            and value.shape == leader.shape
            and not (value._array.is_contiguous and leader._array.is_contiguous)
            and axes_in_memory(value) != axes_in_memory(leader)
        ):
            misfit(f"{start} another order in memory than '{first.name}'", "`i` counts through the memory of each")
    return leader


class ElementwiseKernel:
    """Runs `operation` for each index `i` of its first array."""

    def __init__(
        self,
        arguments: Arguments,
        operation: str,
        name: str = "kernel",
        keep: bool = False,
        options: Sequence[str] | None = None,
        preamble: str = "",
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None:
        self._arguments, self._operation, self._name = declared(arguments), operation, name
        self._options, self._preamble, self._before, self._after = options, preamble, loop_prep, after_loop
        # Otherwise each thread has one element and no loop, which a CPU can vectorize.
        self._strides = bool(loop_prep or after_loop or _KNOWS_THREADS.search(operation + preamble))
        self._functions: dict[tuple[ks.Device, bool], Function] = {}

    def _function(self, use_range: bool) -> Function:
        key = home(), use_range
        if key not in self._functions:
            tail, index = (
                ("long start, long stop, long step, size_t", "long i = start + (long)ks_k * step")
                if use_range
                else ("size_t", "size_t i = ks_k")
            )
            count = "ks_n" if use_range else "n"
            if self._strides:
                loop = f"size_t ks_k; {_loop('ks_k', count)} {{ {index};\n{self._operation};\n}}"
                body = f"{_PLACE}\n{self._before};\n{loop}\n{self._after};"
            else:
                body = "size_t ks_k = blockIdx.x * (size_t)blockDim.x + threadIdx.x;"
                body += f"{index}; do {{\n{self._operation};\n}} while (0);"
            module = _module(f"{self._arguments}, {tail} {count}", body, self._name, self._preamble, self._options)
            self._functions[key] = module.get_function(self._name)
        return self._functions[key]

    def get_texref(self, name: str, use_range: bool = False) -> Any:
        return self._function(use_range)._module.get_texref(name)

    def __call__(self, *args: Any, range: Any = None, slice: Any = None, stream: Stream | None = None) -> None:
        """With `range`, `i` runs through just that; `slice` is first cut to the array, as in Python."""
        if range is not None and slice is not None:
            raise ks.ArgumentError("give a range or a slice, not both")
        use_range = range is not None or slice is not None
        function = self._function(use_range)
        parameters = function._parameters[: -4 if use_range else -1]
        if len(args) != len(parameters):
            names = ", ".join(each.name for each in parameters)
            raise ks.ArgumentError(
                f"cannot launch '{self._name}': it takes {len(parameters)} arguments ({names}), and got {len(args)}"
            )
        if range is not None:
            indices = builtins.range(range.start or 0, range.stop, range.step or 1)
        else:
            indices = builtins.range(
                leading_array(self._name, self._operation, parameters, args, counts=not use_range).size
            )
            indices = indices if slice is None else indices[slice]
        tail = (indices.start, indices.stop, indices.step, len(indices)) if use_range else (len(indices),)
        grid, block = splay(len(indices))
        geometry = {"grid": grid, "block": block} if self._strides else {"threads": len(indices)}
        function._launch([*with_declared_types(parameters, args), *tail], stream, **geometry)


def get_linear_combination_kernel(
    summand_descriptors: Sequence[tuple[bool, Any, Any]], dtype_z: Any
) -> tuple[Function, list[Any]]:
    """For `z = a0 * x0 + a1 * x1 + ...`, each term as (is_gpu_scalar, scalar_dtype, vector_dtype).

    A factor on the device comes through a texture reference; those are returned too.
    """
    arguments: list[Any] = []
    preamble, loop_prep, references = "#include <pycuda-helpers.hpp>\n", "", []
    for k, (is_on_device, factor, vector) in enumerate(summand_descriptors):
        if is_on_device:
            references.append(f"tex_a{k}")
            preamble += f"texture<{dtype_to_ctype(factor, True)}, 1> tex_a{k};\n"
            loop_prep += f"{dtype_to_ctype(factor)} a{k} = fp_tex1Dfetch(tex_a{k}, 0);"
        else:
            arguments.append(ScalarArg(factor, f"a{k}"))
        arguments.append(VectorArg(vector, f"x{k}"))
    total = " + ".join(f"a{k} * x{k}[i]" for k in range(len(summand_descriptors)))
    function = get_elwise_kernel(
        [*arguments, VectorArg(dtype_z, "z")],
        f"z[i] = {total}",
        "linear_combination",
        preamble=preamble,
        loop_prep=loop_prep,
    )
    return function, [function._module.get_texref(name) for name in references]
