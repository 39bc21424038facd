"""Textures through `kernsmith run`, against scipy.ndimage.map_coordinates."""

import numpy as np
import pytest
import scipy.ndimage

MODES = {"wrap": "grid-wrap", "clamp": "nearest", "mirror": "reflect", "border": "grid-constant"}

SAMPLE = """
texture<T, RANK> texels;
__global__ void sample(const float* at, T* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float* p = at + RANK * i;
  out[i] = RANK_DEPENDENT;
}
"""
FETCHES = {1: "tex1D(texels, p[0])", 2: "tex2D(texels, p[1], p[0])", 3: "tex3D(texels, p[2], p[1], p[0])"}


@pytest.mark.parametrize(
    ("shape", "dtype"), [((16,), "float32"), ((8, 32), "float32"), ((4, 8, 2), "float32"), ((8, 4), "float64")]
)
@pytest.mark.parametrize("software", [False, True])
def test_sampling(work, device_info, random, shape, dtype, software):
    if software and device_info["backend"] != "cuda":
        pytest.skip("this device has only the software sampler")
    work.write("sample.cu", SAMPLE.replace("RANK_DEPENDENT", FETCHES[len(shape)]))
    texels = random.random(shape).astype(dtype)
    np.save(work.path / "texels.npy", texels)
    # The extents are powers of two, so that normalizing is exact, and no place is within rounding of a texel's edge.
    places = ((random.integers(-2 * 64, 3 * 64, (300, len(shape))) / 64 + 1 / 4096) * shape).astype("float32")
    command = (
        f"kernsmith run sample.cu --device {device_info['id']} --set RANK={len(shape)} --threads 300 --save out=out.npy"
    )
    command += f" --set T={'float' if dtype == 'float32' else 'double'} texels=texels.npy at=at.npy out=zeros:300"
    for index, (boundary, mode) in enumerate(MODES.items()):
        for order in (0, 1):
            for normalized in (False, True) if device_info["is_gpu"] and not software else [(index + order) % 2 == 0]:
                np.save(work.path / "at.npy", places / np.float32(shape) if normalized else places)
                words = f"{boundary},{['point', 'linear'][order]}{',normalized' * normalized}{',software' * software}"
                work.run(f"{command} --sampler texels={words}")
                expected = scipy.ndimage.map_coordinates(texels, places.T.astype(float) - 0.5, order=order, mode=mode)
                rough = device_info["backend"] == "cuda" and not software and dtype == "float32"
                tolerance = order * (len(shape) / 256 if rough else 1e-6 if dtype == "float32" else 1e-14)
                np.testing.assert_allclose(np.load(work.path / "out.npy"), expected, 0, tolerance, err_msg=words)


def test_a_surface_is_saved_and_an_image_is_scaled(work, device):
    work.write(
        "copy.cu",
        """
        texture<unsigned char, 2, cudaReadModeNormalizedFloat> image;
        __global__ void copy(cudaSurfaceObject_t out) {
          surf2Dwrite<float>(tex2D(image, threadIdx.x, 1), out, 4 * threadIdx.x, 0);
        }""",
    )
    np.save(work.path / "image.npy", np.array([[0, 0], [255, 51]], "uint8"))
    command = f"kernsmith run copy.cu --device {device} --grid 1 --block 2 image=image.npy out=zeros:1x2 --save out=-"
    assert work.run(command).stdout == "1 0.2\n"
    assert "expected wrap" in work.run(command + " --sampler image=cubic", status=2).stderr
    assert (
        "reference image to a 2-D texture of float32" in work.run(f"kernsmith compile copy.cu --device {device}").stdout
    )


def test_source_in_the_old_style(work, device):
    work.write(
        "old.cu",
        """
        texture<float, 1> a, b;
        surface<void, 2> out;
        __global__ void k() { surf2Dwrite(tex1Dfetch(threadIdx.x ? a : b, 5), out, 4 * threadIdx.x, 0); }
        void set_up() { a.normalized = false; cudaBindTexture(0, a, 0); }""",
    )
    np.save(work.path / "m.npy", np.arange(6, dtype="float32").reshape(2, 3))
    command = f"kernsmith run old.cu --device {device} --grid 1 --block 2 out=zeros:1x2:float32 --save out=- a=m.npy"
    result = work.run(command + " b=zeros:6")
    assert result.stdout == "0 5\n"
    assert "old.cu:5: host code does not run, so this sets no normalized" in result.stderr
    assert "give b=FILE" in work.run(command, status=1).stderr
