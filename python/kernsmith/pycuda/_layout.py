"""How an array's elements lie in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._context import home

if TYPE_CHECKING:
    from .._hints import DType


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    forc: bool

    def __getitem__(self, name: Any) -> Any:
        return getattr(self, name.lower()) if isinstance(name, str) else tuple(self)[name]


def is_number(dtype: DType) -> bool:
    """Whether a kernsmith array can hold it. Anything else is kept as bytes, along a last axis."""
    return dtype.char in "?bhilqBHILQefdFD" and dtype.isnative


def axes_in_memory(array: Any) -> list[int]:
    """From the slowest to the fastest."""
    if array.flags.c_contiguous:
        return list(range(array.ndim))
    return sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis]))


def dense_strides(shape: Sequence[int], itemsize: int, axes: Sequence[int]) -> tuple[int, ...]:
    strides = [0] * len(shape)
    for axis in reversed(axes):
        strides[axis], itemsize = itemsize, itemsize * max(shape[axis], 1)
    return tuple(strides)


def splay(n: int, dev: Any = None) -> tuple[tuple[int, int], tuple[int, int, int]]:
    """A grid and a block for a kernel that strides over `n` elements."""
    units = (home() if dev is None else dev._home).info.compute_units
    return (min(max(-(-n // 128), 1), 32 * units), 1), (128, 1, 1)


def is_dense(array: Any) -> bool:
    """Whether its elements fill their memory, with the axes in any order."""
    size = array.itemsize
    for stride, extent in sorted(zip(array.strides, array.shape, strict=True)):
        if extent > 1 and stride != size:
            return bool(array.size == 0)
        size *= extent
    return True
