"""A set of particles, arranged for searches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import on_device
from .._core import Array, Device, Scalar
from .._errors import ArgumentError
from .._interop import asarray

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike, DType

Box = float | Sequence[float | Sequence[float] | None] | None


class Lists(NamedTuple):
    """The neighbors of query `i` are `indices[offsets[i]:offsets[i + 1]]`. Offsets are int64, and indices int32."""

    offsets: Array
    indices: Array


class Nearest(NamedTuple):
    """A row for each query, the nearest first, and of two at one distance the lower index first."""

    distances: Array
    indices: Array


def _period(axis: Any) -> Any:
    if axis is None:
        return 0.0
    if np.shape(axis) != (2,):
        return axis
    if not axis[0] < axis[1]:
        raise ArgumentError(f"the box has an axis from {axis[0]} to {axis[1]}; expected the lower end first")
    return float(axis[1]) - float(axis[0])


def _periods(box: Any, points: Array) -> Any:
    if box is None:
        return []
    if isinstance(box, str) or not np.iterable(box):
        return [box]
    periods = [_period(axis) for axis in (np.asarray(box) if isinstance(box, Array) else box)]
    if len(periods) < 2 and points.ndim == 2 and points.shape[1] != len(periods):
        raise ArgumentError(f"the box has {len(periods)} periods, and the points have {points.shape[1]} coordinates")
    return periods


class Index:
    """One set of particles. Any two sets with the same type, dimension and box can search each other.

    `points` is n by 1, 2 or 3. A particle reaches as far as `radius`, or `radius_scale` times its `h`, and two are
    neighbors if their distance is strictly below the greater reach. A set with neither will do as queries and for
    `nearest`. `box` gives the period of each axis, as a length or as `(low, high)`, with None for an open axis; one
    number is for all axes.

    Where a method takes `queries`, they are another Index or plain points, and by default this set's own particles.
    """

    def __init__(
        self,
        points: ArrayLike,
        radius: float | None = None,
        *,
        h: ArrayLike | None = None,
        radius_scale: float = 2.0,
        box: Box = None,
        device: DeviceLike | None = None,
    ) -> None:
        taken = asarray(points, device=device)
        lengths = None if h is None else on_device(h, taken.device)
        periods = _periods(box, taken)
        options = {"radius": radius, "h": lengths, "radius_scale": radius_scale, "box": periods}
        if any(isinstance(number, Scalar) for number in (radius, radius_scale, *periods)):
            raise ArgumentError("an index cannot follow a Scalar as its radius, radius_scale or box; its h can be one")
        self._native = _core.NeighborIndex(taken, options)

    def update(self, points: ArrayLike, h: ArrayLike | None = None) -> None:
        """Takes new positions, and a new `h`, or else what the last one holds now. A plan can record it."""
        self._native.move(on_device(points, self.device), None if h is None else on_device(h, self.device), True)

    def refit(self, points: ArrayLike, h: ArrayLike | None = None) -> None:
        """As `update`, for particles that have moved little: it keeps their order, which is quicker and as exact."""
        self._native.move(on_device(points, self.device), None if h is None else on_device(h, self.device), False)

    def count(self, queries: Index | ArrayLike | None = None) -> Array:
        """The number of neighbors of each query."""
        return self._native.count(self._asking(queries))

    def search(
        self, queries: Index | ArrayLike | None = None, *, sorted: bool = False, out: tuple[Array, Array] | None = None
    ) -> Lists:
        """Each list is in ascending order if `sorted`.

        `out` is offsets and indices to fill, where the indices may have room to spare. A plan needs that.
        """
        if out is None:
            return Lists(*self._native.search(self._asking(queries), bool(sorted)))
        if not isinstance(out, tuple | list) or len(out) != 2 or not all(isinstance(each, Array) for each in out):
            raise ArgumentError("out must be a pair of kernsmith arrays: the offsets and the indices")
        self._native.search_into(out[0], out[1], self._asking(queries), bool(sorted))
        return Lists(*out)

    def nearest(self, k: int, queries: Index | ArrayLike | None = None) -> Nearest:
        """The `k` nearest to each query, whatever the reach."""
        return Nearest(*self._native.nearest(k, self._asking(queries)))

    def order(self) -> Array:
        """The particles along a space-filling curve. `x[order]` keeps neighbors close in memory."""
        return self._native.order()

    @property
    def dimensions(self) -> int:
        """1, 2 or 3."""
        return self._native.dimensions

    @property
    def dtype(self) -> DType:
        """float32 or float64."""
        return self._native.dtype

    @property
    def device(self) -> Device:
        """Where its particles are."""
        return self._native.device

    def __len__(self) -> int:
        return self._native.size()

    def __repr__(self) -> str:
        return f"<Index of {len(self)} particles in {self.dimensions}-D, {self.dtype}, on {self.device.id}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("an Index cannot be pickled or copied; make a new one from the points")

    def _asking(self, queries: Index | ArrayLike | None) -> Any:
        if queries is None:
            return None
        return queries._native if isinstance(queries, Index) else on_device(queries, self.device)
