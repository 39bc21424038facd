"""Cells and synapses, whose variables are attributes."""

import math
import re
import warnings
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError, KernsmithWarning, UnsupportedError
from .._hints import ArrayLike, NDArray
from ._quantities import PLAIN, TIME, UNITS, Quantity, measure, single, split

Namespace = Mapping[str, Any]
# A name that is not part of a number and not called, and one that a line of the equations declares.
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*\b(?!\s*\()")
DECLARED = re.compile(r"^\s*(?:d(\w+)\s*/\s*dt\s*=|(\w+)\s*(?:=(?!=)|:))", re.MULTILINE)
BUILT_IN = {"t", "dt", "i", "j", "N", "xi"}
FIXED = {**UNITS, "e": math.e, "pi": math.pi, "inf": math.inf}


def is_alike(first: Any, second: Any) -> bool:
    (a, a_unit), (b, b_unit) = split(first), split(second)
    return a_unit == b_unit and np.allclose(a, b, rtol=1e-12, atol=0)


def constants_in(namespace: Namespace, texts: list[str], taken: set[str]) -> dict[str, Any]:
    """Those of the namespace that the texts mention, so that it may be all of `globals()`."""
    found = {}
    for name in set(NAME.findall(re.sub("#.*", "", "\n".join(texts)))) - taken - BUILT_IN:
        if name in namespace and name in FIXED:
            own = namespace[name]
            if isinstance(own, int | float | np.ndarray | Quantity) and not is_alike(own, FIXED[name]):
                warnings.warn(f"{name} is built in, so the namespace's is not used", KernsmithWarning, stacklevel=3)
        elif name in namespace and not callable(namespace[name]):
            value, dimension = split(namespace[name])
            if value.ndim != 0:
                raise ArgumentError(f"the constant {name} is an array; declare it as `{name} : unit`, and set it")
            found[name] = (float(value), dimension)
    return found


def declared_in(equations: str) -> set[str]:
    return {rate or other for rate, other in DECLARED.findall(equations)}


def text_of(given: Any, what: str) -> str:
    if given is not None and not isinstance(given, str):
        raise ArgumentError(f"{what} must be text, not {given!r:.60}")
    return given or ""


def cells_of(given: ArrayLike, what: str) -> NDArray:
    cells = np.asarray(given)
    if cells.dtype.kind not in "iu" and cells.size > 0:
        raise ArgumentError(f"{what} must be whole numbers, not {given!r:.60}")
    return cells.astype(np.int64)


class Variable(Quantity):
    """The values of a variable when it was read. Assigning to its elements, or to a condition, sets them."""

    def __init__(self, owner: "Members", name: str) -> None:
        self._owner, self._name = owner, name
        super().__init__(owner._native.get(name), owner._native.unit_of(name)[1])
        self.value.flags.writeable = False

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(self._owner._positions(index))

    def __setitem__(self, index: Any, given: Any) -> None:
        owner, name = self._owner, self._name
        if not isinstance(given, str):
            values = owner._native.get(name)
            values[owner._positions(index)] = measure(given, self.dimension, f"the value for {name}")
            owner._native.set(name, values)
        elif isinstance(index, str) or (isinstance(index, slice) and index == slice(None)):
            owner.set(name, given, index if isinstance(index, str) else "")
        else:
            raise ArgumentError(f"a formula sets all of {name}, a slice of a group, or those of a condition")
        self.__init__(owner, name)  # type: ignore[misc]


class Members:
    """What groups and synapses share."""

    _native: Any
    _namespace: Namespace
    #: The names of variables that its formulas see.
    _declared: frozenset[str]

    def _define(self, *texts: str) -> None:
        for name, pair in constants_in(self._namespace, list(texts), {*self._declared, *self._native.units()}).items():
            self._native.define(name, pair)

    def _positions(self, index: Any) -> Any:
        if not isinstance(index, str):
            return index
        self._define(index)
        return self._native.where(index)

    def get(self, name: str) -> Variable:
        """A variable, subexpression or constant, which is also an attribute."""
        return Variable(self, name)

    def set(self, name: str, value: Any, condition: str = "") -> None:
        """To one value, one for each, or a formula; perhaps only where `condition` holds. Assigning does the same."""
        dimension = self._native.unit_of(name)[1]
        if condition and not isinstance(value, str):
            self.get(name)[condition] = value
            return
        if isinstance(value, str):
            self._define(value, condition)
            self._native.set_formula(name, value, condition)
            return
        numbers = measure(value, dimension, f"the value for {name}")
        if numbers.ndim > 1:
            raise ArgumentError(f"the values for {name} must be one list, but have the shape {numbers.shape}")
        self._native.set(name, np.ascontiguousarray(numbers, np.float64))

    def __getattr__(self, name: str) -> Any:
        if name == "N":
            return len(self)
        if not name.startswith("_") and name.endswith("_") and name[:-1] in self._native.units():
            return self.get(name[:-1]).value
        if name.startswith("_") or name not in self._native.units():
            raise AttributeError(f"{type(self).__name__} has no attribute or variable '{name}'")
        return self.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.set(name, value)

    def __len__(self) -> int:
        size: int = self._native.size()
        return size

    def __reduce__(self) -> Any:
        raise UnsupportedError(f"{type(self).__name__} cannot be pickled or copied; keep the values of its variables")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._native.name()!r} of {len(self)}>"


