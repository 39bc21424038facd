"""Exact neighbor search, and sums over pairs of neighbors.

offsets, indices = ks.neighbors.search(points, radius=0.1)
index = ks.neighbors.Index(points, h=h)
density = ks.neighbors.PairSum("const real* m, real* rho", "rho[i] += m[j] * cubic_spline(r, h_ij);")
density(index, m, rho)
"""

from .index import Index, Lists, Nearest
from .once import count, nearest, search
from .pairs import PairSum
from .particles import Particles, load

__all__ = ["Index", "Lists", "Nearest", "PairSum", "Particles", "count", "load", "nearest", "search"]
