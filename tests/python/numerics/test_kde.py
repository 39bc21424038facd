"""Density estimates, against scipy and the formula."""

import numpy as np
import pytest
from scipy.stats import gaussian_kde

ks = pytest.importorskip("kernsmith")


def formula(samples, points, width, weights=None):
    distances = (points.astype("d")[..., None] - samples.astype("d")) / width
    return np.average(np.exp(-0.5 * distances**2), -1, weights) / (width * np.sqrt(2 * np.pi))


def error(got, expected):
    assert got.shape == expected.shape
    return abs(np.asarray(got) - expected).max() / expected.max()


@pytest.mark.sampled(dtype=["f"])
@pytest.mark.parametrize("dtype", "fd")
def test_the_exact_sum(where, random, dtype):
    samples = np.r_[random.standard_normal(3000), random.normal(40, 0.1, 501)].astype(dtype)
    points, weights = np.linspace(-5, 45, 333, dtype=dtype), random.random(3501).astype(dtype) * 1e20
    for count, at, weighting in (
        (3501, points, None),
        (3501, random.permutation(points).reshape(3, 111), weights),
        (1, points[:65], None),
    ):
        density = ks.stats.kde(samples[:count], at, bandwidth=0.2, weights=weighting, device=where)
        assert density.dtype == dtype
        assert error(density, formula(samples[:count], at, 0.2, weighting)) < (1e-5 if dtype == "f" else 1e-12)


def test_rules_are_scipys_and_the_normal_one(random):
    samples, points = random.gamma(2, size=700), np.linspace(0, 9, 50)
    for weights in None, random.random(700):
        for rule in "scott", "silverman":
            expected = gaussian_kde(samples, rule, weights)(points)
            assert error(ks.stats.kde(samples, points, rule, weights=weights, device="cpu"), expected) < 1e-12
    width = 1.06 * samples.std() * 700**-0.2
    assert ks.stats.bandwidth(samples * 1e200, device="cpu") == pytest.approx(width * 1e200, rel=1e-13)
    assert (
        error(ks.stats.kde(samples, points, device="cpu"), gaussian_kde(samples, width / samples.std(ddof=1))(points))
        < 1e-12
    )


def test_far_tails_keep_their_digits(device):
    for dtype, reach, tolerance in ("f", 12.5, 3e-5), ("d", 37, 1e-12):
        samples, points = np.zeros(1, dtype), np.linspace(-reach, reach, 300, dtype=dtype)
        np.testing.assert_allclose(
            ks.stats.kde(samples, points, 1.0, device=device), formula(samples, points, 1), tolerance
        )


@pytest.mark.sampled(method=["binned"])
@pytest.mark.parametrize("method", ["exact", "binned"])
def test_many_samples_far_from_zero(device, random, method):
    samples, points, weights = (
        1.7e9 + random.standard_normal(200_000),
        1.7e9 + np.linspace(-1, 5, 23),
        random.random(200_000),
    )
    width = 1.06 * (samples - 1.7e9).std() * samples.size**-0.2
    density = ks.stats.kde(samples, points, method=method, dtype="f", device=device)
    assert density.dtype == "f" and error(density, formula(samples, points, width)) < 1e-5
    weighted = error(
        ks.stats.kde(samples, points, 0.05, weights=weights, method=method, device=device),
        formula(samples, points, 0.05, weights),
    )
    assert 1e-10 < weighted < 1e-5 if method == "binned" else weighted < 1e-12


def test_nanoseconds_since_1970():
    start, samples, points = 1_700_000_000_000_000_123, np.array([0, 130, 400]), np.arange(-100, 500, 7)
    assert error(ks.stats.kde(start + samples, start + points, 50, device="cpu"), formula(samples, points, 50)) < 1e-12
    assert ks.stats.bandwidth(start + samples, device="cpu") == pytest.approx(1.06 * samples.std() * 3**-0.2)


def test_ten_million_terms_in_float32_and_binning_at_its_worst():
    samples, points = np.tile(np.float32([0.3, 1.7]), 5_000_000), np.linspace(0, 2, 9, dtype="f")
    assert error(ks.stats.kde(samples, points, 0.37, device="cpu"), formula(samples[:2], points, 0.37)) < 2e-6
    for outlier, at in (1.7, points), (1e9, np.r_[points, 1e9]), (1.7, points + 1000):
        few = np.r_[samples[:9999], outlier]
        np.testing.assert_allclose(
            ks.stats.kde(few, at, 0.37, method="binned", device="cpu"), formula(few, at, 0.37), atol=3e-5
        )


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        ([0.1, 0.1, 0.1], {}, "do not vary"),
        ([1, 2, 3], {"weights": [0, 1, 0]}, "do not vary"),
        ([1, np.nan], {}, r"samples\[1\] is nan"),
        ([1, np.inf], {"bandwidth": 1}, r"samples\[1\] is inf"),
        ([1, 2], {"points": [0, np.nan]}, r"points\[1\] is nan"),
        ([1, 2], {"weights": [1, -1]}, r"weights\[1\] is -1"),
        ([1, 2], {"weights": [0, 0]}, "all weights are 0"),
        ([1, 2], {"weights": [1]}, "weights have shape"),
        ([1, 2], {"bandwidth": 0}, "bandwidth is 0"),
        ([1, 2], {"bandwidth": "best"}, "silverman"),
        ([[1, 2]], {}, "one axis"),
        ([], {}, "at least one"),
    ],
)
def test_bad_input_is_refused(samples, options, message):
    with pytest.raises(ks.ArgumentError, match=message):
        ks.stats.kde(samples, **{"points": [0.0], "device": "cpu"} | options)