class Group(Members):
    """Cells with the same equations. `group[a:b]` is a part of it.

    `refractory` is a duration, or a formula for a duration or a condition. Constants are taken from `namespace` when
    a formula first mentions them, and can then be set like variables.
    """

    #: The synapses into it and its monitors that no network has yet. Its parts share this.
    _idle: weakref.WeakSet[Any]

    def __init__(
        self,
        size: int,
        model: str,
        *,
        threshold: str | None = None,
        reset: str | None = None,
        refractory: Any = None,
        method: str | None = None,
        namespace: Namespace | None = None,
        name: str = "group",
    ) -> None:
        if refractory is not None and refractory is not False and not isinstance(refractory, str):
            if not (seconds := single(refractory, TIME, "refractory")) >= 0:
                raise ArgumentError(f"refractory is {seconds} s")
            refractory = f"{seconds!r} * second"
        given = {"the model": model, "threshold": threshold, "reset": reset, "refractory": refractory or None}
        texts = [text_of(text, what) for what, text in given.items()]
        declared = frozenset(declared_in(texts[0]))
        constants = constants_in(namespace or {}, texts, set(declared))
        size = int(cells_of(size, "the size"))
        native = _core.NeuronGroup(size, texts[0], texts[1], texts[2], texts[3], method or "", constants, name)
        vars(self).update(_native=native, _namespace=namespace or {}, _declared=declared, _idle=weakref.WeakSet())

    @property
    def method(self) -> str:
        """The one that was given, or chosen."""
        method: str = self._native.method()
        return method

    def __getitem__(self, index: int | slice) -> "Group":
        cells = range(len(self))[index]
        cells = cells if isinstance(cells, range) else range(cells, cells + 1)
        if cells.step != 1:
            raise ArgumentError("a part of a group must be cells in a row")
        part = Group.__new__(Group)
        vars(part).update(vars(self), _native=self._native.slice(cells.start, cells.stop))
        return part


class Synapses(Members):
    """From the cells of `source` to those of `target`, which is by default the same group.

    `model` declares their parameters, and `on_pre` is what an arriving spike does. Each has the variable `delay`.
    """

    def __init__(
        self,
        source: Group,
        target: Group | None = None,
        model: str | None = None,
        *,
        on_pre: str | None = None,
        on_post: None = None,
        delay: Any = 0,
        namespace: Namespace | None = None,
        name: str = "synapses",
    ) -> None:
        target = source if target is None else target
        if not isinstance(source, Group) or not isinstance(target, Group):
            raise ArgumentError("the source and the target of synapses must be groups")
        if on_post is not None:
            raise UnsupportedError("on_post is not supported")
        model, on_pre = text_of(model, "the model"), text_of(on_pre, "on_pre")
        declared = target._declared | declared_in(model) | {"delay"}
        constants = constants_in(namespace or {}, [model, on_pre], set(declared))
        pair = (single(delay, TIME, "the delay"), TIME)
        native = _core.NeuronSynapses(source._native, target._native, model, on_pre, pair, constants, name)
        vars(self).update(_native=native, _namespace=namespace or {}, _declared=declared, _groups=(source, target))
        target._idle.add(self)

    def _positions(self, index: Any) -> Any:
        if not isinstance(index, tuple) or len(index) != 2:
            return super()._positions(index)
        sources, targets = (np.arange(len(group))[own] for group, own in zip(self._groups, index, strict=True))
        return np.isin(self.i, sources) & np.isin(self.j, targets)

    def connect(
        self, condition: str | bool | None = None, *, i: ArrayLike = None, j: ArrayLike = None, p: float | str = 1
    ) -> None:
        """Adds synapses: from the cells `i` to the cells `j`; or for the pairs of a condition, with the probability
        `p`. `j` may instead be a formula for the one target of each source."""
        if i is None and (j is None or isinstance(j, str)):
            chance = p if isinstance(p, str) else repr(single(p, PLAIN, "p"))
            texts = [
                str(condition) if isinstance(condition, bool) else text_of(condition, "the condition"),
                chance,
                j or "",
            ]
            self._define(*texts)
            self._native.connect(*texts)
            return
        if i is None or j is None or condition is not None or p != 1:
            raise ArgumentError("lists of cells need both `i` and `j`, and take no condition or probability")
        sources, targets = cells_of(i, "i"), cells_of(j, "j")
        if sources.ndim == targets.ndim == 1 and len(sources) != len(targets):
            raise ArgumentError(f"there are {len(sources)} sources for {len(targets)} targets")
        self._native.connect_pairs(*(each.flatten() for each in np.broadcast_arrays(sources, targets)))

    @property
    def i(self) -> NDArray:
        """The source of each."""
        return np.asarray(self._native.sources())

    @property
    def j(self) -> NDArray:
        """The target of each."""
        return np.asarray(self._native.targets())
