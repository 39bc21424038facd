"""What a model has, and what a simulation gives."""

import dataclasses
import enum
from typing import Any

import numpy as np

from .. import _core
from .._core import Array
from .._errors import ArgumentError
from .._hints import NDArray, Text
from .._plots import write_plot

SUMMARIES = ("min", "max", "mean", "std", "final", "peak_time")
LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


class Status(enum.IntEnum):
    """How a run ended."""

    OK = 0
    NOT_FINITE = 1
    STEP_TOO_SMALL = 2
    TOO_MANY_STEPS = 3
    ENDLESS_EVENTS = 4
    CONSTRAINT_BROKEN = 5
    NEGATIVE_RATE = 6
    BAD_COUNT = 7


@dataclasses.dataclass(frozen=True)
class Symbol:
    """Something that can be selected. `value` is that at time 0, or NaN if the model gives none."""

    name: str
    kind: str
    value: float
    is_settable: bool


@dataclasses.dataclass(frozen=True)
class Statistics:
    """Over the runs that did not fail, as times by selection. The quantiles are of `sampled` runs, up to 1,000."""

    mean: NDArray
    std: NDArray
    min: NDArray
    max: NDArray
    quantiles: dict[float, NDArray]
    sampled: int

    @property
    def median(self) -> NDArray:
        """The middle one of the quantiles."""
        return self.quantiles[0.5]


class Result:
    """The runs of one call of `simulate`. Its arrays stay on the device, with the runs on their first axis.

    Asking for one that was not computed, or went to a file, raises ArgumentError.
    """

    def __init__(self, native: _core.OdeResult, times: NDArray) -> None:
        selection, swept, runs, counts, resumed, *self._arrays, self._statistics = native.fields()
        self._native = native
        self.times = times
        self.selection: list[str] = selection
        #: The table's columns, the grid's axes and the draws.
        self.swept: list[str] = swept
        self.runs: int = runs
        self.counts: dict[Status, int] = {Status(code): count for code, count in counts.items()}
        #: The runs that a checkpoint already had.
        self.resumed: int = resumed

    def _array(self, position: int, what: str, why: str = "") -> Array:
        array: Array | None = self._arrays[position]
        if array is None:
            if not self.runs:
                raise ArgumentError(f"only rank 0 has the {what}")
            raise ArgumentError(
                f"the result has no {what}: {why}`save_runs`, `checkpoint` and `keep_runs=False` leave them out"
            )
        return array

    @property
    def values(self) -> Array:
        """Runs by times by selection. NaN from where a run failed."""
        if self._arrays[0] is None and self.runs:
            raise ArgumentError("the result has no values with `save`, `checkpoint` or `keep_values=False`")
        return self._array(0, "values")

    @property
    def status(self) -> Array:
        """A Status for each run."""
        return self._array(1, "statuses")

    @property
    def steps(self) -> Array:
        """How many steps each run tried."""
        return self._array(2, "steps")

    @property
    def inputs(self) -> dict[str, Array]:
        """What each run set, by name."""
        table = self._array(3, "inputs")
        return {name: table[:, column] for column, name in enumerate(self.swept)}

    @property
    def distances(self) -> Array:
        """To `data`: the root of the summed squares. NaN for a run that failed."""
        return self._array(4, "distances", "they need `data`, and ")

    @property
    def summaries(self) -> dict[str, Array]:
        """`min`, `max`, `mean`, `std`, `final` and `peak_time` over the times, each as runs by selection."""
        table = self._array(5, "summaries", "they need `summaries=True`, and ")
        return {name: table[:, row] for row, name in enumerate(SUMMARIES)}

    @property
    def statistics(self) -> Statistics:
        """Over the runs."""
        if self._statistics is None:
            raise ArgumentError("the result has no statistics: they need `statistics=True`, and only rank 0 gets them")
        *moments, quantiles, sampled = self._statistics
        mean, std, low, high, *levels = (np.reshape(x, (len(self.times), -1)) for x in (*moments, *quantiles))
        return Statistics(mean, std, low, high, dict(zip(LEVELS, levels, strict=True)), sampled)

    @property
    def failures(self) -> int:
        """How many runs failed."""
        return self.runs - self.counts.get(Status.OK, 0)

    def plot(self, path: Text | None = None, title: str = "") -> str:
        """The median and the spread as SVG, which is also written to `path`. It needs `statistics=True`."""
        return write_plot(self._native.plot(title), path)

    def __getitem__(self, name: str) -> Array:
        """The values of one of the selection, as runs by times."""
        if name not in self.selection:
            raise ArgumentError(f"{name!r} was not selected; the result has {', '.join(self.selection)}")
        return self.values[:, :, self.selection.index(name)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        names = ", ".join(self.selection)
        return f"<Result of {self.runs} runs, {self.failures} failed: {names} at {len(self.times)} times>"
