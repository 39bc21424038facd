"""Sweeps of differential equations beside diffrax and libRoadRunner, at equal measured error."""

import multiprocessing
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import references
from harness import Bench, Job, Peers, is_installed
from timing import timed

import kernsmith as ks

CHECKED = 200
MAPK = "sbml/biomodels/BIOMD0000000010.xml"
RANDOM = np.random.default_rng(0)


@dataclass
class Workload:
    title: str
    model: ks.ode.Model
    columns: list[str]
    table: Any
    times: Any
    rtol: float
    atol: float
    #: The answers of the first CHECKED runs, and what their errors are divided by.
    exact: Any
    scale: Any

    def error(self, values: Any) -> float:
        """The root mean square."""
        found = np.asarray(values[:CHECKED]).reshape(self.exact.shape)
        return float(np.sqrt(np.mean(((found - self.exact) / self.scale) ** 2)))


def robertson_rates(_t: Any, y: Any, k: Any) -> list[Any]:
    return [k[2] * y[1] * y[2] - k[0] * y[0], k[0] * y[0] - k[2] * y[1] * y[2] - k[1] * y[1] ** 2, k[1] * y[1] ** 2]


def lorenz_rates(_t: Any, y: Any, k: Any) -> list[Any]:
    return [10 * (y[1] - y[0]), y[0] * (k[0] - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]]


def robertson(runs: int) -> Workload:
    model = ks.ode.Model("""
        A -> B; k1 * A
        2 B -> B + C; k2 * B^2
        B + C -> A + C; k3 * B * C
        A = 1; B = 0; C = 0; k1 = 0.04; k2 = 3e7; k3 = 1e4""")
    table = np.array([0.04, 3e7, 1e4]) * RANDOM.uniform(0.5, 1.5, (runs, 3))
    exact = references.integrated(robertson_rates, [1, 0, 0], table[:CHECKED], [0, *np.geomspace(1e-6, 1e5, 1000)])
    return Workload("Robertson", model, ["k1", "k2", "k3"], table, [1e5], 1e-6, 1e-10, exact, exact)


def lorenz(runs: int) -> Workload:
    model = ks.ode.Model(
        "x' = 10 * (y - x); y' = x * (rho - z) - y; z' = x * y - 8/3 * z; x = 1; y = 0; z = 0; rho = 0"
    )
    table = RANDOM.uniform(0, 21, (runs, 1))
    exact = references.integrated(lorenz_rates, [1, 0, 0], table[:CHECKED], np.linspace(0, 1, 1000))
    return Workload("Lorenz", model, ["rho"], table, [1], 1e-8, 1e-8, exact, 1)


def with_diffrax(bench: Bench, work: Workload, rates: Callable[..., Any], solver: str) -> tuple[float, float] | None:
    if not (jax := bench.peer("jax")) or not (diffrax := bench.peer("diffrax")):
        return None
    jax.config.update("jax_enable_x64", True)
    term = diffrax.ODETerm(lambda t, y, k: jax.numpy.stack(rates(t, y, k)))
    control = diffrax.PIDController(rtol=work.rtol, atol=work.atol)
    start = jax.numpy.array([1.0, 0, 0])

    def solve(k: Any) -> Any:
        method = getattr(diffrax, solver)()
        return diffrax.diffeqsolve(term, method, 0.0, work.times[0], None, start, k, stepsize_controller=control).ys

    table, every = jax.numpy.asarray(work.table), jax.jit(jax.vmap(solve))
    seconds, values = timed(lambda: jax.block_until_ready(every(table)))
    return seconds, work.error(values)


class RoadRunnerWorker:
    """Each process loads the model once."""

    runner: Any
    places: Any

    @classmethod
    def load(cls, text: str, columns: list[str], selection: list[str]) -> None:
        import roadrunner

        cls.runner = roadrunner.RoadRunner(roadrunner.RoadRunner.getParamPromotedSBML(text))
        cls.runner.timeCourseSelections = selection
        names = cls.runner.model.getGlobalParameterIds()
        cls.places = np.array([names.index(name.replace(".", "_")) for name in columns], np.int32)

    @classmethod
    def simulate(cls, table: Any, is_stiff: bool, rtol: float, atol: float) -> Any:
        solver = cls.runner.integrator
        solver.stiff, solver.relative_tolerance, solver.absolute_tolerance = is_stiff, rtol, atol
        runs = []
        for row in table:
            cls.runner.model.reset()
            cls.runner.model.setGlobalParameterValues(cls.places, row)
            runs.append(np.array(cls.runner.simulate(0, 4000, 101)))
        return np.array(runs)


