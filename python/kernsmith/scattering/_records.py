"""What the models and the fits report. The compiled half fills these by position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .. import _core
from .._errors import ArgumentError
from .._plots import write_plot

if TYPE_CHECKING:
    from .._hints import NDArray, Text
    from ._data import Data


@dataclass(frozen=True)
class ParameterInfo:
    """A model's parameter. Its role is "plain", "count", "size", "angle", "sld" or "magnetic".

    A size or an angle also has NAME_pd, NAME_pd_n, NAME_pd_nsigma and NAME_pd_type.
    """

    name: str
    unit: str
    #: The default.
    value: float
    bounds: tuple[float, float]
    role: str
    description: str


@dataclass(frozen=True)
class Averages:
    """Means over the mesh of sizes. The radii are those of modes 1, 2 and so on."""

    volume: float
    wall_volume: float
    effective_radii: list[float]


@dataclass(frozen=True)
class FitProgress:
    """How far a fit is. `part` is a guess from 0 to 1, and `in_series` the position of the data set."""

    is_searching: bool
    step: int
    part: float
    reduced_chi_squared: float
    evaluations: int
    in_series: int


@dataclass(frozen=True)
class FittedParameter:
    """A result with one standard deviation, which is infinite if the data do not determine it."""

    name: str
    value: float
    uncertainty: float
    bounds: tuple[float, float]
    is_at_bound: bool


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """One data set as it was fitted: the points that counted, and the model with all its parameters there."""

    model: str
    data: Data
    parameters: dict[str, Any]
    intensity: NDArray
    residuals: NDArray
    chi_squared: float


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """What a fit found. Printing it gives a table, and `result["radius"]` is one free or tied parameter."""

    free: dict[str, FittedParameter]
    tied: dict[str, FittedParameter]
    #: Of the free parameters, in their order.
    correlations: NDArray
    curves: list[FittedCurve]
    chi_squared: float
    reduced_chi_squared: float
    degrees_of_freedom: int
    evaluations: int
    seconds: float
    converged: bool
    #: What a reader of the figures must know.
    notes: list[str]
    #: Only in a series: why this data set could not be fitted.
    error: str | None

    def __getitem__(self, name: str) -> FittedParameter:
        fitted = self.free | self.tied
        if name not in fitted:
            raise ArgumentError(f"{name!r} was not fitted; the result has {', '.join(fitted) or 'no parameter'}")
        return fitted[name]

    def __repr__(self) -> str:
        return _core.fit_table(self)

    def json(self) -> str:
        """All figures, as the command's `--json` prints them."""
        return _core.fit_json(self)

    def plot(self, path: Text | None = None, title: str = "") -> str:
        """An SVG picture of data, model and residuals. With a path, it is also written there."""
        return write_plot(_core.fit_plot(self, title), path)

    def save(self, path: Text) -> None:
        """By its suffix: .json, .svg, or the curves as .txt, .dat, .csv or .tsv."""
        _core.save_fit(self, path)
