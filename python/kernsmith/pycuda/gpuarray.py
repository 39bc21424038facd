"""`pycuda.gpuarray`. Its operations run in the order of the default queue, whatever stream they are given."""

# Scripts import these names from here too.
# ruff: noqa: F401
from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import kernsmith as ks

from ._array import Allocator, GPUArray, deliver, elements_of, to_gpu, to_gpu_async
from ._context import Stream, home
from ._layout import splay
from ._types import vec

empty = GPUArray


def zeros(shape: Any, dtype: Any = np.float64, allocator: Allocator | None = None, order: str = "C") -> GPUArray:
    return _cleared(GPUArray(shape, dtype, allocator, order=order))


def ones(shape: Any, dtype: Any = np.float64, allocator: Allocator | None = None, order: str = "C") -> GPUArray:
    return GPUArray(shape, dtype, allocator, order=order).fill(1)


def _cleared(array: GPUArray) -> GPUArray:
    array._array[...] = 0 if array.dtype != bool else False
    return array


def empty_like(other_ary: Any, dtype: Any = None, order: str = "K") -> GPUArray:
    if isinstance(other_ary, GPUArray):
        return other_ary._new_like_me(dtype, order)
    in_f = order == "F" or (order != "C" and other_ary.flags.fnc)
    return GPUArray(other_ary.shape, other_ary.dtype if dtype is None else dtype, order="F" if in_f else "C")


def zeros_like(other_ary: Any, dtype: Any = None, order: str = "K") -> GPUArray:
    return _cleared(empty_like(other_ary, dtype, order))


def ones_like(other_ary: Any, dtype: Any = None, order: str = "K") -> GPUArray:
    return empty_like(other_ary, dtype, order).fill(1)


def arange(*args: Any, dtype: Any = None, stream: Stream | None = None, **bounds: Any) -> GPUArray:
    """`arange([start,] stop[, step][, dtype])`."""
    if args and isinstance(args[-1], np.dtype | type):
        args, dtype = args[:-1], args[-1]
    names = ("stop",) if len(args) == 1 and "stop" not in bounds else ("start", "stop", "step")
    given = {"start": 0, "step": 1, **dict(zip(names, args, strict=False)), **bounds}
    return deliver(ks.arange(given["start"], given["stop"], given["step"], dtype, device=home()))


def _first_array(*values: Any) -> GPUArray | None:
    return next((each for each in values if isinstance(each, GPUArray) and each.shape), None)


def _apply(
    function: Callable[..., ks.Array], *operands: Any, out: GPUArray | None, allocator: Allocator | None = None
) -> GPUArray:
    first, *others = map(elements_of, operands)
    if not [each for each in operands if isinstance(each, GPUArray)]:
        first = ks.asarray(first, device=home())
    return deliver(function(first, *others), _first_array(*operands), out, allocator)


def where(
    criterion: Any, then_: Any, else_: Any, out: GPUArray | None = None, stream: Stream | None = None
) -> GPUArray:
    return _apply(ks.where, criterion, then_, else_, out=out)


def if_positive(
    criterion: GPUArray, then_: Any, else_: Any, out: GPUArray | None = None, stream: Stream | None = None
) -> GPUArray:
    return _apply(lambda test, a, b: ks.where(test > 0, a, b), criterion, then_, else_, out=out)


def maximum(a: Any, b: Any, out: GPUArray | None = None, stream: Stream | None = None) -> GPUArray:
    return _apply(ks.fmax, a, b, out=out)


def minimum(a: Any, b: Any, out: GPUArray | None = None, stream: Stream | None = None) -> GPUArray:
    return _apply(ks.fmin, a, b, out=out)


def logical_and(x1: Any, x2: Any, /, out: GPUArray | None = None, *, allocator: Allocator | None = None) -> GPUArray:
    return _apply(ks.logical_and, x1, x2, out=out, allocator=allocator)


def logical_or(x1: Any, x2: Any, /, out: GPUArray | None = None, *, allocator: Allocator | None = None) -> GPUArray:
    return _apply(ks.logical_or, x1, x2, out=out, allocator=allocator)


def logical_not(x: Any, /, out: GPUArray | None = None, *, allocator: Allocator | None = None) -> GPUArray:
    return _apply(ks.logical_not, x, out=out, allocator=allocator)


def _flat(array: GPUArray) -> ks.Array:
    """Positions count through its memory."""
    flat: ks.Array = elements_of(array.ravel())
    return flat


def _picked(array: GPUArray, indices: GPUArray, offset: int = 0) -> ks.Array:
    return _flat(array)[offset:][elements_of(indices)]


