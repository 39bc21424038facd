"""Devices, contexts, streams and events. All contexts of a device are the one that kernsmith has on it."""

from __future__ import annotations

import functools
import os
import threading
from typing import Any

import kernsmith as ks

from .._errors import warn
from ._constants import compute_mode, device_attribute, func_cache, limit, shared_config
from ._errors import unsupported


def _device_ids() -> list[str]:
    chosen = os.environ.get("KERNSMITH_DEVICE", "")
    if chosen.startswith("opencl"):
        raise ks.UnsupportedError(f"PyCUDA scripts run on cuda and cpu, not on {chosen}, whose memory has no addresses")
    if chosen and ks.Device(chosen).id == "cpu":
        return ["cpu"]
    if gpus := [each.id for each in ks.devices() if each.id.startswith("cuda")]:
        return gpus
    try:
        # In a forked worker this says why the parent's GPU is gone.
        return [ks.Device("cuda").id]
    except ks.DeviceError:
        return ["cpu"]


def _attributes_of_cpu(info: ks.DeviceInfo) -> dict[str, int]:
    """What a kernel there may count on. The others are 0."""
    sizes = {f"MAX_BLOCK_DIM_{axis}": most for axis, most in zip("XYZ", info.max_block, strict=True)}
    sizes |= {f"MAX_GRID_DIM_{axis}": most for axis, most in zip("XYZ", info.max_grid, strict=True)}
    sizes |= {name: 2**31 - 1 for name in device_attribute.names if name.startswith("MAXIMUM_") or name == "MAX_PITCH"}
    offers = ("INTEGRATED", "CAN_MAP_HOST_MEMORY", "UNIFIED_ADDRESSING", "MANAGED_MEMORY", "PAGEABLE_MEMORY_ACCESS")
    return {
        **sizes,
        **dict.fromkeys(offers, 1),
        **dict.fromkeys(("TEXTURE_ALIGNMENT", "SURFACE_ALIGNMENT", "TEXTURE_PITCH_ALIGNMENT", "WARP_SIZE"), 32),
        **dict.fromkeys(
            ("TOTAL_CONSTANT_MEMORY", "MAX_REGISTERS_PER_BLOCK", "MAX_REGISTERS_PER_MULTIPROCESSOR"), 65536
        ),
        **dict.fromkeys(("MAX_THREADS_PER_BLOCK", "MAX_THREADS_PER_MULTIPROCESSOR"), info.max_block_threads),
        **dict.fromkeys(("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR", "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), info.max_shared),
        "MAX_SHARED_MEMORY_PER_BLOCK": 48 << 10,
        "MAX_BLOCKS_PER_MULTIPROCESSOR": 1,
        "MULTIPROCESSOR_COUNT": info.compute_units,
        "COMPUTE_CAPABILITY_MAJOR": 7,
    }


class Device:
    """A CUDA device by its number or PCI address; without a GPU, number 0 is the CPU."""

    def __init__(self, number: int | str = 0) -> None:
        ids = _device_ids()
        if isinstance(number, str):
            wanted = number.lower()
            number = next((i for i in range(len(ids)) if Device(i).pci_bus_id().lower().endswith(wanted)), -1)
        if not 0 <= number < len(ids):
            raise ks.ArgumentError(f"there is no such device; there are {', '.join(ids)}")
        self._home = ks.Device(ids[number])

    @staticmethod
    def count() -> int:
        return len(_device_ids())

    def name(self) -> str:
        return self._home.info.name

    def total_memory(self) -> int:
        return self._home.info.memory

    def compute_capability(self) -> tuple[int, int]:
        return self.compute_capability_major, self.compute_capability_minor

    def pci_bus_id(self) -> str:
        domain, bus, device = (
            self.get_attribute(device_attribute[f"PCI_{part}_ID"]) for part in ("DOMAIN", "BUS", "DEVICE")
        )
        return f"{domain:04X}:{bus:02X}:{device:02X}.0"

    def get_attribute(self, attr: int) -> Any:
        value = self._home.native_attribute(int(attr))
        if value is None and self._home.id == "cpu":
            value = _attributes_of_cpu(self._home.info).get(device_attribute(attr).name, 0)
        if value is None:
            raise ks.ArgumentError(f"the driver has no attribute {attr}")
        return compute_mode(value) if attr == device_attribute.COMPUTE_MODE else value

    def get_attributes(self) -> dict[Any, Any]:
        return {each: self.get_attribute(each) for each in device_attribute}

    def __getattr__(self, name: str) -> Any:
        if name.upper() not in device_attribute.names:
            raise AttributeError(f"a Device has no attribute '{name}'")
        return self.get_attribute(device_attribute[name.upper()])

    def can_access_peer(self, dev: Device) -> bool:
        return False

    def make_context(self, flags: int = 0) -> Context:
        context = Context(self)
        context.push()
        return context

    def retain_primary_context(self) -> Context:
        return Context(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._home == other._home

    def __hash__(self) -> int:
        return hash(self._home)


def default_device(default: int = 0) -> Device:
    """The one that KERNSMITH_DEVICE or CUDA_DEVICE names."""
    ids = _device_ids()
    if os.environ.get("KERNSMITH_DEVICE"):
        return Device(ids.index(ks.Device().id))
    return Device(0 if ids == ["cpu"] else int(os.environ.get("CUDA_DEVICE", default)))


class _Stack(threading.local):
    def __init__(self) -> None:
        self.contexts: list[Context] = []


_stack = _Stack()
_LIMITS = {limit.STACK_SIZE: 1024, limit.PRINTF_FIFO_SIZE: 1 << 20, limit.MALLOC_HEAP_SIZE: 8 << 20}


class Context:
    """Says which device a thread works on. A thread without one works on the default device."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._settings: dict[str, int] = {}

    def push(self) -> None:
        _stack.contexts.append(self)

    @staticmethod
    def pop() -> None:
        if not _stack.contexts:
            raise ks.ArgumentError("cannot pop a context: this thread has none")
        _stack.contexts.pop()

    def detach(self) -> None:
        _stack.contexts[:] = [each for each in _stack.contexts if each is not self]

    @staticmethod
    def attach(flags: int = 0) -> Context:
        return current().get_device().make_context() if not _stack.contexts else current()

    @staticmethod
    def get_current() -> Context | None:
        return _stack.contexts[-1] if _stack.contexts else None

    @staticmethod
    def get_device() -> Device:
        return current()._device

    @staticmethod
    def synchronize() -> None:
        home().synchronize_all()

    @staticmethod
    def get_limit(which: int) -> int:
        return _LIMITS[which]

    @staticmethod
    def set_limit(which: int, value: int) -> None:
        if value > _LIMITS[which] and home().id != "cpu":
            warn(f"raising the limit {limit(which)} is not supported; the driver's own stays")

    @staticmethod
    def set_cache_config(cc: int) -> None:
        current()._settings["cache"] = cc

    @staticmethod
    def get_cache_config() -> Any:
        return func_cache(current()._settings.get("cache", 0))

    @staticmethod
    def set_shared_config(sc: int) -> None:
        current()._settings["shared"] = sc

    @staticmethod
    def get_shared_config() -> Any:
        return shared_config(current()._settings.get("shared", 0))

    def get_api_version(self) -> int:
        return 3020

    enable_peer_access = disable_peer_access = unsupported("peer access", "copy with memcpy_peer")
    handle = property(unsupported("Context.handle", "kernsmith works in the device's primary context"))


@functools.cache
def _implicit_context() -> Context:
    return Context(default_device())


def current() -> Context:
    return _stack.contexts[-1] if _stack.contexts else _implicit_context()


def home() -> ks.Device:
    """kernsmith's device for this thread."""
    return current()._device._home


def _forget_parent() -> None:
    _implicit_context.cache_clear()
    _busy.clear()
    for context in _stack.contexts:
        if context._device._home.id == "cpu":
            context._device._home = ks.Device("cpu")


# Queues wait for each other by themselves where they share memory. CUDA's null stream also waits for all the others,
# which shows in events and in what a synchronous copy finishes. These have had work since it last did.
_busy: set[Stream] = set()
os.register_at_fork(after_in_child=_forget_parent)


def queue_for(stream: Stream | None, device: ks.Device | None = None) -> ks.Queue:
    """Where work for this stream goes."""
    if stream is not None:
        if not isinstance(stream, Stream):
            raise ks.ArgumentError(f"expected a Stream, and got {type(stream).__name__}")
        _busy.add(stream)
        return stream._queue
    queue = (device or home()).queue
    for other in list(_busy):
        if other._queue.device == queue.device:
            _busy.discard(other)
            queue.wait(other._queue.record())
    return queue


class Stream:
    """A sequence of work that may overlap with others."""

    def __init__(self, flags: int = 0) -> None:
        self._queue = ks.Queue(home())

    def _record(self) -> ks.Event:
        # The operations of arrays run on the default queue, whatever stream they are given.
        self._queue.wait(self._queue.device.queue.record())
        return self._queue.record()

    def synchronize(self) -> None:
        self._record().wait()
        _busy.discard(self)

    def is_done(self) -> bool:
        return self._queue.is_done() and self._queue.device.queue.is_done()

    def wait_for_event(self, evt: Event) -> None:
        if evt._event is not None:
            self._queue.wait(evt._event)

    @property
    def handle(self) -> int:
        _busy.add(self)
        return self._queue.native_stream


class Event:
    """A point in a stream's work."""

    def __init__(self, flags: int = 0) -> None:
        self._event: ks.Event | None = None

    def record(self, stream: Stream | None = None) -> Event:
        queue = queue_for(stream)
        self._event = queue.record() if stream is None else stream._record()
        return self

    def synchronize(self) -> Event:
        if self._event is not None:
            self._event.wait()
        return self

    def query(self) -> bool:
        return self._event is None or self._event.is_done()

    def time_since(self, event: Event) -> float:
        """In milliseconds."""
        if self._event is None or event._event is None:
            raise ks.ArgumentError("cannot time an event that was not recorded")
        return 1e3 * self._event.seconds_since(event._event)

    def time_till(self, event: Event) -> float:
        return event.time_since(self)

    ipc_handle = unsupported("sharing an event between processes", "synchronize on the host")
    from_ipc_handle = staticmethod(ipc_handle)
