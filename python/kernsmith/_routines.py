"""NumPy's functions that are a few steps over the compiled ones."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._core import Array
from ._errors import ArgumentError
from ._interop import asarray, operand

if TYPE_CHECKING:
    from ._hints import ArrayLike, DeviceLike, DTypeLike, ShapeLike, Text


def array(
    object: ArrayLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None, copy: bool | None = True
) -> Array:
    """As `asarray`, but by default a copy."""
    return asarray(object, dtype, device=device, copy=copy)


def copy(a: ArrayLike) -> Array:
    """A new contiguous array."""
    return asarray(a, copy=True)


def full(
    shape: ShapeLike, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Array:
    """As `numpy.full`."""
    if isinstance(fill_value, Array | _core.Scalar):
        fill_value = asarray(fill_value)
        dtype, device = fill_value.dtype if dtype is None else dtype, device or fill_value.device
    result = _core.empty(shape, np.asarray(fill_value).dtype if dtype is None else dtype, device=device)
    result[...] = fill_value
    return result


def full_like(
    a: ArrayLike,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """With the shape, type and device of `a`, in C order."""
    result = _core.empty_like(a, dtype, shape=shape, device=device)
    result[...] = fill_value
    return result


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """As `numpy.arange`. It takes no memory inside an expression."""
    bounds: Any = (0, start, step) if stop is None else (start, stop, step)
    if all(isinstance(each, int | np.integer) for each in bounds):
        return _core.whole_range(bounds[0], bounds[1], bounds[2], "int64" if dtype is None else dtype, device)
    return _core.real_range(bounds[0], bounds[1], bounds[2], "float64" if dtype is None else dtype, device)


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """As `numpy.linspace`."""
    if not endpoint and num > 0:
        stop = start + (stop - start) / num * (num - 1)
    return _core.evenly(start, stop, num, "float64" if dtype is None else dtype, device)


def eye(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None
) -> Array:
    """As `numpy.eye`."""
    if N < 0 or (M or 0) < 0:
        raise ArgumentError(f"the shape ({N}, {M or N}) has a negative extent")
    rows, columns = arange(N, device=device), arange(N if M is None else M, device=device)
    return _core.equal(rows[:, None] + k, columns).astype("float64" if dtype is None else dtype)


def meshgrid(*axes: ArrayLike, indexing: str = "xy") -> tuple[Array, ...]:
    """As `numpy.meshgrid`, but read-only views."""
    if indexing not in ("xy", "ij"):
        raise ArgumentError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    lines = [asarray(axis).reshape([-1 if k == i else 1 for k in range(len(axes))]) for i, axis in enumerate(axes)]
    grids = [_core.broadcast_to(line, [each.size for each in lines]) for line in lines]
    return tuple(grid.swapaxes(0, 1) if indexing == "xy" and len(axes) > 1 else grid for grid in grids)


def reshape(a: ArrayLike, shape: ShapeLike) -> Array:
    """As `numpy.reshape`."""
    return asarray(a).reshape(shape)


def ravel(a: ArrayLike) -> Array:
    """As `numpy.ravel`."""
    return asarray(a).ravel()


def transpose(a: ArrayLike, axes: ShapeLike | None = None) -> Array:
    """As `numpy.transpose`."""
    return asarray(a).transpose(axes)


def roll(a: ArrayLike, shift: int | Sequence[int], axis: int | Sequence[int] | None = None) -> Array:
    """As `numpy.roll`."""
    x = asarray(a)
    if axis is None:
        return roll(x.ravel(), shift, 0).reshape(x.shape)
    for amount, along in np.broadcast(shift, axis):
        x = _core.roll_along(x, amount, along)
    return x


def diff(a: ArrayLike, n: int = 1, axis: int = -1) -> Array:
    """As `numpy.diff`."""
    if n < 0:
        raise ArgumentError(f"the order of a difference is at least 0, not {n}")
    x = asarray(a).swapaxes(axis, -1)
    for _ in range(n):
        x = (_core.not_equal if x.dtype == bool else _core.subtract)(x[..., 1:], x[..., :-1])
    return x.swapaxes(axis, -1)


def round(a: ArrayLike, decimals: int = 0, out: Array | None = None) -> Array:
    """As `numpy.round`."""
    x, scale = asarray(a), 10.0 ** abs(decimals)
    if decimals >= 0 and x.dtype.kind in "biu":
        return _core.add(x, False, out)
    result = _core.rint(x * scale) / scale if decimals >= 0 else _core.rint(x / scale) * scale
    return _core.multiply(result.astype(x.dtype), True, out)


def outer(a: ArrayLike, b: ArrayLike) -> Array:
    """As `numpy.outer`."""
    return _core.multiply(
        a.reshape(-1, 1) if isinstance(a, Array) else np.reshape(a, (-1, 1)),
        b.ravel() if isinstance(b, Array) else np.ravel(b),
    )


def sort(a: ArrayLike, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Array:
    """As `numpy.sort`, always stable."""
    return _core.sorted_along(ravel(a), 0) if axis is None else _core.sorted_along(a, axis)


def argsort(
    a: ArrayLike, axis: int | None = -1, kind: str | None = None, order: None = None, *, stable: bool | None = None
) -> Array:
    """As `numpy.argsort`, always stable."""
    if order is not None:
        raise ArgumentError("an array has no fields to order by")
    return _core.order_along(ravel(a), 0) if axis is None else _core.order_along(a, axis)


def bincount(x: ArrayLike, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """As `numpy.bincount`. It waits for the device, to learn the largest element."""
    return _core.count(x, minlength) if weights is None else _core.count_weighted(x, weights, minlength)


def histogram(a: ArrayLike, bins: ArrayLike = 10, range: tuple[float, float] | None = None) -> tuple[Array, Array]:
    """As `numpy.histogram`: the counts and the edges."""
    if isinstance(bins, int | np.integer):
        counts, edges = _core.count_in_range(a, operator.index(bins), *(range or (None, 0.0)))
    else:
        counts, edges = _core.count_between(a, bins)
    return counts, edges


def count_nonzero(a: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> Array:
    """As `numpy.count_nonzero`."""
    return _core.not_equal(a, 0).sum(axis, keepdims=keepdims)


def argwhere(a: ArrayLike) -> Array:
    """As `numpy.argwhere`."""
    return _core.stack(_core.nonzero(a), 1)


def isclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Array:
    """As `numpy.isclose`."""
    home = a.device if isinstance(a, Array) else b.device if isinstance(b, Array) else None
    x, y = (each if isinstance(each, Array) else operand(each, home) for each in (a, b))
    y = y if y.dtype.kind in "fc" else y.astype("float64")
    close = (_core.less_equal(abs(x - y), atol + rtol * abs(y)) & _core.isfinite(y)) | _core.equal(x, y)
    return close | (_core.isnan(x) & _core.isnan(y)) if equal_nan else close


def allclose(a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """As `numpy.allclose`. It waits for the device."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def savez(path: Text, **arrays: ArrayLike) -> None:
    """Writes several arrays to a .npz, whole or not at all."""
    _core.save_several(os.fspath(path), {name: asarray(each) for name, each in arrays.items()})
