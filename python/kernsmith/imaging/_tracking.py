"""An object's corner in drawn frames, and points in real video."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import _core
from .._arguments import device_of, on_device
from .._core import Array
from .._errors import ArgumentError
from ._images import Image, each_frame, is_path, take, take_optional
from ._matching import Follower, Region, match_options

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike


class Corners(NamedTuple):
    """`positions` is (frames, 2): the column and the row, or -1 for a frame with none. The counts are of steps."""

    positions: Array
    left: int
    right: int
    up: int
    down: int
    background: int


class Tracks(NamedTuple):
    """`points` ends in an axis of x and y, which are NaN for a point that is lost. `status` holds values of Status."""

    points: Array
    correlation: Array
    status: Array


def corners(frames: Image, background: int | None = None, *, device: DeviceLike | None = None) -> Corners:
    """An object's top left corner in each of (frames, height, width) integers, and how often it moves each way.

    A corner equals the two pixels below it and the two to its right, and differs from the one above, the one to its
    left and the background. That is by default the commonest value on the first frame's border.
    """
    given = list(frames) if isinstance(frames, list | tuple) else [frames]
    home = device_of(given, device)
    stack = _core.stack(list(each_frame(frames, home))) if any(map(is_path, given)) else take(frames, home)
    return Corners(*_core.corners(stack, background))


def find_features(
    image: Image,
    count: int = 200,
    *,
    quality: float = 0.01,
    min_distance: float = 10.0,
    region: Region | None = None,
    mask: Image | None = None,
    device: DeviceLike | None = None,
) -> Array:
    """Up to `count` of Shi and Tomasi's points that are good to track, the strongest first, as rows of x and y."""
    home = device_of((image, mask), device)
    options = {"count": count, "quality": quality, "min_distance": min_distance, "region": region}
    return _core.find_features(take(image, home), options | {"mask": take_optional(mask, home)})


class Tracker(Follower):
    """Follows `points`, rows of x and y, from each frame to the next. By default `find_features` picks them."""

    def __init__(
        self,
        first: Image,
        points: ArrayLike | None = None,
        *,
        size: int = 21,
        order: int = 3,
        levels: int | None = None,
        tolerance: float = 1e-3,
        max_iterations: int = 50,
        min_correlation: float = 0.8,
        device: DeviceLike | None = None,
    ) -> None:
        home = device_of((first, points), device)
        image = take(first, home)
        #: In the first frame.
        self.start: Array = find_features(image) if points is None else on_device(points, home).astype("float32")
        options = match_options(home, None, None, order, levels, tolerance, max_iterations, min_correlation)
        self._native = _core.Tracker(image, self.start, options | {"size": size})

    def track(self, frame: Image) -> Tracks:
        """A point that is lost stays lost. A frame that loses over four fifths of them is passed over."""
        return Tracks(*self._native.track(take(frame, self.device)))


def track(frames: Iterable[Image], points: ArrayLike | None = None, **options: Any) -> Tracks:
    """A Tracker's results for each of `frames`, the first included, stacked along a first axis."""
    given = frames if isinstance(frames, list | tuple) else [frames]
    device = device_of([*given[:1], points], options.pop("device", None))
    tracker, found = None, []
    for frame in each_frame(frames, device):
        tracker = tracker or Tracker(frame, points, **options)
        found.append(tracker.track(frame))
    if not found:
        raise ArgumentError("there are no frames")
    return Tracks(*(_core.stack(list(each)) for each in zip(*found, strict=True)))
