"""Draws the README's picture: a kernel of your own, a detector image, an ensemble of equations, and a network's spikes.

python examples/gallery.py gallery.png [SIDE]
"""

import sys
from typing import Any

import numpy as np

import kernsmith as ks
from kernsmith.neurons import Group, Network, SpikeMonitor, Synapses, ms

JULIA = """__global__ void julia(float* image, int side) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  float x = 2.4f * j / side - 1.2f, y = 2.4f * i / side - 1.2f;
  int steps = 0;
  for (; steps < 300 && x * x + y * y < 4; ++steps) {
    const float next = x * x - y * y + {{ re }};
    y = 2 * x * y + {{ im }}, x = next;
  }
  image[i * side + j] = sqrtf(steps);
}"""
LORENZ = "x' = 10 * (y - x); y' = x * (28 - z) - y; z' = x * y - 8 / 3 * z; x = 1; y = 1; z = 20"
COLORS = np.array([[12, 14, 40], [40, 60, 140], [30, 160, 170], [245, 200, 70], [255, 255, 235]])


def fractal(side: int) -> Any:
    image = ks.zeros((side, side), "float32")
    ks.Program(JULIA, values={"re": -0.8, "im": 0.156}).kernel("julia")(image, side, threads=(side, side))
    return image


def detector(side: int) -> Any:
    qx, qy = np.meshgrid(*[np.linspace(-0.3, 0.3, side)] * 2)
    sizes = {"radius": 45, "length": 90, "radius_pd": 0.03, "radius_pd_n": 9}
    angles = {"theta": 90, "phi": 30, "phi_pd": 6, "phi_pd_n": 15}
    return np.log(ks.scattering.Model("cylinder").intensity((qx, qy), {**sizes, **angles, "background": 0.01}))


def attractor(side: int) -> Any:
    times = np.linspace(4, 9, 2 * side)
    runs = ks.ode.Model(LORENZ).simulate(times=times, random={"x": ("uniform", -15, 15)}, samples=2 * side)
    x, z = (np.asarray(runs[name]).ravel() for name in "xz")
    return np.sqrt(np.histogram2d(-z, x, side, [(-50, 0), (-22, 22)])[0])


def raster(side: int) -> Any:
    equations = "dv/dt = (0.8 + 0.45 * i / N - v) / (10*ms) + 0.03 * xi / sqrt(ms) : 1"
    cells = Group(side, equations, threshold="v > 1", reset="v = 0", refractory=2 * ms)
    cells.v = "rand()"
    synapses, spikes = Synapses(cells, cells, on_pre=f"v += {2.4 / side}", delay=1 * ms), SpikeMonitor(cells)
    synapses.connect(p=0.2)
    Network(cells, synapses, spikes).run(160 * ms)
    return np.histogram2d(-spikes.i, np.asarray(spikes.t), side)[0].clip(0, 1)


def colored(values: Any) -> Any:
    values = np.asarray(values)
    stops = np.linspace(values.min(), np.quantile(values, 0.998), len(COLORS))
    return np.dstack([np.interp(values, stops, channel) for channel in COLORS.T]).astype(np.uint8)


if __name__ == "__main__":
    pixels = int(sys.argv[2]) if len(sys.argv) > 2 else 300
    ks.save(sys.argv[1], np.hstack([colored(draw(pixels)) for draw in (fractal, detector, attractor, raster)]))
