"""Tridiagonal systems, against LAPACK."""

import contextlib
import warnings

import numpy as np
import pytest
from scipy.linalg import solve_banded, solve_circulant

ks = pytest.importorskip("kernsmith")

COMPACT = (1, 2, 0.25, 1, 0.25, 2, 1)
TOLERANCE = {"f": 1e-5, "d": 1e-12}


def diagonals(n, coefficients):
    b1, c1, a, b, c, an, bn = coefficients
    lower, middle, upper = np.full(n - 1, a, "d"), np.full(n, b, "d"), np.full(n - 1, c, "d")
    middle[-1], middle[0], upper[:1], lower[-1:] = bn, b1, c1, an
    return lower, middle, upper


def banded(lower, middle, upper, rhs, axis):
    lines = np.moveaxis(rhs, axis, 0)
    bands = np.array([np.r_[0, upper], middle, np.r_[lower, 0]])
    solution = solve_banded((1, 1), bands, lines.reshape(len(middle), -1).astype(np.result_type(rhs, "d")))
    return np.moveaxis(solution.reshape(lines.shape), 0, axis)


def error(got, expected):
    assert got.shape == expected.shape
    return abs(np.asarray(got) - expected).max() / abs(expected).max()


@pytest.mark.sampled(n=[1100], dtype=["d"])
@pytest.mark.parametrize("dtype", "fd")
@pytest.mark.parametrize("n", [1, 5, 100, 1100])
def test_any_axis_and_order(where, random, n, dtype):
    matrix = ks.linalg.Tridiagonal(n, COMPACT)
    for shape, axis in ((37, n), -1), ((n, 141), 0), ((5, n, 3), 1), ((n,), 0):
        rhs = random.standard_normal(shape).astype(dtype)
        solution = matrix.solve(rhs, axis, device=where)
        assert solution.dtype == dtype
        assert error(solution, banded(*diagonals(n, COMPACT), rhs, axis)) < TOLERANCE[dtype]


@pytest.mark.sampled(n=[1027])
@pytest.mark.parametrize("n", [2, 3, 1024, 1027, 2500])
def test_general_and_periodic_diagonals(where, random, n):
    # From rows in which a carry dies at once, to those through which it passes whole tiles.
    for margin in 3, 0.1, 1e-4:
        lower, upper = -random.uniform(0.9, 1.1, (2, n))
        middle = margin - lower - upper
        rhs = random.standard_normal((n, 9))
        matrix = ks.linalg.Tridiagonal.from_diagonals(lower[1:], middle, upper[:-1])
        assert error(matrix.solve(rhs, 0, device=where), banded(lower[1:], middle, upper[:-1], rhs, 0)) < 1e-13 / margin
        ring = ks.linalg.Tridiagonal.from_diagonals(lower, middle, upper, periodic=True)
        x = np.asarray(ring.solve(rhs.T, device=where))
        assert (
            abs(lower * np.roll(x, 1, 1) + middle * x + upper * np.roll(x, -1, 1) - rhs.T).max() < 1e-13 * abs(x).max()
        )


def test_a_periodic_matrix_is_a_circulant(where, random):
    rhs = random.standard_normal((7, 100))
    expected = solve_circulant(np.r_[4, 1, np.zeros(97), 2], rhs, baxis=1, outaxis=1)
    for coefficients in (1, 4, 2), (4, 2, 1, 4, 2, 1, 4):
        assert error(ks.linalg.Tridiagonal(100, coefficients, periodic=True).solve(rhs, device=where), expected) < 1e-13


