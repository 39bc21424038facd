"""Sums over pairs of neighbors, with no lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .. import _core
from .._arguments import launch_anywhere
from .._errors import ArgumentError
from .._snippets import Remade
from ._index import Index

if TYPE_CHECKING:
    from .._hints import ArrayLike, Text


class PairSum(Remade):
    """Statements of CUDA C that run for each particle `i` and each of its neighbors `j`, inside the search.

    `parameters` is a C parameter list. `pair` sees those, `dx`, `dy` and `dz` from j to i, the distance `r` and its
    square `r2`, `h_i`, `h_j` and their mean `h_ij`, the points' type `real`, and SPH's smoothing kernels. `before` and
    `after` run once for each `i`, and the variables of `before` last until `after`. `preamble` holds functions and
    types, and each of `values` becomes a macro.
    """

    def __init__(
        self,
        parameters: str,
        pair: str,
        *,
        before: str = "",
        after: str = "",
        preamble: str = "",
        values: Mapping[str, Any] | None = None,
        include_dirs: Sequence[Text] = (),
        fast_math: bool = False,
        name: str = "pair_sum",
    ) -> None:
        code = {"before": before, "after": after, "preamble": preamble, "values": values}
        options = {"include_dirs": include_dirs, "fast_math": fast_math, "name": name}
        self._native = _core.PairSum(parameters, pair, code | options)
        self.name = name

    def __call__(self, index: Index, *arguments: Any, queries: Index | ArrayLike | None = None) -> None:
        """j is a particle of `index`, and i one of `queries`, which by default are the same."""
        if not isinstance(index, Index):
            raise ArgumentError(f"cannot launch '{self.name}': expected an Index first, and got {type(index).__name__}")
        asking = index._asking(queries)
        device = None if _core.are_plain(arguments) else index.device
        launch_anywhere(lambda given: self._native.launch(index._native, asking, given), arguments, device, self.name)
