"""Scattering beside sasmodels: whole calls from Python, with new sizes in each."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from harness import Bench, Peers, is_installed
from timing import timed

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
    targets: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.title

    def values(self) -> Values:
        """The default sizes, each changed by up to 1%."""
        sizes = [each for each in ks.scattering.Model(self.model).parameters.values() if each.role == "size"]
        values: Values = {each.name: each.default * RANDOM.uniform(0.99, 1.01) for each in sizes}
        for name, width in self.widths.items():
            values |= {f"{name}_pd": width, f"{name}_pd_n": self.points}
        return values


WORKLOADS = [
    Workload("Sphere, 1-D", "sphere", (LINE,), 35, {"radius": 0.1}, targets={"cuda": "at least 10x"}),
    Workload(
        "Cylinder, 1-D",
        "cylinder",
        (LINE,),
        35,
        {"radius": 0.1, "length": 0.1},
        targets={"cuda": "at least 300x", "cpu": "at least 5x"},
    ),
    Workload(
        "Parallelepiped, 1-D",
        "parallelepiped",
        (LINE,),
        10,
        {"length_a": 0.1, "length_b": 0.1},
        targets={"cuda": "at least 100x"},
    ),
    Workload(
        "Cylinder, 2-D",
        "cylinder",
        IMAGE,
        10,
        {"radius": 0.1, "length": 0.1, "theta": 10, "phi": 10},
        targets={"cuda": "at least 15x"},
    ),
    Workload("Core-shell cylinder, 1-D", "core_shell_cylinder", (LINE,), 35, {"radius": 0.1, "length": 0.1}),
    Workload("Triaxial ellipsoid, 1-D", "triaxial_ellipsoid", (LINE,), 35, {"radius_polar": 0.1}, trusted=0.01),
]


def timed_on(call: Callable[[Values], Any], sets: list[Values]) -> tuple[float, Any]:
    """The seconds of a call with each set in turn, and the result for the first."""
    turns, first = iter(sets), list[Any]()

    def work() -> None:
        result = call(next(turns))
        if not first:
            first.append(result)

    return timed(work, most=len(sets))[0], first[0]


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


def compare(bench: Bench, work: Workload) -> None:
    sets = [work.values() for _ in range(200)]
    model = ks.scattering.Model(work.model, device=bench.device)
    q = work.q if len(work.q) == 2 else work.q[0]
    exact = model.intensity(q, sets[0], dtype="float64")
    if is_installed("sasmodels"):
        # sasmodels in double precision on the CPU is slow, so it checks a few of the points.
        some = RANDOM.choice(np.flatnonzero(abs(work.q[0]) <= work.trusted), 12, replace=False)
        theirs = peer(work, tuple(each[some] for each in work.q), "double", "dll")(sets[0])
        assert np.median(abs(theirs / exact[some] - 1)) < 1e-9, "the two disagree"

    def measure(call: Callable[[Values], Any]) -> tuple[float, float]:
        seconds, result = timed_on(call, sets)
        return seconds, np.max(abs(result / exact - 1))

    single, error = measure(lambda values: model.intensity(q, values, dtype="float32"))
    double, _ = measure(lambda values: model.intensity(q, values, dtype="float64"))
    assert error < 1e-4, f"float32 is off by {error}"
    forms: dict[str, tuple[str, ...]] = {}
    if bench.is_gpu:
        forms = {"sasmodels": ("single", "ocl")}
    elif len(work.q) == 1 and work.model in ("sphere", "cylinder"):
        forms = {
            "sasmodels": ("float32", "dll"),
            "sasmodels, float64": ("float64", "dll"),
            "sasmodels, OpenMP": ("float32", "dll", "-fopenmp"),
        }
    absent = [name for name in ("sasmodels", *["pyopencl"] * bench.is_gpu) if not is_installed(name)]
    found = {} if absent else {name: measure(peer(work, work.q, *form)) for name, form in forms.items()}
    peers: Peers = {name: seconds for name, (seconds, _) in found.items()}
    if forms and absent:
        peers["sasmodels"] = bench.missing(absent[0])
    note = f"error {error:.0e}" + (f", the peer's {min(found.values())[1]:.0e}" if found else "")
    target = bench.target(**work.targets)
    bench.report(
        work.title, single, peers, target=target, headline=bool(target) and work.model != "parallelepiped", note=note
    )
    bench.report(f"{work.title}, float64", double)


def fits(bench: Bench) -> None:
    """Of noisy data from known parameters, from a start that is 20% off."""
    model = ks.scattering.Model("cylinder", device=bench.device)
    truth = {"radius": 20, "length": 400, "radius_pd": 0.1, "length_pd": 0.1, "scale": 0.01, "background": 0.001}
    counts = {"radius_pd_n": 35, "length_pd_n": 35}
    q = np.geomspace(0.003, 0.5, 200)
    clean = model.intensity(q, truth | counts, dq=0.05 * q, dtype="float64")
    data = ks.scattering.Data(q, clean * RANDOM.normal(1, 0.02, q.size), 0.02 * clean, dq=0.05 * q)
    start = {name: 1.2 * value for name, value in truth.items()} | counts
    free = {name: (value / 3, value * 3) for name, value in truth.items()}
    for method in ("lm", "global"):
        result = ks.scattering.fit(model, data, start, free, method=method)
        assert result.reduced_chi_squared < 1.3 and abs(result["radius"].value - 20) < 5 * result["radius"].uncertainty
        work = f"A fit of 6 parameters of a smeared cylinder, {method}"
        bench.report(work, result.seconds, note=f"{result.evaluations:,} evaluations")


def main() -> None:
    Bench(__doc__).run([*((compare, work) for work in WORKLOADS), (fits,)])


if __name__ == "__main__":
    main()
