"""Strides, broadcasting, indexing and assignment, against NumPy 2."""

import numpy as np
import pytest
from engine import Refused, sample, with_numpy


def strided(random, name, shape):
    """An array, and a formula for a view of it with this shape whose axes are permuted, stepped and reversed."""
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 2, -1, -3], len(shape))
    stored = [shape[axis] * abs(steps[axis]) + 1 for axis in order]
    slices = ", ".join(f"1::{step}" if step > 0 else f":0:{step}" for step in steps)
    return stored, f"transpose({name}, {np.argsort(order).tolist()})[{slices}]"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.sampled(seed=range(3))
def test_any_strides_and_broadcasts(forms, seed):
    random = np.random.default_rng(seed)
    shape = random.choice([1, 2, 3, 17, 70], random.integers(1, 4)).tolist() + [1] * (seed == 3) + [5] * (seed % 2)
    other = [extent if random.random() < 0.6 else 1 for extent in shape[random.integers(len(shape)) :]]
    (stored_x, x), (stored_y, y), (stored_z, z) = (
        strided(random, *each) for each in zip("xyz", (shape, other, shape), strict=True)
    )
    types = random.choice(["uint8", "int16", "int64", "float16", "float32", "float64"], 2)
    arrays = {
        "x": sample(random, stored_x, types[0]),
        "y": sample(random, stored_y, types[1]),
        "z": sample(random, stored_z, "complex64"),
    }
    forms.check(f"{z} = {x} - {y} * 2; z" if seed % 3 == 0 else f"{x} - {y} * 2", **arrays)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_transposes(forms, random, dtype):
    for shape in [(1, 131, 67), (3, 64, 128), (2, 300, 3), (500, 2, 3)]:
        forms.check("copy(swapaxes(x, 1, 2))", x=sample(random, shape, dtype))
    forms.check("y[1:, 3:] = transpose(x); y", x=sample(random, (126, 70), dtype), y=np.zeros((71, 129), dtype))


def test_views(start_engine, random):
    ks = start_engine("cpu")
    x = sample(random, (4, 6, 5), "int32")
    for view in (
        "x[1]; x[-1, ::-2]; x[..., 3]; x[None, 1:3, None, ..., -2:]; x[9:, :0]; x[3:0:-1, -99:99]; x[1, 2, 3]; "
        "flip(x); flip(x, (0, 2)); moveaxis(x, 0, -1); transpose(x, (1, 0, 2)); squeeze(x[:1, :, :1]); "
        "expand_dims(x, -2); broadcast_to(x[0, 0], (2, 5)); reshape(x, (2, -1)); reshape(x[:, ::2], (2, 2, 3, 1, 5)); "
        "reshape(x[:, :, 1], (3, 8)); reshape(x[::-1, ::-1], (24, 5)); reshape(x[:0], (7, 0))"
    ).split("; "):
        ks.check(view, x=x)
    # A write through a reshape shows whether it copied.
    for view in (
        "reshape(x[:, :, 1], 24)",
        "reshape(x[:, :3, 1], 12)",
        "reshape(x[:, :3], (4, 15))",
        "reshape(transpose(x), 120)",
    ):
        ks.check(f"v = {view}; v[...] = 7; x", x=x)


def test_gathers(ks, random):
    arrays = {
        "x": sample(random, (5, 6, 7), "float16"),
        "i": np.array([[4, -5, 0], [1, 1, -1]], "int8"),
        "j": np.array([5, 0, 2], "uint64"),
    }
    for formula in (
        "x[i]; x[:, i, j]; x[i, :, j]; x[1, :, j]; x[None, ::-2, j, 1:]; x[..., i] * 2; x[x > 0]; x[:, x[0] > 0]; "
        "transpose(x)[transpose(x[0]) < 0]; x[x[:, 0, 0] > 99]; x[True]; argwhere(x > 1); "
        "take(x, i * 9, 1, mode=wrap); take_along_axis(x, i[None, :1], 2)"
    ).split("; "):
        ks.check(formula, **arrays)
    np.testing.assert_array_equal(
        ks("take(x, i * 9, 2, mode=clip)", **arrays), np.take(arrays["x"], arrays["i"] * 9, 2, mode="clip")
    )


def test_scatters_keep_the_last_of_repeats(ks, random):
    arrays = {
        "x": sample(random, (40, 9), "float32"),
        "i": random.integers(-40, 40, 5000),
        "v": sample(random, (5000, 9), "float64"),
    }
    for statement in (
        "x[i] = v; x[i, i % 9] = v[:, 0]; x[i[:9], 2:4] = 5; x[x > 0] = 0; x[x > 0] = -x[x > 0]; x[i[:50]] += 1; "
        "x[39 - arange(40)] = x"
    ).split("; "):
        ks.check(f"{statement}; x", **arrays)


