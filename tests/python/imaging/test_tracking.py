"""Corners against their rule in NumPy, features against their formula, and tracks against known motions."""

import numpy as np
import pytest
from scipy import ndimage
from speckles import Speckle, skip_teams_on_pocl

ks = pytest.importorskip("kernsmith")
im = ks.imaging


def first_corner(frame, background):
    wide = np.pad(frame.astype("d"), 2, constant_values=np.nan)

    def same(down, right):
        return np.roll(wide, (-down, -right), (0, 1))[2:-2, 2:-2] == frame

    found = same(1, 0) & same(2, 0) & same(0, 1) & same(0, 2) & ~same(-1, 0) & ~same(0, -1) & (frame != background)
    return np.argwhere(found)[0, ::-1].tolist() if found.any() else [-1, -1]


def test_corners_follow_their_rule(device, random):
    frames = random.integers(0, 3, (300, 9, 13), "i4")
    expected = [first_corner(frame, 1) for frame in frames]
    assert 50 < expected.count([-1, -1]) < 290
    assert np.asarray(im.corners(frames, 1, device=device).positions).tolist() == expected


def test_moves_are_counted_over_gaps():
    places = [(5, 5), (6, 5), (9, 5), None, (9, 2), (8, 3), (8, 3), (0, 0)]
    frames = np.full((len(places), 20, 24, 3), [0, 0, 7], "u1")
    for frame, place in zip(frames, places, strict=True):
        if place:
            frame[place[1] : place[1] + 4, place[0] : place[0] + 4] = [200, 0, 7]
    found = im.corners(frames)
    assert np.asarray(found.positions).tolist() == [list(place or (-1, -1)) for place in places]
    assert found[1:] == (2, 2, 2, 1, 7)
    with pytest.raises(ks.ArgumentError, match="expected integers"):
        im.corners(frames[..., 0] / 2)


def test_features_are_the_strongest_peaks_of_the_smaller_eigenvalue(device):
    image = Speckle((90, 120)).frame().astype("d")
    gx, gy = (ndimage.sobel(image, axis, mode="mirror") for axis in (1, 0))
    a, b, c = (ndimage.uniform_filter(each, 3, mode="mirror") for each in (gx * gx, gx * gy, gy * gy))
    score = (a + c) / 2 - np.hypot((a - c) / 2, b)
    peaks = np.argwhere((score == ndimage.maximum_filter(score, 3))[1:-1, 1:-1]) + 1
    expected = []
    for y, x in sorted(peaks.tolist(), key=lambda peak: -score[tuple(peak)]):
        if all(np.hypot(x - other[0], y - other[1]) >= 8 for other in expected):
            expected.append([x, y])
    assert np.asarray(im.find_features(image.astype("f"), 30, min_distance=8, device=device)).tolist() == expected[:30]


@pytest.mark.parametrize("noise", [1])
@pytest.mark.sampled(noise=[])
def test_points_are_tracked_until_they_leave(where, form, random, noise):
    skip_teams_on_pocl(form)
    speckle = Speckle((120, 160))
    frames = [
        speckle.frame(7.3 * k, 0.002 * k, 0, -1.1 * k) + random.normal(0, noise, (120, 160)).astype("f")
        for k in range(6)
    ]
    start = np.array([[30.5, 40.25], [80, 60], [100, 95], [145, 60]])
    points, _, status = map(np.asarray, im.track(frames, start, device=where))
    steps = np.arange(6)[:, None]
    expected = np.dstack([start[:, 0] + steps * (7.3 + 0.002 * (start[:, 0] - 79.5)), start[:, 1] - 1.1 * steps])
    np.testing.assert_allclose(points[:, :3], expected[:, :3], atol=0.1)
    assert (status[:, :3] == 0).all()
    assert status[0, 3] == 0
    assert (status[3:, 3] != 0).all()
    assert np.isnan(points[3:, 3]).all()


def test_a_dark_or_strange_frame_loses_no_points():
    speckle = Speckle((120, 160))
    tracker = im.Tracker(speckle.frame(), im.find_features(speckle.frame(), 40, region=(25, 25, 135, 95)))
    for frame in (np.zeros((120, 160), "f"), Speckle((120, 160), seed=1).frame()):
        assert np.isnan(np.asarray(tracker.track(frame).points)).all()
    np.testing.assert_allclose(
        tracker.track(speckle.frame(2, v=3)).points, np.add(np.asarray(tracker.start), [2, 3]), atol=0.01
    )
    with pytest.raises(ks.ArgumentError, match="point 1 is at x = 160"):
        im.Tracker(speckle.frame(), [[5, 5], [160, 5]])