def mapk(path: str, runs: int) -> tuple[Workload, tuple[float, float] | None]:
    """All its constants but the Hill exponent vary. The peer takes the faster of its two methods, on all cores."""
    model, cores = ks.ode.load(path), len(os.sched_getaffinity(0))
    constants = {s.name: s.value for s in model.symbols.values() if s.kind == "parameter" and s.name != "J0.n"}
    columns, table = (
        list(constants),
        np.array(list(constants.values())) * RANDOM.uniform(0.8, 1.25, (runs, len(constants))),
    )
    times = np.linspace(0, 4000, 101)

    def workload(exact: Any) -> Workload:
        return Workload("MAPK", model, columns, table, times, 1e-6, 1e-12, exact, exact.max(1, keepdims=True))

    if not is_installed("roadrunner"):
        # The published course vouches for the model at tight tolerances, and those for the sweep.
        published = np.genfromtxt(path.replace(".xml", "-results.csv"), delimiter=",", names=True)
        course = model.simulate(times=times, rtol=1e-12, atol=1e-14).values
        expected = np.transpose([published[name.strip("[]")] for name in model.default_selection])
        np.testing.assert_allclose(np.asarray(course).reshape(expected.shape), expected, rtol=1e-4, atol=1e-7)
        tight = model.simulate(times=times, table=table[:CHECKED], columns=columns, rtol=1e-12, atol=1e-14)
        return workload(np.asarray(tight.values)), None
    with open(path, encoding="utf-8") as file:
        setup = (file.read(), columns, model.default_selection)
    with multiprocessing.get_context("spawn").Pool(cores, RoadRunnerWorker.load, setup) as pool:

        def simulate(rows: Any, *settings: Any) -> Any:
            shares = [(share, *settings) for share in np.array_split(rows, 4 * cores)]
            return np.concatenate(pool.starmap(RoadRunnerWorker.simulate, shares))

        work = workload(simulate(table[:CHECKED], False, 1e-13, 1e-14))
        forms = [timed(lambda s=is_stiff: simulate(table, s, work.rtol, work.atol)) for is_stiff in (True, False)]  # type: ignore[misc]
    return work, min((seconds, work.error(values)) for seconds, values in forms)


def compare(bench: Bench, work: Workload, name: str, peer: tuple[float, float] | None, target: str) -> None:
    """With the loosest tolerances, in steps of 2, at which our error is no greater than the peer's."""
    table = bench.place(work.table)

    def simulate(factor: float) -> ks.ode.Result:
        tolerances: Any = {"rtol": factor * work.rtol, "atol": factor * work.atol}
        return work.model.simulate(times=work.times, table=table, columns=work.columns, **tolerances)

    factor = 1.0 if peer is None else 64.0
    while peer is not None and work.error(simulate(factor).values) > peer[1]:
        factor /= 2
    seconds, result = timed(lambda: simulate(factor))
    error = work.error(result.values)
    assert not result.failures and error < 1000 * work.rtol, f"{result.failures} runs failed; the error is {error:.2g}"
    note = f"rtol {factor * work.rtol:.2g}, {float(result.steps.mean()):.0f} steps, error {error:.1e}"
    note += f", the peer's {peer[1]:.1e}" if peer else ""
    peers: Peers = {name: peer[0] if peer else bench.missing(name)}
    bench.report(f"{work.title}, {result.runs:,} runs", seconds, peers, target=target, note=note)


def stiff_sweep(bench: Bench, runs: int) -> None:
    work = robertson(runs)
    peer = with_diffrax(bench, work, robertson_rates, "Kvaerno5")
    compare(bench, work, "diffrax", peer, bench.target(cuda="at least 400x"))


def smooth_sweep(bench: Bench, runs: int) -> None:
    work = lorenz(runs)
    compare(bench, work, "diffrax", with_diffrax(bench, work, lorenz_rates, "Tsit5"), bench.target(cuda="at least 50x"))


def sbml_sweep(bench: Bench, runs: int) -> None:
    path, target = os.path.join(os.environ.get("KERNSMITH_TEST_DATA", ""), MAPK), bench.target(cpu="at least 3x")
    if not os.path.exists(path):
        return bench.row(f"MAPK, {runs:,} runs", target=target, note=f"KERNSMITH_TEST_DATA has no {MAPK}")
    work, peer = mapk(path, runs)
    compare(bench, work, "libRoadRunner", peer, target)


def stiff_ring(bench: Bench, runs: int) -> None:
    size = 200
    rates = 10 ** RANDOM.uniform(-1, 4, (size, 2))
    lines = [f"s{i} <-> s{(i + 1) % size}; k * {a} * s{i} - {b} * s{(i + 1) % size}" for i, (a, b) in enumerate(rates)]
    ring = ks.ode.Model("\n".join([*lines, "k = 1", *(f"s{i} = 1" for i in range(size))]))
    scales, select = RANDOM.uniform(0.5, 2, runs), [f"s{i}" for i in range(size)]
    seconds, result = timed(lambda: ring.simulate(times=[10], grid={"k": scales}, select=select, device=bench.device))
    matrix = np.roll(np.diag(scales[0] * rates[:, 0]), 1, 0) + np.roll(np.diag(rates[:, 1]), 1, 1)
    exact = references.exponential(10 * (matrix - np.diag(matrix.sum(0)))).sum(1)
    np.testing.assert_allclose(result.values[0, 0], exact, rtol=1e-4, atol=1e-9)
    steps = float(result.steps.mean())
    bench.report(f"A stiff ring of {size} species, {result.runs:,} runs", seconds, note=f"{steps:.0f} steps")


def gillespie(bench: Bench, runs: int) -> None:
    gene = ks.ode.Model("-> M; 10\nM -> ; M\n-> P; 5 * M\nP -> ; P\nM = 0; P = 0")
    seconds, result = timed(lambda: gene.simulate(times=[20], method="gillespie", repeats=runs, device=bench.device))
    np.testing.assert_allclose(np.asarray(result).mean((0, 1)), [10, 50], rtol=0.01)
    rate = float(result.steps.sum()) / seconds
    bench.report(f"Gillespie, a gene, {result.runs:,} runs", seconds, note=f"{rate:.2g} reactions a second")


def main() -> None:
    bench = Bench(__doc__)
    sizes = {stiff_sweep: 100_000, smooth_sweep: 1_000_000, stiff_ring: 40_000, gillespie: 1_000_000}
    jobs: list[Job] = [(job, runs if bench.is_gpu else runs // 20) for job, runs in sizes.items()]
    bench.run(jobs if bench.is_gpu else [*jobs, (sbml_sweep, 4000)])


if __name__ == "__main__":
    main()
