"""Modules and their functions."""

from __future__ import annotations

import ctypes
import re
import struct
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import kernsmith as ks

from .. import _interop
from ._binding import Binding
from ._constants import function_attribute
from ._context import Event, Stream, home, queue_for
from ._copies import memcpy_dtoh_async, memcpy_htod_async, memset_d8_async
from ._errors import compiling, misfit
from ._host_memory import host_bytes
from ._memory import DeviceAllocation, mem_alloc
from ._textures import SurfaceReference, TextureReference

if TYPE_CHECKING:
    from .._hints import NDArray


class ArgumentHandler:
    """A host array that gets device memory for a launch."""

    def __init__(self, ary: NDArray) -> None:
        self.array = ary
        self.dev_alloc: DeviceAllocation | None = None

    def get_device_alloc(self) -> DeviceAllocation:
        if self.dev_alloc is None:
            self.dev_alloc = mem_alloc(host_bytes(self.array).size)
        return self.dev_alloc

    def pre_call(self, stream: Stream | None) -> None:
        # What a kernel leaves unwritten must not come back as another array's remains.
        memset_d8_async(self.get_device_alloc(), 0, len(self.get_device_alloc()), stream)
        self.get_device_alloc()._holds = getattr(self.array, "dtype", None)

    def post_call(self, stream: Stream | None) -> None:
        pass


class In(ArgumentHandler):
    """Is copied to the device before the launch."""

    def pre_call(self, stream: Stream | None) -> None:
        memcpy_htod_async(self.get_device_alloc(), self.array, stream)


class Out(ArgumentHandler):
    """Is copied back after the launch."""

    def post_call(self, stream: Stream | None) -> None:
        memcpy_dtoh_async(self.array, self.get_device_alloc(), stream)


class InOut(In, Out):
    """Is copied both ways."""


def _extents(given: Any, what: str) -> tuple[int, ...]:
    listed = tuple(given) if isinstance(given, tuple | list) or np.ndim(given) else (given,)
    extents = tuple(map(int, listed))
    if min(extents, default=0) < 1:
        raise ks.ArgumentError(f"the {what} is {listed}; each extent must be at least 1")
    # Scripts from the time when `/` divided integers give floats.
    if extents != listed:
        misfit(f"the {what} is {listed}, which is not whole", f"it is {extents}")
    return extents[:3] if all(each == 1 for each in extents[3:]) else extents


def _packer(code: str) -> Callable[[Any], Any]:
    """Gives a prepared call's argument the type of its letter."""
    if code == "P" or code.endswith("s"):
        return lambda value: value
    dtype = np.dtype({"n": "p", "N": "P", "c": "b"}.get(code, code))

    def pack(value: Any) -> Any:
        if dtype.kind not in "iu":
            return dtype.type(value)
        try:
            return np.frombuffer(struct.pack(dtype.char, value), dtype)[0]
        except struct.error as error:
            raise ks.ArgumentError(f"a call was prepared for {dtype}, and got {value!r:.40}: {error}") from None

    return pack


def _codes(arg_types: Any) -> list[str]:
    codes = []
    for each in [arg_types] if isinstance(arg_types, str) else arg_types:
        if not isinstance(each, str):
            dtype = np.dtype(np.uintp if each is None else each)
            is_address = dtype == np.uintp or dtype == np.intp
            codes.append("P" if is_address else f"{dtype.itemsize}s" if dtype.kind == "V" else dtype.char)
            continue
        for count, letter in re.findall(r"(\d*)([^\d\s@])", each):
            if letter not in "xcbB?hHiIlLqQnNefdFDsP":
                raise ks.ArgumentError(f"'{letter}' in '{each}' is not the letter of a type")
            codes += [] if letter == "x" else [count + letter] if letter == "s" else [letter] * int(count or 1)
    return codes


