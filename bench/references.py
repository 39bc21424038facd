"""Answers from NumPy alone and in float64, so that no check depends on a peer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def integrated(rates: Callable[..., Any], start: list[float], table: Any, times: Any) -> Any:
    """The last state for each row of constants, by a step of Radau IIA of order 5 between each two `times`."""
    nodes = np.array([0.4 - 0.06**0.5, 0.4 + 0.06**0.5, 1])[:, None]
    weights = nodes ** [1, 2, 3] / [1, 2, 3] @ np.linalg.inv(nodes ** [0, 1, 2])
    runs, size = len(table), len(start)

    def slopes(y: Any) -> Any:
        """The last two axes of `y` are the run and the state."""
        return np.stack(rates(0, np.moveaxis(y, -1, 0), table.T), -1)

    y = np.tile(np.array(start, float), (runs, 1))
    for step in np.diff(times):
        jacobian = slopes(y + 1e-30j * np.eye(size)[:, None]).imag / 1e-30
        coupling = np.einsum("st,jri->rsitj", step * weights, jacobian).reshape(runs, 3 * size, 3 * size)
        solver, stages = np.linalg.inv(np.eye(3 * size) - coupling), np.zeros((3, runs, size))
        for _ in range(8):
            residual = (np.tensordot(step * weights, slopes(y + stages), 1) - stages).swapaxes(0, 1)
            stages += (solver @ residual.reshape(runs, -1, 1)).reshape(runs, 3, size).swapaxes(0, 1)
        y = y + stages[2]
    return y


def exponential(matrix: Any) -> Any:
    """By scaling and squaring."""
    halvings = math.ceil(math.log2(abs(matrix).sum(0).max())) + 2
    terms = (np.linalg.matrix_power(matrix / 2**halvings, k) / math.factorial(k) for k in range(12))
    return np.linalg.matrix_power(sum(terms, np.zeros_like(matrix)), 2**halvings)


def blurred(image: Any, sigma: float, y: int, x: int) -> Any:
    """One pixel of a Gaussian blur that ends at 4 sigma and mirrors the edges."""
    taps = np.arange(-round(4 * sigma), round(4 * sigma) + 1)
    weights = np.exp(-0.5 * (taps / sigma) ** 2)
    rows, columns = (np.pad(np.arange(n), len(taps), "symmetric") for n in image.shape[:2])
    patch = image[np.ix_(rows[y + len(taps) + taps], columns[x + len(taps) + taps])]
    return np.einsum("i,j,ij...", weights, weights, patch) / weights.sum() ** 2


def spline(order: int, x: Any) -> Any:
    """The centered B-spline."""
    shifts = [np.maximum((order + 1) / 2 - abs(x) - k, 0) for k in range(order + 2)]
    terms = ((-1) ** k * math.comb(order + 1, k) * each**order for k, each in enumerate(shifts))
    return sum(terms) / math.factorial(order)


def interpolated(image: Any, order: int, y: float, x: float) -> float:
    """A periodic image's spline at one place. Pixels beyond 40 from it weigh less than 1e-14."""
    taps = np.arange(-40, 41)
    samples = spline(order, taps[:, None] - taps)
    rows, columns = ((math.floor(at) + taps) % n for at, n in zip((y, x), image.shape, strict=True))
    down, across = (np.linalg.solve(samples, spline(order, at % 1 - taps)) for at in (y, x))
    return float(down @ image[np.ix_(rows, columns)] @ across)
