"""Digital image correlation by subsets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import _core
from .._arguments import device_of
from .._core import Array
from ._images import Image, take
from ._matching import Follower, Region, match_options

if TYPE_CHECKING:
    from .._hints import DeviceLike


@dataclass(frozen=True, eq=False)
class Fields:
    """A value for each point of the grid, as (rows, columns). `x` and `y` are its place in the reference."""

    x: Array
    y: Array
    u: Array
    v: Array
    du_dx: Array
    du_dy: Array
    dv_dx: Array
    dv_dy: Array
    exx: Array
    eyy: Array
    exy: Array
    correlation: Array
    #: Values of Status.
    status: Array

    @property
    def converged(self) -> Array:
        """Elsewhere, displacements and strains are NaN."""
        return self.status == 0


class SubsetCorrelator(Follower):
    """Gives each point of a grid an affine motion of its own, frame after frame.

    A subset is `size` pixels wide, and points are `step` apart. Gradients are those of a plane through `window` points
    each way, or with 1 each subset's own. `strain` is "small" or "green".
    """

    def __init__(
        self,
        reference: Image,
        size: int = 31,
        step: int = 10,
        *,
        window: int = 5,
        strain: str = "small",
        region: Region | None = None,
        mask: Image | None = None,
        order: int = 3,
        levels: int | None = None,
        tolerance: float = 1e-3,
        max_iterations: int = 50,
        min_correlation: float = 0.8,
        device: DeviceLike | None = None,
    ) -> None:
        home = device_of((reference, mask), device)
        options = match_options(home, region, mask, order, levels, tolerance, max_iterations, min_correlation)
        options |= {"size": size, "step": step, "window": window, "strain": strain}
        self._native = _core.SubsetCorrelator(take(reference, home), options)

    def correlate(self, frame: Image) -> Fields:
        """Each point starts from its last motion that converged."""
        return Fields(*self._native.correlate(take(frame, self.device)))

    def set_reference(self, reference: Image) -> None:
        """Later frames are measured against this image, from rest, on the same grid."""
        self._native.set_reference(take(reference, self.device))

    def rebase(self) -> None:
        """Later frames are matched with the last one, and still count from the reference. Failed points are lost."""
        self._native.rebase()
