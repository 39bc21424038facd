"""The files and variables that a page takes for granted, because its readers have their own."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage, special

# For each page, a function that writes files into the current folder.
FILES = {}

# For each page, the C++ that goes before its first block.
CPP_VARIABLES = {
    "README.md": """const char* source = R"(__global__ void saxpy(T* y, const T* x, T a, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
      })";""",
}


def files_of(page):
    return lambda function: FILES.setdefault(page, function)


def speckles(*shape):
    image = ndimage.gaussian_filter(np.random.default_rng(1).random(shape), (1.5, 1.5, 0)[: len(shape)])
    return np.uint8(255 * (image - image.min()) / np.ptp(image))


def write_frames(pattern, height, width):
    """Three, which move by a pixel each."""
    Path(pattern).parent.mkdir()
    frames = [Image.fromarray(np.roll(speckles(height, width), k, 1)) for k in range(3)]
    for k, frame in enumerate(frames):
        frame.save(pattern.format(k))
    return frames


@files_of("README.md")
def readme():
    np.save("x.npy", np.ones(100, np.float32))
    write_frames("frames/{}.tif", 1450, 520)
    # A cylinder with a radius of 25 and a length of 300.
    q, cosine = np.geomspace(0.005, 0.2, 20)[:, None], np.linspace(0.0005, 0.9995, 1000)
    across = 25 * q * np.sqrt(1 - cosine**2)
    curve = 10 * np.mean((2 * special.j1(across) / across * np.sinc(150 * q * cosine / np.pi)) ** 2, 1) + 0.01
    point = "<Idata><Q unit='1/A'>{}</Q><I unit='1/cm'>{}</I><Idev unit='1/cm'>{}</Idev></Idata>"
    points = "".join(map(point.format, q.flat, curve, 0.02 * curve))
    Path("sample.xml").write_text(f"<SASroot><SASentry><SASdata>{points}</SASdata></SASentry></SASroot>")


@files_of("docs/correlation.md")
def correlation():
    write_frames("frames/{}.tif", 200, 150)
    Image.fromarray(np.pad(np.full((180, 110), 255, np.uint8), [(10, 10), (20, 20)])).save("specimen.png")


@files_of("docs/imaging.md")
def imaging():
    Image.fromarray(speckles(120, 160, 3)).save("photo.jpg")
    write_frames("video/{}.png", 120, 160)


@files_of("docs/neighbors.md")
def neighbors():
    random = np.random.default_rng(1)
    np.savetxt("stars.csv", random.random((100, 3)), delimiter=",", header="x,y,z", comments="")
    arrays = [{"x": random.random(n), "y": random.random(n), "h": np.full(n, 0.03)} for n in (500, 100)]
    np.savez("dam_1000.npz", particles={"fluid": {"arrays": arrays[0]}, "boundary": {"arrays": arrays[1]}}, version=2)


@files_of("docs/pansharpening.md")
def pansharpening():
    ground = 100 * np.uint16(speckles(80, 80)) + 1000
    Image.fromarray(ground).save("scene_B8.TIF")
    for band in 2, 3, 4:
        Image.fromarray(np.uint16(band / 3 * ground.reshape(40, 2, 40, 2).mean((1, 3)))).save(f"scene_B{band}.TIF")


@files_of("docs/pycuda.md")
def pycuda():
    test = "import pycuda.autoinit, pycuda.gpuarray as g\ndef test(): assert g.zeros(2, 'f').get().tolist() == [0, 0]\n"
    Path("tests").mkdir()
    Path("tests/test_zeros.py").write_text(test)
    Path("script.py").write_text(test + "test()\n")
