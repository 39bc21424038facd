"""Images as users give them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from .._arguments import device_of, on_device
from .._core import Array, Device, Frames, load_image
from .._errors import ArgumentError

if TYPE_CHECKING:
    from .._hints import DeviceLike

#: What `asarray` takes, or the path of a file.
Image: TypeAlias = Any


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def take(image: Image, device: Device) -> Array:
    return load_image(image, device) if is_path(image) else on_device(image, device)


def take_all(device: DeviceLike | None, *images: Image) -> list[Array]:
    """On the device of the first that is on one."""
    home = device_of(images, device)
    return [take(image, home) for image in images]


def take_optional(image: Image | None, device: Device) -> Array | None:
    return None if image is None else take(image, device)


def each_frame(frames: Iterable[Image], device: Device) -> Iterator[Array]:
    """The images of a list, a generator or a stack, and the pages of files. Only one is read at a time."""
    shape = getattr(frames, "shape", None)
    if shape is not None and len(shape) != 4 and (len(shape) != 3 or shape[2] <= 4):
        raise ArgumentError(f"the frames have shape {tuple(shape)}; expected a stack of images, or a list")
    given: Iterable[Image] = [frames] if is_path(frames) else frames
    for frame in given:
        if is_path(frame):
            pages = Frames(frame, device)
            yield from map(pages.read, range(pages.size))
        else:
            yield on_device(frame, device)
