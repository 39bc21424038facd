"""TIFF, BMP and JPEG, against tifffile and Pillow in both directions."""

import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from converter import assert_same, converter, sample
from PIL import Image

ks = pytest.fixture(converter, name="ks")
PHOTO = np.dstack([np.add.outer(np.arange(45) * a, np.arange(59) * b) for a, b in [(1, 2), (4, 1), (2, 0)]]).astype(
    "u1"
)


def patch_tag(path, name, value):
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags[name].overwrite(value)


def patch_bytes(path, at, replacement):
    data = Path(path).read_bytes()
    Path(path).write_bytes(data[:at] + replacement + data[at + len(replacement) :])


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "i1", "i2", "i8", "f2", "f4", "f8"])
def test_tiff_in_every_layout(ks, dtype):
    image = sample(dtype, (37, 50, 5))
    for options in [
        {"rowsperstrip": 4, "byteorder": ">"},
        {"tile": (16, 32), "compression": "zlib", "predictor": dtype in ("u1", "u2"), "bigtiff": True},
    ]:
        tifffile.imwrite("a.tif", image, photometric="minisblack", planarconfig="contig", **options)
        assert_same(ks.load("a.tif"), image)
        tifffile.imwrite(
            "a.tif", image.transpose(2, 0, 1), photometric="minisblack", planarconfig="separate", **options
        )
        assert_same(ks.load("a.tif"), image)
    for part in (image, image[..., 0], image[..., :3]):
        ks.save("b.TIF", part)
        assert_same(tifffile.imread("b.TIF"), part)


@pytest.mark.parametrize(
    ("suffix", "modes", "options"),
    [
        *[("tif", "1 L LA P RGB RGBA I;16 F", {"compression": each}) for each in (None, "tiff_lzw", "packbits")],
        ("tif", "1", {"compression": "group4"}),
        ("tif", "L RGB YCbCr", {"compression": "jpeg"}),
        ("bmp", "1 L P RGB", {}),
        ("jpg", "L RGB", {}),
        ("jpg", "L RGB", {"progressive": True, "subsampling": 0}),
    ],
)
def test_what_pillow_saves(ks, suffix, modes, options):
    for mode in modes.split():
        Image.fromarray(PHOTO).convert("L" if mode == "I;16" else "RGB").convert(mode).save(f"a.{suffix}", **options)
        with Image.open(f"a.{suffix}") as theirs:
            expected = np.asarray(theirs.convert({"P": "RGB", "YCbCr": "RGB", "1": "L"}.get(mode, mode)))
        expected = expected // 255 if (mode, suffix) == ("1", "tif") else expected
        image = ks.load(f"a.{suffix}")
        assert (image.dtype, image.shape) == (expected.dtype, expected.shape)
        np.testing.assert_allclose(
            image, expected.astype("d"), atol=2 if suffix == "jpg" or "jpeg" in options.values() else 0
        )


def test_tiff_palettes_inversion_and_packed_bits(ks):
    image, grays = sample("u1", (9, 12)), np.arange(256, dtype="u2")[::-1]
    for scale in (257, 256, 1):
        tifffile.imwrite("a.tif", image, photometric="palette", colormap=[grays * scale] * 3)
        assert_same(ks.load("a.tif"), 255 - image)
    tifffile.imwrite("a.tif", image, photometric="miniswhite")
    assert_same(ks.load("a.tif"), 255 - image)
    tifffile.imwrite("a.tif", image)
    patch_tag("a.tif", "BitsPerSample", 12)
    patch_tag("a.tif", "ImageWidth", 8)
    assert_same(ks.load("a.tif"), (np.unpackbits(image).reshape(9, 8, 12) @ 2 ** np.arange(12)[::-1]).astype("u2"))


