"""Factorizations and tridiagonal systems.

W, H = ks.linalg.nmf(X, 16)
w, v = ks.linalg.eigh(matrices)
x = ks.linalg.Tridiagonal(n, (1, 2, 0.25, 1, 0.25, 2, 1)).solve(rhs, axis=0)
"""

from .._public import publish as _publish
from ._factors import NmfResult, nmf, semi_nmf
from ._spectral import EighResult, PcaResult, SvdResult, eigh, eigvalsh, pca, svd, svdvals
from ._tridiagonal import Tridiagonal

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
_publish(__name__, list(globals().values()))
