"""A column of water collapses on a dry floor: weakly compressible SPH in 2-D, from two pair sums and a plan.

It draws frames, and compares the front with J. C. Martin and W. J. Moyce, Phil. Trans. R. Soc. A 244 (1952), 312-324.
The column is 1 wide and 2 high, gravity is 1, and the time T is t * sqrt(2).
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

import kernsmith as ks

# T and the front's distance from the back wall, for their column 2.25 inches wide, as PySPH read them off the plot.
MEASURED = {0.832: 1.217, 1.219: 1.474, 1.997: 2.292, 2.547: 2.995, 3.345: 4.134, 4.034: 4.944, 4.418: 5.881}
LENGTH, HEIGHT, SOUND, PIXELS = 8, 2.5, 20.0, 100

# Monaghan's momentum equation, with his artificial viscosity. A wall's particles push, and stay where they are.
accelerate = ks.neighbors.PairSum(
    "const real* rho, real2* v, const bool* is_water, real mass, real dt",
    """
    const real approach = fmin((v[i].x - v[j].x) * dx + (v[i].y - v[j].y) * dy, (real)0);
    const real viscosity = -ALPHA * SOUND * h_ij * approach / (r2 + h_ij * h_ij / 100) * 2 / (rho[i] + rho[j]);
    const real push = -mass * (stress(rho[i]) + stress(rho[j]) + viscosity) * wendland_c2_gradient(r, h_ij);
    ax += push * dx, ay += push * dy;
    """,
    before="real ax = 0, ay = -1;",
    after="if (is_water[i]) v[i].x += dt * ax, v[i].y += dt * ay;",
    preamble="real stress(real rho) { return SOUND * SOUND * (rho - 1) / (rho * rho); }",
    values={"SOUND": SOUND, "ALPHA": 0.05},
    name="accelerate",
)
# The density does not fall below 1, since water that is open to the air bears no tension.
compress = ks.neighbors.PairSum(
    "real* rho, const real2* v, real mass, real dt",
    "rate += mass * ((v[i].x - v[j].x) * dx + (v[i].y - v[j].y) * dy) * wendland_c2_gradient(r, h_ij);",
    before="real rate = 0;",
    after="rho[i] = fmax(rho[i] + dt * rate, (real)1);",
    name="compress",
)


def fill_tank(across: int) -> tuple[Any, Any]:
    """Particles on a lattice, with three rows for each wall, and which of them are water."""
    x, y = np.meshgrid(np.arange(-3, LENGTH * across + 3) + 0.5, np.arange(-3, HEIGHT * across) + 0.5)
    x, y = x / across, y / across
    is_wall = (x < 0) | (x > LENGTH) | (y < 0)
    kept = is_wall | ((x < 1) & (y < 2))
    return np.c_[x[kept], y[kept]].astype(np.float32), ~is_wall[kept]


def draw(path: Path, x: Any, speed: Any, across: int) -> None:
    """Water at rest is blue, and fast water orange."""
    image = np.full((int(HEIGHT * PIXELS), LENGTH * PIXELS, 3), 255, np.uint8)
    colors = [30, 90, 200] + np.minimum(speed / 2.5, 1)[:, None] * [225, 50, -180]
    size = -(-PIXELS // across)
    columns, rows = (x.T * PIXELS - size / 2).round().astype(int)
    for right, up in np.ndindex(size, size):
        image[-1 - (rows + up).clip(0, len(image) - 1), (columns + right).clip(0, LENGTH * PIXELS - 1)] = colors
    ks.save(path, image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--across", type=int, default=40, help="how many particles the column is wide")
    parser.add_argument("--frames", type=Path, default=Path("frames"), help="the folder for the pictures")
    flags = parser.parse_args()
    flags.frames.mkdir(parents=True, exist_ok=True)
    h, mass = 1.5 / flags.across, 1 / flags.across**2
    dt = 0.3 * h / SOUND

    start, water = fill_tank(flags.across)
    x, is_water = ks.asarray(start), ks.asarray(water)
    v, rho = ks.zeros_like(x), ks.ones(len(x), np.float32)
    index = ks.neighbors.Index(x, radius=2 * h)

    def step() -> None:
        accelerate(index, rho, v, is_water, mass, dt)
        x[...] += dt * v
        index.refit(x)
        compress(index, rho, v, mass, dt)

    plan = ks.Plan(x.device)
    plan.record(step)
    print(f"{water.sum()} particles of water on {x.device.id}\n    T  front  measured")
    for frame, time in enumerate(sorted([*np.arange(0, 4.5, 0.25), *MEASURED])):
        index.update(x)
        plan.run(round(time / 2**0.5 / dt) - plan.steps())
        places = np.asarray(x)[water]
        draw(flags.frames / f"{frame:02}.png", places, np.hypot(*np.asarray(v)[water].T), flags.across)
        if time in MEASURED:
            # Not the very first particle, which may be a drop that flies ahead.
            front = np.quantile(places[:, 0], 0.995) + 0.5 / flags.across
            print(f"{time:5.3f}  {front:5.3f}  {MEASURED[time]:5.3f}  {front / MEASURED[time] - 1:+4.0%}")


if __name__ == "__main__":
    main()
