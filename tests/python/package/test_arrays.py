"""Arrays from Python, against NumPy. The numerics have tests of their own; these are for names and habits."""

import copy
import operator

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ks = pytest.importorskip("kernsmith")


def same(ours, theirs):
    assert isinstance(ours, ks.Array)
    assert (ours.shape, ours.dtype) == (np.shape(theirs), np.asarray(theirs).dtype)
    assert_allclose(np.asarray(ours), theirs, rtol=2e-5, atol=2e-5)


EXPRESSIONS = """
2 * x + y * xp.sin(x) - 1 / (y + 2); x ** 2 + 2 ** x; (-x) % 0.3 // 0.1; (n << 2 | 1) ^ ~n & 5; abs(n - 4) >= 2; n / 2
x * np.float64(2); np.float32(2) * n; n + np.int8(1); x + np.ones(5); np.ones(5, 'f') - x; x * [1, 2, 3, 4, 5]; x * 1j
xp.where(x > 0.5, x, 0); xp.where(n > 2, 1, 2.5); xp.where(n > 2, np.float32(1), 0); xp.clip(x, None, 0.5)
x.clip(0.2, y + 1); xp.arctan2(x, 2); xp.maximum(0.5, x); xp.sum(x, axis=0); x.sum((0, -1), keepdims=True)
n.mean(dtype='f'); xp.std(x, 1, ddof=1); n.argmax(axis=1); xp.any(n > 9); xp.cumsum(n); x.cumprod(axis=0)
xp.bincount(n.ravel()); xp.bincount(n[0], x[0], minlength=12); xp.argsort(x); xp.sort(x, axis=None); x.argsort(0)
xp.searchsorted(xp.sort(x[0]), y, side='right'); xp.histogram(x, 4, (0, 1))[0]; xp.fft.rfft2(x)
xp.fft.irfft(xp.fft.rfft(x, 8), 8, norm='ortho'); xp.fft.fftshift(xp.fft.fftn(x)); x @ y.T; np.ones(4, 'f') @ x
x.T.reshape(2, -1); xp.transpose(x, (1, 0)); x[None].squeeze(); xp.concatenate([x, np.ones((1, 5), 'f')])
xp.stack((x, y), -1); xp.roll(x, (1, 2), (0, 1)); xp.roll(x, 7); xp.flip(x, 1); xp.take(x, [0, 19])
xp.diff(n, 2, axis=0); xp.outer(x[0], y[1]); xp.argwhere(n > 4); xp.nonzero(n)[1]; xp.count_nonzero(n, axis=0)
xp.isclose(x, y, 0.5); x.view('i'); n.astype(bool); (x * 1j).imag; x[1]; x[-1, 2]; x[::-2, 1:]; x[..., None, 0]
x[x > 0.5]; x[[2, 0], 1:3]; x[np.array([True, False] * 2)]; x[[]]; x[np.int64(1), : 10**30]; xp.full_like(n, 7)
xp.zeros_like(x, dtype=complex); xp.meshgrid(x[0], y[:, 0])[1]; np.sin(x); np.add(x, 1); np.sum(x, axis=1); np.mean(n)
np.argsort(x); np.clip(x, 0, 0.5); np.cumsum(x)
xp.round(x * 9, 1); np.round(n * 7, -1); divmod(x, 0.3)[1]; np.reshape(x, -1); np.ravel(x.T); np.expand_dims(x, 0)
"""


@pytest.mark.sampled(device_info=[])
def test_expressions_give_what_numpy_gives(device, random):
    host = {"x": random.random((4, 5), "f"), "y": random.random((4, 5), "f"), "n": random.integers(0, 9, (4, 5), "i")}
    arrays = {name: ks.asarray(each, device=device) for name, each in host.items()}
    for text in EXPRESSIONS.replace("\n", ";").strip(";").split(";"):
        print(text)
        ours = eval(text, {"np": np, "xp": ks, **arrays})
        same(ours, eval(text, {"np": np, "xp": np, **host}))
        assert ours.device.id == device


