"""One tridiagonal matrix, and many right-hand sides."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING

import numpy as np

from .. import _core, _interop
from .._arguments import device_of, on_device
from .._core import Array
from .._errors import ArgumentError

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike, NDArray


def _numbers(name: str, values: ArrayLike) -> NDArray:
    numbers = np.asarray(_interop.asarray(values) if _interop.is_foreign(values) else values)
    if numbers.ndim != 1 or numbers.dtype.kind not in "biuf":
        raise ArgumentError(
            f"Tridiagonal: {name} has shape {numbers.shape} and type {numbers.dtype}; expected a list of real numbers"
        )
    return numbers.astype(np.float64)


class Tridiagonal:
    """A matrix that is factored once, without exchanging rows. A pivot that vanishes is an ArgumentError.

    `coefficients` is (b1, c1, a, b, c, an, bn): the first row, every inner row, and the last. (a, b, c) makes all rows
    alike. If it is `periodic`, the first row also has a in the last column, and the last row c in the first.
    """

    def __init__(self, n: int, coefficients: ArrayLike, *, periodic: bool = False) -> None:
        self._native = _core.Tridiagonal(n, _numbers("coefficients", coefficients).tolist(), bool(periodic))

    @classmethod
    def from_diagonals(
        cls, lower: ArrayLike, diagonal: ArrayLike, upper: ArrayLike, *, periodic: bool = False
    ) -> Tridiagonal:
        """`lower` and `upper` are one shorter than `diagonal`.

        If it is `periodic` they have an entry for each row, so that `lower[0]` and `upper[-1]` are the corners.
        """
        named = {"lower": lower, "diagonal": diagonal, "upper": upper}
        first, middle, last = (_interop.asarray(_numbers(*each), device="cpu") for each in named.items())
        matrix = cls.__new__(cls)
        matrix._native = _core.Tridiagonal.from_diagonals(first, middle, last, bool(periodic))
        return matrix

    @property
    def size(self) -> int:
        """The order."""
        return self._native.size

    def solve(
        self, rhs: ArrayLike, axis: int = -1, *, in_place: bool = False, device: DeviceLike | None = None
    ) -> Array:
        """Solves for each line of `rhs` along `axis`, in its type, which may be complex.

        With `in_place`, the solution also replaces `rhs`, which may be another library's array or NumPy's.
        """
        axis, home = operator.index(axis), device_of((rhs,), device)
        if not in_place:
            return self._native.solve(on_device(rhs, home), axis)
        is_host = isinstance(rhs, np.ndarray)
        if not (is_host or isinstance(rhs, Array) or _interop.is_foreign(rhs)):
            raise ArgumentError(f"Tridiagonal: a {type(rhs).__name__} cannot hold the solution in place")
        if isinstance(rhs, np.ndarray) and not rhs.flags.writeable:
            raise ArgumentError("Tridiagonal: a read-only array cannot hold the solution in place")
        target = on_device(rhs, home) if is_host else _interop.asarray(rhs)
        self._native.solve_in_place(target, axis)
        if isinstance(rhs, np.ndarray):
            rhs[...] = np.asarray(target)
        elif not isinstance(rhs, Array) and target.device.id != "cpu":
            target.device.queue.make_stream_wait(_interop.stream_of(rhs))
        return target
