"""`pycuda.tools`."""

# Scripts import these names from here too.
# ruff: noqa: F401
from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import kernsmith as ks

from ._context import Context, Device, current, home
from ._context import default_device as get_default_device
from ._host_memory import PagelockedHostAllocation, pagelocked_empty
from ._memory import DeviceAllocation, mem_alloc
from ._types import (
    Argument,
    ScalarArg,
    VectorArg,
    dtype_to_ctype,
    get_arg_type,
    get_or_register_dtype,
    parse_c_arg,
    register_dtype,
)

if TYPE_CHECKING:
    from .._hints import NDArray

PooledDeviceAllocation = DeviceAllocation
PooledHostAllocation = PagelockedHostAllocation
_memoized: weakref.WeakKeyDictionary[Context, dict[object, Any]] = weakref.WeakKeyDictionary()


def make_default_context(ctx_maker: Callable[[Device], Context] | None = None) -> Context:
    return (ctx_maker or Device.make_context)(get_default_device())


def context_dependent_memoize(func: Callable[..., Any]) -> Callable[..., Any]:
    """Remembers a function's results for each context."""

    @functools.wraps(func)
    def remembering(*args: Any, **kwargs: Any) -> Any:
        results, key = _memoized.setdefault(current(), {}), (func, args, frozenset(kwargs.items()))
        if key not in results:
            results[key] = func(*args, **kwargs)
        return results[key]

    return remembering


def clear_context_caches() -> None:
    _memoized.clear()


def init_cuda_context_fixture() -> Iterator[None]:
    context = make_default_context()
    try:
        yield
    finally:
        context.detach()


def mark_cuda_test(inner_f: Callable[..., Any]) -> Callable[..., Any]:
    """Runs a test in a context of its own."""

    @functools.wraps(inner_f)
    def in_context(*args: Any, **kwargs: Any) -> None:
        for _ in init_cuda_context_fixture():
            inner_f(*args, **kwargs)

    return in_context


def bitlog2(value: int) -> int:
    return max(int(value).bit_length() - 1, 0)


class _Pool:
    held_blocks = 0

    def __init__(self) -> None:
        self._given: weakref.WeakSet[Any] = weakref.WeakSet()

    @staticmethod
    def bin_number(size: int) -> int:
        """There are four bins between two powers of two."""
        return 4 * bitlog2(size) + (size << 2 >> bitlog2(size) & 3)

    @staticmethod
    def alloc_size(bin_nr: int) -> int:
        """The largest size in that bin."""
        return max(((5 + bin_nr % 4) << bin_nr // 4 >> 2) - 1, (4 + bin_nr % 4) << bin_nr // 4 >> 2)

    def free_held(self) -> None:
        home().release_memory()

    stop_holding = free_held


class DeviceMemoryPool(_Pool):
    """All of kernsmith's memory is pooled, so this holds no blocks of its own."""

    def allocate(self, size: int) -> DeviceAllocation:
        allocation = mem_alloc(size)
        self._given.add(allocation)
        return allocation

    @property
    def active_blocks(self) -> int:
        return sum(each._memory is not None for each in self._given)

    @property
    def active_bytes(self) -> int:
        return sum(len(each) for each in self._given if each._memory is not None)

    managed_bytes = active_bytes


class PageLockedAllocator:
    def __init__(self, flags: int = 0) -> None:
        self.flags = flags


class PageLockedMemoryPool(_Pool):
    """Gives pinned arrays, and holds none."""

    def __init__(self, allocator: PageLockedAllocator | None = None) -> None:
        super().__init__()
        self._flags = allocator.flags if allocator else 0

    def allocate(self, shape: Any, dtype: Any, order: str = "C") -> NDArray:
        array = pagelocked_empty(shape, dtype, order, self._flags)
        self._given.add(array.base)
        return array

    @property
    def active_blocks(self) -> int:
        return len(self._given)


def _round_up(value: int, unit: int) -> int:
    return -(-value // unit) * unit


class DeviceData:
    """A device's limits, for choosing blocks."""

    def __init__(self, dev: Device | None = None) -> None:
        dev = dev or Context.get_device()
        self.max_threads = dev.max_threads_per_block
        self.warp_size = dev.warp_size
        self.warps_per_mp = dev.max_threads_per_multiprocessor // self.warp_size
        self.thread_blocks_per_mp = dev.max_blocks_per_multiprocessor
        self.registers = dev.max_registers_per_multiprocessor
        self.shared_memory = dev.max_shared_memory_per_block
        self.smem_granularity = 32
        self.smem_alloc_granularity = 128

    def align_bytes(self, word_size: int = 4) -> int:
        return 128 if word_size > 4 else 64

    def align(self, bytes: int, word_size: int = 4) -> int:
        return _round_up(bytes, self.align_bytes(word_size))

    def align_words(self, word_size: int) -> int:
        return self.align_bytes(word_size) // word_size

    def align_dtype(self, elements: int, dtype_size: int) -> int:
        return _round_up(elements, self.align_words(dtype_size))

    def coalesce(self, thread_count: int) -> int:
        return _round_up(thread_count, 16)

    @staticmethod
    def make_valid_tex_channel_count(size: int) -> int:
        if size > 4:
            raise ks.ArgumentError(f"a texel has at most 4 channels, not {size}")
        return 4 if size == 3 else size


class OccupancyRecord:
    """How many blocks of a kernel fit a multiprocessor, and what limits them."""

    def __init__(self, devdata: DeviceData, threads: int, shared_mem: int = 0, registers: int = 0) -> None:
        if not 0 < threads <= devdata.max_threads or shared_mem > devdata.shared_memory:
            raise ks.ArgumentError(f"a block cannot have {threads} threads and {shared_mem} bytes of shared memory")
        warps = -(-threads // devdata.warp_size)
        limits = {"device": devdata.thread_blocks_per_mp, "warps": devdata.warps_per_mp // warps}
        if registers > 0:
            limits["regs"] = devdata.registers // (warps * devdata.warp_size * registers)
        if shared_mem > 0:
            limits["smem"] = devdata.shared_memory // _round_up(shared_mem, devdata.smem_alloc_granularity)
        self.limited_by, self.tb_per_mp = min(limits.items(), key=lambda entry: entry[1])
        self.warps_per_mp = self.tb_per_mp * warps
        self.occupancy = self.warps_per_mp / devdata.warps_per_mp
