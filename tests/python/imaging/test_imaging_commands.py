"""Imaging's subcommands."""

import csv
import json
import os
import signal
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from speckles import Speckle

SPECKLE = Speckle((120, 160))
KEYS = ["u", "du_dx", "du_dy", "v", "dv_dx", "dv_dy"]
PACE = np.array([0.7, 0.004, 0.001, -0.4, 0, -0.002])


@pytest.fixture
def shell(python):
    """A folder with the frames f0.png to f3.png, which move by PACE each, and with the same as the pages of all.tif."""
    frames = np.array([(100 * SPECKLE.frame(*k * PACE)).round().astype("u2") for k in range(4)])
    for k, frame in enumerate(frames):
        Image.fromarray(frame).save(python.path / f"f{k}.png")
    tifffile.imwrite(python.path / "all.tif", frames, photometric="minisblack")
    np.save(python.path / "all.npy", frames)
    return python


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def assert_paced(frames):
    for frame in frames:
        errors = np.abs([float(frame[key]) for key in KEYS] - int(frame["frame"]) * PACE)
        assert (errors < [0.005, 3e-5, 3e-5] * 2).all(), frame


def test_correlate_gives_json_csv_and_a_plot(shell, device):
    more = f"--device {device} --save a.csv --plot a.svg"
    report = shell.json(f"kernsmith correlate f0.png f1.png f2.png f3.png --region 20,20,140,100 {more}")
    assert [(frame["frame"], frame["file"]) for frame in report["frames"]] == [(k, f"f{k}.png") for k in (1, 2, 3)]
    assert_paced(report["frames"])
    assert [float(row["dv_dy"]) for row in rows_of(shell.path / "a.csv")] == [
        each["dv_dy"] for each in report["frames"]
    ]
    assert "strain (%)" in ElementTree.parse(shell.path / "a.svg").getroot().itertext()


@pytest.mark.parametrize("words", ["all.tif", "all.npy --rebase 2", "all.tif --subset 31 --region 15,15,145,105"])
def test_a_file_may_hold_all_frames(shell, words):
    frames = shell.json(f"kernsmith correlate {words}")["frames"]
    assert [frame["file"][-3:] for frame in frames] == ["[1]", "[2]", "[3]"]
    assert_paced(frames)


def test_the_real_tensile_pair(python, data_dir):
    pair = f"{data_dir}/images/ut_151.png {data_dir}/images/ut_160.png"
    (frame,) = python.json(f"kernsmith correlate {pair} --region 340,625,499,1424")["frames"]
    assert [frame["u"], frame["v"]] == pytest.approx([0.066, -7.834], abs=0.05)
    assert [frame["du_dx"], frame["dv_dy"]] == pytest.approx([-0.0053, 0.01004], abs=2e-4)


def test_bad_frames_are_marked_and_the_rest_is_kept(shell, random):
    Image.fromarray(random.integers(0, 255, (120, 160), "u1")).save(shell.path / '=noise, "a".png')
    Image.new("L", (50, 50)).save(shell.path / "small.png")
    (shell.path / "cut.png").write_bytes((shell.path / "f1.png").read_bytes()[:900])
    done = shell.run(
        """kernsmith correlate f0.png '=noise, "a".png' cut.png small.png f1.png --json --save a.csv""", status=1
    )
    frames, rows = json.loads(done.stdout)["frames"], rows_of(shell.path / "a.csv")
    assert [frame["status"] for frame in frames] == ["low_correlation", "unreadable", "unreadable", "converged"]
    assert [frame["u"] for frame in frames] == [None, None, None, pytest.approx(0.7, abs=0.005)]
    assert (rows[0]["file"], rows[0]["u"]) == ('./=noise, "a".png', "nan")
    for words in ("cut.png", "small.png", "1 frame did not converge", "2 frames could not be used"):
        assert words in done.stderr