def take(a: GPUArray, indices: GPUArray, out: GPUArray | None = None, stream: Stream | None = None) -> GPUArray:
    return deliver(_picked(a, indices), out=out, allocator=a.allocator)


def multi_take(
    arrays: Sequence[GPUArray], indices: GPUArray, out: Sequence[GPUArray] | None = None, stream: Stream | None = None
) -> list[GPUArray]:
    return [take(array, indices, out[i] if out else None) for i, array in enumerate(arrays)]


def _scattered(
    values: Sequence[ks.Array], indices: GPUArray, shape: Any, out: Sequence[GPUArray] | None
) -> Sequence[GPUArray]:
    targets = out or [zeros(shape, each.dtype) for each in values]
    for target, each in zip(targets, values, strict=True):
        _flat(target)[elements_of(indices)] = each
    return targets


def multi_put(
    arrays: Sequence[GPUArray],
    dest_indices: GPUArray,
    dest_shape: Any = None,
    out: Sequence[GPUArray] | None = None,
    stream: Stream | None = None,
) -> Sequence[GPUArray]:
    return _scattered([_flat(array)[: dest_indices.size] for array in arrays], dest_indices, dest_shape, out)


def multi_take_put(
    arrays: Sequence[GPUArray],
    dest_indices: GPUArray,
    src_indices: GPUArray,
    dest_shape: Any = None,
    out: Sequence[GPUArray] | None = None,
    stream: Stream | None = None,
    src_offsets: Sequence[int] | None = None,
) -> Sequence[GPUArray]:
    values = [_picked(array, src_indices, src_offsets[i] if src_offsets else 0) for i, array in enumerate(arrays)]
    return _scattered(values, dest_indices, dest_shape, out)


def concatenate(arrays: Sequence[GPUArray], axis: int = 0, allocator: Allocator | None = None) -> GPUArray:
    return deliver(ks.concatenate(map(elements_of, arrays), axis), allocator=allocator or arrays[0].allocator)


def stack(arrays: Sequence[GPUArray], axis: int = 0, allocator: Allocator | None = None) -> GPUArray:
    return deliver(ks.stack(map(elements_of, arrays), axis), allocator=allocator or arrays[0].allocator)


transpose = GPUArray.transpose
reshape = GPUArray.reshape
any = GPUArray.any
all = GPUArray.all


def _total(terms: ks.Array, like: GPUArray, dtype: Any, allocator: Allocator | None) -> GPUArray:
    """It has the type of its terms, unless they are bools."""
    return deliver(
        terms.sum(dtype=terms.dtype if dtype is None and terms.dtype != bool else dtype), like, allocator=allocator
    )


def sum(a: GPUArray, dtype: Any = None, stream: Stream | None = None, allocator: Allocator | None = None) -> GPUArray:
    return _total(elements_of(a), a, dtype, allocator)


def subset_sum(
    subset: GPUArray, a: GPUArray, dtype: Any = None, stream: Stream | None = None, allocator: Allocator | None = None
) -> GPUArray:
    return _total(_picked(a, subset), a, dtype, allocator)


def dot(
    a: GPUArray, b: GPUArray, dtype: Any = None, stream: Stream | None = None, allocator: Allocator | None = None
) -> GPUArray:
    """The sum of the elementwise product, for any shape."""
    if a.size != b.size:
        raise ks.ArgumentError(f"dot: the shapes {a.shape} and {b.shape} differ in size")
    return _total(elements_of(a) * elements_of(b) if a.shape == b.shape else _flat(a) * _flat(b), a, dtype, allocator)


def subset_dot(
    subset: GPUArray,
    a: GPUArray,
    b: GPUArray,
    dtype: Any = None,
    stream: Stream | None = None,
    allocator: Allocator | None = None,
) -> GPUArray:
    return _total(_picked(a, subset) * _picked(b, subset), a, dtype, allocator)


def _extreme(elements: ks.Array, sign: int) -> GPUArray:
    """As in PyCUDA, NaN loses."""
    if elements.dtype.kind == "f":
        elements = ks.fmax(elements, -np.inf) if sign > 0 else ks.fmin(elements, np.inf)
    return deliver(elements.max() if sign > 0 else elements.min())


def max(a: GPUArray, stream: Stream | None = None) -> GPUArray:
    return _extreme(elements_of(a), 1)


def min(a: GPUArray, stream: Stream | None = None) -> GPUArray:
    return _extreme(elements_of(a), -1)


def subset_max(subset: GPUArray, a: GPUArray, stream: Stream | None = None) -> GPUArray:
    return _extreme(_picked(a, subset), 1)


def subset_min(subset: GPUArray, a: GPUArray, stream: Stream | None = None) -> GPUArray:
    return _extreme(_picked(a, subset), -1)
