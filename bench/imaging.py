"""Blur, warp, pansharpening and correlation, beside CuPy on a GPU and beside scipy elsewhere."""

import argparse
import importlib
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import imaging_peers
import numpy as np
from scipy import ndimage
from timing import timed

import kernsmith as ks

random = np.random.default_rng()


class Bench:
    def __init__(self, device: ks.Device) -> None:
        self.device, self.is_gpu = device, device.id.startswith("cuda")
        self.xp: Any = importlib.import_module("cupy") if self.is_gpu else np
        self.ndimage: Any = importlib.import_module("cupyx.scipy.ndimage") if self.is_gpu else ndimage

    def time(self, work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
        """Seconds for a call, of `repeats` in a row, until the device is done."""

        def batch() -> Any:
            for _ in range(repeats):
                answer = work()
            self.device.synchronize()
            if self.is_gpu:
                self.xp.cuda.Device().synchronize()
            return answer

        seconds, answer = timed(batch)
        return seconds / repeats, answer

    def compare(self, title: str, ours: Callable[[], Any], theirs: Callable[[], Any], tolerance: float) -> None:
        repeats = 10 if self.is_gpu else 1
        (own_time, answer), (peer_time, expected) = self.time(ours, repeats), self.time(theirs, repeats)
        error = abs(self.xp.asarray(np.asarray(answer)).astype("d") - expected).max()
        assert error <= tolerance, f"{title}: off by {error}"
        self.report(title, own_time, peer_time)

    def report(self, title: str, own_time: float, peer_time: float | None = None) -> None:
        peer = (
            f"; {'CuPy' if self.is_gpu else 'scipy'} {peer_time * 1e3:.3f} ms, {peer_time / own_time:.1f}x"
            if peer_time
            else ""
        )
        print(f"{title}: {own_time * 1e3:.3f} ms{peer}", flush=True)

    def both(self, *arrays: Any) -> tuple[list[Any], list[Any]]:
        return [ks.asarray(each, device=self.device) for each in arrays], [self.xp.asarray(each) for each in arrays]


def blur(bench: Bench, side: int, sigma: float, channels: tuple[int, ...] = (), dtype: str = "float32") -> None:
    (ours,), (theirs,) = bench.both((255 * random.random((side, side, *channels), np.float32)).astype(dtype))
    sigmas = (sigma, sigma, 0)[: ours.ndim]
    bench.compare(
        f"blur, sigma {sigma}, {ours.shape} {dtype}",
        lambda: ks.imaging.gaussian_blur(ours, sigma),
        lambda: bench.ndimage.gaussian_filter(theirs, sigmas),
        2.5 if dtype == "uint8" else 1e-3,
    )


def warp(bench: Bench, side: int, order: int, dtype: str = "float32") -> None:
    shifts = (3 * random.random((2, side, side))).astype(dtype)
    (image, moves), (theirs, places) = bench.both(random.random((side, side)).astype(dtype), shifts)
    places = places + bench.xp.indices((side, side), dtype)
    dy, dx = moves
    # In float32 the peer's coordinates have lost their last digits.
    bench.compare(
        f"warp, order {order}, {side}^2 {dtype}",
        lambda: ks.imaging.warp(image, dx, dy, order),
        lambda: bench.ndimage.map_coordinates(theirs, places, order=order, mode="grid-wrap"),
        side * 3e-7 if dtype == "float32" else 1e-10,
    )


def pansharpen(bench: Bench, side: int, ratio: int, dtype: str) -> None:
    ground = 4000 + 2000 * random.random((side // ratio, side // ratio), np.float32)
    bands = np.stack([gain * ground + 300 * random.random(ground.shape, np.float32) for gain in (0.6, 0.8, 1.1)])
    pan = np.kron(ground, np.ones((ratio, ratio), "f")) + 300 * random.random((side, side), np.float32)
    ours, theirs = bench.both(bands.astype(dtype), pan.astype(dtype))
    bench.compare(
        f"pansharpening, 3 bands to {side}^2 {dtype}, ratio {ratio}",
        lambda: ks.imaging.pansharpen(*ours),
        lambda: imaging_peers.pansharpen(bench.xp, theirs[0], theirs[1]),
        1.5,
    )


SHARPEN = """
import sys, time, kernsmith as ks
for _ in range(2):
    start = time.perf_counter()
    ks.imaging.pansharpen_files(["0.tif", "1.tif", "2.tif"], "pan.tif", "out.tif", device=sys.argv[1])
print(time.perf_counter() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def scene(bench: Bench, side: int) -> None:
    """From file to file, in a process of its own. The bands are the pan band's multiples, so the result must be too."""
    ground = ks.imaging.gaussian_blur(random.integers(0, 20000, (side, side), "u2"), 4, device=bench.device)
    with tempfile.TemporaryDirectory() as folder:
        ks.save(f"{folder}/pan.tif", ground)
        for k in range(3):
            ks.save(f"{folder}/{k}.tif", ground[::2, ::2] * (k + 1))
        line = [sys.executable, "-c", SHARPEN, bench.device.id]
        environment = os.environ | {"PYTHONPATH": os.path.dirname(os.path.abspath(ks.__path__[0]))}
        seconds, peak = map(float, subprocess.check_output(line, cwd=folder, env=environment).split())
        sharp = ks.load(f"{folder}/out.tif", device=bench.device)
    assert abs(sharp[..., 2] / 3 - ground).max().item() < 20
    print(f"a scene of {side}^2 from file to file: {seconds:.2f} s, with {peak / 1024:.0f} MiB on the host at most")


def lens(bench: Bench, side: int) -> None:
    """A potential of one wave along x moves a map of one wave along x by a known amount."""
    x = np.arange(side) * 2 * np.pi / side
    sky, potential = (
        ks.asarray(np.float32(each), device=bench.device) for each in (np.cos(side // 64 * x), 99 * np.sin(9 * x))
    )
    sky, potential = (ks.broadcast_to(each, (side, side)).copy() for each in (sky, potential))
    seconds, lensed = bench.time(lambda: ks.imaging.lens(sky, potential=potential, pixel_size=1))
    pace = 2 * np.pi / side
    assert np.allclose(lensed[side // 3], np.cos(side // 64 * (x + pace * 99 * 9 * pace * np.cos(9 * x))), atol=1e-3)
    bench.report(f"lens by a potential, {side}^2", seconds)


def speckle_frames(bench: Bench, side: int, count: int) -> tuple[Any, list[Any], list[Any]]:
    """A reference, frames that stretch and drift by about a pixel each and come back, and their motions."""
    pattern = ks.imaging.gaussian_blur(random.normal(size=(side, side)).astype("f"), 1.5, device=bench.device)
    pattern = 128 + 35 * pattern / pattern.std()
    y, x = np.indices((side, side), "f") - (side - 1) / 2
    pace = random.uniform(0.5, 1, (2, 3)) * random.choice([-1, 1], (2, 3)) * [0.6, 1 / side, 1 / side]
    motions = [pace * min(k, count - k) for k in range(count)]
    frames = []
    for motion in motions:
        back = np.linalg.inv(np.vstack([[1, 0, 0], motion + np.eye(3)[1:]]))[1:] - np.eye(3)[1:]
        dx, dy = (row[0] + row[1] * x + row[2] * y for row in back.astype("f"))
        noise = random.normal(0, 1.5, (side, side))
        frames.append(np.clip(np.asarray(ks.imaging.warp(pattern, dx, dy, 5)) + noise, 0, 255).round().astype("u1"))
    return np.asarray(pattern).clip(0, 255).round().astype("u1"), frames, motions


def correlation(bench: Bench, side: int) -> None:
    reference, frames, motions = speckle_frames(bench, side, 10)
    on_device, theirs = bench.both(*frames)

    def per_frame(follow: Callable[[Any], Any], given: list[Any]) -> float:
        seconds, found = bench.time(lambda: [follow(frame) for frame in given])
        assert (abs(np.subtract(found, motions)) < [0.005, 2e-5, 2e-5]).all()
        return seconds / len(given)

    def own(frame: Any) -> Any:
        it = correlator.correlate(frame)
        return [[it.u, it.du_dx, it.du_dy], [it.v, it.dv_dx, it.dv_dy]]

    correlator = ks.imaging.Correlator(reference, device=bench.device)
    peer = imaging_peers.Correlator(bench.xp, bench.ndimage, bench.xp.asarray(reference))
    bench.report(f"global correlation, {side}^2, a frame", per_frame(own, on_device), per_frame(peer.correlate, theirs))
    bench.report("  with each frame's upload", per_frame(own, frames))

    subsets = ks.imaging.SubsetCorrelator(reference, 33, 11, device=bench.device)
    turns = itertools.cycle(zip(on_device, motions, strict=True))

    def next_fields() -> Any:
        frame, motion = next(turns)
        return subsets.correlate(frame), motion

    seconds, (fields, motion) = bench.time(next_fields)
    u = motion[0] @ [1, *(np.asarray(axis).mean() - (side - 1) / 2 for axis in (fields.x, fields.y))]
    assert fields.converged.mean().item() > 0.99 and abs(np.nanmean(np.asarray(fields.u)) - u) < 0.01
    bench.report(f"{fields.u.size} subsets of 33^2, a frame", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=["blur", "warp", "pansharpen", "correlation"])
    parser.add_argument("--device")
    parser.add_argument("--all", action="store_true", help="also other types, sizes and orders")
    flags = parser.parse_args()
    bench = Bench(ks.Device(flags.device))
    print(f"on {bench.device.info.name}")
    side = 8192 if bench.is_gpu else 4096
    if "blur" in flags.jobs:
        blur(bench, 8192, 3)
        if flags.all:
            for sigma in (1, 10, 30):
                blur(bench, side, sigma)
            blur(bench, side - 191, 3, dtype="float64")
            blur(bench, side // 2 + 1, 3, (3,), "uint8")
    if "warp" in flags.jobs:
        warp(bench, 4096, 3)
        if flags.all:
            for order, dtype in [(1, "float32"), (5, "float32"), (3, "float64")]:
                warp(bench, side // 2 - 95, order, dtype)
            lens(bench, 16384 if bench.is_gpu else 4096)
    if "pansharpen" in flags.jobs:
        pansharpen(bench, side, 1, "float32")
        pansharpen(bench, side, 2, "uint16")
        if flags.all:
            scene(bench, 15000)
    if "correlation" in flags.jobs:
        correlation(bench, side // 4)


if __name__ == "__main__":
    main()