def test_in_place_in_any_layout_and_in_a_plan(where, random):
    matrix, rhs = ks.linalg.Tridiagonal(1100, COMPACT), random.standard_normal((1100, 20))
    expected = banded(*diagonals(1100, COMPACT), rhs, 0)
    whole, gaps, host = ks.asarray(rhs, device=where), ks.asarray(rhs, device=where), rhs.copy()
    assert matrix.solve(whole, 0, in_place=True) is whole
    matrix.solve(gaps[:, ::2].T, in_place=True)
    matrix.solve(host, 0, in_place=True, device=where)
    assert max(error(whole, expected), error(host, expected), error(gaps[:, ::2], expected[:, ::2])) < 1e-12
    assert np.array_equal(gaps[:, 1::2], rhs[:, 1::2])

    fresh, plan = ks.linalg.Tridiagonal(1100, COMPACT), ks.Plan(where)
    plan.record(lambda: fresh.solve(whole, 0, in_place=True))
    assert error(fresh.solve(rhs, 0, device=where), expected) < 1e-12
    plan.run(1)
    assert error(whole, banded(*diagonals(1100, COMPACT), expected, 0)) < 1e-12

    waves = rhs[:, :10] + 1j * rhs[:, 10:]
    assert error(matrix.solve(waves, 0, device=where), expected[:, :10] + 1j * expected[:, 10:]) < 1e-12
    assert matrix.solve(np.zeros((0, 1100)), device=where).shape == (0, 1100)


@pytest.mark.parametrize(
    ("n", "coefficients", "periodic", "message"),
    [
        (8, (0, 1, 1, 4, 1, 1, 4), False, "pivot of row 0 vanishes"),
        (8, (1e-12, 1, 1, 4, 1, 1, 4), False, "pivot of row 0 vanishes"),
        (8, (1, 1, 1), False, "pivot of row 1 vanishes"),
        (999, (0.1, -0.1, -0.1, 0.2, -0.1, -0.1, 0.1), False, "pivot of row 998 vanishes"),
        (999, (-0.1, 0.2, -0.1), True, "pivot of row 998 vanishes"),
        (64, (3, 1, 0.5), True, "corners magnifies"),
        (5000, (2, 1, 0), True, "corners magnifies"),
        (3, COMPACT, False, "pivot of row 2 vanishes"),
        (8, (1, np.nan, 1), False, "row 0 is .* finite"),
        (8, (1, 2, 3, 4), False, "got 4 coefficients"),
        (0, COMPACT, False, "the order is 0"),
    ],
)
def test_a_bad_matrix_is_refused(n, coefficients, periodic, message):
    with pytest.raises(ks.ArgumentError, match=message):
        ks.linalg.Tridiagonal(n, coefficients, periodic=periodic)


def test_bad_sides_are_refused_and_a_small_pivot_warns():
    matrix = ks.linalg.Tridiagonal(5, COMPACT)
    for rhs, options, message in [
        (np.ones((5, 4)), {}, "has order 5, and axis -1 of the shape .5, 4. has 4"),
        (np.ones(5), {"axis": 1}, "has no axis 1"),
        (np.ones(5, int), {"in_place": True}, "int64 cannot hold"),
        ([1.0] * 5, {"in_place": True}, "a list cannot hold"),
    ]:
        with pytest.raises(ks.ArgumentError, match=message):
            matrix.solve(rhs, device="cpu", **options)
    with pytest.raises(ks.ArgumentError, match="lower has 3 and upper 2"):
        ks.linalg.Tridiagonal.from_diagonals([1] * 3, [4] * 3, [1] * 2)
    with pytest.warns(ks.KernsmithWarning, match="row 0 magnifies"):
        ks.linalg.Tridiagonal(5, (1e-5, 1, 1, 4, 1, 1, 4)).solve(np.ones(5, "f"), device="cpu")
    with pytest.raises(ks.ArgumentError, match="range of float32"):
        ks.linalg.Tridiagonal(5, (1e44, 4e44, 1e44)).solve(np.ones(5, "f"), device="cpu")


def test_any_matrix_is_solved_refused_or_warned_of(random):
    solved = 0
    for trial in range(600):
        n, (a, b, c), periodic = int(random.integers(3, 90)), random.standard_normal(3), trial % 3 > 0
        dense = sum(each * np.roll(np.eye(n), shift, 1) for each, shift in ((a, -1), (b, 0), (c, 1)))
        dense = dense if periodic else np.triu(np.tril(dense, 1), -1)
        rhs = random.standard_normal(n)
        with warnings.catch_warnings(), contextlib.suppress(ks.ArgumentError, ks.KernsmithWarning):
            warnings.simplefilter("error")
            x = np.asarray(ks.linalg.Tridiagonal(n, (a, b, c), periodic=periodic).solve(rhs, device="cpu"))
            assert abs(dense @ x - rhs).max() < 1e-10 * abs(dense).max() * abs(x).max()
            solved += 1
    assert solved > 400
