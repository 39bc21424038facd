"""package.py FILES: uses the Python package in the current folder. FILES is the folder of the stored files."""

import pathlib
import pickle
import sys

import numpy as np
from numpy.testing import assert_allclose

import kernsmith as ks
from kernsmith.neurons import Group, Network, SpikeMonitor, Synapses, ms

FILES = pathlib.Path(sys.argv[1])
SOURCE = """__global__ void saxpy({{ T }}* y, const {{ T }}* x, {{ T }} a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}"""


def kernels():
    saxpy = ks.Program(SOURCE, values={"T": "float"}).kernel("saxpy", device="cpu")
    x = ks.asarray(np.float32([1, 2, 3]))
    y, host = ks.zeros_like(x), np.ones(3, np.float32)
    saxpy(y, x, 2.0, x.size, threads=x.size)
    saxpy(host, y, 1, 3, grid=(1,), block=(32,), shared=0)
    assert host.tolist() == [3, 5, 7] and saxpy.parameters[1].is_const and saxpy.device.info.has_float64
    try:
        saxpy(ks.zeros(3), x, 2.0, 3, threads=3)
    except ks.ArgumentError as error:
        assert isinstance(error, TypeError | ValueError) and isinstance(error, ks.Error)
    else:
        raise AssertionError("a float64 array was taken for float32")

    plan, rate, counts = ks.Plan(), ks.Scalar(1, "float32"), []
    plan.record(lambda: saxpy(y, x, rate, 3, threads=3))
    probe = plan.probe(y, every=2)
    with ks.Profiler() as profiler:
        plan.run(4, progress=lambda done, total: counts.append((done, total)))
    assert probe.samples().tolist() == [[4, 8, 12], [6, 12, 18]] and counts[-1] == (4, 4)
    assert any(row.calls == 4 for row in profiler.rows())

    tunable = ks.Tunable(SOURCE, values={"T": "float"}, threads="n", block="B")
    tuning = ks.tune(tunable, y, x, 2.0, 3, space={"B": [2]}, results="tunings.json", rtol=1e-4, timeout=600)
    ks.TunedKernel(tunable, "tunings.json")(y, x, -6.0, 3)
    assert tuning.best.values == {"B": 2} and y.tolist() == [0, 0, 0]


def arrays():
    host = np.float32([[3, 1], [2, 0]])
    x = ks.asarray(host, device="cpu")
    assert_allclose(np.asarray(2 * x + x * ks.sin(x)), 2 * host + host * np.sin(host), rtol=1e-6)
    assert ks.sum(x, axis=0).tolist() == [5, 1] and (x @ x.T).tolist() == [[10, 6], [6, 4]]
    assert ks.where(x > 1, x, -1).tolist() == [[3, -1], [2, -1]] and ks.cumsum(x).tolist() == [3, 4, 6, 6]
    assert_allclose(np.asarray(ks.fft.rfft2(x)), np.fft.rfft2(host))
    assert_allclose(ks.Random(7).uniform(2).tolist(), [0.7501522221031126, 0.7952840373401903], rtol=1e-15)
    assert np.from_dlpack(x).tolist() == host.tolist()
    x[0] = 5
    ks.save("x.npy", x)
    assert np.load("x.npy").tolist() == ks.load("x.npy").tolist() == [[5, 5], [2, 0]]
    out = ks.zeros_like(x)
    ks.Stencil("const float* u, float* v", "v(0, 0) = u(0, 1);", mode="constant", cval=9)(x, out)
    assert ks.Reduction("const float* x", map="x[i]", combine="a + b", neutral="0")(out).item() == 23


def solvers():
    q = np.array([0.01, 0.02, 0.03, 0.04])
    model = ks.scattering.Model("guinier")
    curve = model.intensity(q, {"rg": 30, "background": 0}, cutoff=0, dtype="float64")
    assert_allclose(curve, np.exp(-300 * q**2))
    fitted = ks.scattering.fit(model, ks.scattering.Data(q, curve, 0.01 * curve), {"rg": 20, "background": 0}, ["rg"])
    assert_allclose(fitted["rg"].value, 30, rtol=1e-5)

    result = ks.ode.Model("x' = -k * x; x = 1; k = 1").simulate(1, 1, grid={"k": [1, 2]}, rtol=1e-8, method="explicit")
    assert_allclose(np.asarray(result["x"])[:, -1], np.exp([-1, -2]), rtol=1e-6)

    cells = Group(2, "dv/dt = (2 * (1 - i) - v) / (10*ms) : 1\ngot : 1", threshold="v > 1", reset="v = 0")
    synapses, spikes = Synapses(cells, cells, on_pre="got += 1"), SpikeMonitor(cells)
    synapses.connect(i=[0], j=[1])
    Network(cells, synapses, spikes).run(20 * ms)
    assert list(spikes.count) == [2, 0] and list(cells.got[:]) == [0, 2]

    points = np.float32([[0, 5], [1, 5], [3, 5], [9.5, 5]])
    offsets, indices = ks.neighbors.search(points, radius=1.2, box=10, sorted=True)
    assert offsets.tolist() == [0, 3, 5, 6, 8] and indices.tolist() == [0, 1, 3, 0, 1, 2, 0, 3]

    image = ks.imaging.gaussian_blur(ks.Random(1).uniform((96, 96), "float32"), 1.5, mode="wrap")
    frame = ks.imaging.warp(image, -1.0, 0.5, order=3, mode="wrap")
    motion = ks.imaging.Correlator(image, fields=["x", "y"], region=(16, 16, 80, 80), levels=1).correlate(frame)
    assert_allclose([motion.u, motion.v], [1, -0.5], atol=0.02)

    a = np.array([[2.0, 1], [1, 2]])
    w, h = ks.linalg.nmf(a, 1, start="random", max_steps=50, tolerance=0, seed=1)
    assert_allclose(np.asarray(w) @ np.asarray(h), 1.5)
    assert_allclose(np.asarray(ks.linalg.eigh(a)[0]), [1, 3])
    assert_allclose(np.asarray(ks.linalg.Tridiagonal(3, (4, 1, 1, 4, 1, 1, 4)).solve([6.0, 12, 14], 0)), [1, 2, 3])
    assert_allclose(ks.stats.kde([0.0], [2.0], bandwidth=2).item(), np.exp(-0.5) / np.sqrt(8 * np.pi))

    system = ks.snp.System.from_matrix([2, 0], [[-1, 3]], [(1, "a+")])
    assert system.run(2, max_steps=9).spikes.tolist() == [[0, 6]] * 2 and len(system.explore()) == 3


def stored_files():
    kernel, x = pickle.loads((FILES / "kernel-and-array-1.pickle").read_bytes())
    kernel(x, grid=1, block=2)
    assert x.tolist() == [111, 213]

    kept = pickle.loads((FILES / "objects-1.pickle").read_bytes())
    assert kept["random"].uniform(1).item() == 0.7501522221031126 and kept["scalar"].value == 3
    assert kept["reduction"](kept["ragged"][1]).item() == 10 and kept["device"] == ks.Device("cpu")
    out = ks.zeros(3, "float32")
    kept["stencil"](kept["ragged"].data, out)
    kept["elementwise"](out)
    assert kept["scan"](out).tolist() == [4, 10, 16]
    assert kept["texture"].read().tolist() == [1, 2] and kept["ode"].default_selection == ["x"]
    assert kept["scattering"].parameters["rg"].value == 60


for part in kernels, arrays, solvers, stored_files:
    part()
print("ok")
