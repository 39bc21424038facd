"""Global correlation, on patterns with known motions and on real photographs."""

import numpy as np
import pytest
from speckles import Speckle, assert_motion, figures

ks = pytest.importorskip("kernsmith")
im = ks.imaging
SPECKLE = Speckle((200, 260))
REFERENCE = SPECKLE.frame()


@pytest.mark.parametrize("order", [3, 5])
@pytest.mark.sampled(order=[3])
def test_random_affine_motions_under_any_lighting(where, random, order):
    correlator = im.Correlator(REFERENCE, order=order, device=where)
    for _ in range(4):
        motion = random.uniform(-1, 1, 6) * ([5, 0.02, 0.02] * 2)
        found = correlator.correlate(random.uniform(0.1, 9) * SPECKLE.frame(*motion) + random.uniform(-500, 500))
        assert_motion(found, motion)
        assert found.correlation > 0.999
        np.testing.assert_allclose(found.parameters, motion[[0, 3, 1, 5, 2, 4]] * [1, 1, 100, 100, 100, 100], atol=5e-3)


def test_named_fields_have_their_units():
    turn = np.radians(0.5)
    frame = SPECKLE.frame(1.5, 0.01, turn + 0.003, -2, -turn + 0.003, 0.01)
    (found,) = im.correlate(REFERENCE, [frame], fields=["x", "y", "r", "z", "exy2"])
    np.testing.assert_allclose(found.parameters, [1.5, -2, 0.5, 1, 0.3], atol=2e-3)
    (found,) = im.correlate(REFERENCE, [SPECKLE.frame(v=0.25)], fields=["y"])
    assert figures(found) == [0, 0, 0, pytest.approx(0.25, abs=0.003), 0, 0]


@pytest.mark.parametrize("named", [None, ["x", "y"]])
@pytest.mark.sampled(named=[])
def test_a_basis_of_ones_own(where, named):
    def fields(x, y):
        return np.array([[0 * x, (x / 130) ** 2], [1e3 * np.sin(y / 40), 0 * x]])

    shift = np.reshape([3, -1] if named else [0, 0], (2, 1, 1))

    def motion(x, y):
        return np.tensordot([2.5, -1e-3], fields(x, y), 1) + shift

    correlator = im.Correlator(REFERENCE, fields=named, basis=fields(SPECKLE.x, SPECKLE.y), device=where)
    np.testing.assert_allclose(correlator.correlate(SPECKLE.bent(motion)).parameters[-2:], [2.5, -1e-3], rtol=2e-3)
    np.testing.assert_allclose(correlator.displacement(), motion(SPECKLE.x, SPECKLE.y), atol=0.01)


def test_a_mask_or_a_region_leaves_out_the_background():
    motion, frame = [4.3, 0.01, 0, -2.2, 0, -0.02], REFERENCE.copy()
    frame[40:160, 30:140] = SPECKLE.frame(*motion)[40:160, 30:140]
    mask = np.hypot(SPECKLE.x + 48, SPECKLE.y) < 42
    for support in [{"mask": mask}, {"region": (40, 55, 120, 150)}, {"mask": 255 * np.dstack([mask] * 3).astype("u1")}]:
        assert_motion(im.Correlator(REFERENCE, **support).correlate(frame), motion, strain=5e-5)


def test_each_frame_starts_from_the_last(device):
    correlator = im.Correlator(REFERENCE, region=(80, 50, 180, 150), device=device)
    for angle in np.radians(np.arange(5, 61, 5)):
        motion = [0, np.cos(angle) - 1, -np.sin(angle), 0, np.sin(angle), np.cos(angle) - 1]
        assert_motion(correlator.correlate(SPECKLE.frame(*motion)), motion)


def test_a_jump_is_found_and_pixels_may_leave(where):
    motion = [70.4, 0.004, 0, -45.7, 0, -0.003]
    found = im.Correlator(REFERENCE, device=where).correlate(SPECKLE.frame(*motion))
    assert_motion(found, motion)
    assert found.coverage == pytest.approx((260 - 13 - 72) * (200 - 10 - 47) / (234 * 180), abs=0.02)