class Function:
    """A kernel of a module."""

    def __init__(self, module: Module, kernel: ks.Kernel) -> None:
        self._module = module
        self._kernel = kernel
        self._parameters = kernel.parameters
        # Textures come first, since they read what a surface may then write.
        self._references = sorted(kernel.references, key=lambda use: use.kind == "surface")
        self._packers: list[Callable[[Any], Any]] | None = None
        self._attributes: dict[int, int] = {}
        self._block: Any = None
        self._shared = 0
        self._arguments: Sequence[Any] = ()

    def _launch(self, given: Sequence[Any], stream: Stream | None, **geometry: Any) -> None:
        binding = Binding(self._kernel, self._parameters, given)
        for use in self._references:
            self._module._references[use.name]._prepare(self._module._program, use)
        queue = queue_for(stream, self._kernel.device)
        if stream is not None and binding.lenders:
            queue.wait(queue.device.queue.record())
        try:
            self._kernel(*binding.arguments, queue=queue, **geometry)
        except ks.ArgumentError as error:
            if "no shared memory was given" not in str(error):
                raise
            misfit(str(error), "it gets 16 KiB")
            self._kernel(*binding.arguments, queue=queue, **{**geometry, "shared": 16 << 10})
        for lender in binding.lenders:
            queue.make_stream_wait(_interop.stream_of(lender))

    def __call__(
        self,
        *args: Any,
        block: Any = None,
        grid: Any = (1, 1),
        stream: Stream | None = None,
        shared: int = 0,
        texrefs: object = None,
        time_kernel: bool = False,
    ) -> float | None:
        """Launches it. With `time_kernel`, waits and returns the seconds."""
        if block is None:
            raise ks.ArgumentError(f"cannot launch '{self._kernel.name}': give the block")
        handlers = [each for each in args if isinstance(each, ArgumentHandler)]
        for handler in handlers:
            handler.pre_call(stream)
        if handlers:
            args = tuple(each.get_device_alloc() if isinstance(each, ArgumentHandler) else each for each in args)
        if time_kernel:
            self._kernel.device.synchronize()
        start = time.perf_counter()
        self._launch(args, stream, grid=_extents(grid, "grid"), block=_extents(block, "block"), shared=int(shared))
        if time_kernel:
            self._kernel.device.synchronize()
        seconds = time.perf_counter() - start
        for handler in handlers:
            handler.post_call(stream)
        if handlers and stream is None:
            self._kernel.device.queue.synchronize()
        return seconds if time_kernel else None

    def prepare(self, arg_types: Any, block: Any = None, shared: int | None = None, texrefs: object = None) -> Function:
        """Notes the types of the arguments: letters of the module `struct`, or dtypes."""
        self._packers = [_packer(code) for code in _codes(arg_types)]
        self._block, self._shared = block, shared or 0
        return self

    def prepared_async_call(
        self, grid: Any, block: Any, stream: Stream | None, *args: Any, shared_size: int = 0
    ) -> None:
        if self._packers is None or len(args) != len(self._packers):
            prepared = "not prepared" if self._packers is None else f"prepared for {len(self._packers)} arguments"
            raise ks.ArgumentError(f"'{self._kernel.name}' is {prepared}, and got {len(args)}")
        given = [pack(value) for pack, value in zip(self._packers, args, strict=True)]
        self._launch(
            given,
            stream,
            grid=_extents(grid, "grid"),
            block=_extents(block, "block"),
            shared=int(shared_size or self._shared),
        )

    def prepared_call(self, grid: Any, *args: Any, shared_size: int = 0) -> None:
        """The block comes after the grid, unless `prepare` was given it."""
        block, args = (args[0], args[1:]) if args and isinstance(args[0], tuple | list) else (self._block, args)
        if block is None:
            raise ks.ArgumentError(f"cannot launch '{self._kernel.name}': give the block after the grid")
        self.prepared_async_call(grid, block, None, *args, shared_size=shared_size)

    def prepared_timed_call(self, grid: Any, *args: Any, shared_size: int = 0) -> Callable[[], float]:
        """Returns a function that waits, and gives the seconds."""
        start = Event().record()
        self.prepared_call(grid, *args, shared_size=shared_size)
        end = Event().record()
        return lambda: end.time_since(start) / 1e3

    def get_attribute(self, attr: int) -> int:
        needs, info = self._kernel.attributes, self._kernel.device.info
        version = int(info.architecture[3:].rstrip("af")) if info.is_gpu else 70
        known = {
            "MAX_THREADS_PER_BLOCK": needs.max_block_threads,
            "SHARED_SIZE_BYTES": needs.static_shared,
            "LOCAL_SIZE_BYTES": needs.local_memory,
            "NUM_REGS": needs.registers,
            "PTX_VERSION": version,
            "BINARY_VERSION": version,
            "MAX_DYNAMIC_SHARED_SIZE_BYTES": info.max_shared - (needs.static_shared or 0),
        }
        return self._attributes.get(attr, known.get(function_attribute(attr).name) or 0)

    def set_attribute(self, attr: int, value: int) -> None:
        """Only noted: a kernel may use all of the shared memory anyway."""
        self._attributes[attr] = value

    def __getattr__(self, name: str) -> int:
        if name.upper() not in function_attribute.names:
            raise AttributeError(f"Function.{name} is not supported by kernsmith, or is not part of PyCUDA")
        return self.get_attribute(function_attribute[name.upper()])

    def set_cache_config(self, fc: int) -> None:
        """A hint, which is left to the driver."""

    set_shared_config = set_cache_config

    def param_set_texref(self, texref: TextureReference) -> None:
        """A kernel knows its references."""

    def set_block_shape(self, x: int, y: int, z: int) -> None:
        self._block = x, y, z

    def set_shared_size(self, bytes: int) -> None:
        self._shared = bytes

    def param_set(self, *args: Any) -> None:
        self._arguments = args

    def launch_grid(self, width: int = 1, height: int = 1, stream: Stream | None = None) -> None:
        self(*self._arguments, block=self._block, grid=(width, height), stream=stream, shared=self._shared)

    launch = launch_grid_async = launch_grid


