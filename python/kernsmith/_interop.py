"""Arrays from the host and from other libraries, and back: DLPack and CUDA's array interface."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._core import Array, Device, Scalar
from ._errors import ArgumentError, UnsupportedError

if TYPE_CHECKING:
    from ._hints import ArrayLike, DeviceLike, DTypeLike

# DLPack's kinds of device, and CUDA's legacy default stream.
CPU, CUDA, PINNED, OPENCL, MANAGED = 1, 2, 3, 4, 13
LEGACY_STREAM = 1


def is_foreign(value: object) -> bool:
    """Whether it is an array of a library other than NumPy that can be shared."""
    if isinstance(value, np.ndarray | np.generic | Array):
        return False
    return hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")


def is_data(value: object) -> bool:
    """Whether an operator should try to make an array of it."""
    return isinstance(value, np.ndarray | list | tuple | range | Scalar) or is_foreign(value)


def asarray(
    a: ArrayLike, dtype: DTypeLike | None = None, *, device: DeviceLike | None = None, copy: bool | None = None
) -> Array:
    """An array with the elements of `a`.

    A NumPy array, a list or a number is copied to `device`, by default the best. A kernsmith array stays where it is,
    and one of CuPy, PyTorch or JAX is shared, unless `dtype` or `device` asks for another. With `copy=False`, needing
    a copy is an error.
    """
    if isinstance(a, Array):
        array = a
    elif isinstance(a, Scalar):
        array = a.array
    elif is_foreign(a) or (copy is False and isinstance(a, np.ndarray)):
        array = from_dlpack(a) if hasattr(a, "__dlpack__") else _from_cuda_array_interface(a, device)
    elif copy is False:
        raise ArgumentError(f"a {type(a).__name__} cannot become an array without a copy")
    else:
        return _upload(a, dtype, device)
    converts = dtype is not None and np.dtype(dtype) != array.dtype
    moves = device is not None and Device(device) != array.device
    if copy is False and (converts or moves):
        raise ArgumentError(f"the array is {array.dtype} on {array.device}, and another type or device needs a copy")
    if converts:
        array = array.astype(np.dtype(dtype))
    return array.copy(device=device) if moves or (copy and not converts) else array


def _upload(data: object, dtype: DTypeLike | None, device: DeviceLike | None) -> Array:
    if isinstance(data, np.ndarray) and hasattr(data, "mask") and np.any(data.mask):
        raise ArgumentError("an array has no mask; fill the masked elements first")
    host = np.asarray(data, dtype, order="C")
    if not host.dtype.isnative:
        host = host.astype(host.dtype.newbyteorder("="))
    return _core.upload(host, host.dtype, host.shape, device)


def operand(value: object, home: Device | None) -> Array:
    """For an operation whose other arrays are on `home`. Only data of the host's follows them there."""
    if isinstance(value, Scalar):
        return value.array
    if is_foreign(value):
        array = asarray(value)
        return asarray(array, device=home) if array.device.id == "cpu" else array
    return _upload(value, None, home)


def from_dlpack(x: Any, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """Shares another library's array, NumPy's included. Its device's default queue waits for that library's work."""
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack_device__"):
        raise ArgumentError(f"a {type(x).__name__} does not speak DLPack; use asarray")
    kind, number = x.__dlpack_device__()
    if kind not in (CPU, PINNED, CUDA, MANAGED):
        raise UnsupportedError(f"only memory of the host and of CUDA can be shared, not DLPack's device {int(kind)}")
    home = Device("cpu" if kind in (CPU, PINNED) else f"cuda:{number}")
    stream = {} if home.id == "cpu" else {"stream": home.queue.native_stream}
    try:
        capsule = x.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:
        capsule = x.__dlpack__(**stream)
    array = _core.borrow(capsule, home)
    # JAX counts on its arrays never changing, and does not say so.
    if type(x).__module__.startswith("jax"):
        array = array.read_only()
    return asarray(array, device=device, copy=copy)


def _from_cuda_array_interface(source: Any, hint: DeviceLike | None) -> Array:
    interface = source.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ArgumentError("an array has no mask; fill the masked elements first")
    address, is_read_only = interface["data"]
    # The interface names no device.
    homes = [each.id for each in _core.devices() if each.id.startswith("cuda")]
    problem: Exception = UnsupportedError(f"a {type(source).__name__} is on CUDA, and kernsmith finds no such device")
    for home in sorted(homes, key=lambda each: each != str(hint)):
        try:
            array = _core.from_address(
                address, interface["shape"], interface["typestr"], interface.get("strides"), device=home, owner=source
            )
        except ArgumentError as error:
            problem = error
        else:
            array.device.queue.wait_for_stream(interface.get("stream") or LEGACY_STREAM)
            return array.read_only() if is_read_only else array
    raise problem


def stream_of(source: Any) -> int:
    """The stream on which another library will go on with its array, as far as it tells."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(source, torch.Tensor):
        return int(torch.cuda.current_stream(source.device).cuda_stream)
    return int(getattr(source, "__cuda_array_interface__", {}).get("stream") or LEGACY_STREAM)


def dlpack_device(array: Array) -> tuple[int, int]:
    backend, _, number = array.device.id.partition(":")
    return {"cpu": CPU, "cuda": CUDA, "opencl": OPENCL}[backend], int(number or 0)


def to_dlpack(
    array: Array,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    moves = dl_device is not None and tuple(dl_device) != dlpack_device(array)
    if dl_device is not None and moves:
        if copy is False or dl_device[0] not in (CPU, CUDA):
            raise BufferError(f"the array is on {array.device}, and cannot be shared on DLPack's device {dl_device}")
        array = array.copy(device="cpu" if dl_device[0] == CPU else f"cuda:{dl_device[1]}")
    elif copy:
        array = array.copy()
    if not array.device.info.has_addresses:
        raise BufferError(f"memory on {array.device} cannot be shared; copy it with numpy.asarray")
    versioned = max_version is not None and max_version[0] >= 1
    if array.is_read_only and not versioned:
        raise BufferError("a read-only array cannot be shared by a DLPack older than 1.0; pass a copy")
    queue = array.device.queue
    queue.wait_for_uses(array)
    if stream is not None and stream > LEGACY_STREAM:
        queue.make_stream_wait(stream)
    in_order = stream in (None, 0, LEGACY_STREAM, queue.native_stream)
    return _core.lend(array, dlpack_device(array), versioned, not in_order, bool(moves or copy))


def cuda_array_interface(array: Array) -> dict[str, Any]:
    if dlpack_device(array)[0] != CUDA:
        raise AttributeError(f"an array on {array.device} has no __cuda_array_interface__")
    queue = array.device.queue
    queue.wait_for_uses(array)
    return {
        "version": 3,
        "shape": array.shape,
        "typestr": array.dtype.str,
        "data": (array.address() if array.size else 0, array.is_read_only),
        "strides": None if array.is_contiguous else array.strides,
        "stream": queue.native_stream,
    }
