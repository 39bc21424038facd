"""Arguments that a launch cannot take as they are: the host's data, and other libraries' arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from . import _core, _interop
from ._core import Array, Device, Kernel, Queue
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._hints import ArrayLike, DeviceLike, NDArray
    from ._records import Parameter

Result = TypeVar("Result")


def _bytes_of(array: NDArray) -> NDArray:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def _native(structs: Any) -> NDArray:
    array: NDArray = np.asarray(structs)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _as_numbers(array: NDArray, parameter: Parameter | None) -> NDArray:
    """Structs become rows of bytes, or of lanes if they are a vector's."""
    if array.dtype.fields is None or array.dtype.hasobject:
        return array
    array = _native(array)
    rows = _bytes_of(array).reshape(*(array.shape or (1,)), array.itemsize)
    lane = parameter.dtype if parameter is not None else None
    is_vector = lane is not None and all(field[0].base == lane for field in (array.dtype.fields or {}).values())
    return rows.view(lane) if lane is not None and is_vector else rows


class Staging:
    """The arguments as the compiled half takes them, and what remains to be done after the launch.

    Without `parameters`, a NumPy array with axes is for a pointer, and is written back if it has changed.
    """

    def __init__(
        self, given: Sequence[Any], device: Device, name: str, parameters: Sequence[Parameter] | None = None
    ) -> None:
        self._device = device
        self._name = name
        self._copies: list[tuple[NDArray, Array, Parameter | None, str]] = []
        self._lenders: list[object] = []
        known = list(parameters or ())
        self.arguments = tuple(
            self._stage(
                value, known[i] if i < len(known) else None, f"'{known[i].name}'" if i < len(known) else f"#{i + 1}"
            )
            for i, value in enumerate(given)
        )

    def _stage(self, value: Any, parameter: Parameter | None, title: str) -> Any:
        if _core.are_plain((value,)):
            return value
        if _interop.is_foreign(value):
            shared = _interop.asarray(value)
            if shared.device.id != "cpu" or self._device.id == "cpu":
                self._lenders += [value] if shared.device.id != "cpu" and not shared.is_read_only else []
                return shared
            value = np.from_dlpack(shared)
        by_value = parameter.kind == "value" if parameter is not None else np.ndim(value) == 0
        if isinstance(value, np.ndarray) and not by_value:
            return self._copy_in(value, parameter, title)
        if isinstance(value, np.ndarray | np.void) and value.dtype.kind == "V" and not value.dtype.hasobject:
            return _native(value).tobytes()
        if isinstance(value, np.ndarray | list) and by_value and np.asarray(value).dtype.kind in "biufc":
            return np.asarray(value)[()] if np.ndim(value) == 0 else tuple(np.ravel(value))
        if isinstance(value, bytearray | memoryview) or hasattr(value, "_fields_"):
            return bytes(value)
        hint = "; make an array of it" if isinstance(value, list | range) else ""
        raise ArgumentError(f"cannot launch '{self._name}': the parameter {title} got a {type(value).__name__}{hint}")

    def _copy_in(self, host: NDArray, parameter: Parameter | None, title: str) -> Array:
        for index, (other, copy, reader, _) in enumerate(self._copies):
            if other.__array_interface__ == host.__array_interface__:
                if reader is not None and reader.is_const:
                    self._copies[index] = other, copy, parameter, title
                return copy
        copy = _interop.asarray(_as_numbers(host, parameter), device=self._device)
        copy = copy if host.flags.writeable else copy.read_only()
        self._copies.append((host, copy, parameter, title))
        return copy

    def _refuse_overlap(self, host: NDArray, title: str) -> None:
        for other, _, _, other_title in self._copies:
            if other is not host and np.shares_memory(host, other):
                raise ArgumentError(
                    f"cannot launch '{self._name}': the NumPy arrays for {title} and {other_title} overlap, and each "
                    "would get a copy of its own; pass views of one kernsmith array"
                )

    def run(self, launch: Callable[[tuple[Any, ...]], Result], queue: Queue | None = None) -> Result:
        written = [each for each in self._copies if each[0].flags.writeable and not (each[2] and each[2].is_const)]
        for host, _, parameter, title in written:
            if parameter is not None:
                self._refuse_overlap(host, title)
        if queue is not None and self._device.id.startswith("cuda"):
            queue.wait(self._device.queue.record())
        result = launch(self.arguments)
        for lender in self._lenders:
            (queue or self._device.queue).make_stream_wait(_interop.stream_of(lender))
        for host, copy, parameter, title in written:
            elements = np.asarray(copy)
            if host.dtype.fields is not None:
                elements = _bytes_of(elements).view(host.dtype.newbyteorder("=")).reshape(host.shape)
            if parameter is None and np.array_equal(_bytes_of(elements), _bytes_of(_native(host))):
                continue
            self._refuse_overlap(host, title)
            host[...] = elements
        return result


def launch_kernel(kernel: Kernel, given: list[Any], keywords: dict[str, Any]) -> None:
    staging = Staging(given, kernel.device, kernel.name, kernel.parameters)
    staging.run(lambda arguments: kernel(*arguments, **keywords), keywords.get("queue"))


def device_of(given: Sequence[Any], device: DeviceLike | None) -> Device:
    """That of the first array that is on one, which `device` must then be; else `device`, or the best."""
    for value in given:
        if isinstance(value, Array) or _interop.is_foreign(value):
            home = _interop.asarray(value).device
            if device is None or Device(device) == home:
                return home
            if isinstance(value, Array) or home.id != "cpu":
                raise ArgumentError(f"the device is {device}, and an array is on {home}")
    return Device(device)


def on_device(values: ArrayLike, device: Device) -> Array:
    """Data of the host's goes there. An array on another device stays, and is refused when it is used."""
    if isinstance(values, Array):
        return values
    if _interop.is_foreign(values) and (shared := _interop.asarray(values)).device.id != "cpu":
        return shared
    return _interop.asarray(values, device=device)


def launch_anywhere(
    launch: Callable[[tuple[Any, ...]], Result], given: tuple[Any, ...], device: DeviceLike | None, name: str
) -> Result:
    """For what runs on the device of its arrays."""
    if device is None and _core.are_plain(given):
        return launch(given)
    return Staging(given, device_of(given, device), name).run(launch)


def names(given: Sequence[str] | str) -> list[str]:
    """From a list, or from one text with commas or blanks between them."""
    return given.replace(",", " ").split() if isinstance(given, str) else list(given)
