"""A step of work that is recorded once and run many times."""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from . import _core
from ._core import Array, Device, Probe
from ._errors import warn

if TYPE_CHECKING:
    from ._hints import DeviceLike, Progress

Result = TypeVar("Result")
_recording = threading.local()


def _arrays_by_name(step: object) -> dict[str, Array]:
    """The arrays in the outer variables that a function names, and in their attributes and items."""
    code = getattr(step, "__code__", None)
    if code is None:
        return {}
    names = {name: value for name, value in step.__globals__.items() if name in code.co_names}  # type: ignore[attr-defined]
    for name, cell in zip(code.co_freevars, getattr(step, "__closure__", None) or (), strict=True):
        with contextlib.suppress(ValueError):
            names[name] = cell.cell_contents
    names["self"] = getattr(step, "__self__", names.get("self"))
    for name, value in list(names.items()):
        if isinstance(value, list | dict):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            names.update((f"{name}[{key!r}]", item) for key, item in items if type(item) is Array)
        else:
            names.update(
                (f"{name}.{key}", item) for key, item in getattr(value, "__dict__", {}).items() if type(item) is Array
            )
    return {name: value for name, value in names.items() if type(value) is Array}


class _HostStep:
    """The compiled half refers to it weakly, so that a function that names its plan does not keep that alive."""

    def __init__(self, action: Callable[[], object]) -> None:
        self.action = action

    def __call__(self) -> None:
        self.action()


class Plan:
    """One step of work, recorded once and run many times. It keeps alive all that the step uses.

    `unroll` is the most steps in one replay, from 1 to 256; by default as many as make about 1,024 commands.
    """

    def __init__(self, device: DeviceLike | None = None, name: str = "plan", unroll: int | None = None) -> None:
        self._native = _core.Plan(device, name, unroll)
        self._kept: list[object] = []

    def record(self, step: Callable[[], Result]) -> Result:
        """Calls `step` and returns its result. What it sends to the device does not run, and becomes the plan's step.

        The Python code itself runs only this once: write to arrays, as in `x += 1` or `x[...] = y`, and do not rebind
        their names. It also works as a decorator.
        """
        results: list[Result] = []
        # Of an array that loses its last name, the library itself warns.
        before = {name: weakref.ref(array) for name, array in _arrays_by_name(step).items()}
        outer, _recording.plan = getattr(_recording, "plan", None), self
        try:
            self._native.record(lambda: results.append(step()))
        finally:
            _recording.plan = outer
        now = _arrays_by_name(step)
        changed = [name for name, old in before.items() if old() is not None and old() is not now.get(name, old())]
        if changed:
            warn(
                f"{' and '.join(changed)} got another array, which happens only once, while the plan is recorded; "
                "write to the array, as in x[...] = y, or to swap, record both halves"
            )
        return results[0]

    def host(self, action: Callable[[], object], label: str = "host") -> None:
        """Inside `record`: adds a function that is called at this point of each step."""
        step = _HostStep(action)
        self._native.host(weakref.proxy(step), label)
        self._kept.append(step)

    def _joins_recording(self) -> bool:
        if (outer := getattr(_recording, "plan", None)) is not None and outer is not self:
            outer._kept.append(self)
        return outer is not None

    def run(self, steps: int = 1, *, progress: Progress | None = None) -> None:
        """Runs steps, and returns once the last is queued. Ctrl-C stops it between two.

        `progress` is called about every 10 ms with the steps so far. Inside another plan's `record`, this run becomes
        a part of that plan's step.
        """
        self._native.run(steps, progress, self._joins_recording())

    def run_until(self, flag: Array, max_steps: int = 2**63 - 1, *, progress: Progress | None = None) -> int:
        """Runs until a step leaves `flag`, one bool or integer, other than 0. Returns how many ran."""
        return self._native.run_until(flag, max_steps, progress, self._joins_recording())

    def probe(self, array: Array, every: int = 1, device_bytes: int = 8 << 20) -> Probe:
        """Samples `array` whenever the count of steps reaches a multiple of `every`, as long as the probe is kept."""
        return self._native.probe(array, every, device_bytes)

    def counter(self) -> Array:
        """The number of the running step, as a read-only int64 array with no axes."""
        return self._native.counter()

    def steps(self) -> int:
        """How many steps are done, over all runs."""
        return self._native.steps()

    def reset(self, steps: int = 0) -> None:
        """Sets that count, and clears the probes. The arrays stay as they are."""
        self._native.reset(steps)

    def interrupt(self) -> None:
        """From any thread: makes the current run, or else the next, raise InterruptedError between two steps."""
        self._native.interrupt()

    def dot(self) -> str:
        """The commands of a step and what each waits for, in Graphviz's language."""
        return self._native.dot()

    @property
    def device(self) -> Device:
        """Where it runs."""
        return self._native.device
