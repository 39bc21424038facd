"""`pycuda.scan`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

import kernsmith as ks

from ._array import Allocator, GPUArray
from ._errors import compiling
from ._types import dtype_to_ctype, vec
from .reduction import folding_options

# Without a neutral value, each total says whether it has a value yet.
_WITHOUT_NEUTRAL = """
struct ks_maybe {{ {type} value; bool is_set; }};
__device__ inline ks_maybe ks_some({type} value) {{ return {{value, true}}; }}
__device__ inline ks_maybe ks_none() {{ return {{}}; }}
__device__ inline {type} ks_scanned({type} a, {type} b) {{ return ({combine}); }}
"""


class InclusiveScanKernel:
    """Running totals under `scan_expr` of `a` and `b`, the earlier first."""

    _is_exclusive = False

    def __init__(
        self,
        dtype: Any,
        scan_expr: str,
        neutral: object = None,
        name_prefix: str = "scan",
        options: Sequence[str] | None = None,
        preamble: str = "",
        devices: object = None,
    ) -> None:
        self.dtype, c_type = np.dtype(dtype), dtype_to_ctype(dtype)
        if neutral is None and self._is_exclusive:
            raise ks.ArgumentError("an exclusive scan needs its neutral value")
        if neutral is None and scan_expr.replace(" ", "") == "a+b" and self.dtype.kind != "V":
            neutral = 0
        keywords, value = folding_options(dtype, preamble, options, name_prefix), "input[i]"
        self._is_wrapped = neutral is None
        if self._is_wrapped:
            keywords.update(
                type="ks_maybe", preamble=keywords["preamble"] + _WITHOUT_NEUTRAL.format(type=c_type, combine=scan_expr)
            )
            value, neutral = "ks_some(input[i])", "ks_none()"
            scan_expr = "!a.is_set ? b : !b.is_set ? a : ks_some(ks_scanned(a.value, b.value))"
        with compiling():
            self._scan = ks.Scan(f"const {c_type}* input", value, scan_expr, neutral, **keywords)

    def __call__(
        self,
        input_ary: GPUArray,
        output_ary: Any = None,
        allocator: Allocator | None = None,
        stream: object = None,
        queue: object = None,
    ) -> GPUArray:
        """In place, unless `output_ary` is an array or "new"."""
        is_new = isinstance(output_ary, str) and output_ary == "new"
        output: GPUArray = (
            GPUArray(input_ary.shape, self.dtype, allocator or input_ary.allocator)
            if is_new
            else input_ary
            if output_ary is None
            else output_ary
        )
        for array in (input_ary, output):
            if array.dtype != self.dtype or array.shape != input_ary.shape:
                raise ks.ArgumentError(
                    f"a scan of {self.dtype} with shape {input_ary.shape} got {array.dtype} with shape {array.shape}"
                )
        elements = input_ary.ravel()._array
        if self.dtype in vec.type_to_scalar_and_count:
            elements = elements.view(self.dtype[0])
        with compiling():
            totals = self._scan(elements, exclusive=self._is_exclusive, count=input_ary.size)
        target = output.ravel()._array
        target[...] = ks.as_strided(totals, target.shape, (totals.strides[0], 1)[: target.ndim], 0, target.dtype)
        return output


class ExclusiveScanKernel(InclusiveScanKernel):
    """The same, with each element left out of its own total."""

    _is_exclusive = True
