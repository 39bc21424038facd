"""The contract, in NumPy and float64."""

import numpy as np


def offsets_between(queries, points, box=None):
    """From each point's nearest image to each query."""
    queries, points = np.array(queries, float), np.array(points, float)
    periods = {axis: period for axis, period in enumerate(box or ()) if period}
    for axis, period in periods.items():
        for x in (queries[:, axis], points[:, axis]):
            x[abs(x) > 2**26 * period] %= period
    d = queries[:, None] - points[None]
    for axis, period in periods.items():
        d[..., axis] -= period * np.rint(d[..., axis] / period)
    return d


def squared_distances(queries, points, box=None):
    d = offsets_between(queries, points, box)
    return sum(d[..., axis] * d[..., axis] for axis in range(d.shape[-1]))


def are_neighbors(points, radius=None, *, h=None, radius_scale=2.0, queries=None, query_h=None, box=None):
    if queries is None:
        queries, query_h = points, h
    reach = np.full(len(points), radius) if h is None else radius_scale * np.asarray(h, float)
    own = np.zeros(len(queries)) if query_h is None else radius_scale * np.asarray(query_h, float)
    return squared_distances(queries, points, box) < np.maximum(own[:, None], reach[None]) ** 2


def assert_lists_are(lists, expected, in_order=False):
    offsets, indices = (np.asarray(each) for each in lists)
    assert (offsets.dtype, indices.dtype) == (np.int64, np.int32)
    np.testing.assert_array_equal(offsets, np.r_[0, np.cumsum(expected.sum(1))])
    rows, columns = np.nonzero(expected)
    indices = indices[: offsets[-1]]
    np.testing.assert_array_equal(indices if in_order else indices[np.lexsort((indices, rows))], columns)


def lattice(side, dimensions=3):
    return np.indices((side,) * dimensions).reshape(dimensions, -1).T
