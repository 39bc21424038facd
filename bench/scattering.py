"""Scattering beside sasmodels: whole calls from Python, with new sizes in each. The arguments are the devices."""

import importlib.util
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import kernsmith as ks

Values = dict[str, Any]
RANDOM = np.random.default_rng(6)
LINE = np.logspace(-3, 0, 200)
IMAGE = tuple(each.ravel() for each in np.meshgrid(*[np.linspace(-0.2, 0.2, 128)] * 2))


@dataclass
class Workload:
    title: str
    model: str
    q: tuple[Any, ...]
    points: int
    widths: dict[str, float]
    #: Above this q, sasmodels' own integral has not converged.
    trusted: float = 1

    def values(self) -> Values:
        """The default sizes, each changed by up to 1%."""
        sizes = [each for each in ks.scattering.Model(self.model).parameters.values() if each.role == "size"]
        values: Values = {each.name: each.default * RANDOM.uniform(0.99, 1.01) for each in sizes}
        for name, width in self.widths.items():
            values |= {f"{name}_pd": width, f"{name}_pd_n": self.points}
        return values


WORKLOADS = [
    Workload("Sphere, 1-D", "sphere", (LINE,), 35, {"radius": 0.1}),
    Workload("Cylinder, 1-D", "cylinder", (LINE,), 35, {"radius": 0.1, "length": 0.1}),
    Workload("Parallelepiped, 1-D", "parallelepiped", (LINE,), 10, {"length_a": 0.1, "length_b": 0.1}),
    Workload("Cylinder, 2-D", "cylinder", IMAGE, 10, {"radius": 0.1, "length": 0.1, "theta": 10, "phi": 10}),
    Workload("Core-shell cylinder, 1-D", "core_shell_cylinder", (LINE,), 35, {"radius": 0.1, "length": 0.1}),
    Workload("Triaxial ellipsoid, 1-D", "triaxial_ellipsoid", (LINE,), 35, {"radius_polar": 0.1}, trusted=0.01),
]


def timed(call: Callable[[Values], Any], sets: list[Values]) -> tuple[float, Any]:
    """The median of the calls after the first, for at most 3 s; and the result of the first."""
    first, times = call(sets[0]), []
    for values in sets[1:]:
        start = time.perf_counter()
        call(values)
        times.append(time.perf_counter() - start)
        if sum(times) > 3:
            break
    return statistics.median(times), first


def peer(work: Workload, q: tuple[Any, ...], dtype: str, platform: str, flags: str = "") -> Callable[[Values], Any]:
    from sasmodels import kerneldll
    from sasmodels.core import load_model
    from sasmodels.direct_model import call_kernel

    # Its best on a CPU is with gcc's tuning for this processor. Its cache takes no notice of the flags.
    compiler = f"gcc -std=c99 -O3 -march=native -shared -fPIC {flags}".split()
    kerneldll.compile_command = lambda source, output: [*compiler, source, "-o", output, "-lm"]
    with tempfile.TemporaryDirectory() as kerneldll.SAS_DLL_PATH:
        kernel = load_model(work.model, dtype=dtype, platform=platform).make_kernel(list(q))
    return lambda values: call_kernel(kernel, values, cutoff=0)


def compare(work: Workload, device: ks.Device) -> None:
    sets = [work.values() for _ in range(200)]
    model = ks.scattering.Model(work.model, device=device)
    q = work.q if len(work.q) == 2 else work.q[0]
    exact = model.intensity(q, sets[0], dtype="float64")
    # sasmodels in double precision on the CPU is slow, so it checks a few of the points.
    some = RANDOM.choice(np.flatnonzero(abs(work.q[0]) <= work.trusted), 12, replace=False)
    theirs = peer(work, tuple(each[some] for each in work.q), "double", "dll")(sets[0])
    assert np.median(abs(theirs / exact[some] - 1)) < 1e-9, "the two disagree"

    rows = {
        f"kernsmith {dtype}": timed(lambda values, dtype=dtype: model.intensity(q, values, dtype=dtype), sets)  # type: ignore[misc]
        for dtype in ("float32", "float64")
    }
    assert np.max(abs(rows["kernsmith float32"][1] / exact - 1)) < 1e-4
    if device.info.is_gpu:
        rows["sasmodels float32, OpenCL"] = timed(peer(work, work.q, "single", "ocl"), sets)
    elif len(work.q) == 1 and work.model in ("sphere", "cylinder"):
        for dtype, flags in (("float64", ""), ("float32", ""), ("float32", "-fopenmp")):
            rows[f"sasmodels {dtype} {flags}"] = timed(peer(work, work.q, dtype, "dll", flags), sets)
    best = min((seconds for name, (seconds, _) in rows.items() if "sasmodels" in name), default=None)
    print(f"\n{work.title}, on {device}")
    for name, (seconds, result) in rows.items():
        ratio = f"{best / seconds:9.1f} times sasmodels" if best else ""
        print(f"  {name:26} {seconds * 1e3:10.4f} ms  error {np.max(abs(result / exact - 1)):7.1e}{ratio}", flush=True)


def fits(device: ks.Device) -> None:
    """Of noisy data from known parameters, from a start that is 20% off."""
    model = ks.scattering.Model("cylinder", device=device)
    truth = {"radius": 20, "length": 400, "radius_pd": 0.1, "length_pd": 0.1, "scale": 0.01, "background": 0.001}
    counts = {"radius_pd_n": 35, "length_pd_n": 35}
    q = np.geomspace(0.003, 0.5, 200)
    clean = model.intensity(q, truth | counts, dq=0.05 * q, dtype="float64")
    data = ks.scattering.Data(q, clean * RANDOM.normal(1, 0.02, q.size), 0.02 * clean, dq=0.05 * q)
    start = {name: 1.2 * value for name, value in truth.items()} | counts
    free = {name: (value / 3, value * 3) for name, value in truth.items()}
    print(f"\nA fit of 6 parameters of a smeared cylinder with 35 x 35 sizes, on {device}")
    for method in ("lm", "global"):
        result = ks.scattering.fit(model, data, start, free, method=method)
        assert result.reduced_chi_squared < 1.3 and abs(result["radius"].value - 20) < 5 * result["radius"].uncertainty
        print(f"  {method:26} {result.seconds * 1e3:10.1f} ms  {result.evaluations} evaluations")


def main() -> None:
    if importlib.util.find_spec("sasmodels") is None:
        print("skipped: sasmodels is not installed")
        return
    for device in map(ks.Device, sys.argv[1:] or dict.fromkeys([ks.Device().id, "cpu"])):
        if device.info.is_gpu and importlib.util.find_spec("pyopencl") is None:
            print(f"\nskipped on {device}: sasmodels needs pyopencl there")
            continue
        for work in WORKLOADS:
            compare(work, device)
        fits(device)


if __name__ == "__main__":
    main()
