"""What the tests of file formats share."""

import subprocess

import numpy as np
import pytest


class Converter:
    """Drives test_convert in a scratch folder."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder

    def run(self, *arguments, status=0, stdin=None):
        done = subprocess.run([self.program, *arguments], cwd=self.folder, capture_output=True, input=stdin)
        message = done.stderr.decode(errors="replace")
        if "this build lacks" in message:
            pytest.skip(message)
        assert done.returncode == status, message
        return message

    def load(self, name, *options, stdin=None):
        assert self.run(name, "loaded.npy", *options, stdin=stdin) == ""
        return np.load(self.folder / "loaded.npy")

    def save(self, name, array, status=0):
        np.save(self.folder / "saved.npy", array)
        return self.run("saved.npy", name, status=status)

    def refusal(self, name, *options):
        return self.run(name, "-", *options, status=1)


def converter(bin_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Converter(bin_dir / "test_convert", tmp_path)


def sample(dtype, shape):
    random = np.random.default_rng(1)
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return random.integers(0, 2, shape).astype(dtype)
    if dtype.kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = random.normal(size=shape) * 10.0 ** random.integers(-6, 4, shape)
    return np.asarray(values + 1j * random.normal(size=shape) if dtype.kind == "c" else values).astype(dtype)


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)
