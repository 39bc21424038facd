"""The gradient of a 3-D field by fourth-order compact differences: one tridiagonal solve along each axis.

Inside, f'[i-1] / 4 + f'[i] + f'[i+1] / 4 = 3 (f[i+1] - f[i-1]) / (4 h). At an end, to third order,
f'[0] + 2 f'[1] = (-5 f[0] + 4 f[1] + f[2]) / (2 h).
"""

import sys

import kernsmith as ks


def derivative(field: ks.Array, axis: int, spacing: float, matrix: ks.linalg.Tridiagonal) -> ks.Array:
    result = ks.empty_like(field)
    f, side = ks.moveaxis(field, axis, 0), ks.moveaxis(result, axis, 0)
    side[1:-1] = 0.75 / spacing * (f[2:] - f[:-2])
    side[0] = 0.5 / spacing * (-5 * f[0] + 4 * f[1] + f[2])
    side[-1] = -0.5 / spacing * (-5 * f[-1] + 4 * f[-2] + f[-3])
    return matrix.solve(result, axis, in_place=True)


for n in map(int, sys.argv[1:] or ["64", "128"]):
    line = ks.linspace(0, 1, n, dtype="float64")
    phase = 2 * line[:, None, None] + 3 * line[:, None] + 5 * line
    matrix = ks.linalg.Tridiagonal(n, (1, 2, 0.25, 1, 0.25, 2, 1))
    gradient = [derivative(ks.sin(phase), axis, 1 / (n - 1), matrix) for axis in range(3)]
    errors = [abs(each - k * ks.cos(phase)).max().item() for each, k in zip(gradient, (2, 3, 5), strict=True)]
    print(f"{n}^3, largest errors:", *(f"{each:.3g}" for each in errors))
