"""Correlation by subsets, on patterns with known motions and on real photographs."""

import numpy as np
import pytest
from scipy import ndimage
from speckles import Speckle, skip_teams_on_pocl

ks = pytest.importorskip("kernsmith")
im, Status = ks.imaging, ks.imaging.Status
SPECKLE = Speckle((160, 200))
REFERENCE = SPECKLE.frame()
INNER = (15, 15, 185, 145)


def host(fields, *names):
    return [np.asarray(getattr(fields, name)) for name in names]


def centered(fields):
    x, y = host(fields, "x", "y")
    return x - 99.5, y - 79.5


def test_a_bent_field_and_its_strains(where, form):
    skip_teams_on_pocl(form)

    def motion(x, y):
        return 3 + 0.01 * x + 1e-4 * y**2, -6 + 0.5 * np.sin(x / 50) - 0.02 * y

    fields = im.SubsetCorrelator(REFERENCE, 25, 12, window=3, region=INNER, device=where).correlate(
        3 * SPECKLE.bent(motion) + 9
    )
    x, y = centered(fields)
    assert fields.u.shape == (9, 13)
    assert np.asarray(fields.converged).all()
    assert np.asarray(fields.correlation).min() > 0.999
    np.testing.assert_allclose(host(fields, "u", "v"), motion(x, y), atol=0.02)
    expected = [0.01 + 0 * x, -0.02 + 0 * x, (2e-4 * y + 0.01 * np.cos(x / 50)) / 2]
    np.testing.assert_allclose(
        np.array(host(fields, "exx", "eyy", "exy"))[:, 1:-1, 1:-1], np.array(expected)[:, 1:-1, 1:-1], atol=3e-4
    )


def test_points_that_fail_are_marked(device, random):
    reference, frame = REFERENCE.copy(), SPECKLE.frame(22.5)
    reference[:50, :50] = 100
    frame[100:, :85] = random.uniform(0, 255, (60, 85))
    mask = np.ones(SPECKLE.shape, bool)
    mask[:40, 90:130] = False
    fields = im.SubsetCorrelator(reference, 21, 10, mask=mask, device=device).correlate(frame)
    x, y, u, exx, status = host(fields, "x", "y", "u", "exx", "status")
    assert (status[(x < 30) & (y < 30)] == Status.NO_TEXTURE).all()
    assert (status[(x < 50) & (y > 112)] != Status.CONVERGED).all()
    assert (status[(x >= 90) & (x < 130) & (y < 40)] == Status.MASKED).all()
    assert (status[x > 180] != Status.CONVERGED).all()
    assert (status[(y > 62) & (y < 88) & (x < 160)] == Status.CONVERGED).all()
    np.testing.assert_array_equal(np.isnan([u, exx]), [status != 0] * 2)
    assert np.nanmax(np.abs(u - 22.5)) < 1


def test_matches_by_chance_are_not_believed(random):
    coarse, other = ndimage.gaussian_filter(random.normal(size=(2, 160, 200)), (0, 5, 5)).astype("f")
    status = np.asarray(im.SubsetCorrelator(coarse).correlate(other).status)
    assert (status == Status.ISOLATED).sum() > 10
    assert (status != Status.CONVERGED).all()


def test_a_regular_grid_keeps_its_period(random):
    def grid(u):
        return (
            50 * np.sin((SPECKLE.x - u) * np.pi / 6) * np.sin(SPECKLE.y * np.pi / 6)
            + random.normal(0, 2, SPECKLE.shape)
        ).astype("f")

    np.testing.assert_allclose(im.SubsetCorrelator(grid(0)).correlate(grid(1)).u, 1, atol=0.05)


def test_the_mask_follows_the_material_across_rebases():
    background, mask = Speckle(SPECKLE.shape, seed=1).frame(), np.abs(SPECKLE.x) > 25
    correlator = im.SubsetCorrelator(REFERENCE, mask=mask, region=INNER)
    for u in range(1, 6):
        fields = correlator.correlate(np.where(np.abs(SPECKLE.x - u) > 21, SPECKLE.frame(u), background))
        correlator.rebase()
    found, status = host(fields, "u", "status")
    np.testing.assert_allclose(found[status != Status.MASKED], 5, atol=0.01)


def test_a_plain_edge_fixes_nothing(random):
    def edge(shift):
        return (100 * np.tanh((SPECKLE.x + 0.3 * SPECKLE.y - shift) / 3) + random.normal(0, 2, SPECKLE.shape)).astype(
            "f"
        )

    assert not np.asarray(im.SubsetCorrelator(edge(0), 21, 5).correlate(edge(0.5)).converged).any()


def test_a_crack_parts_the_field():
    frame = np.where(SPECKLE.x < 0, SPECKLE.frame(-6), SPECKLE.frame(7, v=4))
    fields = im.SubsetCorrelator(REFERENCE, 21, 8, region=INNER).correlate(frame)
    (x, _), (u,) = centered(fields), host(fields, "u")
    np.testing.assert_allclose(u[np.abs(x) > 14], np.where(x < 0, -6, 7)[np.abs(x) > 14], atol=0.01)


def test_greens_strain_ignores_a_rotation_across_rebases():
    correlator = im.SubsetCorrelator(REFERENCE, 25, 15, strain="green", region=(60, 40, 140, 120))
    for angle in np.radians(np.arange(4, 41, 4)):
        gradient = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [1 + angle / 10, 1]
        (a, b), (c, d) = gradient - np.eye(2)
        fields = correlator.correlate(SPECKLE.frame(0, a, b, 0, c, d))
        correlator.rebase()
    x, y = centered(fields)
    np.testing.assert_allclose(host(fields, "u", "v"), [a * x + b * y, c * x + d * y], atol=0.02)
    for strain, expected in zip(
        host(fields, "exx", "eyy", "exy"), [((1 + angle / 10) ** 2 - 1) / 2, 0, 0], strict=True
    ):
        np.testing.assert_allclose(strain, expected, atol=5e-4)
    correlator.set_reference(REFERENCE)
    np.testing.assert_allclose(correlator.correlate(SPECKLE.frame(1.5)).u, 1.5, atol=0.005)


def test_the_real_tensile_pair(data_dir):
    correlator = im.SubsetCorrelator(data_dir / "images/ut_151.png", 41, 20, region=(340, 625, 500, 1425))
    y, v, exx, eyy = host(correlator.correlate(data_dir / "images/ut_160.png"), "y", "v", "exx", "eyy")
    assert np.mean(v - 0.01004 * (y - 1024.5)) == pytest.approx(-7.834, abs=0.05)
    assert [exx.mean(), eyy.mean()] == pytest.approx([-0.0053, 0.01004], abs=5e-4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": 20}, "odd number"),
        ({"step": 0}, "step is 0"),
        ({"window": 4}, "window is 4"),
        ({"strain": "true"}, "green"),
        ({"region": (0, 0, 20, 90)}, "too small for a subset of 31"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ks.ArgumentError, match=words):
        im.SubsetCorrelator(REFERENCE, **options)
