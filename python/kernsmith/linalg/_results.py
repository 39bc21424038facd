"""Results that unpack as a tuple of their first fields, and have more to say by name."""

import dataclasses
from collections.abc import Iterator
from typing import ClassVar

from .._core import Array


@dataclasses.dataclass(frozen=True, eq=False)
class Unpacks:
    _count: ClassVar[int] = 2

    def __iter__(self) -> Iterator[Array]:
        return (getattr(self, field.name) for field in dataclasses.fields(self)[: self._count])

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Array:
        return tuple(self)[index]