def test_a_bad_frame_is_marked_and_the_run_goes_on(device, random):
    correlator = im.Correlator(REFERENCE, device=device)
    bad = [random.random(REFERENCE.shape), 0 * REFERENCE, np.nan * REFERENCE, 255 - REFERENCE]
    for frame in [*bad, Speckle(SPECKLE.shape, seed=1).frame()]:
        found = correlator.correlate(frame.astype("f"))
        assert not found.converged
        assert np.isnan(figures(found) + found.parameters).all()
    assert np.isnan(np.asarray(correlator.displacement().dx)).all()
    with pytest.raises(ks.ArgumentError, match="did not converge"):
        correlator.rebase()
    assert_motion(correlator.correlate(SPECKLE.frame(2.5)), [2.5, 0, 0, 0, 0, 0])
    hasty = im.Correlator(REFERENCE, max_iterations=1, levels=1, device=device).correlate(SPECKLE.frame(0.5))
    assert (hasty.status, np.isnan(hasty.u)) == (im.Status.NOT_CONVERGED, True)


def test_hot_pixels_do_not_hold_the_motion_back():
    reference, frame = REFERENCE.copy(), SPECKLE.frame(2.3)
    reference[30:170:20, 77] = frame[30:170:20, 77] = 9000
    with pytest.warns(ks.KernsmithWarning, match="7 hot or dead pixels, the first at x = 77, y = 30"):
        assert_motion(im.correlate(reference, [frame])[0], [2.3, 0, 0, 0, 0, 0])


def test_the_reference_can_be_replaced_or_rebased():
    other, region = Speckle(SPECKLE.shape, seed=1), (50, 40, 210, 160)
    correlator = im.Correlator(other.frame(), region=region)
    correlator.set_reference(REFERENCE)
    # The pattern fades into another as it stretches.
    for part in np.linspace(0.125, 1, 8):
        motion = part * np.array([12, 0.2, 0.03, -6, 0, -0.08])
        found = correlator.correlate(
            np.cos(part * 1.5) * SPECKLE.frame(*motion) + np.sin(part * 1.5) * other.frame(*motion)
        )
        assert_motion(found, motion, pixels=0.2, strain=4e-3)
        correlator.rebase()
    assert not im.correlate(REFERENCE, [other.frame(*motion)], region=region)[0].converged


def test_the_real_tensile_pair(device, data_dir):
    folder = data_dir / "images"
    (found,) = im.correlate(folder / "ut_151.png", folder / "ut_160.png", region=(340, 625, 500, 1425), device=device)
    np.testing.assert_allclose([found.u, found.v], [0.066, -7.834], atol=0.05)
    np.testing.assert_allclose([found.du_dx, found.dv_dy], [-0.0053, 0.01004], atol=2e-4)
    assert found.correlation == pytest.approx(0.984, abs=2e-3)


def test_the_speckle_patterns(device, data_dir):
    reference, tension, translation = sorted((data_dir / "images").glob("Pattern_1*.bmp"))
    found = im.correlate(reference, [translation, tension], region=(60, 60, 441, 441), device=device)
    assert_motion(found[0], [7.085, 0, 0, 7.085, 0, 0], pixels=0.003)
    assert_motion(found[1], [5, 0.02, 0, 0, 0, -0.01], pixels=0.003)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"region": (0, 0, 300, 100)}, "x1 <= 260"),
        ({"region": (0, 0, 30)}, "has 3 numbers"),
        ({"mask": np.zeros((200, 260), bool)}, "leaves no pixel"),
        ({"mask": np.ones((260, 200), bool)}, "the mask has shape"),
        ({"fields": ["x", "w"]}, "'w' is not one of"),
        ({"fields": ["exx", "eyy", "z"]}, "'z' is a combination"),
        ({"basis": np.ones((2, 200, 260))}, r"expected \(count, 2, 200, 260\)"),
        ({"levels": 9}, "too small for 9 levels"),
        ({"reference": np.full((200, 260), 9, "f")}, "no contrast"),
        ({"reference": np.sin(SPECKLE.x / 3).astype("f")}, "to tell the field 'y'"),
        ({"frames": [REFERENCE.T]}, "expected the reference's"),
        ({"frames": REFERENCE}, "expected a stack of images, or a list"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ks.ArgumentError, match=words):
        im.correlate(**({"reference": REFERENCE, "frames": [REFERENCE]} | options))
