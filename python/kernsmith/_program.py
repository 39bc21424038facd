"""Kernel source with its values and options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from . import _core, _interop
from ._core import Array, Device, Kernel, Texture
from ._errors import ArgumentError
from ._pickles import Unusable

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._hints import DeviceLike, Text
    from ._records import CompileReport


class CompilerOptions(TypedDict, total=False):
    """The keywords that programs, families, snippets and tunables all take."""

    #: Where #include looks, after the folder of the including file.
    include_dirs: Sequence[Text]
    #: Spelled as for nvcc, NVRTC or OpenCL. Each back end takes those that apply to it.
    options: Sequence[str]
    fast_math: bool
    #: "cuda" or "opencl". By default it is read from the file's name or the source.
    language: str | None
    #: What messages call it.
    name: str
    #: On cpu, each launch watches every access and barrier, and raises CheckError if it finds mistakes.
    check: bool
    #: Builds without optimization, for gdb or cuda-gdb.
    debug: bool


class ProgramOptions(CompilerOptions, total=False):
    """The keywords of a Program."""

    #: "half", "single" or "double": makes every float and double in the source that type.
    precision: str | None
    warns_of_unused_values: bool
    #: False takes nothing in the source for a placeholder, so that all values become macros.
    is_template: bool


COMPILER_DEFAULTS: dict[str, Any] = {
    "values": None,
    "include_dirs": (),
    "options": (),
    "fast_math": False,
    "language": None,
    "name": "",
    "check": False,
    "debug": False,
}
PROGRAM_DEFAULTS: dict[str, Any] = {
    **COMPILER_DEFAULTS,
    "precision": None,
    "warns_of_unused_values": True,
    "is_template": True,
}


def with_defaults(defaults: Mapping[str, Any], given: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    for name in given:
        if name not in defaults:
            raise ArgumentError(f"there is no option '{name}'; there are {', '.join(defaults)}")
    return {**defaults, **given, **more}


class Program:
    """CUDA C++ or OpenCL C, which compiles when a kernel is first asked for, once for each device.

    `values` fill the source's placeholders; one that none names becomes a macro. The other keywords are
    `include_dirs`, `options`, `precision`, `fast_math`, `language`, `name`, `check` and `debug`; see ProgramOptions.
    It pickles with its headers, its bound textures, and the variables that were set or asked for.
    """

    def __init__(
        self, source: str | bytes, values: Mapping[str, Any] | None = None, **options: Unpack[ProgramOptions]
    ) -> None:
        if not isinstance(source, str | bytes):
            raise ArgumentError(f"the source is a {type(source).__name__}, not text; for a file, use Program.from_file")
        self._adopt(_core.Program(source, with_defaults(PROGRAM_DEFAULTS, options, values=values)))

    def _adopt(self, native: _core.Program) -> Program:
        self._native = native
        self._variables: set[tuple[str, Device]] = set()
        self._textures: dict[tuple[str, Device], Texture] = {}
        return self

    @classmethod
    def _of(cls, native: _core.Program) -> Program:
        return cls.__new__(cls)._adopt(native)

    @classmethod
    def from_file(
        cls, path: Text, values: Mapping[str, Any] | None = None, **options: Unpack[ProgramOptions]
    ) -> Program:
        """From a source file, beside which its headers are looked for."""
        return cls._of(_core.Program.from_file(path, with_defaults(PROGRAM_DEFAULTS, options, values=values)))

    @classmethod
    def load(cls, path: Text) -> Program:
        """From a file that `save` wrote."""
        return cls._of(_core.Program.load(path))

    @classmethod
    def deserialize(cls, text: str) -> Program:
        """From what `serialize` gave."""
        return cls._of(_core.Program.deserialize(text))

    def serialize(self) -> str:
        """The source, values, options and headers as text, which loads on any machine and in every later release."""
        return self._native.serialize()

    def save(self, path: Text) -> None:
        """Writes that text to a file, whole or not at all."""
        self._native.save(path)

    def replace(self, values: Mapping[str, Any] | None = None, **options: Unpack[ProgramOptions]) -> Program:
        """The same source and headers, with these values and options changed and the others kept."""
        old = self.options
        return self._of(
            self._native.with_options(with_defaults(old, options, values={**old["values"], **(values or {})}))
        )

    def kernel(self, name: str, device: DeviceLike | None = None) -> Kernel:
        """A kernel, or a template's instance such as "total<float,128>". Compiles, or loads from the cache."""
        return self._native.kernel(name, device, self)

    def variable(self, name: str, device: DeviceLike | None = None) -> Array:
        """The memory of a `__constant__` or `__device__` variable. Each device has its own."""
        home = Device(device)
        array = self._native.variable(name, home)
        self._variables.add((name, home))
        return array

    def set(self, name: str, value: Any, device: DeviceLike | None = None) -> None:
        """Writes the first elements of such a variable. Numbers are converted; an array must have its type."""
        home = value.device if isinstance(value, Array) and device is None else Device(device)
        if isinstance(value, np.ndarray | np.void) and value.dtype.kind == "V":
            value = value.tobytes()
        elif isinstance(value, list | tuple | range):
            numbers = np.ravel(value)
            value = tuple(numbers.view(numbers.real.dtype))
        elif not _core.are_plain((value,)):
            value = _interop.operand(value, home)
        self._native.set(name, (value,), home)
        self._variables.add((name, home))

    def bind(self, name: str, texture: Texture) -> None:
        """Gives a `texture<...>` or `surface<...>` reference its texture, for later launches on that one's device."""
        self._native.bind(name, texture)
        self._textures[name, texture.device] = texture

    def compile(self, target: DeviceLike | None = None, instance: str = "") -> CompileReport:
        """Compiles into the cache, for a device or for an architecture such as "sm_90", which needs no GPU."""
        return self._native.compile(str(target or Device()), instance)

    def generated_source(self, target: DeviceLike | None = None, instance: str = "") -> str:
        """The text that the compiler would be given."""
        return self._native.generated_source(str(target or Device()), instance)

    @property
    def source(self) -> str:
        """As it was given."""
        return self._native.source

    @property
    def language(self) -> str:
        """Either "cuda" or "opencl"."""
        return self._native.language

    @property
    def options(self) -> dict[str, Any]:
        """Its values and options."""
        return self._native.options

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": 1,
            "program": self.serialize(),
            "variables": [(name, self.variable(name, device)) for name, device in sorted(self._variables, key=str)],
            "textures": [(name, texture) for (name, _), texture in self._textures.items()],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != 1:
            raise ArgumentError(f"the program was pickled by a later kernsmith, in version {state['version']}")
        self._adopt(_core.Program.deserialize(state["program"]))
        for name, elements in state["variables"]:
            if type(elements) is not Unusable:
                self.variable(name, elements.device)[...] = elements
        for name, texture in state["textures"]:
            if type(texture) is not Unusable:
                self.bind(name, texture)
