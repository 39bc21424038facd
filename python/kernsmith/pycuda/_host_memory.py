"""NumPy arrays in pinned, managed, aligned and registered memory."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from ._context import home

if TYPE_CHECKING:
    from .._hints import NDArray


def as_shape(shape: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, shape)) if np.ndim(shape) > 0 else (operator.index(shape),)


def host_address(array: NDArray) -> int:
    return int(array.__array_interface__["data"][0])


def host_bytes(buffer: Any, *, writable: bool = False) -> NDArray:
    """The bytes of an array or a buffer as they lie in memory, which it shares."""
    if isinstance(buffer, np.generic):
        buffer = np.asarray(buffer)
    if isinstance(buffer, np.ndarray):
        if not buffer.flags.forc:
            raise ks.ArgumentError("ndarray is not contiguous")
        flat: NDArray = np.asarray(buffer).reshape(-1, order="A").view(np.uint8)
    else:
        flat = np.frombuffer(buffer, np.uint8)
    if writable and not flat.flags.writeable:
        raise ks.ArgumentError("cannot copy into a read-only buffer")
    return flat


class PagelockedHostAllocation(ks.PinnedBuffer):
    """The `base` of a pinned array. Kernels can reach it too."""

    def __init__(self, size: int, flags: int = 0) -> None:
        super().__init__(size, home())
        self._flags = flags
        self._address = host_address(np.frombuffer(self, np.uint8)) if size else 0  # type: ignore[call-overload]

    def get_device_pointer(self) -> int:
        return self._address

    def get_flags(self) -> int:
        return self._flags

    def free(self) -> None:
        """The memory goes with the last array that uses it."""


class ManagedAllocation(PagelockedHostAllocation):
    """The `base` of an array that can be given to a kernel as it is. It stays in the host's memory."""

    def attach(self, mem_flags: int, stream: object = None) -> None:
        """Every stream can reach it already."""


class AlignedHostAllocation(bytearray):
    """The `base` of an aligned array."""

    def free(self) -> None:
        """The memory goes with the last array that uses it."""


class RegisteredHostMemory:
    """The `base` of a registered array. It is not pinned, so copies with it return when they are done."""

    def __init__(self, base: NDArray) -> None:
        self.base = base
        self.__array_interface__ = base.__array_interface__

    def get_device_pointer(self) -> int:
        if home().id != "cpu":
            raise ks.UnsupportedError("mapping registered memory is not supported; use pagelocked_empty")
        return host_address(self.base)

    def unregister(self) -> None:
        """There is nothing to undo."""


def pinned_under(array: object) -> PagelockedHostAllocation | None:
    while isinstance(array, np.ndarray):
        array = array.base
    return array if isinstance(array, PagelockedHostAllocation) else None


def _size(shape: Any, dtype: Any) -> int:
    return math.prod(as_shape(shape)) * int(np.dtype(dtype).itemsize)


def pagelocked_empty(shape: Any, dtype: Any, order: Any = "C", mem_flags: int = 0) -> NDArray:
    memory: Any = PagelockedHostAllocation(_size(shape, dtype), mem_flags)
    return np.ndarray(as_shape(shape), dtype, memory, order=order)


def managed_empty(shape: Any, dtype: Any, order: Any = "C", mem_flags: int = 0) -> NDArray:
    memory: Any = ManagedAllocation(_size(shape, dtype), mem_flags)
    return np.ndarray(as_shape(shape), dtype, memory, order=order)


def aligned_empty(shape: Any, dtype: Any, order: Any = "C", alignment: int = 4096) -> NDArray:
    memory = AlignedHostAllocation(_size(shape, dtype) + alignment)
    return np.ndarray(as_shape(shape), dtype, memory, -host_address(host_bytes(memory)) % alignment, order=order)


def register_host_memory(ary: NDArray, flags: int = 0) -> NDArray:
    host_bytes(ary)
    return np.asarray(RegisteredHostMemory(ary))


def _relatives(empty: Any) -> tuple[Any, Any, Any]:
    def zeros(*arguments: Any, **keywords: Any) -> Any:
        array = empty(*arguments, **keywords)
        host_bytes(array)[:] = 0
        return array

    def like(make: Any) -> Any:
        def make_like(array: NDArray, *arguments: Any, **keywords: Any) -> Any:
            return make(array.shape, array.dtype, "F" if array.flags.fnc else "C", *arguments, **keywords)

        return make_like

    return zeros, like(empty), like(zeros)


pagelocked_zeros, pagelocked_empty_like, pagelocked_zeros_like = _relatives(pagelocked_empty)
managed_zeros, managed_empty_like, managed_zeros_like = _relatives(managed_empty)
aligned_zeros, aligned_empty_like, aligned_zeros_like = _relatives(aligned_empty)
