"""Warps against scipy, and lensing against waves whose lensed form is known."""

import numpy as np
import pytest
from scipy import ndimage

ks = pytest.importorskip("kernsmith")
im = ks.imaging
MODES = ["wrap", "reflect", "mirror", "nearest", "constant", "grid-constant"]


def sampled(image, dx, dy, order=3, mode="wrap", **options):
    """scipy's own prefilter is inexact at a reflecting or padded edge, so it gets the image with a wide margin."""
    rows, columns = np.indices(image.shape) + np.array(np.broadcast_arrays(dy, dx, image)[:2], "d")
    padding = {"reflect": "symmetric", "nearest": "edge", "grid-constant": "constant"}.get(mode)
    if padding is None:
        mode = "grid-wrap" if mode == "wrap" else mode
        return ndimage.map_coordinates(image.astype("d"), [rows, columns], order=order, mode=mode, **options)
    fill = {"constant_values": options["cval"]} if padding == "constant" else {}
    wide = np.pad(image.astype("d"), 100, padding, **fill)
    return ndimage.map_coordinates(wide, [rows + 100, columns + 100], order=order, **options)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f", 2e-5), ("d", 1e-12)])
@pytest.mark.parametrize("order", [0, 1, 3, 5])
@pytest.mark.sampled(dtype=["f"], order=[3])
def test_every_order_and_mode(where, random, order, dtype, tolerance):
    for shape in [(47, 83), (3, 2), (1, 9)]:
        image, dx, dy = (scale * random.normal(size=shape).astype(dtype) for scale in (1, 6, 6))
        for mode in MODES:
            for prefilter in (True, False):
                options = {"order": order, "mode": mode, "cval": 0.7, "prefilter": prefilter}
                result = im.warp(image, dx, dy, device=where, **options)
                assert result.dtype == dtype
                expected = sampled(image, dx, dy, **options)
                np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance, err_msg=f"{shape} {options}")


