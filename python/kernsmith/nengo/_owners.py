"""Which of the user's objects a built signal or operator belongs to."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import nengo


class Owners:
    def __init__(self, model: Any) -> None:
        self._model = model

    @cached_property
    def _holders(self) -> dict[Any, list[tuple[Any, str]]]:
        holders = defaultdict(list)
        for owner, signals in self._model.sig.items():
            if isinstance(owner, (nengo.Process, str)):
                continue
            for role, signal in signals.items():
                if isinstance(signal, nengo.builder.Signal):
                    holders[signal.base].append((owner, role))
        return holders

    @cached_property
    def _users(self) -> dict[int, list[Any]]:
        users = defaultdict(list)
        for owner in self._model.params:
            for attribute in ("output", "function", "noise", "synapse", "neuron_type"):
                users[id(getattr(owner, attribute, None))].append(owner)
        return users

    @cached_property
    def _last_writers(self) -> dict[Any, Any]:
        return {signal.base: op for op in self._model.operators for signal in (*op.sets, *op.incs, *op.updates)}

    def name_of(self, signal: Any) -> str:
        """Nengo starts most names with the object, as in `<Ensemble 'a'>.voltage`. The others get it here."""
        name = str(signal.name)
        if signal.readonly or (name.startswith("<") and "\n" not in name):
            return name
        if signal in self._holders:
            return "{}.{}".format(*self._holders[signal][0])
        op = self._last_writers.get(signal)
        for neighbor in () if op is None else op.all_signals:
            for owner, _ in self._holders.get(neighbor.base, ()):
                return f"{owner}.{'weighted' if name.endswith('.weighted') else 'state'}"
        return " ".join(name.split())

    def owner_of(self, op: Any) -> Any:
        """The node, ensemble, connection, probe or rule whose code it runs, or else the operator itself."""
        holders = [
            owner.ensemble if isinstance(owner, nengo.ensemble.Neurons) else owner
            for signal in (*op.sets, *op.updates, *op.incs, *op.reads)
            for owner, _ in self._holders.get(signal.base, ())
        ]
        code = next((getattr(op, name) for name in ("fn", "process", "neurons") if hasattr(op, name)), op)
        users = self._users.get(id(code), [])
        return next(iter([holder for holder in holders if holder in users] or users or holders), op)