def test_a_frame_that_is_mostly_lost_is_no_base_and_a_black_one_has_no_colors(shell):
    covered = np.array(Image.open(shell.path / "f2.png"))
    covered[:, 50:] = 0
    Image.fromarray(covered).save(shell.path / "f2.png")
    Image.new("L", (160, 120)).save(shell.path / "f4.png")
    files = " ".join(f"f{k}.png" for k in range(5))
    frames = shell.json(f"kernsmith correlate {files} --subset 21 --region 9,9,151,111 --rebase 1 --map exx=a.svg")[
        "frames"
    ]
    assert [frame["converged"] for frame in frames] == [True, False, True, False]
    assert frames[1]["points"] > 0
    assert frames[2]["coverage"] == 1
    assert "no values" in (shell.path / "a.svg").read_text()


def test_fields_are_saved_and_drawn(shell):
    outputs = "--save-fields 'p{}.csv' --map u=u.png --map 'exx=e{}.svg' --limits 1:3"
    assert (
        "100.0% of the points"
        in shell.run(f"kernsmith correlate all.tif --subset 21 --region 15,15,145,105 {outputs}").stdout
    )
    table = np.genfromtxt(shell.path / "p0003.csv", delimiter=",", names=True)
    np.testing.assert_allclose(
        table["u"], 3 * (0.7 + 0.004 * (table["x"] - 79.5) + 0.001 * (table["y"] - 59.5)), atol=0.02
    )
    assert "exx in all.tif[2]" in ElementTree.parse(shell.path / "e0002.svg").getroot().itertext()
    colors = np.asarray(Image.open(shell.path / "u.png"))
    assert colors.shape == (120, 160, 4)
    assert (colors[5, 5, 3], colors[60, 80, 3]) == (0, 255)
    greens = colors[table["y"].astype(int), table["x"].astype(int), 1]
    np.testing.assert_allclose(greens, 10 + 220 * (table["u"] - 1) / 2, atol=0.51)


