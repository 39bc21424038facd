"""Gaussian kernel density estimates of one variable.

density = ks.stats.kde(samples, points, bandwidth="scott")
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._arguments import device_of, on_device
from ._core import Array

if TYPE_CHECKING:
    from ._hints import ArrayLike, DeviceLike, DTypeLike

__all__ = ["bandwidth", "kde"]


def kde(
    samples: ArrayLike,
    points: ArrayLike,
    bandwidth: float | str = "normal",
    *,
    weights: ArrayLike | None = None,
    method: str = "exact",
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """The density of the 1-D `samples` at `points`, in their shape.

    `bandwidth` is the kernel's standard deviation, not scipy's factor; or "normal", "scott" or "silverman". `method` is
    "exact" or "binned". The sum is in `dtype`, by default that of the samples.
    """
    home = device_of((samples, points, weights), device)
    options = {
        "bandwidth": bandwidth,
        "weights": None if weights is None else on_device(weights, home),
        "method": method,
        "dtype": dtype,
    }
    return _core.kde(on_device(samples, home), on_device(points, home), options)


def bandwidth(
    samples: ArrayLike, rule: str = "normal", *, weights: ArrayLike | None = None, device: DeviceLike | None = None
) -> float:
    """The standard deviation that `kde` takes for this rule."""
    home = device_of((samples, weights), device)
    return _core.bandwidth(
        on_device(samples, home), {"rule": rule, "weights": None if weights is None else on_device(weights, home)}
    )


def __dir__() -> list[str]:
    return __all__