MAKERS = """zeros(3); ones((2, 0), int); full((2, 2), 1.5); full(2, True); arange(5); arange(1, 2, 0.25)
arange(9, 2, -3, 'f'); linspace(0, 1, 5); linspace(0, 1, 4, False); eye(3, 4, 1); asarray([[1, 2]]); asarray(2.5)
array(range(3), 'e')"""


@pytest.mark.parametrize("text", MAKERS.replace("\n", "; ").split("; "))
def test_making_arrays(device, text):
    same(eval(f"ks.{text[:-1]}, device=device)"), eval(f"np.{text}"))


@pytest.mark.parametrize("dtype", "?bhilqBHILQefdFD")
def test_every_type_and_layout_comes_back(device, random, dtype):
    host = (9 * random.random((3, 4, 2))).astype(dtype)
    for each in (host, host.T, host[::-1, ::2], host[0, 0, 0], host[:0], host.astype(host.dtype.newbyteorder())):
        back = np.asarray(ks.asarray(each, device=device))
        assert back.dtype == np.dtype(dtype) and back.shape == each.shape
        assert_array_equal(back, each)


@pytest.mark.sampled(device_info=[])
def test_random_writes(device, random):
    host = random.integers(0, 9, (6, 7))
    x = ks.asarray(host, device=device)
    keys = [1, -2, slice(1, None, 2), slice(None, None, -1), slice(2, 2), [3, 0], np.arange(6) % 2 == 0]
    for _ in range(40):
        key = keys[random.integers(len(keys))], keys[random.integers(4)]
        value = random.integers(0, 9, host[key].shape[-1:]) if random.random() < 0.5 else int(random.integers(9))
        change = [lambda _, new: new, operator.iadd, operator.isub][random.integers(3)]
        for each in (x, host):
            each[key] = change(each[key], value)
        assert_array_equal(x, host)


def test_like_expressions_of_other_layouts_do_not_share_a_kernel(device, random):
    host = random.integers(0, 99, (4, 4))
    x = ks.asarray(host, device=device)
    operands = ["x", "x.T", "x[0]", "x[:, :1]", "x[1:2, 1:2]", "x[0, 0]", "3", "x[::-1]", "x[None]", "x.astype('i')"]
    for _ in range(2):
        for text in operands:
            assert_array_equal(eval(f"x - {text}", {"x": x}), eval(f"x - {text}", {"x": host}), text)


def test_views_share_and_elements_are_values(device):
    x = ks.asarray([1j, 2, 3], device=device)
    view, lazy, copied = x[1:], x + 0, copy.deepcopy(x)
    x[0], x[1] = x[1], x[0]
    x.real[2] = 7
    view += 1
    assert x.tolist() == [2, 1 + 1j, 8] and lazy.tolist() == copied.tolist() == [1j, 2, 3]
    assert ks.asarray(x) is x and ks.multiply(x, 2, out=x) is x and complex(x[0]) == 4
    with pytest.raises(ks.ArgumentError, match="the result is complex128, and `out` is float64"):
        ks.add(x, 1, out=x.real)


def test_an_element_is_a_value_and_parts_are_views(device):
    x = ks.asarray([1 + 2j, 3 + 4j], device=device)
    first = total = x[0]
    total += 1
    x[1] += total
    x.imag *= 2
    ks.real(x)[0] = 9
    np.ravel(x)[1] *= 10
    assert (complex(first), complex(total), x.tolist()) == (1 + 2j, 2 + 2j, [9 + 4j, 50 + 120j])
    with pytest.raises(ks.ArgumentError, match="read-only"):
        ks.Elementwise("double* x", "x[i] = 0")(x.real[0])
    assert np.sum(x.real, where=[False, True]) == 50 and round(x.real[0] / 7, 2) == 1.29


