"""Models, and their simulation."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arguments import names
from .._errors import ArgumentError, KernsmithWarning
from .._hints import ArrayLike, DeviceLike, DTypeLike, NDArray, Progress, Text
from .._pickles import restore
from ._result import Result, Symbol


def load(path: Text) -> "Model":
    """The model in a file of SBML, equations or CUDA."""
    model = Model.__new__(Model)
    model._native = _core.OdeModel.load(path)
    return model


class Model:
    """From the text of SBML, equations or a CUDA right-hand side. `name` is what messages call it. It pickles."""

    def __init__(self, text: str | bytes, name: str = "model") -> None:
        if not isinstance(text, str | bytes) or (len(text) < 256 and os.path.isfile(text)):
            raise ArgumentError(f"a Model takes a model's text, not {text!r:.60}; ks.ode.load reads a file")
        self._native = _core.OdeModel(text, name)

    @property
    def symbols(self) -> dict[str, Symbol]:
        """All that can be selected, by name."""
        return {fields[0]: Symbol(*fields) for fields in self._native.symbols()}

    @property
    def default_selection(self) -> list[str]:
        """The species, and whatever else has a rate or is set by an event."""
        return self._native.default_selection()

    def simulate(
        self,
        until: float | None = None,
        steps: int | None = None,
        *,
        times: ArrayLike | None = None,
        start: float = 0.0,
        select: Sequence[str] | str = (),
        values: Mapping[str, float] | None = None,
        table: Mapping[str, ArrayLike] | ArrayLike | Text | None = None,
        columns: Sequence[str] | str = (),
        grid: Mapping[str, ArrayLike] | None = None,
        random: Mapping[str, tuple[str, float, float]] | None = None,
        samples: int | None = None,
        repeats: int = 1,
        method: str = "auto",
        rtol: float | None = None,
        atol: float | None = None,
        dt: float | None = None,
        max_steps: int | None = None,
        seed: int = 0,
        data: ArrayLike | None = None,
        sigma: ArrayLike | None = None,
        summaries: bool = False,
        statistics: bool = False,
        keep_values: bool = True,
        keep_runs: bool = True,
        save: Text = "",
        save_runs: Text = "",
        checkpoint: Text = "",
        batch: int | None = None,
        dtype: DTypeLike = np.float64,
        device: DeviceLike | None = None,
        comm: Any = None,
        progress: Progress | None = None,
    ) -> Result:
        """Values at `times`, or at `steps` + 1 even times up to `until`, for each run of a sweep.

        `values` are set in every run. There is a run for each row of `table`, point of `grid`, sample of `random` and
        repeat. A table is a dict of columns, a data frame, a file, or an array with `columns` for its names. A draw is
        such as `("uniform", low, high)`. Runs that fail give a warning, and have their status.
        `comm` is an mpi4py communicator whose ranks all make this call. `progress` gets the runs done, and all.
        """
        if (until is None) == (times is None) or (steps is not None and until is None):
            raise ArgumentError("give either `until`, perhaps with `steps`, or `times`")
        if until is not None and np.ndim(until) != 0:
            raise ArgumentError("`until` is one number; give several as `times=`")
        if bool(random) != (samples is not None):
            raise ArgumentError("`random` and `samples` need each other; runs that differ only in noise are `repeats`")
        if until is not None:
            times = _core.ode_even_times(until, whole(100 if steps is None else steps, "steps"), start)
        times = numbers(times, "times", 1).copy()
        select, (table, columns) = names(select), read_table(table, names(columns))
        if data is not None:
            data, shape = numbers(data, "data"), (len(times), len(select or self.default_selection))
            if data.shape != shape and (*data.shape, 1) != shape:
                raise ArgumentError(f"the data has the shape {data.shape}, but times by selection is {shape}")
            sigma = None if sigma is None else spread(numbers(sigma, "sigma"), data.shape)
        given = {
            "times": times, "start": start, "select": select, "values": values, "table": table, "columns": columns,
            "grid": [(name, numbers(axis, name, 1)) for name, axis in (grid or {}).items()],
            "random": [draw(name, words) for name, words in (random or {}).items()],
            "samples": whole(1 if samples is None else samples, "samples"), "repeats": whole(repeats, "repeats"),
            "method": method, "rtol": rtol, "atol": atol, "dt": dt, "seed": seed, "data": data,
            "max_steps": None if max_steps is None else whole(max_steps, "max_steps"),
            "sigma": None if sigma is None else numbers(sigma, "sigma"), "summaries": summaries,
            "statistics": statistics, "keep_values": keep_values, "save": save or "", "save_runs": save_runs or "",
            "checkpoint": checkpoint or "", "batch": batch, "dtype": dtype, "device": device, "comm": comm,
            "keep_runs": keep_runs, "progress": progress,
        }  # fmt: skip
        native = self._native.simulate(given)
        if failures := native.describe_failures():
            warnings.warn(failures, KernsmithWarning, stacklevel=2)
        return Result(native, times)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (Model, self._native.text(), self._native.name())

    def __repr__(self) -> str:
        return f"<Model {self._native.name()!r} of {', '.join(self.default_selection)}>"


def whole(number: Any, what: str) -> int:
    if not isinstance(number, int | float | np.number) or not abs(float(number)) < 2**63 or number != int(number):
        raise ArgumentError(f"{what} must be a whole number, not {number!r:.60}")
    return int(number)


def numbers(given: ArrayLike, what: str, axes: int | None = None) -> NDArray:
    try:
        given = given.astype(np.float64).filled(np.nan) if hasattr(given, "filled") else given
        array = np.asarray(given).astype(np.float64, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise ArgumentError(f"{what} must be real numbers: {error}") from None
    if axes is not None and array.ndim != axes:
        raise ArgumentError(f"{what} must be a list of numbers, but has the shape {array.shape}")
    return array


def spread(sigma: NDArray, shape: tuple[int, ...]) -> NDArray:
    try:
        return np.broadcast_to(sigma, shape)
    except ValueError:
        raise ArgumentError(f"sigma has the shape {sigma.shape}, which does not fit the data's {shape}") from None


def draw(name: str, words: Any) -> tuple[Any, ...]:
    if not isinstance(words, tuple | list) or len(words) != 3:
        raise ArgumentError(f'the draw of {name} must be such as ("uniform", low, high), not {words!r:.60}')
    return (name, *words)


def read_table(table: Any, columns: list[str]) -> tuple[Any, list[str]]:
    """As a path or a 2-D array, with the names of its columns."""
    if isinstance(table, str | bytes | os.PathLike):
        return os.fsdecode(table), columns
    if table is None or not hasattr(table, "keys"):
        table = table.astype(np.float64).filled(np.nan) if hasattr(table, "filled") else table
        if (table is None) == bool(columns):
            raise ArgumentError("an array as `table` and `columns` for its names need each other")
        return table[:, None] if len(columns) == 1 and getattr(table, "ndim", 2) == 1 else table, columns
    columns = columns or list(table.keys())
    parts = [numbers(table[name], name, 1) for name in columns]
    if len({len(part) for part in parts}) != 1:
        raise ArgumentError(f"the table's columns must have one length, not {[len(part) for part in parts]}")
    return np.stack(parts, axis=1), columns
