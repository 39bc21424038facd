"""The driver's copies and fills. One that would run past an allocation is an error."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from ._context import Context, Stream, queue_for
from ._host_memory import host_address, host_bytes, pinned_under
from ._memory import DeviceAllocation, bytes_at, mem_alloc
from ._textures import Array

if TYPE_CHECKING:
    from .._hints import NDArray


def transfer(device: ks.Array, buffer: Any, *, up: bool, waits: bool = True, stream: Stream | None = None) -> None:
    """Between bytes on a device and a buffer of as many."""
    host, queue = host_bytes(buffer, writable=not up), queue_for(stream, device.device)
    pinned = None if waits else pinned_under(buffer)
    is_queued = pinned is not None and pinned.device == device.device and host.size > 0
    place, offset = (pinned, host_address(host) - pinned.get_device_pointer()) if pinned and is_queued else (host, 0)
    if up:
        queue.upload(device, place, offset)
    else:
        queue.download(place, device, offset)


def _note(dest: Any, dtype: Any) -> None:
    """Of what plain memory now holds."""
    if isinstance(dest, DeviceAllocation) and dest._array is None:
        dest._holds = dtype


def _upload(dest: Any, src: Any, waits: bool, stream: Stream | None) -> None:
    size = host_bytes(src).size
    transfer(bytes_at(dest, size), src, up=True, waits=waits, stream=stream)
    _note(dest, getattr(src, "dtype", None))


def memcpy_htod(dest: Any, src: Any) -> None:
    _upload(dest, src, True, None)


def memcpy_htod_async(dest: Any, src: Any, stream: Stream | None = None) -> None:
    _upload(dest, src, False, stream)


def memcpy_dtoh(dest: Any, src: Any) -> None:
    transfer(bytes_at(src, host_bytes(dest).size), dest, up=False)


def memcpy_dtoh_async(dest: Any, src: Any, stream: Stream | None = None) -> None:
    transfer(bytes_at(src, host_bytes(dest).size), dest, up=False, waits=False, stream=stream)


def memcpy_peer_async(
    dest: Any,
    src: Any,
    size: int,
    dest_context: Context | None = None,
    src_context: Context | None = None,
    stream: Stream | None = None,
) -> None:
    to = bytes_at(dest, size, dest_context._device._home if dest_context else None)
    source = bytes_at(src, size, src_context._device._home if src_context else None)
    queue_for(stream if to.device == source.device else None, to.device).copy(to, source)
    _note(dest, None)


def memcpy_dtod_async(dest: Any, src: Any, size: int, stream: Stream | None = None) -> None:
    memcpy_peer_async(dest, src, size, stream=stream)


memcpy_peer = memcpy_peer_async
memcpy_dtod = memcpy_dtod_async


def to_device(buffer: Any) -> DeviceAllocation:
    allocation = mem_alloc(host_bytes(buffer).size)
    memcpy_htod(allocation, buffer)
    return allocation


def from_device(devptr: Any, shape: Any, dtype: Any, order: Any = "C") -> NDArray:
    array: NDArray = np.empty(shape, dtype, order)
    memcpy_dtoh(array, devptr)
    return array


def from_device_like(devptr: Any, other_ary: NDArray) -> NDArray:
    return from_device(devptr, other_ary.shape, other_ary.dtype, "F" if other_ary.flags.fnc else "C")


def _fills(dtype: Any) -> tuple[Any, Any]:
    size = np.dtype(dtype).itemsize

    def fill(dest: Any, data: int, count: int, stream: Stream | None = None) -> None:
        _note(dest, None)
        words = bytes_at(dest, count * size).view(dtype)
        queue_for(stream, words.device).fill(words, int(data) % (1 << 8 * size))

    def fill_rows(dest: Any, pitch: int, data: int, width: int, height: int, stream: Stream | None = None) -> None:
        if width * size > pitch:
            raise ks.ArgumentError(f"a row of {width * size} bytes does not fit a pitch of {pitch}")
        _note(dest, None)
        if width * height > 0:
            memory = bytes_at(dest, (height - 1) * pitch + width * size)
            ks.as_strided(memory, (height, width), (pitch, size), 0, dtype)[...] = int(data) % (1 << 8 * size)

    return fill, fill_rows


memset_d8, memset_d2d8 = memset_d8_async, memset_d2d8_async = _fills(np.uint8)
memset_d16, memset_d2d16 = memset_d16_async, memset_d2d16_async = _fills(np.uint16)
memset_d32, memset_d2d32 = memset_d32_async, memset_d2d32_async = _fills(np.uint32)


def _part_of(ary: Array, index: int, size: int, *, writes: bool) -> ks.Array:
    memory = ary._bytes(writes=writes).ravel()
    if index < 0 or size < 0 or index + size > memory.size:
        raise ks.ArgumentError(f"{size} bytes from offset {index} do not fit an Array of {memory.size}")
    return memory[index : index + size]


def memcpy_dtoa(ary: Array, index: int, src: Any, len: int) -> None:
    _part_of(ary, index, len, writes=True)[...] = bytes_at(src, len)


def memcpy_atod(dest: Any, ary: Array, index: int, len: int) -> None:
    bytes_at(dest, len)[...] = _part_of(ary, index, len, writes=False)


def memcpy_htoa(ary: Array, index: int, src: Any) -> None:
    transfer(_part_of(ary, index, host_bytes(src).size, writes=True), src, up=True)


def memcpy_atoh(dest: Any, ary: Array, index: int) -> None:
    transfer(_part_of(ary, index, host_bytes(dest).size, writes=False), dest, up=False)


def memcpy_atoa(dest: Array, dest_index: int, src: Array, src_index: int, len: int) -> None:
    source = _part_of(src, src_index, len, writes=False)
    _part_of(dest, dest_index, len, writes=True)[...] = source


class Memcpy3D:
    """A copy of a box, between the host, device memory and Arrays. Set its fields, and call it."""

    src_x_in_bytes = src_y = src_z = src_pitch = src_height = src_lod = 0
    dst_x_in_bytes = dst_y = dst_z = dst_pitch = dst_height = dst_lod = 0
    width_in_bytes = height = depth = 0

    def __init__(self) -> None:
        self._places: dict[str, Any] = {}
        self._devices: dict[str, ks.Device] = {}

    def set_src_host(self, buffer: Any) -> None:
        self._places["src"] = host_bytes(buffer)

    def set_dst_host(self, buffer: Any) -> None:
        self._places["dst"] = host_bytes(buffer, writable=True)

    def set_src_device(self, devptr: Any) -> None:
        self._places["src"] = devptr

    def set_dst_device(self, devptr: Any) -> None:
        self._places["dst"] = devptr

    def set_src_context(self, ctx: Context) -> None:
        self._devices["src"] = ctx._device._home

    def set_dst_context(self, ctx: Context) -> None:
        self._devices["dst"] = ctx._device._home

    set_src_array, set_dst_array = set_src_device, set_dst_device
    set_src_unified, set_dst_unified = set_src_host, set_dst_host

    def _box(self, side: str, shape: tuple[int, int, int]) -> Any:
        if side not in self._places:
            raise ks.ArgumentError(f"the copy has no {side}; call set_{side}_host, _device or _array")
        place = self._places[side]
        x, y, z, pitch, rows = (
            int(getattr(self, f"{side}_{name}")) for name in ("x_in_bytes", "y", "z", "pitch", "height")
        )
        if isinstance(place, Array):
            place = place._bytes(writes=side == "dst")
            rows, pitch = place.shape[1:]
        pitch, rows = pitch or x + shape[2], rows or y + shape[1]
        start = (z * rows + y) * pitch + x
        end = start + ((shape[0] - 1) * rows + shape[1] - 1) * pitch + shape[2]
        if not isinstance(place, np.ndarray | ks.Array):
            place = bytes_at(place, end, self._devices.get(side))
        if min(x, y, z, *shape) < 0 or x + shape[2] > pitch or y + shape[1] > rows or end > place.size:
            raise ks.ArgumentError(
                f"a box of {shape[::-1]} at ({x}, {y}, {z}) does not fit the {side}, which has {place.size} bytes in "
                f"slices of {rows} rows of {pitch}"
            )
        strided: Any = np.lib.stride_tricks.as_strided if isinstance(place, np.ndarray) else ks.as_strided
        return strided(place.ravel()[start:], shape, (rows * pitch, pitch, 1))

    def __call__(self, stream: Any = None, aligned: bool = True) -> None:
        shape = int(self.depth), int(self.height), int(self.width_in_bytes)
        if 0 in shape:
            return
        queue_for(None)
        source = self._box("src", shape)
        to = self._box("dst", shape)
        to[...] = np.asarray(source) if isinstance(to, np.ndarray) else source


class Memcpy2D(Memcpy3D):
    """The same for one slice."""

    depth = 1


Memcpy3DPeer = Memcpy3D
