"""Exact neighbor search, and sums over pairs of neighbors.

offsets, indices = ks.neighbors.search(points, radius=0.1)
index = ks.neighbors.Index(points, h=h)
density = ks.neighbors.PairSum("const real* m, real* rho", "rho[i] += m[j] * cubic_spline(r, h_ij);")
density(index, m, rho)
"""

from .._public import publish as _publish
from ._index import Index, Lists, Nearest
from ._once import count, nearest, search
from ._pairs import PairSum
from ._particles import Particles, load

__all__ = ["Index", "Lists", "Nearest", "PairSum", "Particles", "count", "load", "nearest", "search"]
_publish(__name__, list(globals().values()))
