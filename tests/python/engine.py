"""Works one formula out with kernsmith's arrays and with NumPy, whose syntax it shares."""

import json
import subprocess

import numpy as np
import scipy.special

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = SIGNED + ["u" + name for name in SIGNED]
REALS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
DTYPES = ["bool", *INTEGERS, *REALS, *COMPLEX]


class Refused(Exception):
    """kernsmith threw an ArgumentError."""


def _special(function):
    return lambda x: function(np.asarray(x, "float64")).astype(np.sin(x).dtype)


NUMPY = {
    **{name: getattr(np, name) for name in np.__all__},
    **{name: getattr(np.fft, name) for name in np.fft.__all__},
    **{name: lambda x, name=name: np.asarray(x).astype(name) for name in DTYPES},
    "erf": _special(scipy.special.erf),
    "erfc": _special(scipy.special.erfc),
    "sort": lambda x, axis=-1: np.sort(x, axis, kind="stable"),
    "argsort": lambda x, axis=-1: np.argsort(x, axis, kind="stable"),
    "histogram": lambda *given, **named: np.histogram(*given, **named)[0],
    **{word: word for word in ("right", "wrap", "ortho", "forward")},
}


def with_numpy(formula, **arrays):
    *statements, last = formula.split(";")
    names = {**NUMPY, **{name: np.array(value) for name, value in arrays.items()}}
    with np.errstate(all="ignore"):
        for statement in statements:
            exec(statement.strip(), names)
        return np.asarray(eval(last, names))


def sample(random, shape, dtype):
    """Numbers of both signs, with many repeats among the integers."""
    if dtype == "bool":
        return random.random(shape) < 0.5
    if dtype in INTEGERS:
        return random.integers(-50 if dtype in SIGNED else 0, 50, shape).astype(dtype)
    values = random.normal(size=shape)
    return np.asarray(values + 1j * random.normal(size=shape) if dtype in COMPLEX else values).astype(dtype)


def assert_same(got, expected, ulps=0, scale=None, what=""):
    """Within `ulps` roundings of each expected magnitude, or of `scale`. NaN and infinities must match."""
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape), what
    if ulps == 0 or got.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, expected, err_msg=what)
        return
    limits = np.finfo(got.dtype)
    wide = "complex128" if got.dtype.kind == "c" else "float64"
    floor = ulps * float(limits.smallest_subnormal if scale is None else limits.eps * scale)
    np.testing.assert_allclose(got.astype(wide), expected.astype(wide), ulps * float(limits.eps), floor, err_msg=what)


class Engine:
    """One process of tests/tools/evaluate.cpp."""

    def __init__(self, program, device, folder, environment):
        self.device, self.folder = device, folder
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([program, device], env=environment, **pipes)

    def close(self):
        self.process.communicate(timeout=60)
        assert self.process.returncode == 0

    def ask(self, formula, arrays, **more):
        for name, value in arrays.items():
            np.save(self.folder / f"{name}.npy", value)
        files = {name: str(self.folder / f"{name}.npy") for name in arrays}
        print(json.dumps({"formula": formula, "arrays": files, **more}), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline() or '{"error": "the process ended", "refused": false}')
        if "error" in answer:
            raise (Refused if answer["refused"] else RuntimeError)(answer["error"])
        return answer

    def __call__(self, formula, seed=0, **arrays):
        self.ask(formula, arrays, save=str(self.folder / "result.npy"), seed=seed)
        return np.load(self.folder / "result.npy")

    def check(self, formula, ulps=0, scale=None, **arrays):
        what = f"{formula} with {[(name, str(np.asarray(a).dtype), np.shape(a)) for name, a in arrays.items()]}"
        assert_same(self(formula, **arrays), with_numpy(formula, **arrays), ulps, scale, what)
