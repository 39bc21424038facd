"""Numbers with units."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .. import _core
from .._errors import ArgumentError
from .._hints import NDArray

Dimension = tuple[float, ...]
PLAIN: Dimension = (0.0,) * 7
TIME: Dimension = (0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
KEEPING = {"add", "subtract", "negative", "positive", "absolute", "minimum", "maximum", "remainder", "hypot"}
COMPARING = {"less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "floor_divide", "arctan2"}
POWERS = {"sqrt": 0.5, "square": 2, "reciprocal": -1, "sign": 0, "isfinite": 0, "isnan": 0, "isinf": 0}
METHODS = {"min", "max", "mean", "std", "sum", "copy", "ravel", "reshape", "T"}
OF_THE_FIRST = """
    min max amin amax ptp mean average median std sum cumsum diff sort unique percentile quantile nanmin nanmax
    nanmean nanmedian nanstd nansum concatenate stack hstack vstack copy ravel reshape transpose squeeze roll flip
    repeat tile take delete zeros_like var nanvar
"""
# NumPy's functions whose result has the unit of the arguments at these positions.
FUNCTIONS = {
    **dict.fromkeys(OF_THE_FIRST.split(), (0,)),
    **{"append": (0, 1), "linspace": (0, 1), "clip": (0, 1, 2), "where": (1, 2), "interp": (2,)},
}


class Quantity(NDArrayOperatorsMixin):
    """A number or an array, with the powers of its SI units. `np.asarray` and `float` give it in those units.

    Arithmetic checks the units, and gives plain numbers where they cancel, as in `times / ms`.
    """

    def __init__(self, value: Any, dimension: Dimension) -> None:
        self.value = np.asarray(value, np.float64)
        self.dimension = dimension

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        return np.array(self.value, dtype, copy=copy or None)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: Any, **keywords: Any) -> Any:
        # What `x += y` asks for is a new value.
        if isinstance(keywords.get("out", [None])[0], Quantity):
            del keywords["out"]
        values, dimensions = zip(*map(split, given), strict=True)
        name, dimension = function.__name__, PLAIN
        if name in KEEPING or name in COMPARING:
            dimension = max(dimensions, key=any)
            values = tuple(measure(each, dimension, f"an operand of {name}") for each in given)
            dimension = dimension if name in KEEPING else PLAIN
        elif name in ("multiply", "divide") and method == "__call__":
            sign = 1 if name == "multiply" else -1
            dimension = tuple(a + sign * b for a, b in zip(*dimensions, strict=True))
        elif name in POWERS or (name == "power" and any(dimensions[0])):
            power = POWERS[name] if name in POWERS else float(measure(given[1], PLAIN, "a power"))
            dimension = tuple(a * power for a in dimensions[0])
        else:
            values = tuple(measure(each, PLAIN, f"an operand of {name}") for each in given)
        return joined(getattr(function, method)(*values, **keywords), dimension)

    def __array_function__(self, function: Any, _types: Any, given: Any, keywords: Any) -> Any:
        def plain(each: Any) -> Any:
            if type(each) in (list, tuple):
                return type(each)(map(plain, each))
            return each.value if isinstance(each, Quantity) else each

        name = function.__name__
        alike = [given[k] for k in FUNCTIONS.get(name, ()) if k < len(given) and given[k] is not None]
        alike = [part for each in alike for part in (each if isinstance(each, list | tuple) else [each])]
        dimension = max((split(each)[1] for each in alike), key=any, default=PLAIN)
        for each in alike:
            measure(each, dimension, f"an argument of {name}")
        result = function(*plain(given), **{key: plain(each) for key, each in keywords.items()})
        if isinstance(result, tuple):
            return result
        return joined(result, tuple(2 * a for a in dimension) if name.endswith("var") else dimension)

    def __getattr__(self, name: str) -> Any:
        # Where Brian's own arithmetic looks for a unit.
        if name == "dim" and "brian2" in sys.modules:
            return sys.modules["brian2"].get_or_create_dimension(list(self.dimension))
        if name in ("shape", "size", "ndim", "tolist", "argmin", "argmax"):
            return getattr(self.value, name)
        if name not in METHODS:
            raise AttributeError(f"a quantity has no '{name}'; np.asarray gives its numbers in SI units")
        own = getattr(self.value, name)
        return (lambda *a, **k: joined(own(*a, **k), self.dimension)) if callable(own) else joined(own, self.dimension)

    def __getitem__(self, index: Any) -> Any:
        return joined(self.value[index], self.dimension)

    def __setitem__(self, index: Any, given: Any) -> None:
        self.value[index] = measure(given, self.dimension, "the value")

    def __iter__(self) -> Iterator[Any]:
        return (joined(each, self.dimension) for each in self.value)

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, form: str) -> str:
        return format(self.value, form) + (f" * {describe(self.dimension)}" if any(self.dimension) else "")

    def __repr__(self) -> str:
        return format(self, "")


def describe(dimension: Dimension) -> str:
    return _core.describe_unit((1.0, dimension))


def joined(value: Any, dimension: Dimension) -> Any:
    return Quantity(value, dimension) if any(dimension) else value


def split(given: Any) -> tuple[NDArray, Dimension]:
    """The numbers and the dimension of a quantity of ours or Brian's, a formula, a list of those, or plain numbers."""
    if isinstance(given, Quantity):
        return given.value, given.dimension
    if isinstance(given, str):
        value, dimension = _core.neuron_quantity(given)
        return np.asarray(value), dimension
    if isinstance(given, list | tuple) and not all(isinstance(each, int | float) for each in given):
        dimension = max((split(each)[1] for each in given), key=any)
        return np.array([measure(each, dimension, "an element") for each in given]), dimension
    brians = getattr(given, "dim", None)
    array = np.asarray(given)
    if array.dtype.kind not in "biuf" or hasattr(given, "units") or (brians is None and hasattr(given, "unit")):
        raise ArgumentError(f"expected numbers, perhaps with units of kernsmith's or Brian's, not {given!r:.60}")
    if not hasattr(brians, "get_dimension"):
        return array, PLAIN
    return array, tuple(float(brians.get_dimension(name)) for name in ("m", "kg", "s", "A", "K", "mol", "cd"))  # type: ignore[union-attr]


def measure(given: Any, wanted: Dimension, what: str) -> NDArray:
    """In SI units. A plain 0 has any unit."""
    value, dimension = split(given)
    if dimension != wanted and not np.allclose(dimension, wanted) and (any(dimension) or value.any()):
        raise ArgumentError(f"{what} has the unit {describe(dimension)}, but needs {describe(wanted)}")
    return value


def single(given: Any, wanted: Dimension, what: str) -> float:
    value = measure(given, wanted, what)
    if value.ndim != 0:
        raise ArgumentError(f"{what} must be one value, but has the shape {value.shape}")
    return float(value)


UNITS = {name: Quantity(*pair) for name, pair in _core.neuron_units().items()}
