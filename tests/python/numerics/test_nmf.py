"""NMF against scikit-learn, and semi-NMF against its formulas in float64."""

from xml.etree import ElementTree

import numpy as np
import pytest

ks = pytest.importorskip("kernsmith")
decomposition = pytest.importorskip("sklearn.decomposition")
pytestmark = pytest.mark.filterwarnings("ignore:Maximum number of iterations")


@pytest.fixture(scope="module")
def digits():
    """It has columns of zeros."""
    return pytest.importorskip("sklearn.datasets").load_digits().data


def residual(x, w, h):
    return np.linalg.norm(x - np.asarray(w, "d") @ np.asarray(h, "d")) / np.linalg.norm(x.astype("d"))


def distance(got, expected):
    return abs(np.asarray(got) - expected).max() / abs(expected).max()


def peer(x, w, h, solver, steps):
    options = {"init": "custom", "solver": solver, "tol": 0, "max_iter": steps}
    return decomposition.non_negative_factorization(x, w.copy(), h.copy(), len(h), **options)[:2]


@pytest.mark.sampled(rank=[16])
@pytest.mark.parametrize(
    ("method", "dtype", "rank", "columns"),
    [("multiplicative", "f", 16, 64), ("multiplicative", "d", 5, 61), ("hals", "d", 19, 64), ("hals", "f", 3, 63)],
)
def test_step_for_step_as_scikit_learn(where, form, random, digits, method, dtype, rank, columns):
    is_slow = form[1] == "1"
    x, steps = (
        digits[: 300 if is_slow else None, :columns].astype(dtype),
        5 if is_slow else 200 if method != "hals" else 30,
    )
    x[17] = 0
    w, h = random.random((len(x), rank)).astype(dtype), random.random((rank, columns)).astype(dtype)
    given = ks.asarray(w, device=where), ks.asarray(h, device=where)
    result = ks.linalg.nmf(x, rank, method=method, W=given[0], H=given[1], max_steps=steps, tolerance=0)
    solver = "cd" if method == "hals" else "mu"
    for got, expected in zip(result, peer(x, w, h, solver, steps), strict=True):
        assert got.dtype == dtype and distance(got, expected) < (1e-3 if dtype == "f" else 1e-9)
    history = [residual(x, w, h), residual(x, *peer(x, w, h, solver, 1)), residual(x, *result)]
    assert result.steps == steps and not result.converged and abs(result.residuals[[0, 1, -1]] - history).max() < 1e-5
    assert np.array_equal(given[0], w) and np.array_equal(given[1], h)


@pytest.mark.sampled(rank=[])
@pytest.mark.parametrize("rank", [16])
def test_the_default_is_hals_from_nndsvd(device, digits, rank):
    start = ks.linalg.nmf(digits, rank, max_steps=0, device=device)
    theirs = decomposition._nmf._initialize_nmf(digits, rank, "nndsvd", random_state=0)
    assert distance(start.H[:8], theirs[1][:8]) < 1e-3 and abs(start.residuals[0] - residual(digits, *theirs)) < 2e-3
    assert ks.linalg.nmf(digits, rank, max_steps=20, device=device).residuals[-1] < 0.28
    calls = []
    result = ks.linalg.nmf(digits, rank, tolerance=1e-2, progress=lambda *each: calls.append(each), device=device)
    gains = result.residuals[:-10] / result.residuals[10:] - 1
    assert result.converged and gains[-1] <= 1e-2 < gains[:-1].min() and calls[-1] == (result.steps, 200)


@pytest.mark.sampled(steps=[])
@pytest.mark.parametrize("steps", [1500])
def test_a_small_residual_is_measured_and_not_estimated(device, random, steps):
    x = (random.random((90, 3)) ** 3 @ random.random((3, 70)) ** 3).astype("f")
    result = ks.linalg.nmf(x, 3, start="random", max_steps=steps, tolerance=0, device=device)
    assert result.residuals[-1] < 1e-5 and abs(result.residuals[-1] - residual(x, *result)) < 1e-7


def test_seeds_scales_and_degenerate_data(random):
    x = random.random((30, 20)).astype("f")

    def run(data, rank=4, solve=ks.linalg.nmf, **options):
        return solve(data, rank, max_steps=30, device="cpu", **options)

    first, again, other = (run(x, start="random", seed=seed).W for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)
    for options in {}, {"method": "multiplicative"}, {"solve": ks.linalg.semi_nmf}:
        usual = run(x, **options).residuals[-1]
        for scale in np.float32(1e37), np.float32(1e-35):
            assert abs(residual(x * scale, *run(x * scale, **options)) - usual) < 1e-4
        for data, rank in (0 * x, 4), (0 * x + 1, 4), (x[:1], 1), (x[:, :2], 5), (x * (np.arange(20) == 3), 3):
            w, h = map(np.asarray, run(data.astype("f"), rank, **options))
            assert h.min() >= 0 and abs(w @ h - data).max() < 0.1, (options, data.shape)