def _demangled(symbol: str) -> str:
    """The kernel that a name of the C++ linker's stands for, as in `total<float>`."""
    demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    address = demangle(symbol.encode(), None, None, None)
    if not address:
        return symbol
    text = ctypes.string_at(address).decode()
    ctypes.CDLL(None).free(ctypes.c_void_p(address))
    found = re.match(r"(?:void )?([\w:]+(?:<.*>(?=\())?)", text)
    return found[1] if found else symbol


class Module:
    """Compiled source, on the device that was current."""

    def __init__(self, program: ks.Program) -> None:
        self._program = program
        self._device = home()
        with compiling():
            report = program.compile(self._device)
        self._references: dict[str, TextureReference | SurfaceReference] = {
            each.name: SurfaceReference() if each.kind == "surface" else TextureReference()
            for each in report.references
        }
        # An address leads back to its variable while an array over that lives.
        self._variables: dict[str, ks.Array] = {}

    def get_function(self, name: str) -> Function:
        with compiling():
            return Function(
                self, self._program.kernel(_demangled(name) if name.startswith("_Z") else name, self._device)
            )

    def get_global(self, name: str) -> tuple[int, int]:
        """The address and the size of a `__constant__` or `__device__` variable."""
        variable = self._variables.setdefault(name, self._program.variable(name, self._device))
        return variable.address(), variable.nbytes

    def _reference(self, name: str, kind: type) -> Any:
        if not isinstance(reference := self._references.get(name), kind):
            known = [each for each, other in self._references.items() if isinstance(other, kind)]
            raise ks.ArgumentError(f"the module has no {kind.__name__} '{name}'; it has {', '.join(known) or 'none'}")
        return reference

    def get_texref(self, name: str) -> Any:
        return self._reference(name, TextureReference)

    def get_surfref(self, name: str) -> Any:
        return self._reference(name, SurfaceReference)


def module_from_buffer(buffer: bytes, options: object = None, message_handler: object = None) -> Module:
    """From what `compiler.compile` gave."""
    if not bytes(buffer).lstrip().startswith(b"{"):
        raise ks.UnsupportedError("loading a cubin or PTX is not supported: launches are checked against the source")
    return Module(ks.Program.deserialize(bytes(buffer).decode()))


def module_from_file(filename: str) -> Module:
    with open(filename, "rb") as file:
        return module_from_buffer(file.read())
