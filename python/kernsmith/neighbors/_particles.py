"""Particles from files."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from .. import _core
from .._arguments import names
from .._core import Array

if TYPE_CHECKING:
    from .._hints import DeviceLike, DTypeLike, Text


class Particles(NamedTuple):
    """`sets` tells which rows each of PySPH's sets has."""

    points: Array
    h: Array | None
    sets: dict[str, slice]


def load(
    path: Text, *, columns: Sequence[str] | str = (), dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Particles:
    """Reads a .npy, a text table, or PySPH's .npz output, of which "FILE.npz:fluid,wall" picks sets.

    `columns` says what the columns are: "x", "y", "z", "h", or "-" to pass over one. Nothing in the file is run.
    """
    points, h, sizes = _core.load_particles(path, device, names(columns), dtype)
    ends = itertools.accumulate(sizes.values())
    return Particles(points, h, {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)})
