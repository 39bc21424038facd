"""Kernels from a few lines of CUDA C. Each compiles at its first call, on the device that its arrays are on.

`parameters` is a C parameter list. The code sees those, the index `i` and the count `n`. `preamble` holds functions and
types, `values` fill placeholders, and the other keywords are a Program's. With NumPy arrays alone, a call runs on
`device`, by default the best.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._arguments import launch_anywhere
from ._core import Array
from ._errors import FileError
from ._pickles import restore
from ._program import COMPILER_DEFAULTS, PROGRAM_DEFAULTS, CompilerOptions, Program, ProgramOptions, with_defaults

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._hints import DeviceLike, DTypeLike, Text


class SnippetOptions(CompilerOptions, total=False):
    """The keywords of a snippet."""

    preamble: str
    values: Mapping[str, Any] | None


def _snippet_options(given: Mapping[str, Any]) -> dict[str, Any]:
    return with_defaults({**COMPILER_DEFAULTS, "preamble": "", "language": "cuda"}, given)


def read_source(path: Text) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise FileError(f"cannot read '{os.fsdecode(path)}': {error.strerror}") from None


class Remade:
    """Pickles as the call that made it."""

    _made_by: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        self = super().__new__(cls)
        self._made_by = arguments, keywords
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (functools.partial(type(self), **self._made_by[1]), *self._made_by[0])

    @property
    def _name(self) -> str:
        return str(self._made_by[1].get("name") or type(self).__name__.lower())


class Elementwise(Remade):
    """Runs statements for each `i`: `Elementwise("float a, const float* x, float* y", "y[i] += a * x[i]")`."""

    def __init__(self, parameters: str, statements: str, **options: Unpack[SnippetOptions]) -> None:
        self._native = _core.Elementwise(parameters, statements, _snippet_options(options))

    def __call__(self, *arguments: Any, count: int | None = None, device: DeviceLike | None = None) -> None:
        """With a `count`, only the first that many elements are visited."""
        launch_anywhere(lambda given: self._native.launch(given, count), arguments, device, self._name)

    @property
    def program(self) -> Program:
        """Its one kernel takes the parameters and then `n`."""
        return Program._of(self._native.program)


class _Folding(Remade):
    _kind: Any
    _native: Any

    def __init__(
        self,
        parameters: str,
        map: str,
        combine: str = "",
        neutral: object = "",
        dtype: DTypeLike = "float32",
        *,
        type: str = "",
        **options: Unpack[SnippetOptions],
    ) -> None:
        self._native = self._kind(parameters, dtype, map, combine, str(neutral), type, _snippet_options(options))


class Reduction(_Folding):
    """Folds all elements into an array without axes.

    `map` is the value of element `i`. `combine` joins two values `a` and `b`, by default into their sum; it must be
    associative and commutative, and needs its `neutral`. In place of `dtype`, `type` may name a struct of the
    preamble, whose bytes then are the result.
    """

    _kind = _core.Reduction
    _native: _core.Reduction

    def __call__(self, *arguments: Any, count: int | None = None, device: DeviceLike | None = None) -> Array:
        """With a `count`, of the first that many elements."""
        return launch_anywhere(lambda given: self._native.launch(given, count), arguments, device, self._name)


class Scan(_Folding):
    """Gives the running totals. It is made as a Reduction is, but `combine` need not be commutative."""

    _kind = _core.Scan
    _native: _core.Scan

    def __call__(
        self, *arguments: Any, exclusive: bool = False, count: int | None = None, device: DeviceLike | None = None
    ) -> Array:
        """If `exclusive`, each element is left out of its own total."""
        return launch_anywhere(
            lambda given: self._native.launch(given, exclusive, count), arguments, device, self._name
        )


class Stencil(Remade):
    """Runs statements at each point of a grid of 1 to 3 axes. A pointer used as `u(1, 0, -1)` is read at that offset.

    `mode` is "wrap", "reflect", "mirror", "nearest", "constant" or "skip", or a list with one for each axis. `cval` is
    the constant. With `before` or `after`, one thread walks each line along the first axis, and runs
    them before and after.
    """

    def __init__(
        self,
        parameters: str,
        statements: str,
        mode: str | Sequence[str] = (),
        *,
        cval: object = "",
        before: str = "",
        after: str = "",
        **options: Unpack[SnippetOptions],
    ) -> None:
        self._native = _core.Stencil(
            parameters,
            statements,
            [mode] if isinstance(mode, str) else mode,
            str(cval),
            before,
            after,
            _snippet_options(options),
        )

    def __call__(self, *arguments: Any, device: DeviceLike | None = None) -> None:
        """The fields must have one shape."""
        launch_anywhere(self._native.launch, arguments, device, self._name)


class KernelFamily(Remade):
    """A Jinja template with a macro `preamble`, if it needs one, and for each kernel `NAME_args` and `NAME_src`."""

    def __init__(
        self, source: str | bytes, values: Mapping[str, Any] | None = None, **options: Unpack[ProgramOptions]
    ) -> None:
        self._native = _core.KernelFamily(source, with_defaults(PROGRAM_DEFAULTS, options, values=values))

    @classmethod
    def from_file(
        cls, path: Text, values: Mapping[str, Any] | None = None, **options: Unpack[ProgramOptions]
    ) -> KernelFamily:
        """From a file, beside which its headers are looked for."""
        options["name"] = os.fsdecode(path)
        return cls(read_source(path), values, **options)

    def kernel(self, name: str, values: Mapping[str, Any] | None = None, dtype: DTypeLike = "float32") -> FamilyKernel:
        """The macros see `values`, and `dtype` as `data_t`. With a value `block_size`, the body is a whole kernel's."""
        return FamilyKernel(self, name, values, dtype)


class FamilyKernel(Remade):
    """One kernel of a family: an elementwise one, or a whole one with a fixed block."""

    def __init__(self, family: KernelFamily, name: str, values: Mapping[str, Any] | None, dtype: DTypeLike) -> None:
        self._native = family._native.kernel(name, values or {}, dtype)
        self.name = name

    def __call__(self, *arguments: Any, device: DeviceLike | None = None, **geometry: Any) -> None:
        """An elementwise kernel may take `threads` as its count. A whole one needs `threads` or a `grid`."""
        launch_anywhere(lambda given: self._native.launch(given, geometry), arguments, device, self.name)

    @property
    def is_whole(self) -> bool:
        """Whether it was given a `block_size`."""
        return self._native.is_whole

    @property
    def program(self) -> Program:
        """What it is compiled from."""
        return Program._of(self._native.program)
