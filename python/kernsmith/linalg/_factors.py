"""X as W @ H, where entries may not be negative."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _core
from .._arguments import device_of, on_device
from .._core import Array
from .._plots import write_plot
from ._results import Unpacks

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike, NDArray, Progress, Text


@dataclass(frozen=True, eq=False)
class NmfResult(Unpacks):
    """It unpacks as `W, H`."""

    W: Array
    H: Array
    #: |X - W @ H| / |X| at the start and after each step.
    residuals: NDArray
    #: Whether the tolerance ended it.
    converged: bool

    @property
    def steps(self) -> int:
        return len(self.residuals) - 1

    def plot(self, path: Text | None = None, title: str = "") -> str:
        """An SVG picture of the residuals. With a path, it is also written there."""
        return write_plot(_core.nmf_plot(self.W, self.H, self.residuals.tolist(), title), path)


def _factor(x: ArrayLike, is_semi: bool, device: DeviceLike | None, **options: Any) -> NmfResult:
    home = device_of((x, options["W"], options["H"]), device)
    options |= {name: on_device(options[name], home) for name in "WH" if options[name] is not None}
    w, h, residuals, converged = _core.nmf(on_device(x, home), is_semi, options)
    return NmfResult(w, h, np.array(residuals), converged)


def nmf(
    X: ArrayLike,
    rank: int,
    *,
    method: str = "hals",
    start: str = "svd",
    W: ArrayLike | None = None,
    H: ArrayLike | None = None,
    max_steps: int = 200,
    tolerance: float = 1e-4,
    seed: int = 0,
    progress: Progress | None = None,
    device: DeviceLike | None = None,
) -> NmfResult:
    """X, W and H have no negative entry. `method` is "hals" or "multiplicative": scikit-learn's "cd" and "mu".

    It starts from `W` and `H` if they are given, and else by "svd" (NNDSVD) or at "random". It stops after
    `max_steps`, or once ten steps have lowered the residual by no more than `tolerance` of it. `progress(done, total)`
    is called about every 50 ms.
    """
    return _factor(
        X,
        False,
        device,
        rank=rank,
        method=method,
        start=start,
        W=W,
        H=H,
        max_steps=max_steps,
        tolerance=tolerance,
        seed=seed,
        progress=progress,
    )


def semi_nmf(
    X: ArrayLike,
    rank: int,
    *,
    start: str = "svd",
    W: ArrayLike | None = None,
    H: ArrayLike | None = None,
    max_steps: int = 200,
    tolerance: float = 1e-4,
    seed: int = 0,
    progress: Progress | None = None,
    device: DeviceLike | None = None,
) -> NmfResult:
    """As `nmf`, but only H has no negative entry, and `H` alone is enough to start from."""
    return _factor(
        X,
        True,
        device,
        rank=rank,
        method="multiplicative",
        start=start,
        W=W,
        H=H,
        max_steps=max_steps,
        tolerance=tolerance,
        seed=seed,
        progress=progress,
    )
