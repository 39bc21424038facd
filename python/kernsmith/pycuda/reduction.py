"""`pycuda.reduction`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import kernsmith as ks

from ._array import Allocator, GPUArray
from ._binding import Binding
from ._context import Stream, home
from ._errors import compiling
from ._functions import Function
from ._memory import BYTE, mem_alloc
from ._types import dtype_to_ctype
from .compiler import SourceModule, compiler_options
from .elementwise import HEADER, Arguments, declared, leading_array, with_declared_types


def folding_options(dtype: Any, preamble: str, options: Sequence[str] | None, name: str) -> dict[str, Any]:
    typed = {"dtype": dtype} if np.dtype(dtype).kind in "biuf" else {"type": dtype_to_ctype(dtype)}
    return {**typed, **compiler_options(options or None), "preamble": HEADER + preamble, "name": name}


class ReductionKernel:
    """Folds `map_expr` over each index `i` of its first array, with `reduce_expr` of `a` and `b`."""

    def __init__(
        self,
        dtype_out: Any,
        neutral: object,
        reduce_expr: str,
        map_expr: str | None = None,
        arguments: Arguments | None = None,
        name: str = "reduce_kernel",
        keep: bool = False,
        options: Sequence[str] | None = None,
        preamble: str = "",
        allocator: Allocator | None = None,
    ) -> None:
        self.dtype_out = np.dtype(dtype_out)
        self._map, self._allocator = map_expr or "in[i]", allocator
        parameters = declared(arguments or f"const {dtype_to_ctype(dtype_out)} *in")
        # A kernel that does nothing tells the parameters' types.
        self._signature: Callable[[], Function] = lambda: SourceModule(
            f"{HEADER}{preamble}\n__global__ void {name}({parameters}) {{}}", options=options
        ).get_function(name)
        self._signatures: dict[ks.Device, Function] = {}
        with compiling():
            self._fold = ks.Reduction(
                parameters, self._map, reduce_expr, neutral, **folding_options(dtype_out, preamble, options, name)
            )

    def __call__(
        self, *args: Any, stream: Stream | None = None, out: GPUArray | None = None, allocator: Allocator | None = None
    ) -> GPUArray:
        if home() not in self._signatures:
            self._signatures[home()] = self._signature()
        kernel, parameters = self._signatures[home()]._kernel, self._signatures[home()]._parameters
        binding = Binding(kernel, parameters, with_declared_types(parameters, args))
        count = leading_array(kernel.name, self._map, parameters, args).size
        with compiling():
            result = self._fold(*binding.arguments, count=count)
        if result.nbytes != self.dtype_out.itemsize:
            raise ks.ArgumentError(
                f"{self.dtype_out} has {self.dtype_out.itemsize} bytes, and its type in C {result.nbytes}"
            )
        total = GPUArray._over(
            result.ravel().view(BYTE) if self.dtype_out.kind == "V" else result, self.dtype_out, mem_alloc
        )
        if out is None and (allocator := allocator or self._allocator) is not None:
            out = GPUArray((), self.dtype_out, allocator)
        if out is None:
            return total
        if out.size != 1 or out.dtype != self.dtype_out:
            raise ks.ArgumentError(f"`out` must be one {self.dtype_out}, and is {out.dtype} with shape {out.shape}")
        return out.fill(total)
