"""What correlation and tracking have in common."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from typing import Any, TypeAlias

from .._core import Device
from ._images import Image, take_optional

#: (x0, y0, x1, y1): the pixels with x0 <= x < x1 and y0 <= y < y1.
Region: TypeAlias = Sequence[int]


class Status(enum.IntEnum):
    """What became of a frame or a point. Unless it is CONVERGED, its displacements and strains are NaN."""

    CONVERGED = 0
    #: The steps did not fall below the tolerance.
    NOT_CONVERGED = 1
    #: What was found does not look like the reference.
    LOW_CORRELATION = 2
    #: Too much of it has left the frame.
    OUTSIDE = 3
    #: The reference has nothing there that fixes the motion in every direction.
    NO_TEXTURE = 4
    #: The point, or half of its subset, is not in the mask.
    MASKED = 5
    #: Too few other points bear its match out.
    ISOLATED = 6


def match_options(
    device: Device,
    region: Region | None,
    mask: Image | None,
    order: int,
    levels: int | None,
    tolerance: float,
    max_iterations: int,
    min_correlation: float,
) -> dict[str, Any]:
    support = {"region": region, "mask": take_optional(mask, device), "order": order, "levels": levels}
    return support | {"tolerance": tolerance, "max_iterations": max_iterations, "min_correlation": min_correlation}


class Follower:
    """What follows something through frames on one device."""

    _native: Any

    @property
    def device(self) -> Device:
        """Where it works."""
        device: Device = self._native.device
        return device

    def __repr__(self) -> str:
        return f"<{type(self).__name__} on {self.device.id}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied; make a new one from the images")