def test_tiff_pages_make_a_stack_without_previews(ks):
    stack = sample("u2", (6, 20, 30))
    with tifffile.TiffWriter("a.tif") as file:
        for page in stack:
            file.write(page, metadata=None)
            file.write(page[::2, ::2], subfiletype=1, metadata=None)
    assert_same(ks.load("a.tif"), stack)
    tifffile.imwrite("a.tif", stack[0, :5], append="force")
    assert "1 page of another size" in ks.run("a.tif", "a.npy")
    tifffile.imwrite("a.tif", stack, imagej=True, truncate=True)
    assert "only 1 of ImageJ's 6 images" in ks.refusal("a.tif")


def test_a_sparse_tiff_is_filled_with_its_nodata(ks):
    tile = sample("i2", (16, 16))
    tifffile.imwrite(
        "a.tif", iter([tile, None]), shape=(16, 32), dtype="i2", tile=(16, 16), extratags=[(42113, "s", 0, "-9")]
    )
    assert_same(ks.load("a.tif"), np.hstack([tile, np.full_like(tile, -9)]))


def bmp(width, height, bits, coding, extra, pixels):
    header = struct.pack("<IiiHHIIiiII", 40, width, height, 1, bits, coding, 0, 0, 0, len(extra) // 4 * (bits <= 8), 0)
    Path("a.bmp").write_bytes(b"BM" + struct.pack("<III", 0, 0, 54 + len(extra)) + header + extra + bytes(pixels))
    return "a.bmp"


def test_bmp_runs_and_bit_fields(ks):
    grays = b"".join(bytes([10 * k] * 3 + [0]) for k in range(4))
    expected = np.uint8([[0, 0, 30, 30, 0], [10, 10, 20, 30, 10]])
    assert_same(ks.load(bmp(5, 2, 8, 1, grays, [2, 1, 0, 3, 2, 3, 1, 0, 0, 0, 0, 2, 2, 0, 2, 3, 0, 1])), expected)
    assert_same(ks.load(bmp(5, 2, 4, 2, grays, [2, 0x11, 0, 3, 0x23, 0x10, 0, 0, 0, 2, 2, 0, 2, 0x33, 0, 1])), expected)
    assert_same(ks.load(bmp(5, -2, 4, 0, grays, [0, 0x33, 0, 0, 0x11, 0x23, 0x10, 0])), expected)
    assert "entry 9 of 4" in ks.refusal(bmp(5, 2, 8, 1, grays, [2, 9, 0, 1]))
    assert "longer than its row" in ks.refusal(bmp(5, 2, 8, 1, grays, [200, 1, 0, 1]))
    masks = struct.pack("<III", 0xF800, 0x7E0, 0x1F)
    assert_same(ks.load(bmp(2, 1, 16, 3, masks, [0x1F, 0xF8, 0xE0, 0x07])), np.uint8([[[255, 0, 255], [0, 255, 0]]]))
    assert_same(ks.load(bmp(1, 1, 32, 0, b"", [1, 2, 3, 0])), np.uint8([[[3, 2, 1]]]))


def test_writing_bmp_and_jpeg(ks):
    for image in (PHOTO, PHOTO[..., 0], sample("u1", (5, 7, 4))):
        ks.save("a.bmp", image)
        assert_same(np.asarray(Image.open("a.bmp")), image)
        assert_same(ks.load("a.bmp"), image)
    ks.save("a.jpeg", PHOTO / 1.0)
    np.testing.assert_allclose(Image.open("a.jpeg"), PHOTO / 1.0, atol=4)
    assert "a JPEG holds 0 to 255" in ks.save("b.jpg", PHOTO * 2.0, status=1)
    assert "1 or 3 channels" in ks.save("b.jpg", sample("u1", (5, 7, 4)), status=1)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_a_turned_photograph_draws_a_warning_and_inks_are_refused(ks, suffix):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(PHOTO).save(f"a.{suffix}", exif=exif)
    assert "as they are stored" in ks.run(f"a.{suffix}", "a.npy")
    assert np.load("a.npy").shape == PHOTO.shape
    Image.fromarray(PHOTO).convert("CMYK").save(f"a.{suffix}")
    assert "CMYK" in ks.refusal(f"a.{suffix}")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw"}),
        ("a.bmp", {}),
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
    ],
)
def test_a_truncated_file_is_refused(ks, random, name, options):
    Image.fromarray(PHOTO).save(name, **options)
    whole = Path(name).read_bytes()
    for length in [12, 100, len(whole) - 5, *random.integers(12, len(whole) - 5, 6)]:
        Path(name).write_bytes(whole[:length])
        assert "truncated" in ks.refusal(name), length


