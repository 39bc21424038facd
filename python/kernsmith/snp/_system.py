"""Systems, and the two ways to follow them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core import SnpSystem
from .._errors import ArgumentError
from ._results import Exploration, Runs

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike, NDArray, Progress, Text

_MOST = 2**31 - 1


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ArgumentError(f"a system holds texts, numbers, lists and dicts, not a {type(value).__name__}")


def _whole(name: str, values: ArrayLike, axes: int) -> Any:
    numbers = np.asarray(values, dtype=object)
    if numbers.ndim != axes or not all(
        isinstance(each, int | float | np.integer | np.floating) and each % 1 == 0 for each in numbers.flat
    ):
        raise ArgumentError(f"the {name} must be whole numbers in {'a list' if axes == 1 else 'rows of one length'}")
    return np.vectorize(int, otypes=[object])(numbers).tolist()


class System:
    """From a dict in the form of WebSnapse's JSON, with "neurons" and "synapses"."""

    def __init__(self, description: Mapping[str, Any]) -> None:
        self._native = SnpSystem.from_json(json.dumps(description, default=_plain))

    @classmethod
    def _of(cls, native: SnpSystem) -> System:
        system = cls.__new__(cls)
        system._native = native
        return system

    @classmethod
    def from_matrix(cls, configuration: ArrayLike, matrix: ArrayLike, rules: Iterable[Sequence[int | str]]) -> System:
        """A row of `matrix` is what a rule adds to each neuron, which for its own is negative.

        A rule is (neuron, guard) or (neuron, guard, delay). Neurons count from 1. A guard is an exact count, or an
        expression such as "a(aa)*".
        """
        listed = list(rules)
        if any(np.ndim(rule) != 1 or len(rule) not in (2, 3) for rule in listed):
            raise ArgumentError("a rule is (neuron, guard) or (neuron, guard, delay)")
        whole = [(rule[0], str(rule[1]), (*rule, 0)[2]) for rule in listed]
        return cls._of(
            SnpSystem.from_matrix(_whole("configuration", configuration, 1), _whole("matrix", matrix, 2), whole)
        )

    @property
    def names(self) -> list[str]:
        """Of all neurons."""
        return self._native.names

    @property
    def outputs(self) -> list[str]:
        """The names of the output neurons."""
        return self._native.outputs

    def run(
        self,
        runs: int = 1,
        *,
        max_steps: int = 1000,
        seed: int = 0,
        max_spikes: int = _MOST,
        keep_history: bool = False,
        keep_trains: bool = False,
        progress: Progress | None = None,
        device: DeviceLike | None = None,
    ) -> Runs:
        """Follows runs until each halts or reaches a limit. Where several rules apply, each is as likely."""
        options = {
            "runs": runs,
            "max_steps": max_steps,
            "seed": seed,
            "max_spikes": max_spikes,
            "keep_history": keep_history,
            "keep_trains": keep_trains,
            "progress": progress,
        }
        endings, lengths, spikes, totals, intervals, history, trains = self._native.run(device, options)

        def by_output(values: ArrayLike) -> dict[str, NDArray]:
            return dict(zip(self.outputs, np.moveaxis(np.asarray(values), -1, 0), strict=True))

        return Runs(
            np.asarray(endings),
            np.asarray(lengths),
            np.asarray(spikes),
            by_output(totals),
            by_output(intervals),
            np.asarray(history) if keep_history else None,
            by_output(trains) if keep_trains else None,
        )

    def explore(
        self,
        *,
        max_states: int = 10**7,
        max_spikes: int = _MOST,
        max_steps: int = 10**5,
        max_transitions: int = 10**10,
        keep_transitions: bool = False,
        progress: Progress | None = None,
        device: DeviceLike | None = None,
    ) -> Exploration:
        """Finds every reachable configuration. A limit that it reaches draws a warning, and is named in the result."""
        options = {
            "max_states": max_states,
            "max_spikes": max_spikes,
            "max_steps": max_steps,
            "max_transitions": max_transitions,
            "keep_transitions": keep_transitions,
            "progress": progress,
        }
        fields: list[Any] = [*self._native.explore(device, options), self._native]
        return Exploration(*fields)


def load(*paths: Text) -> System:
    """From WebSnapse's JSON, or from three tables: a configuration, a transition matrix and rules."""
    if len(paths) not in (1, 3):
        raise ArgumentError(f"got {len(paths)} paths; expected one of JSON, or a configuration, a matrix and rules")
    return System._of(SnpSystem.load(paths))
