"""Blur, warp, pansharpening and correlation, beside CuPy on a GPU and beside scipy elsewhere."""

import functools
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import imaging_peers
import numpy as np
import references
from harness import Bench, Job, Peers

import kernsmith as ks

random = np.random.default_rng()


class Peer:
    """CuPy on a GPU, and NumPy with scipy elsewhere. `ndimage` is None if it is missing."""

    def __init__(self, bench: Bench) -> None:
        self.name = "CuPy" if bench.is_gpu else "scipy"
        self.ndimage = bench.peer("cupyx.scipy.ndimage" if bench.is_gpu else "scipy.ndimage")
        self.xp = bench.peer("cupy") or np
        self.missing: Peers = {self.name: bench.missing(self.name)}


def compare(bench: Bench, answer: Any, theirs: Callable[[], Any], tolerance: float) -> float:
    """The peer's seconds, if its answer agrees."""
    seconds, expected = bench.time(theirs, 10, compiles=bench.is_gpu)
    error = abs(Peer(bench).xp.asarray(np.asarray(answer)).astype("d") - expected).max()
    assert error <= tolerance, f"off by {error}"
    return seconds


def check_pixels(answer: Any, expected: Callable[[int, int], Any], tolerance: float) -> None:
    """Two corners, and some pixels at random."""
    last = answer.shape[0] - 1
    for y, x in [(0, 0), (last, last), *random.integers(0, last, (50, 2)).tolist()]:
        error = np.max(abs(np.asarray(answer[y, x]).astype("d") - expected(y, x)))
        assert error <= tolerance, f"pixel {y}, {x} is off by {error}"


def blur(bench: Bench, side: int, sigma: float, dtype: str, target: str = "") -> None:
    """In color if it has 8 bits."""
    host = (255 * random.random((side, side, 3) if dtype == "uint8" else (side, side), np.float32)).astype(dtype)
    ours, peer, tolerance = bench.place(host), Peer(bench), 2.5 if dtype == "uint8" else 1e-3
    seconds, answer = bench.time(lambda: ks.imaging.gaussian_blur(ours, sigma), 10)
    check_pixels(answer, lambda y, x: references.blurred(host, sigma, y, x), tolerance)
    peers = peer.missing
    if peer.ndimage:
        theirs, sigmas = peer.xp.asarray(host), (sigma, sigma, 0)[: ours.ndim]
        peers = {peer.name: compare(bench, answer, lambda: peer.ndimage.gaussian_filter(theirs, sigmas), tolerance)}
    bench.report(f"Blur, sigma {sigma}, {side}² {dtype}{', color' * (host.ndim == 3)}", seconds, peers, target=target)


def warp(bench: Bench, side: int, order: int, dtype: str, target: str = "") -> None:
    host, shifts = random.random((side, side)).astype(dtype), (3 * random.random((2, side, side))).astype(dtype)
    image, (dy, dx), peer = bench.place(host), bench.place(shifts), Peer(bench)
    seconds, answer = bench.time(lambda: ks.imaging.warp(image, dx, dy, order), 10)
    # In float32 the peer's coordinates have lost their last digits.
    tolerance = side * 3e-7 if dtype == "float32" else 1e-10

    def expected(y: int, x: int) -> float:
        return references.interpolated(host, order, y + float(shifts[0, y, x]), x + float(shifts[1, y, x]))

    check_pixels(answer, expected, tolerance)
    peers = peer.missing
    if peer.ndimage:
        theirs, places = peer.xp.asarray(host), peer.xp.asarray(shifts) + peer.xp.indices((side, side), dtype)
        mapped = functools.partial(peer.ndimage.map_coordinates, theirs, places, order=order, mode="grid-wrap")
        peers = {peer.name: compare(bench, answer, mapped, tolerance)}
    work = f"Warp, order {order}, {side}² {dtype}"
    bench.report(work, seconds, peers, target=target, headline=bool(target) and bench.is_cuda)


