"""Models that run unchanged in kernsmith and in Brian 2. As a program it saves what Brian makes of them."""

import importlib.machinery
import pickle
import sys
import types

import numpy as np

HODGKIN_HUXLEY = """
dv/dt = (I - 120*msiemens/cm2 * m**3 * h * (v - 50*mV) - 36*msiemens/cm2 * n**4 * (v + 77*mV)
         - 0.3*msiemens/cm2 * (v + 54.4*mV)) / (1*uF/cm2) : volt
dm/dt = (1 - m) / exprel(-(v + 40*mV) / (10*mV)) / ms - m * 4 * exp(-(v + 65*mV) / (18*mV)) / ms : 1
dh/dt = (1 - h) * 0.07 * exp(-(v + 65*mV) / (20*mV)) / ms - h / (1 + exp(-(v + 35*mV) / (10*mV))) / ms : 1
dn/dt = (1 - n) * opening - n * 0.125 * exp(-(v + 65*mV) / (80*mV)) / ms : 1
opening = 0.1 / exprel(-(v + 55*mV) / (10*mV)) / ms : hertz
I : amp / metre**2 (constant)
"""
METHODS = ("euler", "rk2", "rk4", "exponential_euler", "heun")


def observe(b, group, variables, *others, dt=0.1, duration=60):
    spikes, states = b.SpikeMonitor(group), b.StateMonitor(group, variables, record=[0, len(group) - 1])
    b.run([group, spikes, states, *others], dt * b.ms, duration * b.ms)
    found = {name: np.asarray(getattr(states, name)) for name in variables}
    return {"i": np.asarray(spikes.i), "t": np.asarray(spikes.t), **found}


def hodgkin_huxley(b, method):
    cells = b.Group(3, HODGKIN_HUXLEY, threshold="v > 0*mV", refractory="v > -20*mV", method=method)
    cells.v, cells.m, cells.h, cells.n, cells.I = -65 * b.mV, 0.05, 0.6, 0.32, "(7 + 5 * i) * uA / cm2"
    return observe(b, cells, ["v", "opening"], dt=0.02, duration=25)


def driven_in_time(b, method):
    model = "dv/dt = (drive + sin(2 * pi * 50*Hz * t) - v) / (10*ms) : 1\ndrive = 1 + i / N : 1 (constant over dt)"
    cells = b.Group(2, model, threshold="v > 1", reset="v = 0", method=method)
    return observe(b, cells, ["v"])


def adapting(b):
    model = """
    dv/dt = (I - v - w) / (10*ms) : 1 (unless refractory)
    dw/dt = (0.3 * v - w) / (40*ms) : 1
    I : 1 (constant)
    pause : second
    count : integer
    """
    reset = "jump = 0.05 * (1 + count)\nv = -0.1; w += jump\ncount += 1"
    cells = b.Group(5, model, threshold="v > 1", reset=reset, refractory="pause", method="exact")
    cells.I, cells.pause = "2 + i / 2", "i * 0.7*ms"
    return observe(b, cells, ["v", "w", "count", "not_refractory", "lastspike"])


def wired(b):
    model = """
    dv/dt = (I + g - v) / (10*ms) : 1 (unless refractory)
    dg/dt = -g / (3*ms) : 1
    I : 1 (constant)
    """
    random = np.random.default_rng(5)
    cells = b.Group(150, model, threshold="v > 1", reset="v = 0", refractory=2 * b.ms)
    cells.I, cells.v = random.uniform(0.9, 2, 150), random.uniform(0, 1, 150)
    quick = b.Synapses(cells[:100], cells, "w : 1", on_pre="v += w * I_pre")
    quick.connect(i=random.integers(0, 100, 6000), j=random.integers(0, 150, 6000))
    quick.w, quick.delay = random.uniform(-0.02, 0.02, 6000), random.integers(0, 40, 6000) * 0.1 * b.ms
    tiring = b.Synapses(
        cells[100:], cells[20:], "left : 1", on_pre="g_post -= 0.2 * left\nleft *= 0.5", delay=1.5 * b.ms
    )
    tiring.connect("abs(i - j) < 4 and I_post > 1")
    tiring.left = "1 + j / N_post"
    return {**observe(b, cells, ["v", "g"], quick, tiring, duration=80), "left": np.asarray(tiring.left)}


def cuba(b):
    model = """
    dv/dt = (ge + gi - (v + 49*mV)) / (20*ms) : volt (unless refractory)
    dge/dt = -ge / (5*ms) : volt
    dgi/dt = -gi / (10*ms) : volt
    """
    b.seed(1)
    cells = b.Group(4000, model, threshold="v > -50*mV", reset="v = -60*mV", refractory=5 * b.ms)
    cells.v = "-60*mV + rand() * 10*mV"
    both = b.Synapses(cells[:3200], cells, on_pre="ge += 1.62*mV"), b.Synapses(cells[3200:], cells, on_pre="gi -= 9*mV")
    for synapses in both:
        synapses.connect(p=0.02)
    return observe(b, cells, ["v"], *both, duration=500)


EXACT = {
    **{f"hodgkin_huxley-{method}": lambda b, method=method: hodgkin_huxley(b, method) for method in METHODS},
    **{f"driven-{method}": lambda b, method=method: driven_in_time(b, method) for method in (None, "rk2", "rk4")},
    "adapting": adapting,
    "wired": wired,
}


class BriansUnits(importlib.machinery.SourceFileLoader):
    """Brian 2.9 names a method of arrays that NumPy 2.4 has only as a function."""

    @classmethod
    def find_spec(cls, name, path, _target=None):
        if name != "brian2.units.fundamentalunits":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        spec.loader = cls(name, spec.origin)
        return spec

    def get_code(self, name):
        return compile(self.get_source(name).replace("np.ndarray.ptp", "np.ptp"), self.path, "exec")


if __name__ == "__main__":
    sys.meta_path.insert(0, BriansUnits)
    import brian2

    def run(parts, dt, duration):
        brian2.defaultclock.dt = dt
        brian2.Network(parts).run(duration)

    def group(*arguments, method=None, **keywords):
        return brian2.NeuronGroup(*arguments, **keywords, **({"method": method} if method else {}))

    brian2.prefs.codegen.target = "numpy"
    brian = types.SimpleNamespace(**{**vars(brian2), "Group": group, "run": run})
    with open(sys.argv[1], "wb") as file:
        pickle.dump({name: scenario(brian) for name, scenario in {**EXACT, "cuba": cuba}.items()}, file)
