"""CUDA's arrays, and texture and surface references.

A reference only notes its settings. Before a launch that uses it, it becomes a kernsmith texture.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from ._binding import holds
from ._constants import (
    TRSF_NORMALIZED_COORDINATES,
    TRSF_READ_AS_INTEGER,
    address_mode,
    array3d_flags,
    array_format,
    filter_mode,
)
from ._context import home
from ._errors import misfit, unsupported
from ._memory import BYTE, bytes_at

if TYPE_CHECKING:
    from .._hints import DType

_DTYPES: dict[Any, DType] = dict(zip(array_format, map(np.dtype, "BHIbhief"), strict=True))


def dtype_to_array_format(dtype: Any) -> Any:
    for format, known in _DTYPES.items():
        if known == dtype:
            return format
    raise ks.ArgumentError(f"an Array cannot hold {np.dtype(dtype)}")


def format_of(dtype: DType) -> tuple[Any, int]:
    """The format and the channels. Wider numbers travel as 32-bit words, as pycuda-helpers.hpp reads them."""
    if dtype.fields is not None:
        return dtype_to_array_format(dtype[0]), dtype.itemsize // dtype[0].itemsize
    if dtype.itemsize > 4:
        return array_format.UNSIGNED_INT32 if dtype == np.complex64 else array_format.SIGNED_INT32, dtype.itemsize // 4
    return dtype_to_array_format(dtype), 1


@dataclass
class ArrayDescriptor:
    width: int = 0
    height: int = 0
    format: Any = array_format.FLOAT
    num_channels: int = 1


@dataclass
class ArrayDescriptor3D(ArrayDescriptor):
    depth: int = 0
    flags: int = 0


class Array:
    """Texels for textures and surfaces."""

    def __init__(self, descriptor: ArrayDescriptor) -> None:
        self._descriptor = it = ArrayDescriptor3D(
            **{name: getattr(descriptor, name) for name in descriptor.__dataclass_fields__}
        )
        if it.flags & array3d_flags.CUBEMAP:
            raise ks.UnsupportedError("cubemaps are not supported")
        if it.width < 1 or it.num_channels not in (1, 2, 4) or it.format not in _DTYPES:
            raise ks.ArgumentError(f"an Array needs a width, a format, and 1, 2 or 4 channels; got {descriptor}")
        shape = it.depth or 1, it.height or 1, it.width, it.num_channels
        self._stored: ks.Array | None = ks.zeros(shape, _DTYPES[it.format], device=home())
        #: Counts its changes, so that references know when to take it anew.
        self._version = 0
        #: A surface that holds it, and whether a kernel may have written that since.
        self._surface: ks.Surface | None = None
        self._surface_use: tuple[int, bool] | None = None
        self._surface_is_newer = False

    def _texels(self) -> ks.Array:
        """With axes for z, y, x and the channels."""
        if self._stored is None:
            raise ks.ArgumentError("the Array has been freed")
        if self._surface is not None and self._surface_is_newer:
            self._stored, self._surface_is_newer = self._surface.read().reshape(self._stored.shape), False
        return self._stored

    def _bytes(self, *, writes: bool) -> ks.Array:
        texels = self._texels()
        if writes:
            self._version, self._surface = self._version + 1, None
        return texels.reshape(*texels.shape[:2], -1).view(BYTE)

    def free(self) -> None:
        self._stored = self._surface = None
        self._version += 1

    def get_descriptor(self) -> ArrayDescriptor:
        it = self._descriptor
        return ArrayDescriptor(it.width, it.height, it.format, it.num_channels)

    def get_descriptor_3d(self) -> ArrayDescriptor3D:
        return copy.copy(self._descriptor)

    handle = property(unsupported("Array.handle", "its texels are in plain memory until a kernel samples them"))


def _shaped_for(use: ks.Parameter, texels: ks.Array) -> ks.Array:
    """With the axes that a kernel reads, as far as the others have one element."""
    *extents, channels = texels.shape
    if use.is_layered and use.dimensions == 1 and len(extents) == 3 and extents[1] == 1:
        del extents[1]
    while len(extents) > (use.dimensions + use.is_layered or 1) and extents[0] == 1:
        del extents[0]
    extents = [1] * (use.dimensions + use.is_layered - len(extents)) + extents
    return texels.reshape(extents + [channels] * (channels > 1))


class TextureReference:
    """A `texture<...>` of a module."""

    def __init__(self) -> None:
        self._array: Array | None = None
        #: Or plain memory: its bytes, and for two axes their extents and the pitch.
        self._memory: tuple[ks.Array, tuple[int, int, int] | None] | None = None
        self._format: tuple[Any, int] | None = None
        #: What the memory holds, if the format is not set.
        self._hint: DType | None = None
        self._modes = [address_mode.WRAP] * 3
        self._filter = filter_mode.POINT
        self._flags = TRSF_READ_AS_INTEGER
        self._texture: ks.Texture | None = None
        self._made_from: object = None
        self._version = -1

    def set_array(self, array: Array) -> None:
        self._array, self._memory, self._hint, self._version = array, None, None, -1
        self._format = array._descriptor.format, array._descriptor.num_channels

    def set_address(self, devptr: Any, bytes: int, allow_offset: bool = False) -> int:
        self._array, self._memory, self._hint = None, (bytes_at(devptr, bytes), None), getattr(devptr, "_holds", None)
        return 0

    def set_address_2d(self, devptr: Any, descr: ArrayDescriptor, pitch: int) -> None:
        self._format = descr.format, descr.num_channels
        row = descr.width * descr.num_channels * _DTYPES[descr.format].itemsize
        memory = bytes_at(devptr, (descr.height - 1) * pitch + row)
        self._array, self._hint = None, getattr(devptr, "_holds", None)
        self._memory = memory, (descr.height, descr.width, pitch)

    def set_format(self, fmt: Any, num_components: int) -> None:
        self._format = array_format(fmt), num_components

    def set_address_mode(self, dim: int, am: int) -> None:
        self._modes[dim] = address_mode(am)

    def set_filter_mode(self, fm: int) -> None:
        self._filter = filter_mode(fm)

    def set_flags(self, flags: int) -> None:
        self._flags = flags

    def get_array(self) -> Array | None:
        return self._array

    def get_address(self) -> int:
        return 0 if self._memory is None else self._memory[0].address()

    def get_address_mode(self, dim: int) -> Any:
        return self._modes[dim]

    def get_filter_mode(self) -> Any:
        return self._filter

    def get_format(self) -> tuple[Any, int]:
        return self._format or (array_format.FLOAT, 1)

    def get_flags(self) -> int:
        return self._flags

    def _texels(self, use: ks.Parameter) -> ks.Array:
        if self._array is not None:
            return self._array._texels()
        if self._memory is None:
            raise ks.ArgumentError(f"nothing is bound to the texture reference '{use.name}'")
        memory, plane = self._memory
        if self._format is not None:
            dtype, channels = _DTYPES[self._format[0]], self._format[1]
        else:
            narrow = use.is_scaled and self._hint is not None
            dtype, channels = np.dtype(self._hint if narrow else use.dtype), use.lanes
        size = dtype.itemsize * channels
        height, width, pitch = plane or (1, memory.size // size, 0)
        return ks.as_strided(memory, (height, width, channels), (pitch, size, dtype.itemsize), 0, dtype)

    def _prepare(self, program: ks.Program, use: ks.Parameter) -> None:
        texels = self._texels(use)
        if use.dtype is not None and not use.is_scaled and use.dtype.itemsize == texels.itemsize:
            # Wide numbers are read as words on purpose.
            is_known = self._hint is not None and (self._hint.itemsize <= 4 or use.dtype.kind == "f")
            held = np.dtype(self._hint if is_known else texels.dtype)
            if not holds(use, held):
                got = f"the reference '{use.name}' is a {use.type_name}, and got {held}"
                misfit(got, "its bits are read as they are")
            texels = texels.view(use.dtype)
        # As on the hardware, plain memory of one axis is only indexed, and only normalized coordinates repeat.
        is_sampled = self._memory is None or self._memory[1] is not None
        normalized = is_sampled and bool(self._flags & TRSF_NORMALIZED_COORDINATES)
        modes = [each if normalized or each == address_mode.BORDER else address_mode.CLAMP for each in self._modes]
        shaped = _shaped_for(use, texels)
        options: dict[str, Any] = {
            "address": [each.name.lower() for each in modes[: use.dimensions or 1]],
            "filter": self._filter.name.lower()
            if is_sampled and (use.is_scaled or texels.dtype.kind == "f")
            else "point",
            "normalized": normalized,
            "scaled": use.is_scaled and texels.dtype.kind != "f",
            "layered": use.is_layered,
            "channels": texels.shape[-1],
        }
        if self._texture is None or self._made_from != (options, shaped.shape, shaped.dtype):
            self._texture, self._made_from = ks.Texture(shaped, **options), (options, shaped.shape, shaped.dtype)
            program.bind(use.name, self._texture)
        elif self._array is None or self._version != self._array._version:
            self._texture.update(shaped)
        self._version = -1 if self._array is None else self._array._version


class SurfaceReference:
    """A `surface<...>` of a module."""

    def __init__(self) -> None:
        self._array: Array | None = None
        self._bound: ks.Surface | None = None

    def set_array(self, array: Array, flags: int = 0) -> None:
        self._array = array

    def get_array(self) -> Array | None:
        return self._array

    def _prepare(self, program: ks.Program, use: ks.Parameter) -> None:
        if (array := self._array) is None:
            raise ks.ArgumentError(f"nothing is bound to the surface reference '{use.name}'")
        if array._surface is None or array._surface_use != (use.dimensions, use.is_layered):
            texels = array._texels()
            array._surface = ks.Surface(_shaped_for(use, texels), layered=use.is_layered, channels=texels.shape[-1])
            array._surface_use = use.dimensions, use.is_layered
        if self._bound is not array._surface:
            program.bind(use.name, array._surface)
            self._bound = array._surface
        array._version, array._surface_is_newer = array._version + 1, True


def _to_array(elements: Any, order: str, *, has_channels: bool = False, flags: int = 0) -> Array:
    """In order "C" the last axis is x, and in order "F" the first."""
    if order not in ("C", "F"):
        raise ks.ArgumentError(f"the order is 'C' or 'F', not {order!r}")
    elements = elements.T if order == "F" else elements
    format, channels = format_of(elements.dtype)
    extents = elements.shape[:-1] if has_channels else elements.shape
    if not 1 <= len(extents) <= 3:
        raise ks.ArgumentError(f"an Array has 1 to 3 axes, not {len(extents)}")
    depth, height, width = (0, 0, *extents)[-3:]
    array = Array(
        ArrayDescriptor3D(width, height, format, channels * (elements.shape[-1] if has_channels else 1), depth, flags)
    )
    packed = (
        np.ascontiguousarray(elements) if isinstance(elements, np.ndarray) else ks.ascontiguousarray(elements._array)
    )
    array._bytes(writes=True).ravel()[...] = packed.ravel().view(BYTE)
    return array


def matrix_to_array(matrix: Any, order: str, allow_double_hack: bool = False) -> Array:
    return _to_array(matrix, order)


def np_to_array(nparray: Any, order: str, allowSurfaceBind: bool = False) -> Array:
    return _to_array(nparray, order, flags=array3d_flags.SURFACE_LDST if allowSurfaceBind else 0)


def gpuarray_to_array(gpuarray: Any, order: str, allowSurfaceBind: bool = False) -> Array:
    return np_to_array(gpuarray, order, allowSurfaceBind)


def make_multichannel_2d_array(ndarray: Any, order: str) -> Array:
    return _to_array(ndarray, order, has_channels=True)


def bind_array_to_texref(ary: Array, texref: TextureReference) -> None:
    texref.set_array(ary)
    texref.set_address_mode(0, address_mode.CLAMP)
    texref.set_address_mode(1, address_mode.CLAMP)
    texref.set_filter_mode(filter_mode.POINT)


def matrix_to_texref(matrix: Any, texref: TextureReference, order: str) -> None:
    bind_array_to_texref(matrix_to_array(matrix, order), texref)