def pansharpen(bench: Bench, side: int, ratio: int, dtype: str, target: str = "") -> None:
    ground = 4000 + 2000 * random.random((side // ratio, side // ratio), np.float32)
    bands = np.stack([gain * ground + 300 * random.random(ground.shape, np.float32) for gain in (0.6, 0.8, 1.1)])
    pan = np.kron(ground, np.ones((ratio, ratio), "f")) + 300 * random.random((side, side), np.float32)
    host, peer = [bands.astype(dtype), pan.astype(dtype)], Peer(bench)
    ours, theirs = [bench.place(each) for each in host], [peer.xp.asarray(each) for each in host]
    seconds, answer = bench.time(lambda: ks.imaging.pansharpen(ours[0], ours[1]), 10)
    composed, peers = functools.partial(imaging_peers.pansharpen, peer.xp, *theirs), peer.missing
    if bench.is_gpu and peer.xp is np:
        assert abs(np.asarray(answer).astype("d") - composed()).max() <= 1.5
    else:
        peers = {"CuPy" if bench.is_gpu else "NumPy": compare(bench, answer, composed, 1.5)}
    work = f"Pansharpening 3 bands, {side}² {dtype}" + f", from {side // ratio}²" * (ratio > 1)
    bench.report(work, seconds, peers, target=target)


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
    note = f"{peak / 1024:.0f} MiB on the host at most"
    bench.report(f"Pansharpening a scene of {side}², from file to file", seconds, unit="s", note=note)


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
    bench.report(f"Lensing by a potential, {side}²", seconds)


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
    on_device, peer = [bench.place(each) for each in frames], Peer(bench)

    def per_frame(follow: Callable[[Any], Any], given: list[Any], compiles: bool = True) -> float:
        seconds, found = bench.time(lambda: [follow(frame) for frame in given], compiles=compiles)
        assert (abs(np.subtract(found, motions)) < [0.005, 2e-5, 2e-5]).all()
        return seconds / len(given)

    def own(frame: Any) -> Any:
        it = correlator.correlate(frame)
        return [[it.u, it.du_dx, it.du_dy], [it.v, it.dv_dx, it.dv_dy]]

    correlator = ks.imaging.Correlator(reference, device=bench.device)
    seconds, peers = per_frame(own, on_device), peer.missing
    if peer.ndimage:
        composed = imaging_peers.Correlator(peer.xp, peer.ndimage, peer.xp.asarray(reference))
        peers = {peer.name: per_frame(composed.correlate, [peer.xp.asarray(each) for each in frames], bench.is_gpu)}
    work, with_upload = f"Global correlation, {side}²", per_frame(own, frames)
    bench.report(f"{work}, a frame", seconds, peers, target=bench.target(cuda="at least 10x"))
    bench.row(work, figure=1 / seconds, unit="frames/s", target=bench.target(cuda="at least 500 frames/s"))
    bench.report(f"{work}, a frame with its upload", with_upload, note=f"{1 / with_upload:.0f} frames a second")

    subsets = ks.imaging.SubsetCorrelator(reference, 33, 11, device=bench.device)
    turns = itertools.cycle(zip(on_device, motions, strict=True))

    def next_fields() -> Any:
        frame, motion = next(turns)
        return subsets.correlate(frame), motion

    seconds, (fields, motion) = bench.time(next_fields)
    u = motion[0] @ [1, *(np.asarray(axis).mean() - (side - 1) / 2 for axis in (fields.x, fields.y))]
    assert fields.converged.mean().item() > 0.99 and abs(np.nanmean(np.asarray(fields.u)) - u) < 0.01
    bench.report(f"{fields.u.size:,} subsets of 33², a frame", seconds)


def main() -> None:
    bench = Bench(__doc__)
    side = 8192 if bench.is_gpu else 4096
    jobs: list[Job] = [
        (blur, 8192, 3, "float32", bench.target(cuda="at least 12x", cpu="at least 4x")),
        *((blur, side, sigma, "float32") for sigma in (1, 10, 30)),
        (blur, side - 191, 3, "float64"),
        (blur, side // 2 + 1, 3, "uint8"),
        (warp, 4096, 3, "float32", bench.target(cuda="at least 10x", cpu="at least 4x")),
        *((warp, side // 2 - 95, *each) for each in [(1, "float32"), (5, "float32"), (3, "float64")]),
        (lens, 16384 if bench.is_gpu else 4096),
        (pansharpen, side, 1, "float32", bench.target(cuda="at least 5x")),
        (pansharpen, side, 2, "uint16"),
        (scene, 15000),
        (correlation, side // 4),
    ]
    bench.run(jobs)


if __name__ == "__main__":
    main()
