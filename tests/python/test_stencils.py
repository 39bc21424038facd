"""Stencils against scipy.ndimage.correlate."""

import numpy as np
import pytest
import scipy.ndimage


@pytest.mark.parametrize(
    ("mode", "shapes"),
    [
        ("wrap", [(37, 9, 70), (2, 1, 3)]),
        ("nearest", [(40_000,), (1,)]),
        ("reflect", [(45, 300), (2, 1)]),
        ("constant", [(21, 5, 67), (1, 2, 1)]),
        ("mirror", [(300, 7), (1, 2)]),
        ("skip", [(23, 11, 70), (6, 30, 30)]),
    ],
)
def test_boundaries(work, form, random, mode, shapes):
    device, work.env["KERNSMITH_TEST_GPU_FORMS"] = form
    rank = len(shapes[0])
    weights = np.zeros((7,) * rank)
    offsets = [(-3,) * rank, (3,) * rank, *(tuple(each) for each in random.integers(-2, 3, (6, rank)).tolist())]
    terms = []
    for offset, weight in zip(offsets, random.random(8).tolist(), strict=True):
        weights[tuple(3 + each for each in offset)] += weight
        terms.append(f"{weight} * u({', '.join(map(str, offset))})")
    statement = f"out({', '.join('0' * rank)}) = {' + '.join(terms)};"
    for shape in shapes:
        u = random.random(shape)
        np.save(work.path / "u.npy", u)
        work.run(f"test_stencil {device} '{statement}' u.npy out.npy {mode}")
        expected = scipy.ndimage.correlate(u, weights, mode="wrap" if mode == "skip" else mode, cval=0.5)
        if mode == "skip":
            inside = (slice(3, -3),) * rank
            expected, whole = np.full(shape, -1.0), expected
            expected[inside] = whole[inside]
        np.testing.assert_allclose(np.load(work.path / "out.npy"), expected, rtol=1e-13)
