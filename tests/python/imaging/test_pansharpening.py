"""Pansharpening against a rotation to principal axes in NumPy, and on a real scene."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

ks = pytest.importorskip("kernsmith")
im = ks.imaging


def keys_matrix(places, count):
    taps = np.floor(places).astype(int)[:, None] + np.arange(-1, 3)
    t = np.abs(places[:, None] - taps)
    weights = np.where(t <= 1, 1.5 * t**3 - 2.5 * t**2 + 1, -0.5 * t**3 + 2.5 * t**2 - 4 * t + 2)
    matrix = np.zeros((len(places), count))
    np.add.at(matrix, (np.arange(len(places))[:, None], taps.clip(0, count - 1)), weights)
    return matrix


def upsampled(bands, shape, ratio, offset=None):
    offset = offset or [(1 / ratio - 1) / 2] * 2
    down, across = (keys_matrix(offset[k] + np.arange(shape[k]) / ratio, bands.shape[k + 1]) for k in (0, 1))
    return down @ bands @ across.T


def substituted(fine, pan):
    """Rotates, puts the matched pan band in the first place, and rotates back."""
    present = np.isfinite(fine).all(0) & np.isfinite(pan)
    values, sharp = fine[:, present].astype("d"), pan[present].astype("d")
    axes = np.linalg.eigh(np.atleast_2d(np.cov(values)))[1][:, ::-1]
    scores = axes.T @ (values - values.mean(1, keepdims=True))
    scores[0] = np.sign(np.corrcoef(scores[0], sharp)[0, 1]) * (sharp - sharp.mean()) * scores[0].std() / sharp.std()
    result = np.full(fine.shape, np.nan)
    result[:, present] = axes @ scores + values.mean(1, keepdims=True)
    return result


def scene(random, count, shape, ratio):
    """Bands, a pan band, and the sharp bands that they were made of."""
    ground = ndimage.gaussian_filter(random.normal(size=np.multiply(shape, ratio)), 2) * 3000
    truth = np.array([random.uniform(4000, 9000) + random.uniform(0.5, 1.5) * ground for _ in range(count)])
    truth += ndimage.gaussian_filter(random.normal(size=truth.shape), (0, 4, 4)) * 500
    return truth.reshape(count, shape[0], ratio, shape[1], ratio).mean((2, 4)), truth.mean(0) / 2 + 100, truth


@pytest.mark.parametrize(
    ("count", "ratio", "dtype"), [(3, 2, "f"), (4, 1, "f"), (1, 3, "d"), (8, 4, "u2"), (11, 2, "f")]
)
@pytest.mark.sampled(count=[3])
def test_any_number_of_bands(where, random, count, ratio, dtype):
    bands, pan = (each.astype(dtype) for each in scene(random, count, (37, 141), ratio)[:2])
    expected = substituted(upsampled(bands, pan.shape, ratio), pan)
    tolerance = {"f": 1e-5 * expected.max(), "d": 1e-7, "u2": 0.52}[dtype]
    result = im.pansharpen(bands, pan, device=where)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance)
    last = im.pansharpen(bands.transpose(1, 2, 0), pan, device=where)
    np.testing.assert_allclose(last, expected.transpose(1, 2, 0), rtol=0, atol=tolerance)


def test_it_is_nearer_the_truth_than_upsampling(random):
    bands, pan, truth = scene(random, 4, (40, 40), 4)
    error = np.asarray(im.pansharpen(list(bands.astype("f")), pan.astype("f"))) - truth
    assert error.std() < 0.6 * (upsampled(bands, pan.shape, 4) - truth).std()


def test_bright_pixels_are_clipped_and_never_become_nodata(random):
    bands, pan, _ = scene(random, 3, (30, 30), 2)
    bands = np.clip(128 + (bands - bands.mean((1, 2), keepdims=True)) / 4, 1, 255).astype("u1")
    expected = substituted(upsampled(bands, pan.shape, 2), pan.astype("f"))
    assert expected.max() > 260
    assert expected.min() < -5
    np.testing.assert_allclose(im.pansharpen(bands, pan.astype("f"), nodata=0), expected.clip(1, 255), atol=0.51)


@pytest.mark.parametrize("count", [3, 9])
def test_missing_pixels_count_for_nothing(random, count):
    bands, pan = (each.astype("f") for each in scene(random, count, (50, 60), 1)[:2])
    bands[1, :20, :25], pan[30:, 40:], pan[3, 50] = np.nan, np.nan, np.inf
    expected = substituted(bands, pan)
    np.testing.assert_allclose(im.pansharpen(bands, pan), expected, rtol=1e-5)
    marked = im.pansharpen(
        np.nan_to_num(bands, nan=-9999), np.nan_to_num(pan, nan=0, posinf=0), nodata=-9999, pan_nodata=0
    )
    np.testing.assert_allclose(marked, np.nan_to_num(expected, nan=-9999), rtol=1e-5)


def test_a_gap_does_not_bleed_into_its_neighbors(random):
    bands, pan = (each.astype("f") for each in scene(random, 3, (40, 40), 2)[:2])
    whole = np.asarray(im.pansharpen(bands, pan))
    bands[:, 10:13, 20:22] = 0
    result = np.asarray(im.pansharpen(bands, pan, nodata=0))
    gap = np.zeros(result.shape, bool)
    gap[:, 20:26, 40:44] = True
    np.testing.assert_array_equal(result == 0, gap)
    np.testing.assert_allclose(result[~gap], whole[~gap], rtol=0.01)


def write_geotiff(path, image, corner, size, nodata=None, system=32632, is_point=False, **options):
    keys = [1, 1, 0, 2, 1025, 0, 1, 1 + is_point, 3072, 0, 1, system]
    tags = [(33550, "d", 3, (size, size, 0)), (33922, "d", 6, (0, 0, 0, *corner, 0)), (34735, "H", len(keys), keys)]
    tags += [] if nodata is None else [(42113, "s", 0, str(nodata))]
    tifffile.imwrite(path, image, photometric="minisblack", extratags=tags, **options)
    return path


@pytest.mark.usefixtures("libtiff")
def test_a_scene_is_streamed_without_seams(tmp_path, random):
    bands, pan = (each.astype("u2") for each in scene(random, 3, (70, 50), 2)[:2])
    bands[:, :9, :7], pan = 0, np.roll(pan, (-6, -2), (0, 1))
    paths = [
        write_geotiff(tmp_path / f"{k}.tif", bands[k], (1000, 9000), 30, 0, tile=(16, 32), compression="zlib")
        for k in range(3)
    ]
    # The first pan pixel's center is 3.25 band pixels down and 1.25 across from their corner.
    write_geotiff(tmp_path / "pan.tif", pan, (1037.5, 8902.5), 15, 0, is_point=True, rowsperstrip=7)
    whole = np.asarray(im.pansharpen(bands, pan, ratio=2, offset=(2.75, 0.75), nodata=0)).transpose(1, 2, 0)
    assert (whole[-5:] == 0).all()
    stacked = write_geotiff(tmp_path / "all.tif", bands, (1000, 9000), 30, 0, planarconfig="separate")
    for given, options in [
        (paths, {"piece_bytes": 1}),
        (stacked, {"piece_bytes": 9000, "compress": True}),
        (paths, {}),
    ]:
        parts = []
        im.pansharpen_files(
            given,
            tmp_path / "pan.tif",
            tmp_path / "out.tif",
            progress=lambda done, total, parts=parts: parts.append(done / total),
            **options,
        )
        assert parts == sorted(parts)
        assert parts[-1] == 1
        with tifffile.TiffFile(tmp_path / "out.tif") as ours, tifffile.TiffFile(tmp_path / "pan.tif") as theirs:
            assert np.abs(ours.asarray().astype(int) - whole).max() <= 1
            assert ours.geotiff_metadata == theirs.geotiff_metadata
            assert ours.pages[0].tags[42113].value == "0"


@pytest.mark.unsanitized
def test_a_longer_scene_takes_no_more_memory(python, random):
    python.write(
        "peak.py",
        "import kernsmith as ks\n"
        "ks.imaging.pansharpen_files(['a.tif'] * 3, 'pan.tif', 'out.tif', piece_bytes=1 << 20, device='cpu')\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])",
    )
    peaks = []
    for rows in (500, 500, 8000):
        band = random.integers(1, 9000, (rows, 500), "u2")
        tifffile.imwrite(python.path / "a.tif", band)
        tifffile.imwrite(python.path / "pan.tif", band.repeat(2, 0).repeat(2, 1))
        peaks.append(int(python.run("python3 peak.py").stdout))
    # In kilobytes. The long scene's pan band alone has 32,000, and its result 96,000.
    assert peaks[2] < peaks[1] + 16_000


@pytest.mark.usefixtures("libtiff")
def test_alpha_and_gdals_mask_mark_missing_pixels(tmp_path, random):
    bands, pan = (each.astype("u2") for each in scene(random, 3, (30, 40), 2)[:2])
    bands[:, :11, 5:20] = 0
    expected, present = np.asarray(im.pansharpen(bands, pan, nodata=0)).transpose(1, 2, 0), bands[0] > 0
    colors = np.maximum(bands, 77).transpose(1, 2, 0)
    tifffile.imwrite(tmp_path / "pan.tif", pan)
    tifffile.imwrite(tmp_path / "alpha.tif", np.dstack([colors, present * np.uint16(65535)]), photometric="rgb")
    with tifffile.TiffWriter(tmp_path / "mask.tif") as file:
        file.write(colors, photometric="rgb")
        file.write(present, photometric="mask", subfiletype=4)
    for name in ("alpha.tif", "mask.tif"):
        im.pansharpen_files(tmp_path / name, tmp_path / "pan.tif", tmp_path / "out.npy", piece_bytes=9000)
        np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected / 1.0, atol=1)
    with pytest.warns(ks.KernsmithWarning, match="uint8 clips most of it"):
        im.pansharpen(bands, pan, nodata=0, dtype="u1")


@pytest.mark.filterwarnings("ignore:the pan band")
@pytest.mark.usefixtures("libtiff")
def test_files_that_do_not_fit_are_refused(tmp_path, random):
    bands, pan = (each.astype("u2") for each in scene(random, 2, (20, 20), 2)[:2])
    first, result = write_geotiff(tmp_path / "a.tif", bands[0], (0, 0), 30), tmp_path / "out.tif"
    fine = write_geotiff(tmp_path / "pan.tif", pan, (0, 0), 15)
    for words, image, corner, options in [
        ("different grids", bands[1], (30, 0), {}),
        ("EPSG:32633 and EPSG:32632", bands[1], (0, 0), {"system": 32633}),
        ("one type and size", bands[1, 1:], (0, 0), {}),
        ("with 0 and none", bands[1], (0, 0), {"nodata": 0}),
    ]:
        with pytest.raises(ks.ArgumentError, match=words):
            im.pansharpen_files([first, write_geotiff(tmp_path / "b.tif", image, corner, 30, **options)], fine, result)
    with pytest.raises(ks.ArgumentError, match="does not overlap"):
        im.pansharpen_files(first, write_geotiff(tmp_path / "far.tif", pan, (9000, 0), 15), result)
    with pytest.raises(ks.ArgumentError, match="finer grid"):
        im.pansharpen_files(fine, first, result)
    with pytest.raises(ks.ArgumentError, match="which is an input"):
        im.pansharpen_files(first, fine, fine)
    with pytest.raises(ZeroDivisionError):
        im.pansharpen_files(
            first, fine, result, piece_bytes=500, progress=lambda done, total: done / total < 0.7 or 1 / 0
        )
    assert {path.name for path in tmp_path.iterdir()} == {"a.tif", "b.tif", "far.tif", "pan.tif"}


@pytest.mark.usefixtures("libtiff")
def test_the_landsat_scene(device, data_dir, tmp_path):
    blue, green, red, infrared, pan = (data_dir / f"images/LC08_195025_20130707_B{k}.TIF" for k in (2, 3, 4, 5, 8))
    bands, sharp = np.array([ks.load(path) for path in (blue, green, red)]), np.asarray(ks.load(pan))
    coarse = im.principal_components(bands, bands[0], device=device)
    np.testing.assert_allclose(coarse.means, [9710.885, 8977.344, 8367.937], atol=1e-3)
    np.testing.assert_allclose(coarse.variances, [2150516.1, 55134.3, 20843.2], rtol=1e-5)
    np.testing.assert_allclose(coarse.axis, [0.45882, 0.51643, 0.72304], atol=1e-5)
    found = im.pansharpen_files([blue, green, red], pan, tmp_path / "out.tif", device=device)
    assert [found.pan_mean, found.pan_deviation, found.correlation] == pytest.approx(
        [8708.585, 1042.045, 0.887], abs=5e-3
    )
    expected = substituted(upsampled(bands, sharp.shape, 2, (0, -0.5)), sharp)
    np.testing.assert_allclose(tifffile.imread(tmp_path / "out.tif"), expected.transpose(1, 2, 0), atol=0.52)
    with pytest.warns(ks.KernsmithWarning, match="is only 0.3"):
        im.pansharpen_files([blue, green, red, infrared], pan, tmp_path / "out.npy", device=device)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda bands, pan: (bands, 0 * pan + 5), "5 everywhere"),
        (lambda bands, pan: (bands, pan[:20]), "do not cover the same ground"),
        (lambda bands, pan: (bands[0], pan), "expected real numbers of"),
        (lambda bands, pan: (bands * np.nan, pan), "0 pixels in common"),
        (lambda bands, pan: (["a.tif"], "b.tif"), "pansharpen_files takes paths"),
    ],
)
def test_bad_input_is_named(random, change, words):
    with pytest.raises(ks.ArgumentError, match=words):
        im.pansharpen(*change(*(each.astype("f") for each in scene(random, 3, (20, 20), 2)[:2])))
