"""`kernsmith scatter`. It needs no Python package."""

import json
import os
import pty
import re
import signal
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

Q = np.geomspace(0.005, 0.08, 50)


def sphere(q, radius):
    x = q * radius
    return 1e-4 * 25 * 4 / 3 * np.pi * radius**3 * (3 * (np.sin(x) - x * np.cos(x)) / x**3) ** 2


@pytest.fixture
def lab(work, bin_dir, random):
    work.env["KERNSMITH_CACHE_DIR"] = str(bin_dir.parent / "test-cache")
    for name, radius in (("a.txt", 40), ("<b>.txt", 45)):
        clean = 0.1 * sphere(Q, radius) + 0.5
        np.savetxt(work.path / name, np.transpose([Q, clean * random.normal(1, 0.01, Q.size), 0.01 * clean]))
    return work


def test_models_and_data(lab):
    assert len(lab.run("kernsmith scatter models").stdout.splitlines()) == 27
    assert re.search(r"volfraction +0.2 +0 to 0.74", lab.run("kernsmith scatter models sphere@hardsphere").stdout)
    radius = lab.json("kernsmith scatter models cylinder")["parameters"][4]
    assert (radius["name"], radius["default"], radius["limits"], radius["role"]) == ("radius", 20, [0, None], "size")
    (entry,) = lab.json("kernsmith scatter data a.txt --q-unit 1/nm")["entries"]
    assert (entry["points"], entry["resolution"], entry["q_range"]) == (50, "none", pytest.approx([0.0005, 0.008]))


def test_a_decimal_mark_reaches_the_reader(lab):
    lab.write("german.txt", "0,01;1.234,5;10\n0,02;1.000;10\n0,03;900;10\n")
    assert "decimal option" in lab.run("kernsmith scatter data german.txt", status=1).stderr
    assert "0.03" in lab.run("kernsmith scatter data german.txt --decimal ,").stdout


def test_eval(lab, device):
    lab.write("own.cu", lab.run("kernsmith scatter models sphere --show-source").stdout)
    start = f"kernsmith scatter eval own.cu radius=30 background=0 --device {device}"
    printed = np.loadtxt(lab.run(f"{start} --q 0.005:0.08:50").stdout.splitlines())
    np.testing.assert_allclose(printed.T, [Q, sphere(Q, 30)], rtol=1e-10)
    np.testing.assert_allclose(lab.json(f"{start} a.txt")["intensity"], sphere(Q, 30), rtol=1e-10)
    smeared = lab.json(f"{start} --q 0.1498 --dq 5% --accuracy converged")["intensity"]
    x = np.linspace(-2.5, 3, 20001)
    weights = np.exp(-(x**2) / 2)
    assert smeared == pytest.approx([np.average(sphere(0.1498 * (1 + 0.05 * x), 30), weights=weights)], rel=1e-3)
    assert lab.run(f"{start} --detector 0.1:6 --save image.npy --plot image.svg").stdout == ""
    qx, qy, intensity = np.load(lab.path / "image.npy").T
    np.testing.assert_allclose(intensity, sphere(np.hypot(qx, qy), 30), rtol=1e-10)
    assert len(qx) == 36 and "own.cu" in ElementTree.parse(lab.path / "image.svg").getroot().itertext()


def test_fit(lab, device):
    free = "--free radius=10:80 --free scale,background"
    line = f"kernsmith scatter fit sphere '<b>.txt' radius=35 {free} --device {device}"
    printed = lab.run(f"{line} --results fit.json --save fit.txt --plot fit.svg").stdout
    result = json.loads((lab.path / "fit.json").read_text())
    radius = result["free"]["radius"]
    assert abs(radius["value"] - 45) < 4 * radius["uncertainty"] < 1 and (result["version"], result["converged"]) == (
        1,
        True,
    )
    assert re.search(rf"radius +{radius['value']:.1f}"[:-1], printed) and "Correlations" in printed
    q, measured, deviation, fitted, residuals = np.loadtxt(lab.path / "fit.txt").T
    values = result["data"][0]["parameters"]
    np.testing.assert_allclose(fitted, values["scale"] * sphere(q, values["radius"]) + values["background"], rtol=1e-10)
    np.testing.assert_allclose(residuals, (fitted - measured) / deviation, atol=1e-9)
    assert result["chi_squared"] == pytest.approx(residuals @ residuals)
    picture = ElementTree.parse(lab.path / "fit.svg").getroot()
    assert {"<b>.txt", "model", "residuals"} <= set(picture.itertext()) and len(picture.findall(".//{*}circle")) == 100


def test_several_files(lab):
    line = "kernsmith scatter fit sphere a.txt '<b>.txt' radius=35 --free radius,scale,background --device cpu"
    joint = lab.json(f"{line} --separate radius --tie 'sld[1]=sld[0]' --method global")
    assert [round(joint["free"][name]["value"]) for name in ("radius[0]", "radius[1]")] == [40, 45]
    lab.write("c.txt", "1 1 1\n2 2 2\n3 3 3\n")
    ran = lab.run(f"{line} c.txt --series --q-range :0.5 --results all.json --plot fit.svg", 1)
    assert re.search(r"c.txt +failed", ran.stdout) and "1 of the 3 fits failed" in ran.stderr
    first, second, third = json.loads((lab.path / "all.json").read_text())["fits"]
    assert [round(each["free"]["radius"]["value"]) for each in (first, second)] == [40, 45] and "no point" in third[
        "error"
    ]
    assert sorted(path.name for path in lab.path.glob("*.svg")) == ["fit-0.svg", "fit-1.svg"]


def test_a_fit_shows_progress_and_ctrl_c_keeps_the_best(lab):
    ours, theirs = pty.openpty()
    words = (
        "scatter fit cylinder a.txt radius_pd=0.1 radius_pd_n=300 --free radius,length,scale,background --device cpu"
    )
    command = ["kernsmith", *words.split(), "--method=global", "--json"]
    with subprocess.Popen(command, cwd=lab.path, env=lab.env, stdout=subprocess.PIPE, stderr=theirs) as process:
        os.close(theirs)
        assert b"generation 1, reduced chi squared" in os.read(ours, 200)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    os.close(ours)
    assert (process.returncode, result["converged"]) == (1, False) and "stopped" in result["notes"][0]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("", 2, "subcommand"),
        ("eval sphere radius=-1", 1, "radius is -1"),
        ("eval sphere radius=1 radius=2", 2, "twice"),
        ("eval sphere --q 0:1:10", 2, "above 0"),
        ("eval sphere --q 0.1 a.txt", 2, "only one of"),
        ("eval sphere --dqxy 1,1", 2, "only for 2-D"),
        ("eval sphere --accuracy best", 2, "converged"),
        ("eval own.py", 1, "only the Python package"),
        ("eval missing.cu", 1, "missing.cu"),
        ("fit sphere a.txt", 2, "--free"),
        ("fit sphere --free radius", 2, "data file"),
        ("fit sphere a.txt --free radius=5", 2, "LOW:HIGH"),
        ("fit sphere a.txt --free radius --save a.txt", 2, "would overwrite"),
        ("fit sphere a.txt --free radius --plot fit.png", 2, ".svg"),
        ("fit sphere a.txt --free radius --results missing/fit.json", 1, "missing/fit.json"),
        ("fit sphere b.txt --free radius", 1, "b.txt"),
    ],
)
def test_mistakes(lab, line, status, message):
    ran = lab.run(f"kernsmith scatter {line}", status)
    assert message in ran.stderr and ran.stdout == ""