@pytest.mark.parametrize("mode", MODES)
def test_the_modes_are_scipys(random, mode):
    image, dx, dy = random.normal(size=(3, 60, 70)) * [[[1]], [[4]], [[4]]]
    name = "grid-wrap" if mode == "wrap" else mode
    expected = ndimage.map_coordinates(image, np.add(np.indices(image.shape), [dy, dx]), mode=name, cval=0.7)
    np.testing.assert_allclose(im.warp(image, dx, dy, mode=mode, cval=0.7), expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("mode", ["grid-wrap", "reflect", "nearest"])
def test_ties_at_order_0_go_as_scipys(mode):
    image, dx = np.arange(10.0).reshape(2, 5), np.array([[-3.5], [2.5]])
    expected = ndimage.map_coordinates(image, np.indices((2, 5)) + np.array([0 * dx, dx]), order=0, mode=mode)
    np.testing.assert_array_equal(im.warp(image, dx, 0, 0, mode), expected)


def test_float32_keeps_the_fraction_far_from_the_origin(device, random):
    image, dx, dy = random.normal(size=(3, 4, 70000)).astype("f")
    np.testing.assert_allclose(im.warp(image, dx, dy, device=device), sampled(image, dx, dy), rtol=0, atol=2e-5)


def test_colors_integers_and_wild_shifts(random):
    image = random.integers(0, 256, (20, 32, 3), "u1")
    expected = np.stack([sampled(image[..., c], 0.5, -1.25) for c in range(3)], -1).clip(0, 255)
    result = np.asarray(im.warp(image, 0.5, -1.25))
    assert result.dtype == "u1"
    assert np.abs(result - expected).max() < 0.51
    plane = image[..., 0].astype("f")
    np.testing.assert_array_equal(im.warp(plane, 2.0**40 + 3, 0, order=1), np.roll(plane, -3, 1))
    dx = np.zeros((20, 32), "f")
    dx[3, 4], dx[5, 6] = np.nan, np.inf
    np.testing.assert_array_equal(np.isnan(np.asarray(im.warp(plane, dx, 0))), dx != 0)


class Sky:
    """A map and a potential of a few long waves, on pixels of 1e-3 radians."""

    size, shape = 1e-3, (96, 128)
    y, x = np.indices(shape) * size
    kx, ky = 2 * np.pi / (128 * size), 2 * np.pi / (96 * size)
    potential = 2e-5 * np.sin(2 * kx * x + 1) * np.cos(ky * y)
    dx, dy = 4e-5 * kx * np.cos(2 * kx * x + 1) * np.cos(ky * y), -2e-5 * ky * np.sin(2 * kx * x + 1) * np.sin(ky * y)

    @classmethod
    def map(cls, dx=0.0, dy=0.0):
        return np.cos(3 * cls.kx * (cls.x + dx) + 2 * cls.ky * (cls.y + dy)) + np.sin(cls.ky * (cls.y + dy))


def test_lens_takes_maps_or_coefficients_and_deflections_or_a_potential(tmp_path):
    expected, options = Sky.map(Sky.dx, Sky.dy), {"pixel_size": Sky.size}
    np.save(tmp_path / "map.npy", Sky.map())
    for result in [
        im.lens(Sky.map(), Sky.dx / Sky.size, Sky.dy / Sky.size),
        im.lens(np.load(tmp_path / "map.npy", mmap_mode="r"), Sky.dx, Sky.dy, **options),
        im.lens(tmp_path / "map.npy", potential=Sky.potential, **options),
        im.lens(np.fft.fft2(Sky.map()), potential=Sky.potential, **options),
        im.lens(np.fft.rfft2(Sky.map()), potential=np.fft.rfft2(Sky.potential), shape=Sky.shape, **options),
    ]:
        assert result.dtype == np.float64
        np.testing.assert_allclose(result, expected, rtol=0, atol=3e-6)


def test_the_inverse_deflection_undoes_the_lens(device):
    dx, dy = (ks.asarray(each, device=device) for each in (Sky.dx, Sky.dy))
    back = im.inverse_deflection(dx, dy, pixel_size=Sky.size)
    ex, ey = (np.asarray(each) / Sky.size for each in back)
    np.testing.assert_allclose(ex + sampled(Sky.dx / Sky.size, ex, ey), 0, atol=1e-11)
    np.testing.assert_allclose(ey + sampled(Sky.dy / Sky.size, ex, ey), 0, atol=1e-11)
    with pytest.warns(ks.KernsmithWarning, match="folds the sky"):
        assert np.isnan(np.asarray(im.inverse_deflection(20 * dx, 20 * dy, pixel_size=Sky.size).dx)).any()


def test_deflection_and_magnification_of_a_potential():
    dx, dy = im.deflection(Sky.potential, Sky.size)
    np.testing.assert_allclose([dx, dy], [Sky.dx, Sky.dy], rtol=0, atol=1e-15)
    shear = -4e-5 * Sky.kx * Sky.ky * np.cos(2 * Sky.kx * Sky.x + 1) * np.sin(Sky.ky * Sky.y)
    expected = (1 - 4 * Sky.kx**2 * Sky.potential) * (1 - Sky.ky**2 * Sky.potential) - shear**2
    np.testing.assert_allclose(im.magnification(dx, dy, pixel_size=Sky.size), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda map: im.warp(map, 0, 0, order=2), "order is 2"),
        (lambda map: im.warp(map, map.T, 0), r"dx has shape \(12, 8\)"),
        (lambda map: im.lens(map, map), "both dx and dy"),
        (lambda map: im.lens(map, potential=map), "size of a pixel"),
        (lambda map: im.lens(map, map, map, pixel_size=0), "pixel size is 0"),
        (lambda map: im.lens(map + 1j, map, map), "not the Fourier coefficients of a real map"),
        (lambda map: im.deflection(np.fft.rfft2(map), 1), "not square"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ks.ArgumentError, match=words):
        call(np.ones((8, 12)))
