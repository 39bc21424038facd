"""Single searches, each with an index that is made for it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._arguments import device_of, on_device
from .._core import Array
from .._errors import ArgumentError
from ._index import Box, Index, Lists, Nearest

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike


def _both_sets(
    points: ArrayLike,
    queries: ArrayLike | None,
    box: Box,
    device: DeviceLike | None,
    radius: float | None = None,
    h: ArrayLike | None = None,
    radius_scale: float = 2.0,
    query_h: ArrayLike | None = None,
) -> tuple[Index, Index | Array | None]:
    home = device_of((points, queries), device)
    taken = on_device(points, home)
    asking = None if queries is None else on_device(queries, home)
    if asking is None and query_h is not None:
        raise ArgumentError("query_h is the h of the queries, and there are none")
    # Neither set is rounded.
    if asking is not None and asking.dtype == np.float64 and taken.dtype in (np.float32, np.float16):
        taken = taken.astype(np.float64)
    index = Index(taken, radius, h=h, radius_scale=radius_scale, box=box)
    if asking is None or query_h is None:
        return index, asking
    try:
        return index, Index(asking.astype(index.dtype), h=query_h, radius_scale=radius_scale, box=box)
    except ArgumentError as error:
        raise ArgumentError(f"among the queries, {error}") from None


def search(
    points: ArrayLike,
    radius: float | None = None,
    *,
    h: ArrayLike | None = None,
    radius_scale: float = 2.0,
    queries: ArrayLike | None = None,
    query_h: ArrayLike | None = None,
    box: Box = None,
    sorted: bool = False,
    device: DeviceLike | None = None,
) -> Lists:
    """The neighbors among `points` of each of `queries`, which by default are the points themselves.

    j is a neighbor of i if their distance is strictly below `radius`, or `radius_scale * max(h_i, h_j)`. Queries have
    an h only with `query_h`. `box` is as for an Index. Each list is in ascending order if `sorted`.
    """
    index, asking = _both_sets(points, queries, box, device, radius, h, radius_scale, query_h)
    return index.search(asking, sorted=sorted)


def count(
    points: ArrayLike,
    radius: float | None = None,
    *,
    h: ArrayLike | None = None,
    radius_scale: float = 2.0,
    queries: ArrayLike | None = None,
    query_h: ArrayLike | None = None,
    box: Box = None,
    device: DeviceLike | None = None,
) -> Array:
    """The lengths of the lists that `search` would give."""
    index, asking = _both_sets(points, queries, box, device, radius, h, radius_scale, query_h)
    return index.count(asking)


def nearest(
    points: ArrayLike, k: int, *, queries: ArrayLike | None = None, box: Box = None, device: DeviceLike | None = None
) -> Nearest:
    """The `k` points nearest to each of `queries`, which by default are the points themselves."""
    index, asking = _both_sets(points, queries, box, device)
    return index.nearest(k, asking)