@pytest.mark.unsanitized
def test_a_thousand_frames_take_the_memory_of_ten(shell):
    Image.fromarray(Speckle((256, 256)).frame().astype("u1")).save(shell.path / "f.bmp")
    # A child's peak starts from its parent's, so the parent must be small.
    shell.write(
        "peak.py", "import os, sys\nprint(os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    )
    line = "python3 -S peak.py kernsmith correlate --save a.csv --device cpu"
    peaks = [int(shell.run(line + " f.bmp" * count).stdout.split()[-1]) for count in (2, 10, 1000)]
    assert len(rows_of(shell.path / "a.csv")) == 999
    assert peaks[2] < peaks[1] + 4000


@pytest.mark.usefixtures("libtiff")
def test_ctrl_c_keeps_the_frames_that_are_done(shell):
    process = shell.start(f"kernsmith correlate {'all.tif ' * 5000} --save a.csv")
    process.stdout.readline()
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert "stopped after frame" in process.communicate()[1]
    assert process.returncode == 1
    assert 0 < len(rows_of(shell.path / "a.csv")) < 19999


@pytest.mark.usefixtures("libtiff")
def test_a_terminal_gets_a_progress_bar(shell):
    screen, terminal = os.openpty()
    process = shell.start("kernsmith correlate all.tif --json", stderr=terminal)
    process.communicate()
    os.set_blocking(screen, False)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert "[##########----------] frame 2" in shown


def test_fields_a_basis_and_a_mask_by_flags(shell):
    np.save(shell.path / "basis.npy", [[0.004 * SPECKLE.x + 0.001 * SPECKLE.y, -0.002 * SPECKLE.y]])
    Image.fromarray(SPECKLE.x < 10).save(shell.path / "mask.png")
    frame = np.array(Image.open(shell.path / "f2.png"))
    frame[:, 105:] = 0
    Image.fromarray(frame).save(shell.path / "f2.png")
    (found,) = shell.json("kernsmith correlate f0.png f2.png --fields x,y --basis basis.npy --mask mask.png")["frames"]
    assert [found["x"], found["y"], found["basis_0"]] == pytest.approx([1.4, -0.8, 2], abs=0.005)


def test_frames_out_of_order_draw_a_warning(shell):
    (shell.path / "f3.png").rename(shell.path / "f10.png")
    assert "'f10.png' comes before 'f2.png'" in shell.run("kernsmith correlate f1.png f10.png f2.png").stderr
    assert shell.run("kernsmith correlate f1.png f2.png f10.png").stderr == ""


def test_track(shell):
    shell.write("points.csv", "id,Y (px),X (px)\n1,59.5,79.5\n2,59.5,40\n")
    report = shell.json("kernsmith track all.tif --points points.csv --save t.csv")
    np.testing.assert_allclose(report["frames"][3]["points"], [[81.6, 58.3], [41.626, 58.3]], atol=0.03)
    assert len(rows_of(shell.path / "t.csv")) == 8
    assert "all.tif[3]: 5 of 5 points" in shell.run("kernsmith track all.tif --count 5 --region 20,20,140,100").stdout


def test_corners_in_frames_one_below_the_other(python):
    frames = np.zeros((4, 10, 12), int)
    frames[0, 2:5, 3:6] = frames[1, 2:5, 5:8] = frames[3, 6:9, 4:7] = 8
    np.savetxt(python.path / "a.txt", frames.reshape(40, 12), "%d")
    report = python.json("kernsmith corners a.txt --height 10")
    assert report["positions"] == [[3, 2], [5, 2], None, [4, 6]]
    assert [report[key] for key in ("left", "right", "up", "down")] == [1, 1, 0, 1]


def test_filters_warp_and_lens(python, random):
    photo, (plane, dx) = random.integers(0, 256, (24, 32, 3), "u1"), random.normal(size=(2, 24, 32))
    Image.fromarray(photo).save(python.path / "a.bmp")
    np.save(python.path / "map.npy", plane)
    np.save(python.path / "dx.npy", dx)
    moved = ndimage.map_coordinates(plane, np.add(np.indices(dx.shape), [0 * dx - 1.5, dx]), mode="grid-wrap")
    for words, expected, tolerance in [
        ("blur a.bmp --sigma 1,2 --mode wrap", ndimage.gaussian_filter(photo / 1.0, (1, 2, 0), mode="wrap"), 0.51),
        ("gray a.bmp --weights 1,0,2 --dtype float32", photo @ [1, 0, 2], 0),
        ("normalize a.bmp --range 0:510", photo / 255 - 1, 1e-15),
        ("warp map.npy --dx dx.npy --dy=-1.5", moved, 1e-12),
        ("lens map.npy --dx dx.npy --dy=-1.5 --save magnification=m.npy", moved, 1e-12),
    ]:
        python.run(f"kernsmith {words} --save out.npy")
        np.testing.assert_allclose(np.load(python.path / "out.npy"), expected, rtol=0, atol=tolerance)
    assert np.load(python.path / "m.npy").mean() == pytest.approx(1)


def test_pansharpen(python, data_dir):
    scene = f"{data_dir}/images/LC08_195025_20130707"
    report = python.json(
        f"kernsmith pansharpen {scene}_B2.TIF {scene}_B3.TIF {scene}_B4.TIF --pan {scene}_B8.TIF --save a.tif"
    )
    assert report["correlation"] == pytest.approx(0.887, abs=5e-3)
    with tifffile.TiffFile(python.path / "a.tif") as ours, tifffile.TiffFile(f"{scene}_B8.TIF") as theirs:
        assert (ours.pages[0].shape, ours.geotiff_metadata) == ((82, 82, 3), theirs.geotiff_metadata)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("correlate f0.png", 2, "give the frames after it"),
        ("correlate f0.png f9.png", 1, "No such file"),
        ("correlate all.tif --region 1,2,3", 2, "X0,Y0,X1,Y1"),
        ("correlate all.tif --map exx=a.png", 2, "or --subset"),
        ("correlate f0.png f1.png --map u=f1.png", 2, "which is an input"),
        ("correlate all.tif --save none/a.csv", 1, "cannot write"),
        ("correlate all.tif --step 3", 2, "--subset"),
        ("blur all.tif --sigma 1 --save a.png", 1, "4 pages"),
        ("blur f0.png --sigma wide --save a.png", 2, "--sigma is 'wide'"),
        ("lens f0.png --dx 1 --save a.npy", 2, "--dx and --dy"),
    ],
)
def test_mistakes_are_named(shell, words, status, message):
    assert message in shell.run(f"kernsmith {words}", status=status).stderr
