"""`pycuda.driver`."""

# ruff: noqa: F401
# isort: skip_file
from typing import Any

import kernsmith as ks

from ._errors import unsupported

# fmt: off
from ._constants import (
    TRSA_OVERRIDE_FORMAT, TRSF_NORMALIZED_COORDINATES, TRSF_READ_AS_INTEGER, TR_DEFAULT, address_mode, array3d_flags,
    array_format, compute_mode, ctx_flags, device_attribute, event_flags, filter_mode, func_cache, function_attribute,
    host_alloc_flags, limit, mem_attach_flags, mem_host_register_flags, memory_type, shared_config,
)
from ._context import Context, Device, Event, Stream
from ._copies import (
    Memcpy2D, Memcpy3D, Memcpy3DPeer, from_device, from_device_like, memcpy_atoa, memcpy_atod, memcpy_atoh,
    memcpy_dtoa, memcpy_dtod, memcpy_dtod_async, memcpy_dtoh, memcpy_dtoh_async, memcpy_htoa, memcpy_htod,
    memcpy_htod_async, memcpy_peer, memcpy_peer_async, memset_d16, memset_d16_async, memset_d2d16, memset_d2d16_async,
    memset_d2d32, memset_d2d32_async, memset_d2d8, memset_d2d8_async, memset_d32, memset_d32_async, memset_d8,
    memset_d8_async, to_device,
)
from ._errors import ArgumentWarning, CompileError
from ._functions import ArgumentHandler, Function, In, InOut, Module, Out, module_from_buffer, module_from_file
from ._host_memory import (
    AlignedHostAllocation, ManagedAllocation, PagelockedHostAllocation, RegisteredHostMemory, aligned_empty,
    aligned_empty_like, aligned_zeros, aligned_zeros_like, managed_empty, managed_empty_like, managed_zeros,
    managed_zeros_like, pagelocked_empty, pagelocked_empty_like, pagelocked_zeros, pagelocked_zeros_like,
    register_host_memory,
)
from ._memory import DeviceAllocation, PointerHolderBase, mem_alloc, mem_alloc_like, mem_alloc_pitch, mem_get_info
from ._textures import (
    Array, ArrayDescriptor, ArrayDescriptor3D, SurfaceReference, TextureReference, bind_array_to_texref,
    dtype_to_array_format, gpuarray_to_array, make_multichannel_2d_array, matrix_to_array, matrix_to_texref,
    np_to_array,
)
# fmt: on

Error = ks.Error
LogicError = ks.ArgumentError
LaunchError = ks.KernelFaultError
MemoryError = ks.OutOfMemoryError
RuntimeError = ks.DeviceError
HostAllocation = HostPointer = PagelockedHostAllocation

mem_get_ipc_handle = IPCMemoryHandle = unsupported("sharing memory between processes", "send a copy")
initialize_profiler = unsupported("initialize_profiler", "set KERNSMITH_PROFILE=1")


def init(flags: int = 0) -> None:
    """Devices are opened when they are first used."""


def get_version() -> tuple[int, int, int]:
    """The last CUDA that had all that the drop-in has: scripts ask in order to learn whether references exist."""
    return 11, 8, 0


def get_driver_version() -> int:
    """The same, whatever the driver is."""
    return 11080


def start_profiler() -> None:
    """A vendor's profiler sees the whole run."""


stop_profiler = start_profiler


def __getattr__(name: str) -> Any:
    raise AttributeError(f"pycuda.driver.{name} is not supported by kernsmith, or is not part of PyCUDA")
