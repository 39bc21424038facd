"""Eigenvalues, singular values and principal components."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from .. import _core
from .._arguments import device_of, on_device
from .._core import Array
from .._errors import ArgumentError
from ._results import Unpacks

if TYPE_CHECKING:
    from .._hints import ArrayLike, DeviceLike


@dataclass(frozen=True, eq=False)
class EighResult(Unpacks):
    """It unpacks as `eigenvalues, eigenvectors`."""

    eigenvalues: Array
    eigenvectors: Array
    #: A bool for each matrix.
    converged: Array


@dataclass(frozen=True, eq=False)
class SvdResult(Unpacks):
    """It unpacks as `U, S, Vh`."""

    _count: ClassVar[int] = 3
    U: Array
    S: Array
    Vh: Array
    #: A bool for each matrix.
    converged: Array


@dataclass(frozen=True, eq=False)
class PcaResult:
    """With scikit-learn's definitions. Each row of `components` has its largest entry positive."""

    components: Array
    explained_variance: Array
    explained_variance_ratio: Array
    singular_values: Array
    mean: Array

    def _apply(self, rows: ArrayLike, inverts: bool) -> Array:
        return _core.pca_transform(
            self.components, self.singular_values, self.mean, on_device(rows, self.mean.device), inverts
        )

    def transform(self, samples: ArrayLike) -> Array:
        """The scores of samples in rows."""
        return self._apply(samples, False)

    def inverse_transform(self, scores: ArrayLike) -> Array:
        """The samples that scores stand for."""
        return self._apply(scores, True)


def _placed(a: ArrayLike, device: DeviceLike | None) -> Array:
    return on_device(a, device_of((a,), device))


def _symmetric(a: ArrayLike, triangle: str, device: DeviceLike | None, **options: bool | int) -> Any:
    if triangle not in ("L", "U", "l", "u"):
        raise ArgumentError(f"eigh: UPLO is {triangle!r}; expected 'L' or 'U'")
    matrices = _placed(a, device)
    return _core.eigh(_core.swapaxes(matrices, -1, -2) if triangle in "Uu" and matrices.ndim > 1 else matrices, options)


def eigh(
    a: ArrayLike, UPLO: str = "L", *, max_sweeps: int = 300, check: bool = True, device: DeviceLike | None = None
) -> EighResult:
    """NumPy's `eigh`, for real matrices in the last two axes.

    One that is not finite, or does not converge in `max_sweeps`, is a ConvergenceError that names it. With
    `check=False` its results are NaN instead, and `converged` is False for it.
    """
    return EighResult(*_symmetric(a, UPLO, device, vectors=True, max_sweeps=max_sweeps, check=check))


def eigvalsh(
    a: ArrayLike, UPLO: str = "L", *, max_sweeps: int = 300, check: bool = True, device: DeviceLike | None = None
) -> Array:
    """Only the eigenvalues of `eigh`."""
    values: Array = _symmetric(a, UPLO, device, vectors=False, max_sweeps=max_sweeps, check=check)[0]
    return values


def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    max_sweeps: int = 300,
    check: bool = True,
    device: DeviceLike | None = None,
) -> Any:
    """NumPy's `svd`, for real matrices in the last two axes: an SvdResult, or without `compute_uv` the values.

    For a tall matrix, give `full_matrices=False`. Failures are as in `eigh`.
    """
    result = _core.svd(
        _placed(a, device), bool(full_matrices), {"vectors": bool(compute_uv), "max_sweeps": max_sweeps, "check": check}
    )
    return SvdResult(*result) if compute_uv else result[1]


def svdvals(a: ArrayLike, *, max_sweeps: int = 300, check: bool = True, device: DeviceLike | None = None) -> Array:
    """Only the singular values of `svd`."""
    values: Array = svd(a, False, False, max_sweeps=max_sweeps, check=check, device=device)
    return values


def pca(samples: ArrayLike, components: int | None = None, *, device: DeviceLike | None = None) -> PcaResult:
    """The first `components`, or all, of samples in rows. It takes the SVD of the centered data."""
    return PcaResult(*_core.pca(_placed(samples, device), {"components": components}))
