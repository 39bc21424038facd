"""The short examples, run as their readers would."""

import re
import runpy
import sys

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("kernsmith")


@pytest.fixture
def example(root, device, tmp_path, monkeypatch, capsys):
    """Runs one on each device, and gives its variables and what it printed."""

    def run(name, *arguments):
        monkeypatch.setenv("KERNSMITH_DEVICE", device)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        monkeypatch.chdir(tmp_path)
        return runpy.run_path(str(root / "examples" / name)), capsys.readouterr().out

    return run


def test_upper_case(example):
    assert example("upper_case.py", "az`{ Straße 7")[1] == "AZ`{ STRAßE 7\n"


def test_constant_table(example):
    expected = [np.polyval(each, np.arange(5.0)).tolist() for each in ([1, 0, 0, 0], [2, -3, 0, 1])]
    assert example("constant_table.py")[1].splitlines() == list(map(str, expected))


def test_dot_product(example):
    names, out = example("dot_product.py")
    expected = np.asarray(names["x"], "d") @ np.asarray(names["y"], "d")
    assert [float(line.split()[-1]) for line in out.splitlines()] == pytest.approx([expected] * 3, rel=1e-6)


def test_tanh_layer(example):
    names, out = example("tanh_layer.py")
    x, targets = np.asarray(names["x"]), np.asarray(names["targets"])
    parameters, nudges = np.zeros((9, 3)), 1e-20j * np.eye(27).reshape(27, 9, 3)
    for _ in range(60):
        # The imaginary part of a nudged loss is its derivative.
        losses = np.mean((np.tanh(np.c_[x, np.ones(512)] @ (parameters + nudges)) - targets) ** 2, (1, 2))
        parameters -= 2e20 * losses.imag.reshape(9, 3)
    np.testing.assert_allclose(np.vstack([names["weights"], names["bias"]]), parameters, atol=1e-10)
    assert out.splitlines()[-1] == f"step 60: loss {losses[0].real:.3g}" and losses[0].real < 1e-4


@pytest.mark.sampled(size=[])
@pytest.mark.parametrize("size", ["50"])
def test_tuned_product(example, size):
    names, out = example("tuned_product.py", size)
    np.testing.assert_allclose(names["c"], np.asarray(names["a"], "d") @ np.asarray(names["b"], "d"), rtol=1e-5)
    assert out.startswith("best of 4 candidates: {'TX'")


@pytest.mark.sampled(sizes=[])
@pytest.mark.parametrize("sizes", ["21 41"])
def test_compact_derivative_has_its_order(example, sizes):
    lines = example("compact_derivative.py", *sizes.split())[1].splitlines()
    coarse, fine = (np.array(re.findall(r" (\d\S*)", line), float) for line in lines)
    assert len(fine) == 3 and fine.max() < 3e-3 and np.all(abs(np.log2(coarse / fine) - 3) < 0.2)


def test_the_gallery_draws_the_readmes_picture(python, root):
    python.run(f"python3 {root}/examples/gallery.py drawn.png")
    drawn, shown = (
        np.asarray(Image.open(path), float) for path in (python.path / "drawn.png", root / "docs/images/gallery.png")
    )
    # Chaos makes single pixels differ between machines.
    assert abs((drawn - shown).reshape(3, 100, 12, 100, 3).mean((1, 3))).max() < 8
