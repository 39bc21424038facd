"""Reductions, scans, sorts, counts, products, transforms and random numbers, against NumPy 2 and scipy."""

import math

import numpy as np
import pytest
import scipy.stats
from engine import DTYPES, assert_same, sample, with_numpy

SIZES = [1, 2, 63, 64, 257, 4097, 70001]


def test_sums_of_any_size_and_axes(forms, random):
    for size in [*SIZES, 1_300_003]:
        forms.check("sum(x)", x=sample(random, size, "int32"))
    for shape in [(3, 5001), (5001, 3), (700, 131), (2, 1030), (70001, 2)]:
        for axis in (0, 1):
            forms.check(f"sum(x, {axis})", x=sample(random, shape, "int32"))
    x = sample(random, (9, 70, 4, 33), "int32")
    for formula in (
        "sum(x, (0, 2), keepdims=True)",
        "sum(x[:, ::-1], (1, 3))",
        "sum(transpose(x)[1:] * x[0, :, 0, :1])",
        "sum(x, ())",
    ):
        forms.check(formula, x=x)


def test_extremes_take_nan_and_the_first_place(forms, random):
    x = sample(random, (300, 131), "int32").astype("float32")
    x[random.integers(300, size=40), random.integers(131, size=40)] = np.nan
    for formula in ("argmax(x, 0)", "argmin(x, 1)", "argmax(transpose(x))", "min(x, 0)", "max(x, 1)"):
        forms.check(formula, x=x)
    # Without NaN, each line has its extreme several times over, in parts that are read side by side.
    ties = random.integers(20, size=(303, 331)).astype("float32")
    for formula in ("argmax(x, 0)", "argmin(x, 1)"):
        forms.check(formula, x=ties)
    forms.check("argmin(x, 1)", x=np.full((2, 70001), np.inf, "float32"))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.sampled(dtype=["bool", "int8", "uint64", "float16", "complex64"])
def test_reductions_of_each_type(ks, random, dtype):
    x = sample(random, (7, 90), dtype)
    functions = [
        "sum",
        "prod",
        "min",
        "max",
        "argmin",
        "argmax",
        "mean",
        "var",
        "any",
        "all",
        "cumsum",
        "cumprod",
        "std",
    ]
    # The types that share their code share the functions out.
    own = functions if dtype in ("bool", "float32", "complex64") else functions[DTYPES.index(dtype) % 4 :: 4]
    for function in own:
        formula = f"{function}(x, 1{', ddof=1' * (function == 'var')})"
        wide = {"f": "float64", "c": "complex128"}.get(x.dtype.kind, dtype)
        with np.errstate(over="ignore"):
            expected = with_numpy(formula, x=x.astype(wide)).astype(with_numpy(formula, x=x).dtype)
        scale = 10 if function in ("sum", "mean", "cumsum") else None
        assert_same(
            ks(formula, x=x), expected, 200 if "prod" in function and x.real.itemsize == 8 else 8, scale, formula
        )


def test_long_sums_are_accurate_and_repeatable(ks, random):
    x = (random.random(20_000_000) + 1000).astype("float32")
    exact = x.astype("float64")
    assert_same(ks("sum(x)", x=x), np.asarray(exact.sum(), "float32"), 1)
    assert_same(ks("var(x)", x=x), np.asarray(exact.var(), "float32"), 1)
    assert_same(ks("sum(reshape(x, (-1, 4)), 0)", x=x), exact.reshape(-1, 4).sum(0).astype("float32"), 1)
    assert_same(ks("cumsum(x)", x=x), exact.cumsum().astype("float32"), 1)
    y = random.normal(size=3_000_000) * 10.0 ** random.integers(-9, 9, 3_000_000)
    assert abs(ks("sum(y)", y=y) - math.fsum(y)) < 1e-15 * np.abs(y).sum()
    for formula in ("sum(y)", "cumsum(y)"):
        assert len({ks(formula, y=y).tobytes() for _ in range(4)}) == 1


def test_running_totals(forms, random):
    for size in [*SIZES, 300_001]:
        forms.check("cumsum(x)", x=sample(random, size, "int32"))
    for shape in [(3, 9001), (9001, 3), (300, 131), (11, 600), (2, 1030)]:
        for axis in (0, 1):
            forms.check(f"cumsum(x, {axis})", x=sample(random, shape, "int32"))
    forms.check("cumsum(transpose(x) * 2)", x=sample(random, (70, 150), "int32").astype("float32"))