def test_a_write_does_not_reach_what_was_worked_out_before(ks, random):
    x = sample(random, (300, 300), "float32")
    for formula in (
        "x[1:] = x[:-1] + 1; x",
        "x[:-1, ::-1] = x[1:]; x",
        "x[...] = transpose(x); x",
        "x += transpose(x); x",
        "x -= x[0]; x",
        "y = x * 2; x[...] = 0; y",
        "y = x * 2; z = y * 2; y[...] = 0; z",
        "y = x[[3, 1]]; x[1] = 0; y",
        "y = x * 2; x *= 2; x *= 2; y",
        "y = x * 2; v = y[1]; v[...] = 7; y",
    ):
        ks.check(formula, x=x)


def test_a_thousand_terms(ks, random):
    x = sample(random, (1000, 33), "float32")
    ks.check("total = x[0];" + "".join(f"total = total + x[{i}];" for i in range(1, 1000)) + "total", x=x)
    ks.check("y = x;" + "y = y * y - y * y + y;" * 40 + "y", x=x)


def test_joining_and_making(ks, random):
    arrays = {"x": sample(random, (3, 4), "int8"), "y": sample(random, (3, 4), "uint8")}
    for formula in (
        "concatenate([x, y[:0], y], 0); concatenate([x, y[:, :1]], -1); stack([x, y], 1); roll(x, -5, 1); "
        "arange(7, -9, -3); arange(3, 3); eye(3); "
        "arange(0.1, 2, 0.3); linspace(-1, 0.3, 23); linspace(2, 5, 1)"
    ).split("; "):
        ks.check(formula, **arrays)


def test_empty_arrays(ks):
    for shape in [(0,), (3, 0)]:
        for formula in (
            "x + x; sin(transpose(x)); sum(x); sum(x, -1); sum(x, 0); prod(x); all(x); any(x); cumsum(x); "
            "cumsum(x, 0); sort(x); argsort(x, 0); x[x > 0]; argwhere(x); x @ transpose(x); transpose(x) @ x; "
            "histogram(x); concatenate([x, x]); bincount(int32(reshape(x, 0))); int8(x); x[..., arange(0)]"
        ).split("; "):
            ks.check(formula, x=np.zeros(shape, "float32"))
    ks.check("max(x, 0)", x=np.zeros((3, 0)))
    ks.check("fft(x, axis=0)", x=np.zeros((3, 0)))
    assert np.isnan(ks("mean(x)", x=np.zeros(0, "float32")))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x + x[:, :2]", r"add: the shapes \(3, 4\) and \(3, 2\) do not broadcast"),
        ("x[3]", "index 3 is outside axis 0, which has 3"),
        ("x[:, [0, -5]]", "index -5 is outside axis 1, which has 4"),
        ("x[[0, 3]] = 1; x", "index 3 is outside axis 0"),
        ("x[x]", "must hold integers, not float32"),
        ("x[0, 0, 0]", "too long"),
        ("x[x[0] > 0]", r"mask of shape \(4,\) does not fit"),
        ("x[0] = x; x", r"cannot write a value of shape \(3, 4\)"),
        ("b = broadcast_to(x, (2, 3, 4)); b[0] = 1; b", "read-only"),
        ("i = int8(x); i += 0.5; i", "cannot be written in place"),
        ("i = int8(x); i[0] = 200; i", "outside the range of int8"),
        ("reshape(x, (5, -1))", "sizes differ"),
        ("sum(x, 2)", "no axis 2"),
        ("sum(x, (0, -2))", "named twice"),
        ("argmax(x[:0])", "empty axis"),
        ("x @ x", "4 is not 3"),
        ("concatenate([x, transpose(x)])", "do not join"),
        ("bincount([1, -2])", "negative number -2"),
        ("histogram(x / 0)", "finite range"),
        ("histogram(x, [2, 1])", "edges fall"),
        ("irfft(x[:, :1])", "at least 1 point"),
    ],
)
def test_what_numpy_refuses(start_engine, formula, message):
    x = np.ones((3, 4), "float32")
    with pytest.raises((ValueError, IndexError, TypeError, OverflowError)):
        with_numpy(formula, x=x)
    with pytest.raises(Refused, match=message):
        start_engine("cpu")(formula, x=x)
