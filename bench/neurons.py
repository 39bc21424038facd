"""Hodgkin-Huxley cells beside JAX, and the CUBA network."""

from typing import Any

import numpy as np
from harness import Bench, Peers
from timing import timed

from kernsmith.neurons import Group, Network, SpikeMonitor, Synapses, ms

HODGKIN_HUXLEY = """
dv/dt = (I - 120 * m**3 * h * (v - 50) - 36 * n**4 * (v + 77) - 0.3 * (v + 54.4)) / ms : 1
dm/dt = ((1 - m) / exprel(-(v + 40) / 10) - m * 4 * exp(-(v + 65) / 18)) / ms : 1
dh/dt = ((1 - h) * 0.07 * exp(-(v + 65) / 20) - h / (1 + exp(-(v + 35) / 10))) / ms : 1
dn/dt = ((1 - n) * 0.1 / exprel(-(v + 55) / 10) - n * 0.125 * exp(-(v + 65) / 80)) / ms : 1
I : 1 (constant)
"""
CUBA = """
dv/dt = (ge + gi - (v + 49*mV)) / (20*ms) : volt (unless refractory)
dge/dt = -ge / (5*ms) : volt
dgi/dt = -gi / (10*ms) : volt
"""
START = {"v": -65, "m": 0.05, "h": 0.6, "n": 0.32}
STEPS, CHECKED = 1000, 2000


def euler_step(state: Any, current: Any, exp: Any) -> tuple[Any, ...]:
    v, m, h, n = state

    def gate(x: Any, opening: Any, closing: Any) -> Any:
        return x + 0.01 * (opening * (1 - x) - closing * x)

    return (
        v + 0.01 * (current - 120 * m**3 * h * (v - 50) - 36 * n**4 * (v + 77) - 0.3 * (v + 54.4)),
        gate(m, 0.1 * (v + 40) / (1 - exp(-(v + 40) / 10)), 4 * exp(-(v + 65) / 18)),
        gate(h, 0.07 * exp(-(v + 65) / 20), 1 / (1 + exp(-(v + 35) / 10))),
        gate(n, 0.01 * (v + 55) / (1 - exp(-(v + 55) / 10)), 0.125 * exp(-(v + 65) / 80)),
    )


def with_jax(jax: Any, currents: Any, unroll: int) -> tuple[float, Any]:
    def cells(current: Any) -> Any:
        start = tuple(jax.numpy.full_like(current, x) for x in START.values())
        return jax.lax.scan(
            lambda s, _: (euler_step(s, current, jax.numpy.exp), None), start, length=STEPS, unroll=unroll
        )[0]

    compiled, given = jax.jit(cells), jax.numpy.asarray(currents)
    seconds, state = timed(lambda: jax.block_until_ready(compiled(given)))
    return seconds, np.asarray(state[0])


def hodgkin_huxley(bench: Bench, size: int) -> None:
    """The state stays on the device for both. Only the first run is checked, since ours goes on from there."""
    currents = np.random.default_rng(0).uniform(0, 20, size).astype(np.float32)
    exact: Any = tuple(START.values())
    for _ in range(STEPS):
        exact = euler_step(exact, currents[:CHECKED].astype(np.float64), np.exp)

    def quality(name: str, v: Any) -> str:
        error = np.nanmean(np.abs(v[:CHECKED] - exact[0]))
        assert error < 0.01, f"{name} is off by {error} mV"
        return f"{name} is off by {error:.1e} mV, with {np.isnan(v).sum()} NaN"

    cells = Group(size, HODGKIN_HUXLEY, method="euler")
    for name, value in {**START, "I": currents}.items():
        cells.set(name, value)
    network = Network(cells, dt=0.01 * ms, dtype="float32", device=bench.device)
    duration = STEPS * network.dt
    network.run(duration)
    v = np.asarray(cells.v)
    ours = timed(lambda: network.run(duration))[0]
    notes, jax = [quality("kernsmith", v)], bench.peer("jax")
    peers: Peers = {} if jax else {"JAX": bench.missing("JAX")}
    for unroll in (1, 2, 4, 10) if jax else ():
        peers[f"JAX, unrolled by {unroll}"], theirs = with_jax(jax, currents, unroll)
        notes[1:] = [quality("JAX", theirs)]
    work, target = f"Hodgkin-Huxley, {size:,} cells", bench.target(cuda="at least 3x")
    bench.report(work, ours, peers, target=target, note="; ".join([f"{STEPS:,} steps in float32", *notes]))


def cuba(bench: Bench, size: int, delay: float) -> None:
    cells = Group(size, CUBA, threshold="v > -50*mV", reset="v = -60*mV", refractory=5 * ms)
    cells.v = "-60*mV + rand() * 10*mV"
    parts = [(cells[: size * 4 // 5], "ge += 1.62*mV"), (cells[size * 4 // 5 :], "gi -= 9*mV")]
    both = [Synapses(source, cells, on_pre=effect, delay=delay * ms) for source, effect in parts]
    for synapses in both:
        synapses.connect(p=80 / size)
    spikes = SpikeMonitor(cells)
    network = Network(both, spikes, device=bench.device)
    seconds = timed(lambda: network.run(200 * ms))[0]
    rate = spikes.num_spikes / size / float(network.t)
    assert 4.5 < rate < 7, f"CUBA has a rate of {rate} Hz"
    work = f"CUBA, {size:,} cells, delay {delay} ms, a simulated second"
    bench.report(work, 5 * seconds, unit="s", note=f"they fire at {rate:.1f} Hz")


def main() -> None:
    bench = Bench(__doc__)
    networks = [(cuba, size, delay) for size in ((4000, 1_000_000) if bench.is_gpu else (4000,)) for delay in (0, 1.5)]
    bench.run([(hodgkin_huxley, 1_000_000 if bench.is_gpu else 100_000), *networks])


if __name__ == "__main__":
    main()
