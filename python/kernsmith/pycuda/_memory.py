"""Device memory, and what scripts use as pointers to it."""

from __future__ import annotations

import operator
import weakref
from typing import Any

import numpy as np

import kernsmith as ks

from ._context import home

BYTE = np.dtype(np.uint8)


class PointerHolderBase:
    """A subclass stands for the pointer that its `get_pointer` gives."""

    def get_pointer(self) -> int:
        raise NotImplementedError

    def __int__(self) -> int:
        return int(self.get_pointer())

    __index__ = __int__

    def as_buffer(self, size: int, offset: int = 0) -> memoryview:
        """The host's view of that memory, which only the cpu device has."""
        part = bytes_at(self, offset + size)[offset:]
        if part.device.id != "cpu":
            raise ks.UnsupportedError("as_buffer is not supported on a GPU, whose memory the host cannot read")
        return np.from_dlpack(part).data


class DeviceAllocation(PointerHolderBase):
    """Bytes on a device. It is its address, as an int."""

    def __init__(self, memory: ks.Array, array: object = None) -> None:
        self._memory: ks.Array | None = memory
        self._array = None if array is None else weakref.ref(array)
        #: What it is known to hold, for the checks of a launch. A copy from the host says so for one launch.
        self._holds: np.dtype[Any] | None = getattr(array, "dtype", None)
        self._views: dict[object, ks.Array] = {}

    @property
    def _bytes(self) -> ks.Array:
        if self._memory is None:
            raise ks.ArgumentError("the allocation has been freed")
        return self._memory

    def get_pointer(self) -> int:
        return self._bytes.address()

    def free(self) -> None:
        self._bytes  # noqa: B018
        self._memory = None
        self._views.clear()
        if self._array is not None and (array := self._array()) is not None:
            array._elements = None  # type: ignore[attr-defined]

    def __add__(self, offset: int) -> int:
        return int(self) + offset

    def __len__(self) -> int:
        return self._bytes.size

    def __bool__(self) -> bool:
        return True


def mem_alloc(bytes: int) -> DeviceAllocation:
    return DeviceAllocation(ks.empty(operator.index(bytes), BYTE, device=home()))


def mem_alloc_like(ary: Any) -> DeviceAllocation:
    allocation = mem_alloc(ary.nbytes)
    allocation._holds = ary.dtype
    return allocation


def mem_alloc_pitch(width: int, height: int, access_size: int) -> tuple[DeviceAllocation, int]:
    pitch = -(-int(width) // 512) * 512
    return mem_alloc(pitch * height), pitch


def mem_get_info() -> tuple[int, int]:
    """The free bytes, and all. On cpu half of what is free counts, since the script and the system need some too."""
    device = home()
    return device.free_memory() // (1 if device.info.is_gpu else 2), device.info.memory


def address_of(pointer: Any) -> int:
    if (interface := getattr(pointer, "__cuda_array_interface__", None)) is not None:
        return int(interface["data"][0])
    try:
        return operator.index(getattr(pointer, "gpudata", pointer))
    except TypeError:
        raise ks.ArgumentError(f"expected a pointer to device memory, and got {type(pointer).__name__}") from None


def bytes_from(pointer: Any, device: ks.Device | None = None) -> ks.Array:
    """From a pointer to the end of its allocation. Of another library's memory, only the first byte is known."""
    if isinstance(pointer, DeviceAllocation):
        return pointer._bytes
    first = ks.from_address(address_of(pointer), 1, BYTE, device=device or home())
    return first.base[first.offset :]


def bytes_at(pointer: Any, size: int, device: ks.Device | None = None) -> ks.Array:
    """That many from a pointer, which its allocation must have."""
    if size < 0:
        raise ks.ArgumentError(f"a size cannot be {size}")
    if not isinstance(pointer, DeviceAllocation):
        return ks.from_address(address_of(pointer), size, BYTE, device=device or home())
    memory = pointer._bytes
    if size > memory.size:
        raise ks.ArgumentError(f"{size} bytes do not fit an allocation of {memory.size}")
    return memory if size == memory.size else memory[:size]
