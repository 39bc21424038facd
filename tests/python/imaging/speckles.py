"""Patterns that are known at every point, so that a deformed frame needs no interpolation."""

import numpy as np
import pytest


def skip_teams_on_pocl(form):
    if form[0].startswith("opencl") and form[1] == "1":
        pytest.skip("OpenCL for CPUs cannot leave a loop with barriers on a team's sum")


class Speckle:
    """A sum of plane waves, 5 to 60 pixels long."""

    def __init__(self, shape, seed=0, waves=60):
        random = np.random.default_rng(seed)
        self.shape = shape
        self.waves = 2 * np.pi / (5 * 12 ** random.random(waves)) * np.exp(2j * np.pi * random.random(waves))
        self.phases = 2 * np.pi * random.random(waves)
        self.y, self.x = np.indices(shape) - (np.array(shape)[:, None, None] - 1) / 2

    def at(self, x, y):
        total = sum(np.cos(k.real * x + k.imag * y + phase) for k, phase in zip(self.waves, self.phases, strict=True))
        return (128 + 45 * total / np.sqrt(len(self.waves))).astype("f")

    def frame(self, u=0, du_dx=0, du_dy=0, v=0, dv_dx=0, dv_dy=0):
        """For an affine motion about the center."""
        back = np.linalg.inv([[1 + du_dx, du_dy], [dv_dx, 1 + dv_dy]])
        return self.at(*np.tensordot(back, [self.x - u, self.y - v], 1))

    def bent(self, motion):
        """For any gentle `motion(x, y)`, which gives u and v."""
        x, y = self.x, self.y
        for _ in range(25):
            u, v = motion(x, y)
            x, y = self.x - u, self.y - v
        return self.at(x, y)


def figures(motion):
    return [motion.u, motion.du_dx, motion.du_dy, motion.v, motion.dv_dx, motion.dv_dy]


def assert_motion(motion, expected, pixels=0.005, strain=2e-5):
    assert motion.converged, motion
    errors = np.abs(np.subtract(figures(motion), expected))
    assert (errors <= [pixels, strain, strain] * 2).all(), errors
