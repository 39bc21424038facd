"""Blur, gray and normalization."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import _core
from .._core import Array
from ._images import Image, take_all

if TYPE_CHECKING:
    from .._hints import DeviceLike, DTypeLike


def gaussian_blur(
    image: Image,
    sigma: float | Sequence[float],
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """scipy's `gaussian_filter` on each channel, with one `sigma` or one for y and one for x.

    The result has the image's type unless `dtype` says otherwise. Integers are rounded once, at the end.
    """
    options = {"sigma": sigma, "mode": mode, "cval": cval, "truncate": truncate, "dtype": dtype}
    return _core.gaussian_blur(take_all(device, image)[0], options)


def to_gray(
    image: Image,
    weights: str | Sequence[float] = "rec601",
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """The weighted sum of red, green and blue. "rec601" is OpenCV's and Pillow's, and "rec709" scikit-image's."""
    return _core.to_gray(take_all(device, image)[0], {"weights": weights, "dtype": dtype})


def normalize(
    image: Image,
    low: float = 0.0,
    high: float = 255.0,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Takes `low` to -1 and `high` to 1, and clips nothing. float32 stays float32, and all else becomes float64."""
    return _core.normalize(take_all(device, image)[0], low, high, dtype)
