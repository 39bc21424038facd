"""Nengo's signals as the engine's."""

import math
from typing import Any

import numpy
from nengo.exceptions import BuildError
from numpy.typing import NDArray

from .. import _core
from ._owners import Owners

# Storage, offset, rows, columns, and the strides of rows and columns.
Place = tuple[int, ...]


def doubles(values: Any) -> NDArray[numpy.float64]:
    return numpy.ascontiguousarray(values, numpy.float64)


def integers(values: Any) -> NDArray[numpy.int64]:
    return numpy.ascontiguousarray(values, numpy.int64)


def is_contiguous(signal: Any) -> bool:
    return bool(signal.initial_value.flags.c_contiguous)


class Storages:
    """Gives a signal a storage in the engine's model when it is first asked for."""

    def __init__(self, engine: _core.SpikingModel, owners: Owners) -> None:
        self._engine = engine
        self._owners = owners
        self._numbers: dict[Any, int] = {}

    def __contains__(self, signal: Any) -> bool:
        return signal.base in self._numbers

    def __call__(self, signal: Any) -> Place:
        base = signal.base
        number = self._numbers.get(base)
        if number is None:
            if base.sparse or base.dtype.kind not in "biuf":
                raise BuildError(f"The signal '{base.name}' must be a dense array of real numbers here")
            name = self._owners.name_of(base)
            number = self._numbers[base] = self._engine.store(
                name, base.size, doubles(base.initial_value), base.readonly
            )
        values = signal.initial_value
        offset = signal.offset // values.itemsize
        columns = values.shape[-1] if values.ndim else 1
        rows = math.prod(values.shape[:-1])
        if values.flags.c_contiguous:
            return (number, offset, rows, columns, columns, 1)
        if values.ndim > 2:
            raise BuildError(f"The signal '{signal.name}' has {values.ndim} axes, and so must be contiguous")
        return (number, offset, rows, columns, *([0, *signal.elemstrides][-2:]))

    def variable(self, name: str, size: int, values: Any = None) -> Place:
        start = None if values is None else doubles(values)
        return (self._engine.store(name, size, start, False), 0, 1, size, size, 1)

    def table(self, name: str, values: Any) -> Place:
        rows, columns = values.shape
        return (self._engine.store(name, values.size, doubles(values), True), 0, rows, columns, columns, 1)