def test_the_plot_has_the_title_and_is_written(random, tmp_path):
    svg = ks.linalg.nmf(random.random((9, 7)), 2).plot(tmp_path / "r.svg", title="<a> & b")
    assert {"<a> & b", "relative residual"} <= set(ElementTree.fromstring(svg).itertext())
    assert (tmp_path / "r.svg").read_text() == svg


def test_bad_input_says_where():
    x = np.ones((6, 5))
    negative, missing = x.copy(), x.copy()
    negative[4, 2], missing[1, 3] = -0.5, np.nan
    for data, options, message in [
        (negative, {}, r"X\[4, 2\] is -0.5"),
        (missing, {}, r"X\[1, 3\] is nan"),
        (x, {"W": negative, "H": x[:5]}, r"W\[4, 2\] is -0.5"),
        (x, {"W": x, "H": x}, r"H has shape \(6, 5\); expected \(5, 5\)"),
        (x, {"W": x}, "only W"),
        (x, {"method": "cd"}, "method: .*hals"),
        (x, {"tolerance": -1}, "tolerance is -1"),
        (x[0], {}, "expected a matrix"),
    ]:
        with pytest.raises(ks.ArgumentError, match=message):
            ks.linalg.nmf(data, 5, device="cpu", **options)
    with pytest.raises(ZeroDivisionError):
        ks.linalg.nmf(x, 2, max_steps=10**12, tolerance=0, progress=lambda *_: 1 / 0, device="cpu")


def test_semi_nmf_follows_its_formulas(where, random):
    x, g = random.standard_normal((50, 61)), random.random((61, 5)) + 0.1
    result = ks.linalg.semi_nmf(x, 5, H=g.T, max_steps=8, tolerance=0, device=where)
    for _ in range(8):
        f = x @ g @ np.linalg.inv(g.T @ g)
        a, b = x.T @ f, f.T @ f
        g = g * np.sqrt((a.clip(0) + g @ (-b).clip(0)) / ((-a).clip(0) + g @ b.clip(0)))
    assert distance(result.W, f) < 1e-9 and distance(result.H, g.T) < 1e-9
    assert abs(result.residuals[-1] - residual(x, f, g.T)) < 1e-12


@pytest.mark.parametrize("dtype", "fd")
def test_the_objective_of_semi_nmf_never_rises(random, dtype):
    for rank, true_rank, start in (
        (6, 40, "svd"),
        (6, 40, "random"),
        (20, 3, "random"),
        (50, 40, "random"),
        (6, 40, None),
    ):
        x = (random.standard_normal((60, true_rank)) @ random.standard_normal((true_rank, 45))).astype(dtype)
        # Equal components make the small system singular.
        options = {"start": start} if start else {"H": np.tile(random.random((3, 45)), (2, 1))}
        result = ks.linalg.semi_nmf(x, rank, max_steps=100, tolerance=0, device="cpu", **options)
        floors = np.sqrt(
            np.r_[np.cumsum(np.linalg.svdvals(x.astype("d"))[::-1] ** 2)[::-1], np.zeros(9)]
        ) / np.linalg.norm(x)
        assert np.diff(result.residuals).max() <= 0 and np.asarray(result.H).min() >= 0
        assert abs(result.residuals[-1] - residual(x, *result)) < 1e-6
        assert true_rank < rank or rank > 40 or np.all(np.diff(result.residuals[:30]) < 0)
        assert floors[rank] - 1e-6 <= result.residuals[-1] < result.residuals[0] + 1e-6
        assert start != "svd" or result.residuals[0] <= floors[rank - 1] + 1e-3
    exact = (random.standard_normal((60, 4)) @ random.random((4, 45))).astype(dtype)
    assert ks.linalg.semi_nmf(exact, 4, max_steps=0, device="cpu").residuals[0] < 1e-4


@pytest.mark.sampled(shape=[])
@pytest.mark.parametrize("shape", [(1031, 4103)])
def test_products_that_are_split_both_ways(device, random, shape):
    x, w, h = (random.random(each, "f") for each in (shape, (shape[0], 7), (7, shape[1])))
    result = ks.linalg.nmf(x, 7, method="multiplicative", W=w, H=h, max_steps=2, tolerance=0, device=device)
    for got, expected in zip(result, peer(x, w, h, "mu", 2), strict=True):
        assert distance(got, expected) < 1e-5
