"""Pansharpening by principal components."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._arguments import device_of
from .._core import Array
from .._errors import ArgumentError
from ._images import Image, is_path, take

if TYPE_CHECKING:
    from .._hints import DeviceLike, DTypeLike, Progress, Text

Pair = float | Sequence[float] | None


class Components(NamedTuple):
    """The statistics of the bands on the pan band's grid, over the pixels that all have."""

    pixels: int
    means: list[float]
    #: Along the principal axes, the largest first.
    variances: list[float]
    #: The first of those axes, with the sign that makes `correlation` positive.
    axis: list[float]
    pan_mean: float
    pan_deviation: float
    #: Of the pan band with the first component. Below 0.7, sharpening draws a warning.
    correlation: float


def _options(*values: Any) -> dict[str, Any]:
    return dict(zip(("ratio", "offset", "nodata", "pan_nodata", "band_axis", "dtype"), values, strict=True))


def _arrays(bands: Image, pan: Image, device: DeviceLike | None) -> tuple[Array, Array]:
    each = list(bands) if isinstance(bands, list | tuple) else [bands]
    if any(map(is_path, [*each, pan])):
        raise ArgumentError("this takes arrays; pansharpen_files takes paths, and honors their grids and nodata")
    home = device_of([*each, pan], device)
    stacked = _core.stack([take(band, home) for band in each]) if isinstance(bands, list | tuple) else take(bands, home)
    return stacked, take(pan, home)


def pansharpen(
    bands: Image,
    pan: Image,
    *,
    ratio: Pair = None,
    offset: Pair = None,
    nodata: float | None = None,
    pan_nodata: float | None = None,
    band_axis: int | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Brings `bands` to the grid of `pan`, and puts that in the place of their first principal component.

    `bands` is a list, (bands, height, width) or (height, width, bands), and the result lies the same way. `ratio` is
    pan pixels to a pixel of the bands, and `offset` the row and column of the bands at the first pan pixel's center;
    by default both cover the same ground. Pixels that are `nodata` or not finite count for nothing.
    """
    band_axis = 0 if isinstance(bands, list | tuple) else band_axis
    return _core.pansharpen(*_arrays(bands, pan, device), _options(ratio, offset, nodata, pan_nodata, band_axis, dtype))


def principal_components(
    bands: Image,
    pan: Image,
    *,
    ratio: Pair = None,
    offset: Pair = None,
    nodata: float | None = None,
    pan_nodata: float | None = None,
    band_axis: int | None = None,
    device: DeviceLike | None = None,
) -> Components:
    """What `pansharpen` works from."""
    options = _options(ratio, offset, nodata, pan_nodata, 0 if isinstance(bands, list | tuple) else band_axis, None)
    return Components(*_core.principal_components(*_arrays(bands, pan, device), options))


def pansharpen_files(
    bands: Text | Sequence[Text],
    pan: Text,
    result: Text,
    *,
    ratio: Pair = None,
    offset: Pair = None,
    nodata: float | None = None,
    pan_nodata: float | None = None,
    band_axis: int | None = None,
    dtype: DTypeLike | None = None,
    compress: bool = False,
    piece_bytes: int = 64 << 20,
    progress: Progress | None = None,
    device: DeviceLike | None = None,
) -> Components:
    """Sharpens a scene from file to file. TIFF is streamed, about `piece_bytes` at a time.

    The files' georeferencing and nodata hold unless an option overrides them, and the result gets the pan file's grid.
    `progress` is called with the part that is done.
    """
    options = _options(ratio, offset, nodata, pan_nodata, band_axis, dtype)
    options |= {"compress": compress, "piece_bytes": piece_bytes, "progress": progress}
    paths: Any = [bands] if is_path(bands) else bands
    return Components(*_core.pansharpen_files(paths, pan, result, device, options))
