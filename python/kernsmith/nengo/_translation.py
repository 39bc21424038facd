"""A built Nengo model as a model of the engine."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy
from nengo.builder.probe import SimProbe
from nengo.utils.numpy import maxint

from .. import _core
from ._owners import Owners
from ._storages import Storages


class Translation:
    """What the functions share that translate operators."""

    def __init__(self, model: Any, seed: int) -> None:
        self.model = model
        self.engine = _core.SpikingModel(model.dt)
        self.add = self.engine.add
        self.owners = Owners(model)
        self.place = Storages(self.engine, self.owners)
        self.operators = [op for op in model.operators if hasattr(op, "make_step") and type(op) is not SimProbe]
        self.writers = Counter(signal.base for op in self.operators for signal in (*op.sets, *op.incs, *op.updates))
        self.probed = [model.sig[probe]["in"] for probe in model.probes]
        self.read = {signal.base for op in self.operators for signal in op.reads} | {s.base for s in self.probed}
        # Whether the engine's model holds numbers that were drawn from the seed.
        self.depends_on_seed = False
        self.filters: dict[Any, tuple[Any, ...]] = {}
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        seeds = numpy.random.RandomState(seed).randint(maxint, size=len(self.operators)).tolist()
        self._seeds = dict(zip(self.operators, seeds, strict=True))

    def rng_of(self, op: Any) -> numpy.random.RandomState:
        return numpy.random.RandomState(self._seeds[op])

    def add_probes(self) -> None:
        seen: Counter[str] = Counter()
        for position, (probe, signal) in enumerate(zip(self.model.probes, self.probed, strict=True)):
            name = probe.label or f"probe{position}"
            while seen[name]:
                name += f"_{position}"
            seen[name] += 1
            every = 1 if probe.sample_every is None else probe.sample_every / self.model.dt
            self.engine.probe(name, self.place(signal), every, signal.shape)


# It adds the engine's operators and returns True, or else adds nothing.
Rule = Callable[[Translation, Any], bool]
