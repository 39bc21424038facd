"""Scattering in plain NumPy, and what the tests of this folder share."""

import functools
import itertools
import os

import numpy as np
import pytest
from scipy import special

ks = pytest.importorskip("kernsmith")
Q = np.geomspace(2e-3, 0.5, 23)


@functools.cache
def model(name, device="cpu"):
    return ks.scattering.Model(name, device=device)


def sasmodels(work_dir):
    """Its modules `core` and `direct_model`, set to compile for the CPU."""
    os.environ.update(SAS_OPENCL="none", SAS_DLL_PATH=str(work_dir / "sasmodels"))
    return pytest.importorskip("sasmodels.core"), pytest.importorskip("sasmodels.direct_model")


def spread(width, count, **more):
    return lambda name: {f"{name}_pd": width, f"{name}_pd_n": count} | {f"{name}_pd_{k}": v for k, v in more.items()}


def sinc(x):
    return np.sinc(x / np.pi)


def ball(x):
    return 3 * special.spherical_jn(1, x) / x


def disc(x):
    return 2 * special.j1(x) / x


def sphere(q, radius, contrast=5):
    return 1e-4 * contrast**2 * 4 / 3 * np.pi * radius**3 * ball(q * radius) ** 2


def tube(a, b, c, radius, thickness, length):
    qab, outer = np.hypot(a, b), radius + thickness
    amplitude = np.pi * length * (outer**2 * disc(qab * outer) - radius**2 * disc(qab * radius)) * sinc(c * length / 2)
    return amplitude, np.pi * (outer**2 - radius**2) * length


def box(a, b, c, length_a, length_b, length_c):
    volume = length_a * length_b * length_c
    return volume * sinc(a * length_a / 2) * sinc(b * length_b / 2) * sinc(c * length_c / 2), volume


def egg(a, b, c, radius_equat_minor, radius_equat_major, radius_polar):
    volume = 4 / 3 * np.pi * radius_equat_minor * radius_equat_major * radius_polar
    x = np.sqrt((a * radius_equat_minor) ** 2 + (b * radius_equat_major) ** 2 + (c * radius_polar) ** 2)
    return volume * ball(x), volume


def gaussian(center, sigma, count):
    points = np.linspace(-3, 3, count) if count > 1 else np.zeros(1)
    weights = np.exp(-(points**2) / 2)
    return list(zip(center + sigma * points, weights / weights.sum(), strict=True))


def mesh_mean(shape, directions, sizes, cutoff):
    """For a contrast of 1. A direction is (a, b, c, its weights on the last axis, its weight for the cutoff)."""
    top = bottom = 0
    for (a, b, c, weights, jitter), *chosen in itertools.product(directions, *sizes.values()):
        weight = jitter * np.prod([each[1] for each in chosen])
        if weight > cutoff:
            amplitude, volume = shape(a, b, c, **{name: each[0] for name, each in zip(sizes, chosen, strict=True)})
            top, bottom = top + weight * amplitude**2 @ weights, bottom + weight * volume
    return 1e-4 * top / bottom


def octant(q, count=48):
    """Gauss-Legendre in both angles."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    theta, phi = (each.ravel() for each in np.meshgrid(*[(nodes + 1) * np.pi / 4] * 2))
    units = np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)
    return [(*(np.outer(q, unit) for unit in units), np.outer(weights, weights).ravel() * np.sin(theta) * np.pi / 8, 1)]
