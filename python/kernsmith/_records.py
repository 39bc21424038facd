"""What kernsmith reports. The compiled half fills these by position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._public import publish

if TYPE_CHECKING:
    from ._hints import DType


@dataclass(frozen=True)
class DeviceInfo:
    """What a device is, and its limits. Sizes are in bytes."""

    id: str
    name: str
    architecture: str
    driver: str
    is_gpu: bool
    has_float64: bool
    has_float16: bool
    has_addresses: bool
    shares_host_memory: bool
    memory: int
    max_allocation: int
    max_shared: int
    compute_units: int
    max_block_threads: int
    max_block: tuple[int, int, int]
    max_grid: tuple[int, int, int]
    has_warps: bool
    has_texture_hardware: bool
    vector_bytes: int


@dataclass(frozen=True)
class MissingBackend:
    """A back end that has no device to offer, and why."""

    name: str
    reason: str


@dataclass(frozen=True)
class MemoryUse:
    """The bytes that kernsmith holds on a device. Those in the pool are free for new arrays."""

    in_buffers: int
    in_pool: int


@dataclass(frozen=True)
class CacheInfo:
    """The cache on disk. `problem` says why it cannot be used; `hits` and `compiles` are this process's."""

    directory: str
    problem: str
    entries: int
    bytes: int
    max_bytes: int
    hits: int
    compiles: int


@dataclass(frozen=True)
class Parameter:
    """A kernel's parameter, a variable or a reference. For a pointer, the fields describe what it points to.

    `kind` is "value", "pointer", "local", "texture" or "surface". `dtype` is None for a struct and for void.
    """

    name: str
    kind: str
    dtype: DType | None
    lanes: int
    size: int
    alignment: int
    is_const: bool
    is_char: bool
    dimensions: int
    is_layered: bool
    is_scaled: bool
    type_name: str

    def __repr__(self) -> str:
        return f"<Parameter {self.type_name} {self.name}>"


@dataclass(frozen=True)
class KernelAttributes:
    """What a compiled kernel needs. A figure that the back end does not report is None."""

    registers: int | None
    static_shared: int | None
    local_memory: int | None
    max_block_threads: int
    best_block_threads: int


@dataclass(frozen=True)
class KernelReport:
    """One kernel of a CompileReport. `error` says why the target cannot run it."""

    name: str
    parameters: list[Parameter]
    error: str


@dataclass(frozen=True)
class CompileReport:
    """What compiling a program for one target found."""

    kernels: list[KernelReport]
    templates: list[str]
    variables: list[Parameter]
    log: str
    from_cache: bool
    references: list[Parameter]


@dataclass(frozen=True)
class Finding:
    """A mistake in a checked kernel: "out of bounds", "barrier", "race", "fault" or "misaligned"."""

    kind: str
    file: str
    line: int
    thread: tuple[int, int, int]
    block: tuple[int, int, int]
    count: int
    message: str


@dataclass(frozen=True)
class ProfileRow:
    """The totals of all work with one label, kind and device. Times are in seconds."""

    label: str
    kind: str
    device: str
    calls: int
    seconds: float
    shortest: float
    longest: float
    waiting: float
    bytes: float
    flops: float
    bytes_are_guessed: bool
    bandwidth_share: float


@dataclass(frozen=True)
class Trial:
    """One choice of a tuning's open values: "ok", "wrong", "refused", "crashed" or "timed out"."""

    values: dict[str, Any]
    outcome: str
    seconds: float
    is_finalist: bool
    message: str


@dataclass(frozen=True)
class TuneProgress:
    """How far a search is. `best` is in seconds, and 0 until a candidate has worked."""

    done: int
    failed: int
    candidates: int
    elapsed: float
    best: float


@dataclass(frozen=True)
class Choice:
    """The values that a TunedKernel takes for a launch. `mismatch` says how their tuning differs from it."""

    values: dict[str, Any]
    mismatch: str


publish("kernsmith", list(globals().values()))
