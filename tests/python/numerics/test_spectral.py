"""Eigenvalues, singular values and principal components, against LAPACK and scikit-learn."""

import numpy as np
import pytest
from scipy.linalg import pascal
from scipy.linalg.lapack import dgejsv

ks = pytest.importorskip("kernsmith")


@pytest.fixture
def where(where, form):
    info = ks.Device(where).info
    if form[1] == "1" and not info.has_warps:
        pytest.skip("OpenCL for CPUs takes no barrier in a loop that the data ends")
    return where


def skip_if_fibers(form, size):
    if form[1] == "1" and size > 40:
        pytest.skip("too slow as fibers")


def hard_matrices(random, m, n, dtype):
    """Random; zeros; equal entries; an identity; half the rank; repeated values; two extreme scales; zero rows."""
    plain, info = random.standard_normal((m, n)), np.finfo(dtype)
    k = min(m, n)
    left, right = np.linalg.qr(random.standard_normal((m, k)))[0], np.linalg.qr(random.standard_normal((n, k)))[0]
    right = left if m == n else right
    spectra = [np.arange(k) % 2 * random.uniform(1, 2, k), 1.0 + np.arange(k) // 3]
    scaled = [plain * (float(info.max) / 64 / max(m, n)), plain * (float(info.tiny) * 1024)]
    others = [0 * plain, 0 * plain + 1, np.eye(m, n), plain * (np.arange(m) % 2)[:, None]]
    return np.array([plain, *others, *(left * each @ right.T for each in spectra), *scaled]).astype(dtype)


def units(a):
    return np.maximum(abs(a).max((-2, -1), keepdims=True), np.finfo(a.dtype).tiny).astype("d")


def assert_orthonormal(columns, bound):
    assert abs(columns.mT @ columns - np.eye(columns.shape[-1])).max() <= bound


def assert_eigh(a, result):
    bound = 10 * a.shape[-1] * np.finfo(a.dtype).eps
    w, v = (np.asarray(each).astype("d") for each in result)
    whole = (np.tril(a) + np.tril(a, -1).mT) / units(a)
    w, expected = w / units(a)[..., 0], np.linalg.eigvalsh(whole)
    norm = abs(expected).max(-1, keepdims=True)
    assert result.eigenvalues.dtype == result.eigenvectors.dtype == a.dtype and np.all(np.asarray(result.converged))
    assert np.all(np.diff(w) >= 0) and np.all(abs(w - expected) <= bound * norm)
    assert np.all(abs(whole @ v - v * w[..., None, :]).max(-1) <= bound * norm)
    assert_orthonormal(v, bound)


def assert_svd(a, result, full_matrices):
    k = min(a.shape[-2:])
    bound = 10 * max(k, 4) * np.finfo(a.dtype).eps
    expected = np.linalg.svd(a / units(a), full_matrices)
    assert [(each.shape, each.dtype) for each in result] == [(each.shape, a.dtype) for each in expected]
    u, s, vh = (np.asarray(each).astype("d") for each in result)
    s, norm = s / units(a)[..., 0], expected.S[..., :1]
    assert np.all(np.diff(s) <= 0) and np.all(abs(s - expected.S) <= bound * norm)
    assert np.all(abs(u[..., :k] * s[..., None, :] @ vh[..., :k, :] - a / units(a)).max(-1) <= bound * norm)
    assert_orthonormal(u, bound)
    assert_orthonormal(vh.mT, bound)


@pytest.mark.sampled(n=[7], dtype=["f"])
@pytest.mark.parametrize(
    ("n", "dtype"), [(1, "f"), (2, "d"), (7, "f"), (16, "f"), (16, "d"), (23, "f"), (33, "d"), (128, "f"), (128, "d")]
)
def test_eigh_of_hard_matrices(where, form, random, n, dtype):
    skip_if_fibers(form, n)
    a = hard_matrices(random, n, n, dtype)
    assert_eigh(a, ks.linalg.eigh(a, device=where))


def close_spectra(random, n, dtype):
    """Those that try divide and conquer: clusters, pairs that agree to many digits, and entries of all sizes."""
    i, plain = np.arange(n), random.standard_normal((n, n))
    basis, grades = np.linalg.qr(plain)[0], np.logspace(0, -12, n)
    spectra = [grades, 1 + 1e-7 * random.random(n), 1 + 1e-14 * i]
    bands = [
        (abs(i - n // 2), np.ones(n - 1)),
        (abs(i % 21 - 10), np.where(i[1:] % 21, 1, -1e-6)),
        (np.ones(n), 10 ** random.uniform(-18, 0, n - 1)),
    ]
    others = [plain * grades * grades[:, None], 1 / (1 + i + i[:, None]), np.diag(i) + (i == 0)]
    matrices = [*(basis * each @ basis.T for each in spectra), *(np.diag(d) + np.diag(e, -1) for d, e in bands)]
    return np.array(matrices + others).astype(dtype)


@pytest.mark.sampled(n=[129], dtype=["f"])
@pytest.mark.parametrize(("n", "dtype"), [(129, "f"), (256, "d"), (301, "f")])
def test_eigh_of_large_hard_matrices(device, random, n, dtype):
    a = np.concatenate([hard_matrices(random, n, n, dtype), close_spectra(random, n, dtype)])
    result = ks.linalg.eigh(a, device=device)
    assert_eigh(a, result)
    alone = np.asarray(ks.linalg.eigvalsh(a, device=device)) / units(a)[..., 0]
    together = np.asarray(result.eigenvalues) / units(a)[..., 0]
    assert np.all(abs(alone - together) <= n * np.finfo(dtype).eps * abs(together).max(-1, keepdims=True))


@pytest.mark.sampled(dtype=[])
@pytest.mark.parametrize("dtype", ["d"])
def test_eigh_of_a_hidden_laplacian(where, form, random, dtype):
    n = 131 if form[1] == "1" else 603
    basis = np.linalg.qr(random.standard_normal((n, n)))[0]
    a = (basis @ (2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)) @ basis.T).astype(dtype)
    result = ks.linalg.eigh(a, device=where)
    assert_eigh(a, result)
    np.testing.assert_allclose(result.eigenvalues, 2 - 2 * np.cos(np.arange(1, n + 1) * np.pi / (n + 1)), atol=1e-13)


@pytest.mark.sampled(n=[])
@pytest.mark.parametrize("n", [140])
def test_failures_among_large_matrices(device, random, n):
    a = random.standard_normal((4, n, n)).astype("f")
    a[1, 77, 3], a[2], a[3, 0, 9] = np.inf, np.diag(random.random(n)), np.nan
    with pytest.raises(ks.ConvergenceError, match=r"eigh: matrix \[1\] has an entry that is not finite$"):
        ks.linalg.eigh(a, device=device)
    for sweeps, good in (60, [0, 2, 3]), (2, [2]):
        result = ks.linalg.eigh(a, max_sweeps=sweeps, check=False, device=device)
        w, v, converged = (np.asarray(each) for each in (*result, result.converged))
        assert (
            list(np.flatnonzero(converged)) == good and np.isnan(w[~converged]).all() and np.isnan(v[~converged]).all()
        )
        assert_eigh(np.tril(a[good]), type(result)(w[good], v[good], converged[good]))


@pytest.mark.sampled(m=[700], dtype=["f"])
@pytest.mark.parametrize(
    ("m", "n", "dtype"),
    [(1, 1, "f"), (5, 8, "d"), (33, 33, "f"), (128, 128, "f"), (127, 128, "d"), (700, 19, "f"), (3, 90, "d")],
)
def test_svd_of_hard_matrices(where, form, random, m, n, dtype):
    skip_if_fibers(form, min(m, n))
    a = hard_matrices(random, m, n, dtype)
    assert_svd(a, ks.linalg.svd(a, False, device=where), False)
    if m != n and (m < 100 or form[1] == "0"):
        assert_svd(a[:3], ks.linalg.svd(a[:3], device=where), True)


@pytest.mark.sampled(dtype=[])
@pytest.mark.parametrize("dtype", ["f"])
def test_one_large_and_one_tall_matrix(device, random, dtype):
    a = random.standard_normal((260, 195)).astype(dtype)
    assert_svd(a, ks.linalg.svd(a, False, device=device), False)
    tall = (random.standard_normal((100_003, 12)) + 3).astype(dtype)
    assert_svd(tall, ks.linalg.svd(tall, False, device=device), False)


@pytest.mark.parametrize("m", [19, 700])
def test_small_singular_values_keep_their_digits(where, random, m):
    a = (random.standard_normal((m, 19)) * 1e-18 ** random.permutation(np.linspace(0, 1, 19))).astype("f")
    values, _, _, scale, _, _ = dgejsv(a.astype("d"), joba=0, jobu=3, jobv=3, jobr=0)
    expected = values * scale[0] / scale[1]
    assert expected[-1] < 1e-17 * expected[0]
    np.testing.assert_allclose(ks.linalg.svd(a, False, device=where).S, expected, rtol=1e-4)


def test_rows_of_very_different_scales_converge(random):
    for a in pascal(100, exact=False), random.standard_normal((100, 100)) * np.logspace(0, -80, 100)[:, None]:
        assert_svd(a, ks.linalg.svd(a, device="cpu"), True)


def test_failures_are_named_for_each_matrix(where, random):
    a = random.standard_normal((2, 3, 7, 7)).astype("f")
    a[0, 1, 5, 2], a[1, 2, 6, 6], a[1, 0] = np.nan, np.inf, np.eye(7)
    for solve in ks.linalg.eigh, ks.linalg.svd:
        with pytest.raises(
            np.linalg.LinAlgError, match=r"matrix \[0, 1\] has an entry that is not finite; matrix \[1, 2\]"
        ):
            solve(a, device=where)
        with pytest.raises(ks.ConvergenceError, match="the matrix did not converge in 2 sweeps"):
            solve(a[0, 0], max_sweeps=2, device=where)
        for sweeps, expected in (60, [[1, 0, 1], [1, 1, 0]]), (2, [[0, 0, 0], [1, 0, 0]]):
            result = solve(a, max_sweeps=sweeps, check=False, device=where)
            assert np.array_equal(result.converged, expected)
            for part in map(np.asarray, result):
                assert np.isnan(part[np.equal(expected, 0)]).all() and np.isfinite(part[np.equal(expected, 1)]).all()


def test_numpys_conventions(random):
    a = random.integers(-9, 9, (4, 5, 5))
    for triangle in "LU":
        np.testing.assert_allclose(
            ks.linalg.eigvalsh(a, triangle, device="cpu"), np.linalg.eigvalsh(a, triangle), atol=1e-12
        )
    np.testing.assert_allclose(ks.linalg.eigvalsh([[2, np.nan], [1, 2]], device="cpu"), [1, 3])
    np.testing.assert_allclose(
        ks.linalg.svd(ks.asarray(a, device="cpu")[:, ::2].transpose(0, 2, 1), compute_uv=False),
        np.linalg.svdvals(a[:, ::2]),
    )
    for shape in (0, 3, 3), (2, 0, 0), (3, 0):
        for got, expected in zip(
            ks.linalg.svd(np.ones(shape), device="cpu"), np.linalg.svd(np.ones(shape)), strict=True
        ):
            assert np.array_equal(got, expected)
    assert [each.shape for each in ks.linalg.eigh(np.ones((0, 3, 3)), device="cpu")] == [(0, 3), (0, 3, 3)]
    for bad, message in (np.ones((2, 3)), "square"), (np.ones(3), "a matrix"), (np.eye(2) * 1j, "real"):
        with pytest.raises(ks.ArgumentError, match=message):
            ks.linalg.eigh(bad, device="cpu")
    with pytest.raises(ks.OutOfMemoryError, match="full_matrices"):
        ks.linalg.svd(np.ones((10**6, 1)), device="cpu")


@pytest.mark.sampled(shape=[])
@pytest.mark.parametrize("shape", [(500, 9), (6, 40)])
def test_pca_far_from_zero(device, random, shape):
    decomposition = pytest.importorskip("sklearn.decomposition")
    x = (random.standard_normal(shape) * 0.7 ** np.arange(shape[1]) + 1e4).astype("f")
    result, peer = ks.linalg.pca(x, 4, device=device), decomposition.PCA(4, svd_solver="full").fit(x.astype("d"))
    for name in "components", "explained_variance", "explained_variance_ratio", "singular_values", "mean":
        np.testing.assert_allclose(getattr(result, name), getattr(peer, name + "_"), rtol=1e-5, atol=1e-5)
    scores = peer.transform(x.astype("d"))
    np.testing.assert_allclose(result.transform(x), scores, atol=2e-3)
    np.testing.assert_allclose(result.inverse_transform(scores.astype("f")), peer.inverse_transform(scores), atol=2e-3)
    x[3, 2] = np.nan
    with pytest.raises(ks.ArgumentError, match=r"\[3, 2\] is nan"):
        ks.linalg.pca(x, device=device)
