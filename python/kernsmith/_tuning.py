"""Finding a kernel's fastest values, and using them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core, _interop
from ._arguments import Staging, device_of, launch_anywhere
from ._core import Device, Texture, Tuning
from ._program import PROGRAM_DEFAULTS, ProgramOptions, with_defaults
from ._snippets import Remade, read_source

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._hints import ArrayLike, DeviceLike, Text
    from ._records import Choice, TuneProgress

Formula = str | int | Sequence[str | int]


def _spelled(formula: Formula) -> str:
    return (
        str(formula) if isinstance(formula, str) or not isinstance(formula, Sequence) else ", ".join(map(str, formula))
    )


def _on(device: Device, arrays: Mapping[str, ArrayLike] | None) -> dict[str, Any]:
    return {name: _interop.operand(array, device) for name, array in (arrays or {}).items()}


class Tunable(Remade):
    """A kernel with some of its values left open, and how to launch it for any choice of them.

    `threads`, `grid`, `block`, `shared` and the counts in `locals` are formulas of the values and of the kernel's
    integer parameters, such as "ceil(n / B), 2". `values` are the fixed ones. Every candidate gets `variables` and
    `references`. The other keywords are a Program's.
    """

    def __init__(
        self,
        source: str | bytes,
        kernel: str = "",
        *,
        threads: Formula = "",
        grid: Formula = "",
        block: Formula = "",
        shared: Formula = "",
        locals: Mapping[str, Formula] | None = None,
        variables: Mapping[str, ArrayLike] | None = None,
        references: Mapping[str, Texture] | None = None,
        values: Mapping[str, Any] | None = None,
        **options: Unpack[ProgramOptions],
    ) -> None:
        self._variables = variables
        self._fields = {
            "source": source,
            "kernel": kernel,
            "options": with_defaults(PROGRAM_DEFAULTS, options, values=values),
            "threads": _spelled(threads),
            "grid": _spelled(grid),
            "block": _spelled(block),
            "shared": _spelled(shared),
            "locals": {name: _spelled(count) for name, count in (locals or {}).items()},
            "references": references,
        }

    @classmethod
    def from_file(cls, path: Text, kernel: str = "", **keywords: Any) -> Tunable:
        """With the source of a file."""
        keywords["name"] = os.fsdecode(path)
        return cls(read_source(path), kernel, **keywords)

    def _for(self, device: Device) -> dict[str, Any]:
        return {**self._fields, "variables": _on(device, self._variables)}


def tune(
    tunable: Tunable,
    *arguments: Any,
    space: Mapping[str, Iterable[Any]],
    where: str | Sequence[str] = (),
    budget: float | None = None,
    results: Text = "",
    restart: bool = False,
    reference: Mapping[str, Any] | None = None,
    expected: Mapping[str, ArrayLike] | None = None,
    ignore: str | Sequence[str] = (),
    rtol: float | None = None,
    atol: float | None = None,
    timeout: float = 60,
    jobs: int = 0,
    device: DeviceLike | None = None,
    progress: Callable[[TuneProgress], object] | None = None,
) -> Tuning:
    """Tries candidates on copies of the arguments, in processes of their own, and checks and times each.

    `space` has the choices for each open value, and `where` formulas that a candidate must satisfy. With a `budget`
    in seconds a model chooses what to try; without, all are. Results go to `results`, and are not measured twice.
    Right results are those of the `reference` values, by default the first candidate's, or `expected` by the
    parameter's name; those in `ignore` may differ. `progress` may return False to stop.
    """
    home = device_of(arguments, None) if device is None else Device(device)
    options = {
        "space": space,
        "where": where,
        "budget": budget,
        "results": results,
        "restart": restart,
        "reference": reference,
        "expected": _on(home, expected),
        "ignore": ignore,
        "rtol": rtol,
        "atol": atol,
        "timeout": timeout,
        "jobs": jobs,
        "device": home,
    }
    return _core.tune(tunable._for(home), options, Staging(arguments, home, "tunable").arguments, progress)


class TunedKernel(Remade):
    """A kernel that takes, for the size of each launch, the best values in a file of tunings."""

    def __init__(self, tunable: Tunable, results: Text, device: DeviceLike | None = None) -> None:
        self.device = Device(device)
        self._native = _core.TunedKernel(tunable._for(self.device), results, self.device)
        self._changed: dict[str, Any] = {}

    def __call__(self, *arguments: Any) -> None:
        """Warns, once for each tuning, if that was for another source, device or size."""
        launch_anywhere(self._native.launch, arguments, None if _core.are_plain(arguments) else self.device, self._name)

    def choose(self, *arguments: Any) -> Choice:
        """What a launch with these arguments would take."""
        choice: Choice = self._native.choose(Staging(arguments, self.device, self._name).arguments)
        return choice

    def set(self, name: str, elements: ArrayLike) -> None:
        """Changes one of the Tunable's variables."""
        array = _interop.operand(elements, self.device).copy()
        self._native.set(name, array)
        self._changed[name] = array

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), self._changed or None

    def __setstate__(self, changed: dict[str, Any]) -> None:
        for name, elements in changed.items():
            self.set(name, elements)
