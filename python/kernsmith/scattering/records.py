"""What the models and the fits report. The compiled half fills these by position."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..hints import NDArray
    from .data import Data


@dataclass(frozen=True)
class Parameter:
    """A model's parameter. Its role is "plain", "count", "size", "angle", "sld" or "magnetic".

    A size or an angle also has NAME_pd, NAME_pd_n, NAME_pd_nsigma and NAME_pd_type.
    """

    name: str
    unit: str
    default: float
    limits: tuple[float, float]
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