def with_specials(random, x):
    specials = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, np.finfo(x.dtype).smallest_subnormal]
    parts = x.view(x.real.dtype).reshape(-1)
    parts[random.integers(parts.size, size=parts.size // 5)] = random.choice(specials, parts.size // 5)
    return x


def test_sorts_of_any_size_and_axis(forms, random):
    for shape in [(1,), (5,), (2048,), (2049,), (70001,), (3, 4100), (700, 33)]:
        x = with_specials(random, sample(random, shape, "float32"))
        forms.check("argsort(x)", x=x)
        assert forms("sort(x)", x=x).tobytes() == with_numpy("sort(x)", x=x).tobytes()
    forms.check("argsort(x, 0)", x=x)
    forms.check("argsort(x)", x=random.integers(-(2**63), 2**63, 5000))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "uint64", "float16", "float64", "complex64"])
@pytest.mark.sampled(dtype=["int8", "uint64", "float16"])
def test_sorts_of_each_type(ks, random, dtype):
    for size in (100, 5000):
        x = sample(random, size, dtype)
        x = (
            with_specials(random, x.round(1))
            if x.dtype.kind in "fc"
            else x * (dtype == "bool" or np.iinfo(dtype).max // 50)
        )
        ks.check("argsort(x)" if DTYPES.index(dtype) % 2 == 0 else "sort(x)", x=x)


def test_searching(ks, random):
    x = with_specials(random, sample(random, 300, "float32").round(1))
    for formula in ("searchsorted(s, x)", "searchsorted(s, x, side=right)", "searchsorted(s[:0], x)"):
        ks.check(formula, s=np.sort(x[:99]), x=x)


def test_counts(forms, random):
    for largest, size in [(1, 1), (15626, 100_003), (200_000, 5000)]:
        forms.check("bincount(x[3:])", x=random.integers(largest, size=size + 3).astype("int32"))
    forms.check("bincount(x, minlength=9)", x=np.full(70_000, 3, "int32"))
    forms.check(
        "bincount(x, w)", 50, x=random.integers(20, size=999).astype("uint8"), w=random.random(999).astype("float32")
    )


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int16"])
@pytest.mark.sampled(dtype=["float32", "int16"])
def test_histograms_have_numpys_edges(ks, random, dtype):
    x = sample(random, 20_000, dtype)
    for bins in ["", ", 37", ", 7, (-0.3, 1.1)"] + [", 15626"] * (dtype != "float16"):
        edges = with_numpy(f"histogram_bin_edges(x{bins})", x=x)
        ks.check(f"histogram_bin_edges(x{bins})", x=x)
        # Values on the edges, and next to them, are where a computed bin goes wrong.
        close = np.clip(np.concatenate([np.nextafter(edges, -99), edges, np.nextafter(edges, 99)]), x.min(), x.max())
        ks.check(f"histogram(x{bins})", x=np.concatenate([x, close.astype(dtype)]))
    ks.check("histogram(x)", x=np.full(5, 3, dtype))
    if dtype == "float32":
        ks.check("histogram(x, 5, (-1, 1))", x=with_specials(random, x))
        ks.check("histogram(x, e)", x=x, e=np.array([-np.inf, -1, 0, 0, 0.25, 1]))
        ks.check("histogram(x, 300)", x=(1e4 + random.random(5000)).astype(dtype))


def check_products(ks, random, dtypes):
    for dtype in dtypes:
        a, b = sample(random, (2, 70, 33), dtype), sample(random, (33, 65), dtype)
        ks.check("a @ b", 4, 33, a=a, b=b)
    for formula in (
        "transpose(b) @ b; b @ transpose(b); a[:, None, 1:, 2:] @ stack([b, b, b])[:, 2:]; a[:, ::2] @ b[::-1]; "
        "a @ b[:, 0]; b[:, 0] @ b; a[:, :3] @ b[:, :2]; dot(b[0], b[1]); dot(a, stack([b, -b]))"
    ).split("; "):
        ks.check(formula, 4, 33, a=sample(random, (2, 70, 33), "float32"), b=sample(random, (33, 65), "float32"))


def test_portable_products(forms, random):
    check_products(forms, random, ["float32", "complex128", "int8"])


def test_products_by_a_library(ks, random):
    # CLBlast takes long to compile for a CPU.
    on_cpu_driver = ks.device.startswith("opencl")
    check_products(
        ks,
        random,
        ["float32"] if on_cpu_driver else ["bool", "int64", "float16", "float32", "float64", "complex64", "complex128"],
    )


def check_transforms(ks, random, dtype):
    def check(formula, x):
        expected = with_numpy(formula, x=x.astype("complex128" if x.dtype.kind == "c" else "float64"))
        got = ks(formula, x=x)
        assert_same(
            got, expected.astype(with_numpy(formula, x=x).dtype), 6, np.abs(expected).max(), f"{formula} {x.shape}"
        )

    pairs = "complex64" if dtype == "float32" else "complex128"
    for size in [1, 2, 3, 8, 11, 60, 97, 343, 1000, 4096, 10007]:
        check("fft(x)", sample(random, (2, size), pairs))
    real, z = sample(random, (6, 7, 10), dtype), sample(random, (6, 7, 6), pairs)
    for formula in (
        "rfft(x[1:, 0, 1:])",
        "rfft(reshape(x, -1)[1:])",
        "rfftn(x)",
        "rfft2(x, (4, 9), (2, 0))",
        "fft(x, 13, 1, ortho)",
    ):
        check(formula, real)
    for formula in (
        "ifftn(x)",
        "fft2(x, norm=forward)",
        "irfft(x)",
        "irfft(x, 11)",
        "irfftn(x)",
        "irfft2(x, (5, 7), (0, 1))",
    ):
        check(formula, z)


def test_portable_transforms(forms, random):
    check_transforms(forms, random, "float32" if forms.device == "cpu" else "float64")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_transforms_by_a_library(ks, random, dtype):
    if not ks.device.startswith("cuda"):
        pytest.skip("only CUDA has a library of transforms")
    check_transforms(ks, random, dtype)


def philox(position, draw, seed):
    words = [position & 0xFFFFFFFF, position >> 32, draw & 0xFFFFFFFF, draw >> 32]
    key = [seed & 0xFFFFFFFF, seed >> 32]
    for _ in range(10):
        (a, b), (c, d) = divmod(0xD2511F53 * words[0], 2**32), divmod(0xCD9E8D57 * words[2], 2**32)
        words = [c ^ words[1] ^ key[0], d, a ^ words[3] ^ key[1], b]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return words[0] | words[1] << 32, words[2] | words[3] << 32


def test_random_numbers_are_philox(ks):
    assert philox(0, 0, 0) == (0xE169C58D_6627E8D5, 0x9B00DBD8_BC57AC4C)  # The authors' known answer.
    seed = 2**40 + 5
    low, high = np.array([philox(i, 1, seed) for i in range(600)], object).T
    draw = lambda formula: ks(f"uniform(0); reshape({formula}, -1)", seed)  # noqa: E731
    assert draw("uniform((20, 30))").tolist() == [(word >> 11) / 2**53 for word in low]
    assert draw("uniform(600, float32)").tolist() == [(word >> 40) / 2**24 for word in low]
    assert draw("integers(-3, 2**62, 600)").tolist() == [
        ((a << 64 | b) * (2**62 + 3) >> 128) - 3 for a, b in zip(low, high, strict=True)
    ]
    normal = np.sqrt(-2 * np.log((low / 2**64).astype(float))) * np.sin(np.pi * ((high / 2**64).astype(float) - 0.5))
    np.testing.assert_allclose(draw("normal(600)"), normal, atol=1e-13)
    np.testing.assert_allclose(draw("normal(600, float32)"), normal, atol=1e-5)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_normal_numbers_have_the_same_bits_on_every_device(ks, start_engine, dtype):
    numbers = ks(f"normal(300000, {dtype})", 1)
    assert scipy.stats.kstest(numbers, "norm").pvalue > 0.01
    assert numbers.tobytes() == start_engine("cpu")(f"normal(300000, {dtype})", 1).tobytes()