def test_an_absurd_size_is_refused(ks):
    for options in [{}, {"compression": "zlib"}, {"tile": (16, 16)}]:
        for tag, value in [("ImageWidth", 2**31 - 1), ("ImageLength", 2**31 - 1), ("ImageLength", 5000)]:
            tifffile.imwrite("a.tif", PHOTO, **options)
            patch_tag("a.tif", tag, value)
            assert "damaged" in ks.refusal("a.tif") or "truncated" in ks.refusal("a.tif")
    assert "cannot hold 2000000000 by" in ks.refusal(bmp(2 * 10**9, 2 * 10**9, 24, 0, b"", [0] * 99))
    assert "cannot hold 90000 by" in ks.refusal(bmp(90000, 90000, 8, 1, bytes(4), [0, 1]))
    Image.fromarray(PHOTO).save("a.jpg")
    patch_bytes("a.jpg", Path("a.jpg").read_bytes().index(b"\xff\xc0") + 5, struct.pack(">HH", 65000, 65000))
    assert "cannot hold 65000 by 65000" in ks.refusal("a.jpg")


def test_damaged_pixels_are_refused(ks):
    tifffile.imwrite("a.tif", PHOTO, compression="zlib")
    with tifffile.TiffFile("a.tif") as file:
        patch_bytes("a.tif", file.pages[0].dataoffsets[0] + 2, bytes(40))
    assert "damaged" in ks.refusal("a.tif")
    Image.fromarray(PHOTO).save("a.jpg")
    patch_bytes("a.jpg", 700, b"\xff\xd9")
    assert "damaged" in ks.refusal("a.jpg")


@pytest.mark.parametrize("options", [{}, {"tile": (64, 64)}, {"predictor": True}, {"byteorder": ">"}])
def test_deflated_pixels_meet_their_checksum(ks, random, options):
    image = random.integers(64, size=(128, 128), dtype="u2")
    for at in random.integers(100, 2000, 8):
        tifffile.imwrite("a.tif", image, compression="zlib", **options)
        with tifffile.TiffFile("a.tif") as file:
            start = file.pages[0].dataoffsets[0]
        np.testing.assert_array_equal(ks.load("a.tif"), image)
        patch_bytes("a.tif", start + at, bytes(300))
        assert "damaged" in ks.refusal("a.tif")


def test_a_last_strip_may_be_padded(ks):
    tifffile.imwrite("a.tif", PHOTO[:16], compression="zlib", rowsperstrip=8)
    patch_tag("a.tif", "ImageLength", 11)
    np.testing.assert_array_equal(ks.load("a.tif"), PHOTO[:11])


def test_missing_scans_draw_a_warning(ks):
    Image.fromarray(PHOTO).save("a.jpg", progressive=True)
    assert ks.run("a.jpg", "a.npy") == ""
    whole = Path("a.jpg").read_bytes()
    Path("a.jpg").write_bytes(whole[: whole.rindex(b"\xff\xda")] + b"\xff\xd9")
    assert "lacks its last scans" in ks.run("a.jpg", "a.npy")


def test_saving_a_stack_as_channels_draws_a_warning(ks):
    assert "one page of 20 by 4 pixels with 30 channels" in ks.save("a.tif", np.zeros((4, 20, 30), "u1"))
    assert ks.save("a.tif", np.zeros((20, 30, 7), "u1")) == ""
