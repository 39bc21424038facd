"""The file formats, against NumPy and Pillow in both directions."""

import gzip
import io
import os
import struct
import zipfile
import zlib

import numpy as np
import pytest
from converter import assert_same, converter, sample
from PIL import Image

ks = pytest.fixture(converter, name="ks")
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]


def npy_header(descr, shape):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": descr, "fortran_order": False, "shape": shape})
    return header.getvalue()


def png_bytes(samples, depth, color_type, interlaced=False, chunks=(), size=None):
    """Encodes the depths and layouts that Pillow cannot write."""
    rows = b""
    for top, left, down, across in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in samples[top::down, left::across]:
            bits = np.unpackbits(row.ravel().astype(">u2").view("u1")).reshape(-1, 16)[:, 16 - depth :]
            rows += b"\0" + np.packbits(bits).tobytes() if row.size else b""
    header = struct.pack(">IIBBBBB", *(size or samples.shape[1::-1]), depth, color_type, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in [(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    )


@pytest.mark.parametrize("dtype", DTYPES)
def test_npy_in_every_order(ks, dtype):
    for shape in [(), (0,), (3, 0, 2), (7,), (35, 67), (2, 1, 3, 4, 5)]:
        array = sample(dtype, shape)
        for byte_order, order in ["<C", ">F"]:
            np.save("a.npy", array.astype(array.dtype.newbyteorder(byte_order), order=order))
            loaded = ks.load("a.npy")
            assert_same(loaded, array)
            assert loaded.flags.c_contiguous


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(ks, version):
    array = sample("f4", (2, 3))
    with open("named.csv", "wb") as file:
        np.lib.format.write_array(file, array, version)
    assert_same(ks.load("named.csv"), array)


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("order", "CF")
def test_records_load_as_bytes(ks, align, order):
    fields = [("it's", "u1"), (("title", "at"), "f4", (3,)), ("in", [("a", "f8"), ("b", "U2")]), ("t", "M8[s]")]
    dtype = np.dtype([*fields, ("name", "S3")], align=align)
    expected = sample("u1", (2, 3, dtype.itemsize))
    stored = expected if order == "C" else expected.transpose(1, 0, 2).copy()
    records = stored.view(dtype)[..., 0]
    np.save("a.npy", records if order == "C" else records.T)
    assert_same(ks.load("a.npy"), expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy_header("|O", (1,)), "Python objects"),
        (npy_header([("a", "<f4"), ("b", "|O")], (1,)), "Python objects"),
        (npy_header([("a", ">f4")], (1,)) + bytes(4), "byte order"),
        (npy_header("<U3", (1,)), "strings"),
        (npy_header("<M8[s]", (1,)), "datetimes"),
        (npy_header("<f16", (1,)), "long doubles"),
        (npy_header("<f4", (3,)) + bytes(11), "truncated"),
        (npy_header("<f4", (3,))[:30], "truncated"),
        (npy_header("<f4", (3,)) + bytes(13), "1 trailing"),
        (npy_header("<f4", (2**50,)), "truncated"),
        (npy_header("<f4", (2**32, 2**32)), "impossibly large"),
        (npy_header("<f4", (0, 2**62)), "impossibly large"),
        (npy_header("<f4", (-1,)), "'-1'"),
        (png_bytes(np.zeros((1, 1)), 8, 0, size=(10**6, 10**6)), "cannot hold"),
        (png_bytes(np.ones((1, 1)), 8, 3, chunks=[(b"PLTE", bytes(3))]), "damaged"),
        (gzip.compress(b"1 2", mtime=0), "gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_refusals_name_the_cause(ks, content, cause):
    (ks.folder / "a").write_bytes(content)
    assert cause in ks.refusal("a")


def test_npy_of_another_type_is_refused(ks):
    np.save("a.npy", np.ones(2))
    assert "holds float64, and float32 is expected" in ks.refusal("a.npy", "--dtype", "float32")


@pytest.mark.skipif(not os.environ.get("KERNSMITH_TEST_LARGE"), reason="KERNSMITH_TEST_LARGE is not set")
@pytest.mark.parametrize("through", ["b.npy", "b.npz"])
def test_over_4_gib(ks, through):
    array = np.lib.format.open_memmap("a.npy", "w+", "u1", (2**32 + 5,))
    array[-1] = 7
    array.flush()
    ks.run("a.npy", through)
    ks.run(through, "b.npy")
    back = np.load("b.npy", mmap_mode="r")
    assert (back.shape, back[-1]) == (array.shape, 7)
    for file in ks.folder.iterdir():
        file.unlink()


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
def test_npz(ks, savez):
    x, y = sample("f4", (700, 500)).T, np.zeros(10**6, "i2")
    savez("two.npz", x=x, y=y)
    assert_same(ks.load("two.npz:x"), x)
    assert_same(ks.load("two.npz:y"), y)
    assert "(x, y)" in ks.refusal("two.npz")
    savez("one.npz", x)
    assert_same(ks.load("one.npz"), x)
    assert_same(ks.load("/dev/stdin", stdin=(ks.folder / "one.npz").read_bytes()), x)


@pytest.mark.parametrize(("path", "name"), [("a.npz", "arr_0"), ("a.npz:größe", "größe")])
def test_writing_npz(ks, path, name):
    array = sample("c8", (600, 500))
    ks.save(path, array)
    with np.load("a.npz") as archive:
        assert archive.files == [name]
        assert_same(archive[name], array)


def test_other_formats_are_named(ks):
    for kind in ["JPEG2000", "WebP", "GIF"]:
        Image.fromarray(sample("u1", (8, 8))).save("a.png", kind)
        assert kind in ks.refusal("a.png").replace(" ", "")
    with zipfile.ZipFile("a.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "Excel" in ks.refusal("a.xlsx")


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("depth", "color_type", "channels"),
    [(depth, 0, ()) for depth in (1, 2, 4, 8, 16)]
    + [(depth, kind, (channels,)) for depth in (8, 16) for kind, channels in [(4, 2), (2, 3), (6, 4)]],
)
def test_png_samples_are_as_stored(ks, depth, color_type, channels, interlaced):
    samples = (sample("u2", (11, 13, *channels)) >> (16 - depth)).astype("u2" if depth == 16 else "u1")
    gamma = (b"gAMA", struct.pack(">I", 20000))
    (ks.folder / "a.png").write_bytes(png_bytes(samples, depth, color_type, interlaced, [gamma]))
    assert_same(ks.load("a.png"), samples)
    ks.run("a.png", "b.png")
    assert_same(ks.load("b.png"), samples)


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
def test_png_palettes(ks, bits, mode):
    image = Image.fromarray(sample("u1", (9, 7)) >> (8 - bits), "P")
    colors = sample("u1", (2**bits, 3))
    image.putpalette((colors[:, [0, 0, 0]] if mode == "L" else colors).tobytes())
    image.save("a.png", bits=bits, **({"transparency": b"\x80"} if mode == "RGBA" else {}))
    assert_same(ks.load("a.png"), np.asarray(Image.open("a.png").convert(mode)))


@pytest.mark.parametrize(("dtype", "channels"), [("u1", ()), ("u2", ()), ("u1", (2,)), ("u1", (3,)), ("u1", (4,))])
def test_png_against_pillow(ks, dtype, channels):
    array = sample(dtype, (9, 7, *channels))
    ks.save("ours.png", array)
    np.testing.assert_array_equal(np.asarray(Image.open("ours.png")), array)
    Image.fromarray(array).save("theirs.png")
    assert_same(ks.load("theirs.png", "--dtype", "float32"), array.astype("f4"))
    assert "which int8 cannot hold" in ks.refusal("theirs.png", "--dtype", "int8")


def test_png_rounds_and_never_clips(ks):
    for values, dtype in [([[-0.4, 2.5, 255.4]], "u1"), ([[0, 255.5]], "u2"), ([[0.0, 1.0]], "u1"), ([[65535]], "u2")]:
        assert ks.save("a.png", np.array(values)) == ""
        assert_same(ks.load("a.png"), np.rint(values).astype(dtype))
    for value in [-1, 65536, np.nan, np.inf]:
        message = ks.save("b.png", np.array([[1, 2], [value, 3]]), status=1)
        assert f"element [1, 0] is {value}" in message
        assert ".npy" in message
    assert "rounds to 0 or 1" in ks.save("a.png", np.array([[0.2, 0.9]]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.tsv", "\t"), ("a.dat", " ")])
def test_tables_against_numpy(ks, dtype, name, delimiter):
    array = sample(dtype, (30, 2))
    ks.save(name, array)
    assert_same(np.loadtxt(name, "u1" if dtype == "?" else dtype, delimiter=delimiter).astype(dtype), array)
    np.savetxt(name, array, "%d" if dtype in ("i8", "u8") else "%.18e", delimiter, header="x y")
    assert_same(ks.load(name, "--dtype", array.dtype.name), array)
