"""Warping by B-splines, and lensing on a flat, periodic sky.

In lensing, a complex array stands for the Fourier coefficients of a real map, as `rfft2` or `fft2` gives them, and
`shape` is needed only for a map that is not square and is known by nothing else. Deflections are in the unit of
`pixel_size`, or in pixels without one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._core import Array
from .._errors import ArgumentError
from ._images import Image, take_all

if TYPE_CHECKING:
    from .._hints import DeviceLike, DTypeLike


class Deflection(NamedTuple):
    """Along the columns and along the rows."""

    dx: Array
    dy: Array


def warp(
    image: Image,
    dx: Image,
    dy: Image,
    order: int = 3,
    mode: str = "wrap",
    *,
    cval: float = 0.0,
    prefilter: bool = True,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Samples each channel at (row + dy, column + dx), as scipy's `map_coordinates` does.

    `order` is 0, 1, 3 or 5. `mode` is "wrap" (scipy's "grid-wrap"), "reflect", "mirror", "nearest", "constant" or
    "grid-constant". `dx` and `dy` are broadcast to the image's height and width.
    """
    source, across, down = take_all(device, image, dx, dy)
    options = {"order": order, "mode": mode, "cval": cval, "prefilter": prefilter, "dtype": dtype}
    return _core.warp(source, across, down, options)


def _sky(
    pixel_size: float | None, shape: Sequence[int] | None, order: int = 3, prefilter: bool = True
) -> dict[str, Any]:
    return {"pixel_size": pixel_size, "shape": () if shape is None else shape, "order": order, "prefilter": prefilter}


def lens(
    map: Image,
    dx: Image | None = None,
    dy: Image | None = None,
    *,
    potential: Image | None = None,
    pixel_size: float | None = None,
    order: int = 3,
    prefilter: bool = True,
    shape: Sequence[int] | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """The map at x + d(x), where d is (`dx`, `dy`) or the gradient of `potential`."""
    options = _sky(pixel_size, shape, order, prefilter)
    if potential is not None and dx is None and dy is None:
        source, field = take_all(device, map, potential)
        return _core.lens_by_potential(source, field, options)
    if potential is not None or dx is None or dy is None:
        raise ArgumentError("lens takes either both dx and dy, or potential=")
    source, across, down = take_all(device, map, dx, dy)
    return _core.lens(source, across, down, options)


def deflection(
    potential: Image, pixel_size: float, *, shape: Sequence[int] | None = None, device: DeviceLike | None = None
) -> Deflection:
    """The gradient of a potential, by its Fourier series."""
    return Deflection(*_core.deflection(take_all(device, potential)[0], _sky(pixel_size, shape)))


def inverse_deflection(
    dx: Image,
    dy: Image,
    *,
    pixel_size: float | None = None,
    order: int = 3,
    shape: Sequence[int] | None = None,
    device: DeviceLike | None = None,
) -> Deflection:
    """The e with e(x) + d(x + e(x)) = 0. Where d folds the sky it is NaN, with a warning."""
    across, down = take_all(device, dx, dy)
    return Deflection(*_core.inverse_deflection(across, down, _sky(pixel_size, shape, order)))


def magnification(
    dx: Image,
    dy: Image,
    *,
    pixel_size: float | None = None,
    shape: Sequence[int] | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """The determinant of the magnification matrix, 1 + grad d. A source's area grows by its reciprocal."""
    across, down = take_all(device, dx, dy)
    return _core.magnification(across, down, _sky(pixel_size, shape))
