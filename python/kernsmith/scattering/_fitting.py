"""Fits of models to data."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from .. import _core
from .._hints import DTypeLike, Text
from .._program import with_defaults
from ._data import Data, load, load_entries
from ._model import Model, Values
from ._points import halves
from ._records import FitProgress, FitResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

Bounds = tuple[float | None, float | None]
Free = Mapping[str, Bounds | None] | Iterable[str]


class FitOptions(TypedDict, total=False):
    """The keywords of a fit. NAME is a parameter of all data sets, and NAME[0] that of the first alone."""

    #: Formulas in other parameters, such as {"thickness": "0.2 * radius"}.
    ties: Mapping[str, str]
    #: Free parameters that get a value for each data set.
    separate: Sequence[str]
    q_range: Bounds
    #: "lm", or "global" to search all of the bounds first.
    method: str
    seed: int
    population: int | None
    max_generations: int | None
    max_iterations: int
    cutoff: float
    #: By default float64, where the device has it.
    dtype: DTypeLike | None
    accuracy: str
    #: Called after each step. False ends the fit with the best values so far.
    progress: Callable[[FitProgress], bool | None] | None


DEFAULTS: dict[str, Any] = {
    "ties": {},
    "separate": (),
    "q_range": None,
    "method": "lm",
    "seed": 0,
    "population": None,
    "max_generations": None,
    "max_iterations": 200,
    "cutoff": 1e-5,
    "dtype": None,
    "accuracy": "low",
    "progress": None,
}


def ends(name: str, bounds: Bounds | None) -> tuple[float, float]:
    lower, upper = (None, None) if bounds is None else halves(name, bounds)
    return -math.inf if lower is None else lower, math.inf if upper is None else upper


def listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | bytes | os.PathLike) or not isinstance(given, Iterable) else list(given)


def run(
    model: Any, data: list[Data], parameters: Values | None, free: Free, given: Mapping[str, Any], chained: bool | None
) -> list[FitResult]:
    options = with_defaults(DEFAULTS, given, parameters=parameters)
    bounded = free if isinstance(free, Mapping) else dict.fromkeys(listed(free))
    options["free"] = [(name, *ends(f"the range of {name}", bounds)) for name, bounds in bounded.items()]
    options["q_min"], options["q_max"] = ends("q_range", options["q_range"])
    models = [(each if isinstance(each, Model) else Model(each))._native for each in listed(model)]
    return _core.fit_scattering(models, data, options, chained, options["progress"])


def fit(
    model: Model | Text | Sequence[Model | Text],
    data: Data | Text | Sequence[Data | Text],
    parameters: Values | None = None,
    free: Free = (),
    **options: "Unpack[FitOptions]",
) -> FitResult:
    """Least squares by Levenberg-Marquardt, of one data set or several at once, with one model or one for each.

    `parameters` has the fixed values and the starts. `free` lists names, or maps them to `(lower, upper)`. The
    keywords are `ties`, `separate`, `q_range`, `method`, `seed`, `population`, `max_generations`, `max_iterations`,
    `cutoff`, `dtype`, `accuracy` and `progress`; see FitOptions.
    """
    sets = [each if isinstance(each, Data) else load(each) for each in listed(data)]
    return run(model, sets, parameters, free, options, None)[0]


def fit_series(
    model: Model | Text,
    data: Iterable[Data | Text],
    parameters: Values | None = None,
    free: Free = (),
    *,
    chained: bool = False,
    **options: "Unpack[FitOptions]",
) -> list[FitResult]:
    """Fits each data set, and each entry of each file, by itself. One that fails has an `error` in its result.

    If `chained`, each starts where the one before it ended.
    """
    sets = [entry for each in listed(data) for entry in ([each] if isinstance(each, Data) else load_entries(each))]
    return run([model], sets, parameters, free, options, chained)
