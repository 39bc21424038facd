"""Pansharpening and global correlation, composed of the calls of CuPy or of NumPy and scipy, which `xp` stands for."""

from typing import Any

import numpy as np


def doubled(xp: Any, bands: Any, axis: int) -> Any:
    """Keys' cubic convolution, a quarter of a pixel before and after each center."""
    weights, count = [-0.0234375, 0.2265625, 0.8671875, -0.0703125], bands.shape[axis]
    padded = xp.pad(bands, [(2, 2) if each == axis else (0, 0) for each in range(3)], mode="edge")
    taps = [padded[(slice(None),) * axis + (slice(k, k + count),)] for k in range(5)]

    def weighted(a: Any, b: Any, c: Any, d: Any) -> Any:
        return weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d

    combine = xp.fuse(weighted) if hasattr(xp, "fuse") else weighted
    halves = xp.stack([combine(*taps[:4]), combine(*taps[:0:-1])], axis + 1)
    return halves.reshape([2 * size if each == axis else size for each, size in enumerate(bands.shape)])


def pansharpen(xp: Any, bands: Any, pan: Any) -> Any:
    fine = bands.astype("f", copy=False)
    if bands.shape[1:] != pan.shape:
        fine = doubled(xp, doubled(xp, fine, 2), 1)
    values, sharp = fine.reshape(len(fine), -1), pan.astype("f", copy=False).ravel()
    # Whole reductions and dot products are the peer's quickest; those along an axis take far longer.
    centered = values - xp.stack([band.mean() for band in values])[:, None]
    sharp = sharp - sharp.mean()
    pairs = [(i, j) for i in range(len(values)) for j in range(i + 1)]
    sums = xp.stack([xp.dot(centered[i], centered[j]) for i, j in pairs] + [xp.dot(sharp, sharp)]).tolist()
    products = np.zeros((len(values), len(values)))
    products[tuple(np.transpose(pairs))] = sums[:-1]
    variances, axes = np.linalg.eigh(products)
    axis = xp.asarray(axes[:, -1], "f")
    first = axis @ centered
    sign = float(xp.sign(xp.dot(first, sharp)))
    detail = sign * float(np.sqrt(variances[-1] / sums[-1])) * sharp - first
    result = (values + axis[:, None] * detail).reshape(fine.shape)
    if bands.dtype.kind == "f":
        return result
    return xp.rint(result, out=result).clip(0, np.iinfo(bands.dtype).max).astype(bands.dtype)


class Correlator:
    """Gauss and Newton's iteration for an affine motion, a gain and a bias, with kernsmith's levels and tolerances."""

    def __init__(self, xp: Any, ndimage: Any, reference: Any) -> None:
        self.xp, self.ndimage, self.motion = xp, ndimage, np.zeros((2, 3))
        self.half = (len(reference) - 1) / 2
        self.levels = []
        for level, image in enumerate(self.pyramid(reference.astype("f"))):
            inner = (slice(len(image) // 20, len(image) - len(image) // 20),) * 2
            y, x = (each[inner].ravel() for each in xp.indices(image.shape, "f"))
            basis = xp.stack([xp.ones_like(x), x * 2**level / self.half - 1, y * 2**level / self.half - 1])
            source = ndimage.spline_filter(image, output="f") if level == 0 else image
            slopes = [self.slope(source, axis, level)[inner].ravel() for axis in (1, 0)]
            known = image[inner].ravel()
            terms = xp.vstack([basis[0], known - known.mean(), slopes[0] * basis, slopes[1] * basis])
            solver = np.linalg.inv(np.array((terms.astype("d") @ terms.T.astype("d")).tolist()))
            self.levels.append((xp.stack([y, x]), basis, terms, solver))

    def slope(self, image: Any, axis: int, level: int) -> Any:
        if level > 0:
            return self.ndimage.correlate1d(image, self.xp.asarray([1, -8, 0, 8, -1], "f") / 12, axis)
        across = self.ndimage.correlate1d(image, self.xp.asarray([1, 4, 1], "f") / 6, 1 - axis)
        return self.ndimage.correlate1d(across, self.xp.asarray([-0.5, 0, 0.5], "f"), axis)

    def pyramid(self, image: Any) -> list[Any]:
        images, taps = [image], self.xp.asarray([1, 8, 23, 32, 23, 8, 1], "f") / 96
        for _ in range(4):
            rows = self.ndimage.correlate1d(images[-1], taps, 0)[::2]
            images.append(self.xp.ascontiguousarray(self.ndimage.correlate1d(rows, taps, 1)[:, ::2]))
        return images

    def correlate(self, frame: Any) -> Any:
        images = self.pyramid(frame.astype("f"))
        images[0] = self.ndimage.spline_filter(images[0], output="f")
        for level in range(4, -1, -1):
            places, basis, terms, solver = self.levels[level]
            for _ in range(12 if level else 50):
                moved = places + self.xp.asarray(self.motion[::-1] / 2**level, "f") @ basis
                order = 1 if level else 3
                samples = self.ndimage.map_coordinates(
                    images[level], moved, order=order, prefilter=False, mode="mirror"
                )
                solution = solver @ (terms @ (samples - 128)).tolist()
                step = solution[2:].reshape(2, 3) / solution[1]
                self.motion -= step * 2**level
                if abs(step).sum(1).max() < (0.03 if level else 1e-3):
                    break
        return self.motion / [1, self.half, self.half]
