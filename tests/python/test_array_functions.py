"""Elementwise functions, promotion and conversion, against NumPy 2."""

import itertools

import numpy as np
import pytest
from engine import COMPLEX, DTYPES, INTEGERS, REALS, Refused, assert_same, sample, with_numpy

EXACT_UNARY = "negative square floor ceil trunc isnan isinf isfinite signbit logical_not invert conj real imag".split()
ROUNDED_UNARY = "abs sign reciprocal".split()
CURVES = (
    "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh "
    "arctanh erf erfc rint angle"
).split()
EXACT_BINARY = (
    "add subtract floor_divide remainder fmod copysign minimum maximum fmin fmax equal not_equal less less_equal "
    "greater greater_equal logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift"
).split()
ROUNDED_BINARY = "multiply divide power arctan2 hypot".split()


def is_defined(formula, **arrays):
    try:
        with_numpy(formula, **arrays)
    except (TypeError, OverflowError, ValueError):
        return False
    return not (formula.startswith("erf") and arrays["x"].dtype.kind == "c")


def edge_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        values = [least, least + 1, most, most - 1, 0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, -1, -2, -7]
        return np.array([value for value in values if value >= least], dtype)
    limits = np.finfo(dtype)
    extremes = [limits.smallest_subnormal, limits.tiny / 2, limits.max, np.inf]
    values = np.array([0, 1, 0.5, 2, 2.5, 3.5, 0.1, 7, *extremes], limits.dtype)
    return np.concatenate([values, -values, [np.nan]]).astype(dtype)


def check_together(ks, formulas, ulps, **arrays):
    """The formulas of one result type share a kernel, which saves most of the compiles."""
    expected = {each: with_numpy(each, **arrays) for each in formulas if is_defined(each, **arrays)}
    for dtype in sorted({str(value.dtype) for value in expected.values()}):
        group = [each for each, value in expected.items() if value.dtype == dtype]
        rows = np.arange(len(group)).reshape(-1, *[1] * expected[group[0]].ndim)
        formula = "".join(f"where(k == {i}, {each}, " for i, each in enumerate(group)) + group[0] + ")" * len(group)
        for each, got in zip(group, ks(formula, k=rows, **arrays), strict=True):
            assert_same(got, expected[each], ulps(each), what=each)


def test_result_types_and_refusals(start_engine):
    ks = start_engine("cpu")
    arrays = {dtype: np.ones(1, dtype) for dtype in DTYPES}
    cases = [(f"{f}(x)", a, a) for f in EXACT_UNARY + ROUNDED_UNARY + CURVES for a in DTYPES]
    for f in ["add", "subtract", "divide", "floor_divide", "arctan2", "less", "bitwise_or", "left_shift"]:
        cases += [(f"{f}(x, y)", a, b) for a, b in itertools.product(DTYPES, DTYPES)]
    for f, a in itertools.product(EXACT_BINARY + ROUNDED_BINARY, DTYPES):
        cases += [(f"{f}(x, {number})", a, a) for number in ["True", "3", "300", "2.5", "1j"]]
        cases += [(f"{f}(-1, x)", a, a)] if f != "power" else []
    cases += [("where(x, y, 2.5)", "int8", b) for b in DTYPES] + [("clip(x, 1, y)", a, "int16") for a in DTYPES]
    for formula, a, b in cases:
        given = {"x": arrays[a], "y": arrays[b]} if "y)" in formula or "y," in formula else {"x": arrays[a]}
        expected = str(with_numpy(formula, **given).dtype) if is_defined(formula, **given) else "refused"
        try:
            got = ks.ask(formula, given)["dtype"]
        except Refused:
            got = "refused"
        assert got == expected, (formula, a, b)


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *REALS])
@pytest.mark.sampled(dtype=["bool", "int8", "int32", "uint64", "float16", "float32"])
def test_arithmetic_at_the_edges(ks, dtype):
    x = edge_values(dtype)
    formulas = [
        f"{f}(x + 0 * y)" if dtype in INTEGERS else f"{f}(where(y, x, x))" for f in [*EXACT_UNARY, "abs", "sign"]
    ]
    formulas += [f"{f}(x, y)" for f in [*EXACT_BINARY, "multiply", "divide"] if f != "copysign" or dtype in REALS]
    formulas += ["power(x, y & 63)"] if dtype in INTEGERS else []
    check_together(ks, formulas, lambda _: 0, x=x[:, None], y=x)


