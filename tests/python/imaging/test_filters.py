"""Blur, gray and normalization, against scipy, Pillow and their formulas."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

ks = pytest.importorskip("kernsmith")
im = ks.imaging


def blurred(image, sigma, **options):
    sigmas = (*np.broadcast_to(sigma, 2), 0)[: image.ndim]
    return ndimage.gaussian_filter(image.astype("d"), sigmas, **options)


@pytest.mark.parametrize(("dtype", "tolerance"), [("f", 1e-6), ("d", 1e-14)])
@pytest.mark.sampled(dtype=["f"])
def test_blur_has_scipys_defaults(where, random, dtype, tolerance):
    image = random.random((70, 301)).astype(dtype)
    for sigma in (3, 40):
        result = im.gaussian_blur(image, sigma, device=where)
        assert result.dtype == dtype
        np.testing.assert_allclose(result, blurred(image, sigma), rtol=0, atol=tolerance)


@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant"])
@pytest.mark.sampled(mode=[])
def test_blur_at_any_sigma_and_size(where, random, mode):
    cases = [((1, 1), 2), ((2, 5), 2), ((33, 260), (0, 2)), ((9, 3), 700), ((130, 70), (20, 0.3))]
    for shape, sigma in cases:
        image = random.random(shape, "f")
        result = im.gaussian_blur(image, sigma, mode=mode, cval=2, device=where)
        np.testing.assert_allclose(result, blurred(image, sigma, mode=mode, cval=2), rtol=0, atol=2e-6)


@pytest.mark.parametrize(("dtype", "channels", "sigma"), [("u1", 3, 1.5), ("u2", 4, 9), ("i2", 2, 1)])
@pytest.mark.sampled(dtype=["u1"])
def test_colors_are_blurred_apart_and_rounded_once(where, random, dtype, channels, sigma):
    image = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (40, 111, channels), dtype, endpoint=True)
    result = np.asarray(im.gaussian_blur(image, sigma, device=where))
    assert result.dtype == dtype
    assert np.abs(result - blurred(image, sigma)).max() < 0.52


def test_blur_of_views_bools_and_nothing(random):
    image = random.random((30, 40), "f")
    np.testing.assert_allclose(im.gaussian_blur(ks.asarray(image).T[::-2], 2), blurred(image.T[::-2], 2), atol=1e-6)
    np.testing.assert_allclose(im.gaussian_blur(image > 0.5, 2), blurred(image > 0.5, 2), atol=1e-6)
    np.testing.assert_allclose(im.gaussian_blur(image, 2, truncate=1), blurred(image, 2, truncate=1), atol=1e-6)
    assert im.gaussian_blur(image[:0], 2).shape == (0, 40)
    image[15, 20] = np.nan
    np.testing.assert_array_equal(np.isnan(np.asarray(im.gaussian_blur(image, 2))), np.isnan(blurred(image, 2)))


def test_gray(device, random):
    image = random.integers(0, 256, (20, 30, 4), "u1")
    gray = np.asarray(im.to_gray(image, device=device))
    assert gray.dtype == "u1"
    assert np.abs(gray.astype(int) - np.asarray(Image.fromarray(image).convert("L"))).max() <= 1
    exact = im.to_gray(image, "rec709", dtype="f", device=device)
    np.testing.assert_allclose(exact, image[..., :3] @ [0.2125, 0.7154, 0.0721], rtol=1e-6)
    np.testing.assert_array_equal(im.to_gray(image[..., :2], device=device), image[..., 0])


def test_normalize_maps_the_given_range(device):
    levels = np.arange(256, dtype="u1")
    result = np.asarray(im.normalize(levels, device=device))
    assert (result.dtype, result[0], result[-1]) == (np.float64, -1, 1)
    np.testing.assert_allclose(result, 2 * levels.astype("d") / 255 - 1, rtol=0, atol=4 * np.finfo("d").eps)
    np.testing.assert_array_equal(im.normalize(np.float32([0, 10, 30]), 20, 10, device=device), [3, 1, -3])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda image: im.gaussian_blur(image, -1), "sigma is -1"),
        (lambda image: im.gaussian_blur(image, np.nan), "sigma is nan"),
        (lambda image: im.gaussian_blur(image, 1e30), "more than 2"),
        (lambda image: im.gaussian_blur(image, (1, 2, 3)), "sigma has 3 numbers"),
        (lambda image: im.gaussian_blur(image, 1, mode="edge"), "'edge' is not one of"),
        (lambda image: im.gaussian_blur(image[0], 1), r"has shape \(8,\)"),
        (lambda image: im.gaussian_blur(image + 1j, 1), "expected real"),
        (lambda image: im.to_gray(image.reshape(2, 4, 8)), "8 channels"),
        (lambda image: im.to_gray(image, "luma"), "rec601"),
        (lambda image: im.normalize(image, 3, 3), "two different"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ks.ArgumentError, match=words):
        call(np.ones((8, 8), "f"))