def test_numpys_other_functions_run_on_a_copy(device):
    x, host = ks.asarray([1.0, 2.0], device=device), np.ones(2)
    host += x
    np.logaddexp(x, -np.inf, out=x)
    np.add.at(x, [0, 0], 1)
    assert type(host) is np.ndarray and host.tolist() == [2, 3] and x.tolist() == [3, 2]
    assert np.allclose(x, [3, 2]) and np.maximum.reduce(x) == 3 and np.linalg.norm(x) == 13**0.5


def test_as_a_python_object(device):
    x = ks.asarray([[1, 2], [3, 4]], "h", device=device)
    assert repr(x) == f"Array([[1, 2],\n       [3, 4]], dtype=int16, device='{device}')"
    assert (str(x[0]), f"{x.mean():.2f}", len(x), [int(each) for each in x[1]], "abcde"[x[0, 1]]) == (
        "[1 2]",
        "2.50",
        2,
        [3, 4],
        "c",
    )
    assert 3 in x and 5 not in x and x[0, 0] and not x[0, 0] > 1 and x != "text"
    assert (x.nbytes, x.T.strides, x.T.is_contiguous, x[1].offset, x[1].base.size) == (8, (2, 4), False, 4, 8)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("x[3]", IndexError, "3"),
        ("x[0, 0]", IndexError, "ax|ind"),
        ("x[1.0]", IndexError, "an index is an integer"),
        ("x[True]", IndexError, "an index is an integer"),
        ("x[[0, 7]]", IndexError, "7|outside"),
        ("x + x[1:]", ValueError, r"\(3,?\) and \(2,?\)"),
        ("x + 'a'", TypeError, "unsupported operand"),
        ("x + 300", ks.ArgumentError, "300"),
        ("bool(x)", ValueError, "any"),
        ("hash(x)", TypeError, "unhashable"),
        ("x.sum(axis=1)", ValueError, "axis 1"),
        ("x.astype(str)", TypeError, "cannot hold"),
        ("x.take([0], mode='round')", ValueError, "'round' is not one of raise, wrap, clip"),
        ("ks.asarray(np.ma.masked_equal([1, 2], 1))", ValueError, "mask"),
        ("ks.zeros(2.5)", TypeError, "expected an integer"),
        ("ks.zeros(1 << 50, device=x.device)", MemoryError, "PiB|bytes|TiB"),
        ("ks.zeros(1, device='cuda:99')", ks.DeviceError, "cuda:99"),
        ("ks.as_strided(x, 4, 1)", ValueError, "within a buffer of 3"),
        ("ks.load('none.npy')", OSError, "none.npy"),
        ("np.asarray(x, 'f', copy=False)", ValueError, "copy"),
    ],
)
def test_errors_are_pythons_too(device, text, error, message):
    with pytest.raises(error, match=message):
        eval(text, {"ks": ks, "np": np, "x": ks.zeros(3, "B", device=device)})


def test_files_and_random_numbers(device, tmp_path):
    x = ks.Random(7, device).normal((50, 40), "f")
    assert_array_equal(x, ks.Random(7, "cpu").normal((50, 40), "f"))
    ks.save(tmp_path / "x.npy", x)
    assert_array_equal(np.load(tmp_path / "x.npy"), x)
    (tmp_path / "t.csv").write_text("1;2,5\n")
    same(ks.load(tmp_path / "t.csv", "f", device=device, separator=";", decimal=","), np.float32([1, 2.5]))


def test_an_archive(tmp_path):
    try:
        ks.savez(tmp_path / "both.npz", x=ks.ones(2, device="cpu"), n=[1, 2])
    except ks.UnsupportedError as error:
        pytest.skip(str(error))
    assert {name: each.tolist() for name, each in np.load(tmp_path / "both.npz").items()} == {"x": [1, 1], "n": [1, 2]}
