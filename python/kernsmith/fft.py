"""Discrete Fourier transforms of any size, as in `numpy.fft`. They use cuFFT where present.

float16, float32 and complex64 are transformed in single precision, and all else in double.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

import numpy as np

from . import _core, _routines
from ._core import Array
from ._interop import asarray

if TYPE_CHECKING:
    from ._hints import ArrayLike, DeviceLike

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "ifft", "ifft2", "ifftn", "ifftshift", "irfft", "irfft2", "irfftn",
    "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

Axes = Sequence[int] | None


class _OfOneAxis(Protocol):
    def __call__(self, a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array: ...


class _OfAxes(Protocol):
    def __call__(self, a: ArrayLike, s: Axes = None, axes: Axes = ..., norm: str | None = None) -> Array: ...


def _forms(kind: int, name: str) -> tuple[_OfOneAxis, _OfAxes, _OfAxes]:
    def of_all(a: ArrayLike, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Array:
        return _core.transform(a, kind, () if s is None else s, () if axes is None else axes, norm or "backward")

    def of_one(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
        return of_all(a, None if n is None else (n,), (axis,), norm)

    def of_two(a: ArrayLike, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Array:
        return of_all(a, s, axes, norm)

    for function, suffix in ((of_one, ""), (of_two, "2"), (of_all, "n")):
        function.__name__ = function.__qualname__ = name + suffix
        function.__doc__ = f"As `numpy.fft.{name}{suffix}`."
    return of_one, of_two, of_all


fft, fft2, fftn = _forms(0, "fft")
ifft, ifft2, ifftn = _forms(1, "ifft")
rfft, rfft2, rfftn = _forms(2, "rfft")
irfft, irfft2, irfftn = _forms(3, "irfft")


def fftfreq(n: int, d: float = 1.0, *, device: DeviceLike | None = None) -> Array:
    """As `numpy.fft.fftfreq`."""
    return asarray(np.fft.fftfreq(n, d), device=device)


def rfftfreq(n: int, d: float = 1.0, *, device: DeviceLike | None = None) -> Array:
    """As `numpy.fft.rfftfreq`."""
    return asarray(np.fft.rfftfreq(n, d), device=device)


def _shifted(x: Array, axes: int | Axes, sign: int) -> Array:
    along = range(x.ndim) if axes is None else [axes] if isinstance(axes, int) else axes
    return _routines.roll(x, [sign * (x.shape[axis] // 2) for axis in along], along)


def fftshift(x: ArrayLike, axes: int | Axes = None) -> Array:
    """As `numpy.fft.fftshift`."""
    return _shifted(asarray(x), axes, 1)


def ifftshift(x: ArrayLike, axes: int | Axes = None) -> Array:
    """As `numpy.fft.ifftshift`."""
    return _shifted(asarray(x), axes, -1)


def __dir__() -> list[str]:
    return __all__