@pytest.mark.parametrize("dtype", REALS)
def test_curves(ks, random, dtype):
    x = np.concatenate([edge_values(dtype), sample(random, 200, dtype), 30 * sample(random, 50, dtype)])
    x[abs(x) == np.finfo(dtype).max] /= 2  # A result may round past the largest number.
    formulas = [f"{f}(x)" for f in [*CURVES, "reciprocal"]] + [f"{f}(x, y)" for f in ["power", "arctan2", "hypot"]]
    check_together(
        ks, formulas, lambda each: 600 if "erfc" in each and dtype == "float64" else 6, x=x, y=random.permutation(x)
    )


@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_functions(ks, random, dtype):
    on_cuts = [complex(a, b) for a in (-3, -0.5, 0.5, 3) for b in (0.0, -0.0)] + [complex(b, 3) for b in (0.0, -0.0)]
    x = np.concatenate(
        [
            np.array(on_cuts, dtype),
            sample(random, 200, dtype),
            1e-4 * sample(random, 9, dtype),
            9 * sample(random, 9, dtype),
        ]
    )
    formulas = [f"{f}(x)" for f in EXACT_UNARY + ROUNDED_UNARY + CURVES if f != "log1p"]
    formulas += [f"{f}(x, y)" for f in EXACT_BINARY + ROUNDED_BINARY] + ["power(x, 5)", "power(x, -3)"]
    check_together(ks, formulas, lambda each: 60 if "power" in each else 12, x=x, y=random.permutation(x))
    near = x[-18:-9]
    series = with_numpy("x - x**2 / 2 + x**3 / 3 - x**4 / 4 + x**5 / 5", x=near)
    assert_same(ks("log1p(x)", x=near), series, 8)
    huge = np.array([1 + 1j, -1 + 1e-9j, 0, -4], dtype) * (np.finfo(dtype).max / 5)
    check_together(ks, ["sqrt(x)", "x / (x + 1)", "tanh(x)"], lambda _: 8, x=huge)


@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
@pytest.mark.parametrize("source", DTYPES)
@pytest.mark.sampled(source=["bool", "int8", "uint64", "float16", "float64", "complex64"])
def test_conversions(ks, source):
    x = (
        edge_values(source)
        if source in INTEGERS or source == "bool"
        else np.array([0, -0.0, 0.9, 1.5, 100.7, 2**-24, 1 / 3], source)
    )
    x = x * (1 + 2j) if source in COMPLEX else x
    # Each goes on to complex128 in two halves, so that one kernel does all, and 64-bit integers stay exact.
    parts = [f"complex({t}(x) >> 32, {t}(x) & 4294967295)" if "int64" in t else f"complex128({t}(x))" for t in DTYPES]
    formula = "".join(f"where(k == {i}, {each}, " for i, each in enumerate(parts)) + "0" + ")" * len(parts)
    for target, got in zip(DTYPES, ks(formula, k=np.arange(len(parts))[:, None], x=x), strict=True):
        wanted = with_numpy(f"{target}(x)", x=x)
        wanted = (wanted >> 32) + 1j * (wanted & 0xFFFFFFFF) if "int64" in target else wanted.astype("complex128")
        assert_same(got, wanted, what=target)


def test_floats_that_no_integer_holds(ks):
    got = ks("int64(x)", x=np.array([np.nan, np.inf, -np.inf, 1e30, -2.9], "float32"))
    assert got.tolist() == [0, 2**63 - 1, -(2**63), 2**63 - 1, -2]


def test_integers_compare_by_value(ks):
    x, y = np.array([-1, 2**63 - 1, 5, 2**53 + 1]), np.array([2**64 - 1, 2**63, 5, 2**53], "uint64")
    formulas = [
        f"{a} {sign} {b}"
        for sign in ("<", "==", ">=", "!=")
        for a, b in (("x", "y"), ("y", "x"), ("y", "-1"), ("300", "z"))
    ]
    check_together(ks, formulas, lambda _: 0, x=x, y=y, z=np.array([44, 0, 1, 255], "uint8"))
    ks.check("clip(z, -5, 1000)", z=np.array([44, 0, 255], "uint8"))


def test_a_fused_expression_rounds_as_separate_steps_do(ks, random):
    for dtype in REALS:
        x, y, z = (sample(random, 1000, dtype) for _ in range(3))
        ks.check("(x * y - z) / (0.1 * x + y * y) - sqrt(abs(z)) * 3 + x ** 2", x=x, y=y, z=z)


def test_a_negative_power_of_an_integer_is_refused(ks):
    for formula in ("x ** -1", "2 ** x"):
        with pytest.raises(Refused, match="negative power"):
            ks(formula, x=np.array([1, -1]))
