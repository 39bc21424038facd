"""Factorizations and tridiagonal systems.

W, H = ks.linalg.nmf(X, 16)
w, v = ks.linalg.eigh(matrices)
x = ks.linalg.Tridiagonal(n, (1, 2, 0.25, 1, 0.25, 2, 1)).solve(rhs, axis=0)
"""

from .factors import NmfResult, nmf, semi_nmf
from .spectral import EighResult, PcaResult, SvdResult, eigh, eigvalsh, pca, svd, svdvals
from .tridiagonal import Tridiagonal

__all__ = [
    "EighResult",
    "NmfResult",
    "PcaResult",
    "SvdResult",
    "Tridiagonal",
    "eigh",
    "eigvalsh",
    "nmf",
    "pca",
    "semi_nmf",
    "svd",
    "svdvals",
]
