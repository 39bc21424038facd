"""`pycuda.cumath`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

import kernsmith as ks

from ._array import GPUArray, deliver, elements_of
from ._context import Stream
from ._types import dtype_to_ctype


def _unary(function: Callable[[ks.Array], ks.Array], *, is_exact: bool = False) -> Callable[..., GPUArray]:
    def apply(
        array: GPUArray, stream_or_out: Any = None, *, out: GPUArray | None = None, stream: Stream | None = None
    ) -> GPUArray:
        x = elements_of(array)
        # The CPU's vector library is less exact than CUDA's, whose accuracy scripts count on.
        if not is_exact and x.dtype.char in "fF" and x.device.id == "cpu":
            result = function(x.astype(np.result_type(x.dtype, np.float64))).astype(x.dtype)
        else:
            result = function(x)
        return deliver(result, array, stream_or_out if isinstance(stream_or_out, GPUArray) else out)

    return apply


fabs, ceil, floor, sqrt = (_unary(each, is_exact=True) for each in (ks.abs, ks.ceil, ks.floor, ks.sqrt))
exp, log, log10 = map(_unary, (ks.exp, ks.log, ks.log10))
sin, cos, tan, asin, acos, atan = map(_unary, (ks.sin, ks.cos, ks.tan, ks.asin, ks.acos, ks.atan))
sinh, cosh, tanh = map(_unary, (ks.sinh, ks.cosh, ks.tanh))


def fmod(arg: GPUArray, mod: GPUArray, stream: Stream | None = None) -> GPUArray:
    return deliver(ks.fmod(elements_of(arg), elements_of(mod)), arg)


def modf(arg: GPUArray, stream: Stream | None = None) -> tuple[GPUArray, GPUArray]:
    """The fractions and the whole parts."""
    x = elements_of(arg)
    return deliver(ks.copysign(ks.where(ks.isinf(x), 0, x - ks.trunc(x)), x), arg), deliver(ks.trunc(x), arg)


@functools.cache
def _kernel(statements: str, dtype: np.dtype[Any]) -> ks.Elementwise:
    return ks.Elementwise("T* x, T* y", statements, values={"T": dtype_to_ctype(dtype)})


def _on_copies(statements: str, first: GPUArray, second: ks.Array) -> tuple[ks.Array, ks.Array]:
    dtype = np.result_type(first.dtype, np.float32)
    x, y = elements_of(first).astype(dtype), ks.broadcast_to(second, first.shape).astype(dtype)
    _kernel(statements, dtype)(x, y)
    return x, y


def frexp(arg: GPUArray, stream: Stream | None = None) -> tuple[GPUArray, GPUArray]:
    """The significands and the exponents, both floating."""
    x, y = _on_copies("int exponent; x[i] = frexp(x[i], &exponent); y[i] = exponent", arg, elements_of(arg))
    return deliver(x, arg), deliver(y, arg)


def ldexp(significand: GPUArray, exponent: GPUArray, stream: Stream | None = None) -> GPUArray:
    return deliver(_on_copies("x[i] = ldexp(x[i], (int)y[i])", significand, elements_of(exponent))[0], significand)
