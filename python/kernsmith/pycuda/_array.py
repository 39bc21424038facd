"""GPUArray: a kernsmith array that is computed at once, keeps its order in memory, and can hold structs."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from .._pickles import restore
from ._context import Stream, home, queue_for
from ._copies import transfer
from ._host_memory import as_shape, host_bytes, pagelocked_empty
from ._layout import Flags, axes_in_memory, dense_strides, is_dense, is_number, splay
from ._memory import BYTE, DeviceAllocation, bytes_at, mem_alloc
from ._textures import TextureReference, format_of

if TYPE_CHECKING:
    from .._hints import DType, NDArray

Allocator = Callable[[int], Any]


def elements_of(value: Any) -> Any:
    """What kernsmith's functions take for an array or a number."""
    if isinstance(value, GPUArray):
        if not is_number(value.dtype):
            raise ks.ArgumentError(f"there is no arithmetic on {value.dtype}")
        return value._array
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value


def deliver(
    result: ks.Array, like: GPUArray | None = None, out: GPUArray | None = None, allocator: Allocator | None = None
) -> GPUArray:
    """Computes `result` now: into `out`, or into a new array with the order and the allocator of `like`."""
    if out is None:
        allocator = allocator or (like.allocator if like is not None else mem_alloc)
        has_order = like is not None and not like._array.is_contiguous and like.shape == result.shape
        if allocator is mem_alloc and not has_order:
            return GPUArray._over(ks.ascontiguousarray(result).evaluate(), result.dtype, allocator)
        axes = axes_in_memory(like) if has_order else range(result.ndim)
        out = GPUArray(
            result.shape, result.dtype, allocator, strides=dense_strides(result.shape, result.itemsize, axes)
        )
    out._array[...] = result
    return out


def _operator(function: Callable[..., ks.Array], *, reflected: bool = False, compares: bool = False) -> Any:
    def apply(self: GPUArray, other: Any) -> Any:
        if (
            not isinstance(other, GPUArray | int | float | complex | np.number | np.bool_)
            and getattr(other, "shape", None) != ()
        ):
            return NotImplemented
        operands = elements_of(self), elements_of(other)
        result = function(*(operands[::-1] if reflected else operands))
        like = other if isinstance(other, GPUArray) and other.ndim > self.ndim else self
        # In PyCUDA a comparison has the type of its array.
        return deliver(result.astype(self.dtype) if compares else result, like)

    return apply


def _operators(function: Callable[..., ks.Array]) -> tuple[Any, Any, Any]:
    def in_place(self: GPUArray, other: Any) -> GPUArray:
        return deliver(function(elements_of(self), elements_of(other)), out=self)

    return _operator(function), _operator(function, reflected=True), in_place


