"""Global digital image correlation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import _core
from .._arguments import device_of
from ._images import Image, each_frame, take, take_optional
from ._matching import Follower, Region, Status, match_options
from ._warping import Deflection

if TYPE_CHECKING:
    from .._hints import DeviceLike

AFFINE = ("x", "y", "exx", "eyy", "exy", "eyx")


@dataclass(frozen=True)
class Motion:
    """How a frame lies against the reference: frame(x + u, y + v) = reference(x, y).

    `u`, `v` and the gradients are about the image's center, and leave out what a basis adds.
    """

    status: Status
    u: float
    v: float
    du_dx: float
    du_dy: float
    dv_dx: float
    dv_dy: float
    #: The amount of each of the fields, and then of each of the basis.
    parameters: list[float]
    #: Zero-normalized, from -1 to 1.
    correlation: float
    #: The part of the region that is still inside the frame.
    coverage: float
    iterations: int

    @property
    def converged(self) -> bool:
        """If not, the motion is NaN."""
        return self.status == Status.CONVERGED


class Correlator(Follower):
    """Finds one motion for a whole region, frame after frame, whatever their brightness and contrast.

    `fields` are about the image's center: "x" and "y" in pixels, "r" in degrees, and in percent "exx", "eyy", "exy"
    (du/dy), "eyx" (dv/dx), "exy2" (both of those) and "z" (zoom). `basis` is (count, 2, height, width), the u and v
    of fields of your own. By default the fields are the six affine ones, or none beside a basis. Without a `region`
    or a `mask`, a border of 5% is left out.
    """

    def __init__(
        self,
        reference: Image,
        *,
        fields: Sequence[str] | None = None,
        basis: Image | None = None,
        region: Region | None = None,
        mask: Image | None = None,
        order: int = 3,
        levels: int | None = None,
        tolerance: float = 1e-3,
        max_iterations: int = 50,
        min_correlation: float = 0.5,
        device: DeviceLike | None = None,
    ) -> None:
        home = device_of((reference, mask, basis), device)
        options = match_options(home, region, mask, order, levels, tolerance, max_iterations, min_correlation)
        options["fields"] = fields if fields is not None else AFFINE if basis is None else ()
        self._native = _core.Correlator(take(reference, home), options | {"basis": take_optional(basis, home)})

    def correlate(self, frame: Image) -> Motion:
        """Starts from the last frame that converged."""
        status, *numbers = self._native.correlate(take(frame, self.device))
        return Motion(Status(status), *numbers)

    def set_reference(self, reference: Image) -> None:
        """Later frames are measured against this image, from rest, in the same region."""
        self._native.set_reference(take(reference, self.device))

    def rebase(self) -> None:
        """Later frames are matched with the last one, and their motions still count from the reference."""
        self._native.rebase()

    def displacement(self) -> Deflection:
        """u and v at each pixel of the reference, for the last frame."""
        return Deflection(*self._native.displacement())


def correlate(reference: Image, frames: Iterable[Image], **options: Any) -> list[Motion]:
    """The motion of each of `frames`: a list, a generator, a stack, or a file of pages. Options are a Correlator's."""
    correlator = Correlator(reference, **options)
    return [correlator.correlate(frame) for frame in each_frame(frames, correlator.device)]