class GPUArray:
    """An array on the device. With `gpudata`, it lies over that pointer; `base` is then kept alive."""

    # NumPy's scalars leave operators to it.
    __array_ufunc__ = None
    _elements: ks.Array | None
    _gpudata: Any = None

    def __init__(
        self,
        shape: Any,
        dtype: Any,
        allocator: Allocator | None = None,
        base: object = None,
        gpudata: Any = None,
        strides: Sequence[int] | None = None,
        order: str = "C",
    ) -> None:
        self.shape = as_shape(shape)
        self.dtype: DType = np.dtype(dtype)
        self.allocator = allocator or mem_alloc
        self.base = base
        if order not in ("C", "F") or min(self.shape, default=0) < 0 or self.dtype.hasobject:
            raise ks.ArgumentError(f"there is no array of {self.dtype} with shape {self.shape} in order {order!r}")
        axes = range(self.ndim)
        strides = (
            dense_strides(self.shape, self.itemsize, axes if order == "C" else axes[::-1])
            if strides is None
            else as_shape(strides)
        )
        reaches = [(extent - 1) * stride for extent, stride in zip(self.shape, strides, strict=True)]
        below, above = -sum(min(each, 0) for each in reaches), sum(max(each, 0) for each in reaches) + self.itemsize
        size = below + above if self.size else 0
        if gpudata is None and (self.allocator is mem_alloc or size == 0):
            memory = ks.empty(size, BYTE, device=home())
        else:
            self._gpudata = self.allocator(size) if gpudata is None else gpudata
            memory = bytes_at(self._gpudata if below == 0 or gpudata is None else int(gpudata) - below, size)
            if isinstance(self._gpudata, DeviceAllocation) and self._gpudata._holds != self.dtype:
                self._gpudata._holds = None
        offset = below if self.size else 0
        if is_number(self.dtype):
            self._elements = ks.as_strided(memory, self.shape, strides, offset, self.dtype)
        else:
            self._elements = ks.as_strided(memory, (*self.shape, self.itemsize), (*strides, 1), offset)

    @classmethod
    def _over(cls, elements: ks.Array, dtype: DType, allocator: Allocator, base: object = None) -> GPUArray:
        """`elements` has a last axis for the bytes of a struct."""
        self = cls.__new__(cls)
        self._elements, self.dtype, self.allocator, self.base = elements, dtype, allocator, base
        self.shape = elements.shape if is_number(dtype) else elements.shape[:-1]
        return self

    def _view(self, elements: ks.Array, dtype: DType | None = None) -> GPUArray:
        return self._over(elements, self.dtype if dtype is None else dtype, self.allocator, self)

    @property
    def _array(self) -> ks.Array:
        if self._elements is None:
            raise ks.ArgumentError("the array's memory has been freed")
        return self._elements

    @property
    def _struct_axis(self) -> tuple[int, ...]:
        return () if is_number(self.dtype) else (self.ndim,)

    @property
    def gpudata(self) -> Any:
        """Its allocation; for a view, the address of its first element."""
        if self._gpudata is None:
            is_own = self.base is None and self._array.offset == 0
            self._gpudata = DeviceAllocation(self._array.base, self) if is_own else self._array.address()
        return self._gpudata

    @gpudata.setter
    def gpudata(self, pointer: Any) -> None:
        self._elements = GPUArray(self.shape, self.dtype, gpudata=pointer, strides=self.strides)._elements
        self._gpudata = pointer

    @property
    def ptr(self) -> int:
        return self._array.address()

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    mem_size = size

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        return self._array.strides[: self.ndim]

    @property
    def flags(self) -> Flags:
        in_c, in_f = self._array.is_contiguous, self.T._array.is_contiguous
        return Flags(in_c, in_f, in_c or in_f)

    _grid = property(lambda self: splay(self.size)[0])
    _block = property(lambda self: splay(self.size)[1])

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        queue_for(None, self._array.device).wait_for_uses(self._array)
        data = self.ptr if self.size else 0, False
        described = {} if self.dtype.fields is None else {"descr": self.dtype.descr}
        return {
            "shape": self.shape,
            "strides": self.strides,
            "typestr": self.dtype.str,
            "data": data,
            "stream": None,
            "version": 3,
            **described,
        }

    def __dlpack__(self, **options: Any) -> Any:
        return elements_of(self).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.__dlpack_device__()

    def _new_like_me(self, dtype: Any = None, order: str = "K") -> GPUArray:
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        in_f = order == "F" or (order == "A" and self.flags.f_contiguous and not self.flags.c_contiguous)
        axes = axes_in_memory(self) if order == "K" else range(self.ndim)[:: -1 if in_f else 1]
        return GPUArray(self.shape, dtype, self.allocator, strides=dense_strides(self.shape, dtype.itemsize, axes))

    def _exchange(self, host: NDArray, up: bool, waits: bool, stream: Stream | None) -> None:
        """Element by element, whatever the two orders are."""
        if host.dtype != self.dtype or host.size != self.size:
            raise ks.ArgumentError(
                f"the host's array is {host.dtype} with shape {host.shape}, "
                f"and the device's {self.dtype} with shape {self.shape}"
            )
        if host.shape != self.shape:
            host = host_bytes(host).view(self.dtype).reshape(self.shape, order="C" if self.flags.c_contiguous else "F")
        axes = axes_in_memory(self)
        device, host = self._array.transpose((*axes, *self._struct_axis)), host.transpose(axes)
        packed = host if host.flags.c_contiguous else np.array(host, order="C")
        staged = device if device.is_contiguous else ks.empty_like(device) if up else device.copy()
        transfer(staged.ravel().view(BYTE), packed, up=up, waits=waits, stream=stream)
        if up and staged is not device:
            device[...] = staged
        if not up and packed is not host:
            host[...] = packed

    def set(self, ary: Any, async_: bool = False, stream: Stream | None = None) -> None:
        self._exchange(np.asarray(ary), True, not async_, stream)

    def set_async(self, ary: Any, stream: Stream | None = None) -> None:
        self.set(ary, True, stream)

    def get(
        self, ary: NDArray | None = None, pagelocked: bool = False, async_: bool = False, stream: Stream | None = None
    ) -> NDArray:
        if ary is None:
            axes = axes_in_memory(self)
            packed = (pagelocked_empty if pagelocked else np.empty)([self.shape[axis] for axis in axes], self.dtype)
            ary = packed if axes == sorted(axes) else packed.transpose(np.argsort(axes))
        self._exchange(ary, False, not async_, stream)
        return ary

    def get_async(self, stream: Stream | None = None, ary: NDArray | None = None) -> NDArray:
        return self.get(ary, async_=True, stream=stream)

    def copy(self) -> GPUArray:
        other = self._new_like_me()
        other._array[...] = self._array
        return other

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (to_gpu, self.get())

    def __str__(self) -> str:
        return str(self.get())

    def __repr__(self) -> str:
        return repr(self.get())

    def __len__(self) -> int:
        if not self.shape:
            raise ks.ArgumentError("an array with no axes has no length")
        return self.shape[0]

    def __bool__(self) -> bool:
        return bool(elements_of(self))

    __add__, __radd__, __iadd__ = _operators(ks.add)
    __sub__, __rsub__, __isub__ = _operators(ks.subtract)
    __mul__, __rmul__, __imul__ = _operators(ks.multiply)
    __truediv__, __rtruediv__, __itruediv__ = __div__, __rdiv__, __idiv__ = _operators(ks.divide)
    __pow__, __rpow__, __ipow__ = _operators(ks.pow)
    __eq__ = _operator(ks.equal, compares=True)
    __ne__ = _operator(ks.not_equal, compares=True)
    __lt__ = _operator(ks.less, compares=True)
    __le__ = _operator(ks.less_equal, compares=True)
    __gt__ = _operator(ks.greater, compares=True)
    __ge__ = _operator(ks.greater_equal, compares=True)

    def __neg__(self) -> GPUArray:
        return deliver(-elements_of(self), self)

    def __pos__(self) -> GPUArray:
        return self

    def __abs__(self) -> GPUArray:
        return deliver(abs(elements_of(self)), self)

    def mul_add(
        self,
        selffac: Any,
        other: GPUArray,
        otherfac: Any,
        add_timer: object = None,
        stream: Stream | None = None,
        out: GPUArray | None = None,
    ) -> GPUArray:
        dtype = np.result_type(self.dtype, other.dtype)
        return deliver((selffac * elements_of(self) + otherfac * elements_of(other)).astype(dtype), self, out)

    def fill(self, value: Any, stream: Stream | None = None) -> GPUArray:
        if isinstance(value, GPUArray):
            self._array[...] = value._array
        elif is_number(self.dtype):
            self._array[...] = np.asarray(value).astype(self.dtype)[()]
        else:
            self._array[...] = host_bytes(np.full((), value, self.dtype))
        return self

    def astype(self, dtype: Any, stream: Stream | None = None) -> GPUArray:
        return self.copy() if dtype == self.dtype else deliver(elements_of(self).astype(dtype), self)

    def reverse(self, stream: Stream | None = None) -> GPUArray:
        return deliver(ks.flip(elements_of(self)).copy(), self)

    def any(self, stream: Stream | None = None, allocator: Allocator | None = None) -> GPUArray:
        return deliver(elements_of(self).any(), self, allocator=allocator)

    def all(self, stream: Stream | None = None, allocator: Allocator | None = None) -> GPUArray:
        return deliver(elements_of(self).all(), self, allocator=allocator)

    @property
    def real(self) -> GPUArray:
        return deliver(ks.real(self._array), self) if self.dtype.kind == "c" else self

    @property
    def imag(self) -> GPUArray:
        return deliver(ks.imag(self._array), self) if self.dtype.kind == "c" else self._new_like_me().fill(0)

    def conj(self, out: GPUArray | None = None) -> GPUArray:
        return deliver(ks.conj(self._array), self, out) if self.dtype.kind == "c" or out is not None else self

    conjugate = conj

    def reshape(self, *shape: Any, order: str = "C") -> GPUArray:
        """As in PyCUDA, its memory is read anew in that order; no element moves."""
        extents = as_shape(shape[0] if len(shape) == 1 else shape)
        if not is_dense(self):
            raise ks.ArgumentError("only a contiguous array can be reshaped; reshape a copy")
        extents = np.broadcast_to(False, self.size).reshape(extents).shape
        axes = range(len(extents))
        strides = dense_strides(extents, self.itemsize, axes[::-1] if order == "F" else axes)
        bytes_of_one = self._array.shape[self.ndim :]
        return self._view(ks.as_strided(self._array, extents + bytes_of_one, strides + (1,) * len(bytes_of_one)))

    def ravel(self, order: str = "C") -> GPUArray:
        return self.reshape(self.size)

    def view(self, dtype: Any = None) -> GPUArray:
        """Along the axis that is fastest in memory."""
        dtype = self.dtype if dtype is None else np.dtype(dtype)
        shape, strides = list(self.shape), list(self.strides)
        if dtype.itemsize != self.itemsize:
            axis = axes_in_memory(self)[-1] if shape else None
            if (
                axis is None
                or (shape[axis] > 1 and strides[axis] != self.itemsize)
                or shape[axis] * self.itemsize % dtype.itemsize
            ):
                raise ks.ArgumentError(f"cannot view {self.dtype} with shape {self.shape} as {dtype}")
            shape[axis], strides[axis] = shape[axis] * self.itemsize // dtype.itemsize, dtype.itemsize
        if is_number(dtype):
            return self._view(ks.as_strided(self._array, shape, strides, 0, dtype), dtype)
        return self._view(ks.as_strided(self._array, [*shape, dtype.itemsize], [*strides, 1], 0, BYTE), dtype)

    def squeeze(self) -> GPUArray:
        return self._view(self._array.squeeze([axis for axis, extent in enumerate(self.shape) if extent == 1]))

    def transpose(self, axes: Sequence[int] | None = None) -> GPUArray:
        order = range(self.ndim)[::-1] if axes is None else [axis + self.ndim * (axis < 0) for axis in axes]
        return self._view(self._array.transpose((*order, *self._struct_axis)))

    @property
    def T(self) -> GPUArray:
        return self.transpose()

    def _key(self, index: Any) -> tuple[Any, ...]:
        parts = [
            each._array if isinstance(each, GPUArray) else each
            for each in (index if isinstance(index, tuple) else (index,))
        ]
        # With an ellipsis, one element is a view too.
        rest = [] if any(each is Ellipsis for each in parts) else [Ellipsis]
        return *parts, *rest, *[slice(None)] * len(self._struct_axis)

    def __getitem__(self, index: Any) -> GPUArray:
        key = self._key(index)
        part = self._array[key].evaluate()
        if any(each is None for each in key) and not any(np.ndim(each) for each in key if not isinstance(each, slice)):
            # NumPy gives a new axis the stride 0.
            model = np.lib.stride_tricks.as_strided(np.empty(1, BYTE), self._array.shape, self._array.strides)
            part = ks.as_strided(part, part.shape, model[key].strides)
        return self._view(part)

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(value, GPUArray):
            value = value._array
        elif not is_number(self.dtype):
            structs = np.array(value, self.dtype, order="C")
            value = host_bytes(structs).reshape(*structs.shape, self.itemsize)
        self._array[self._key(index)] = value

    def bind_to_texref(self, texref: TextureReference, allow_offset: bool = False) -> int:
        texref.set_address(self.gpudata, self.nbytes)
        texref._hint = self.dtype if self.dtype.fields is None else self.dtype[0]
        return 0

    def bind_to_texref_ext(
        self,
        texref: TextureReference,
        channels: int = 1,
        allow_double_hack: bool = False,
        allow_complex_hack: bool = False,
        allow_offset: bool = False,
    ) -> int:
        format, words = format_of(self.dtype)
        texref.set_format(format, channels * words)
        return self.bind_to_texref(texref)


def to_gpu_async(
    ary: Any, allocator: Allocator | None = None, stream: Stream | None = None, *, waits: bool = False
) -> GPUArray:
    host = np.asarray(ary)
    array = GPUArray(
        host.shape, host.dtype, allocator, strides=dense_strides(host.shape, host.itemsize, axes_in_memory(host))
    )
    array.set(host, not waits, stream)
    return array


def to_gpu(ary: Any, allocator: Allocator | None = None) -> GPUArray:
    """A copy, with its axes in the same order in memory. Stored pickles name this function."""
    return to_gpu_async(ary, allocator, waits=True)
