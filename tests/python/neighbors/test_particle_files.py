"""Files of particles, `kernsmith neighbors`, and the example."""

import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from brute_force import are_neighbors, assert_lists_are, squared_distances

ks = pytest.importorskip("kernsmith")


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    try:
        ks.savez(tmp_path_factory.mktemp("zip") / "one.npz", x=ks.zeros(1))
    except ks.FileError:
        pytest.skip("built without libzip")


@pytest.fixture(scope="module")
def pysph(tmp_path_factory, archives):
    """The folder of pysph_peer.py's files. Debian's PySPH belongs to the system's Python."""
    folder = tmp_path_factory.mktemp("pysph")
    for python in (sys.executable, "/usr/bin/python3"):
        if Path(python).exists() and not subprocess.run([python, "-c", "import pysph"], capture_output=True).returncode:
            subprocess.run([python, Path(__file__).with_name("pysph_peer.py")], cwd=folder, check=True)
            return folder
    pytest.skip("PySPH is not installed")


def test_lists_are_those_of_pysph(pysph, python, device):
    found = np.load(pysph / "found.npz")
    for source, target in [("fluid", "fluid"), ("wall", "wall"), ("fluid", "wall"), ("wall", "fluid")]:
        sets = f"{pysph}/plain.npz:{source} --queries {pysph}/plain.npz:{target}"
        python.run(f"kernsmith neighbors {sets} --sorted --save lists.npz --device {device}")
        lists = np.load(python.path / "lists.npz")
        np.testing.assert_array_equal(lists["counts"], found[f"{source}_{target}_counts"])
        np.testing.assert_array_equal(lists["indices"], found[f"{source}_{target}_indices"])
    report = python.json(f"kernsmith neighbors {pysph}/packed.npz --device {device}")
    assert report["sets"] == {"fluid": 3000, "wall": 289}
    assert report["pairs"] == sum(found[name].sum() for name in found if name.endswith("counts"))


@pytest.mark.parametrize("name", ["plain", "packed", "old"])
def test_each_form_of_pysphs_output(pysph, name):
    found = np.load(pysph / "found.npz")
    points, h, sets = ks.neighbors.load(f"{pysph}/{name}.npz:wall,fluid", device="cpu")
    assert sets == {"wall": slice(0, 289), "fluid": slice(289, 3289)}
    np.testing.assert_array_equal(points[sets["fluid"]], found["points"])
    np.testing.assert_array_equal(h[sets["fluid"]], found["h"])
    assert ks.neighbors.load(f"{pysph}/{name}.npz:wall", device="cpu").points.shape == (289, 3)
    with pytest.raises(ks.FileError, match="no set 'solid'; it has fluid, wall"):
        ks.neighbors.load(f"{pysph}/{name}.npz:solid")


def write_pickle(path, data):
    with zipfile.ZipFile(path, "w") as archive, archive.open("particles.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "|O", "fortran_order": False, "shape": ()})
        member.write(data)


def pickled(protocol, **arrays):
    return pickle.dumps(np.array({"fluid": {"arrays": arrays}}), protocol)


@pytest.mark.parametrize("protocol", [3, 4])
def test_pickles_of_each_protocol(archives, tmp_path, protocol):
    write_pickle(tmp_path / "a.npz", pickled(protocol, x=np.array([1, 2], ">f8"), y=np.arange(4, dtype="i4")[::2]))
    assert ks.neighbors.load(tmp_path / "a.npz", device="cpu").points.tolist() == [[1, 0], [2, 2]]


def test_nothing_in_a_pickle_is_run(archives, tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "marker"), "w")

    write_pickle(tmp_path / "a.npz", pickled(4, x=Marker()))
    with pytest.raises(ks.FileError, match="no array x of numbers"):
        ks.neighbors.load(tmp_path / "a.npz")
    assert not (tmp_path / "marker").exists()


def test_damaged_pickles_are_read_or_refused(archives, tmp_path, random):
    whole = pickled(4, x=np.arange(3.0), h=np.ones(3, "f"))
    refused = 0
    for trial in range(1500):
        data = bytearray(whole)
        data[random.integers(len(data))] = random.integers(256)
        write_pickle(tmp_path / "a.npz", whole[:trial] if trial < len(whole) else data)
        try:
            assert len(ks.neighbors.load(tmp_path / "a.npz", device="cpu").points) == 3
            assert trial >= len(whole)
        except ks.FileError:
            refused += 1
    assert len(whole) < refused < 1500


def test_the_command_on_an_array(python, device, random):
    points, queries = random.random((200, 3), "f"), random.random((30, 3), "f")
    np.save(python.path / "x.npy", points)
    np.savetxt(python.path / "q.txt", queries)
    np.savetxt(python.path / "h.txt", h := random.integers(1, 9, 200) / 64)
    start = f"kernsmith neighbors x.npy --device {device}"
    saves = "--save offsets=o.npy --save indices=i.npy"

    report = python.json(f"{start} --radius 0.3 --box 1,0,1 --sorted {saves}")
    expected = are_neighbors(points, 0.3, box=[1, 0, 1])
    assert_lists_are([np.load(python.path / name) for name in ("o.npy", "i.npy")], expected, in_order=True)
    counts = expected.sum(1)
    assert report["neighbors"] == {"min": counts.min(), "mean": counts.mean(), "max": counts.max()}

    printed = python.run(f"{start} --h h.txt --radius-scale 3 --save counts=-").stdout
    assert list(map(int, printed.split())) == are_neighbors(points, h=h, radius_scale=3).sum(1).tolist()

    python.run(f"{start} --nearest 3 --queries q.txt --dtype float32 --save indices=i.npy")
    np.testing.assert_array_equal(np.load(python.path / "i.npy"), squared_distances(queries, points).argsort()[:, :3])


@pytest.mark.parametrize(
    ("text", "flags", "counts"),
    [
        ("id,Y,x,h\n7,0,0,0.6\n8,0,1,0.1\n9,5,1,0.1\n", "", [2, 2, 1]),
        ("7 0 0.6\n8 1 0.1\n9 3 0.1\n", "--columns=-,x,h", [2, 2, 1]),
        ("0\n1\n3\n", "--h 1.1", [2, 3, 2]),
        ("0 0 0\n", "--radius 1", [1]),
        ("x,y [m],Z (m)\n0,0,0\n0,2,0\n0,0,2\n", "--radius 1", [1, 1, 1]),
        ("pos_x,pos_y\n0,0\n0,2\n", "--radius 1", [1, 1]),
        ("x,h\n0,9\n1,9\n3,9\n", "--h 0.6 --queries p.csv", [2, 2, 1]),
        ("x;y\n0,5;0\n1,25;0\n", "--radius 1", [2, 2]),
    ],
)
def test_the_command_on_tables(python, text, flags, counts):
    python.write("p.csv", text)
    assert python.json(f"kernsmith neighbors p.csv {flags} --save counts=- --device cpu")["counts"]["values"] == counts


def test_the_command_on_no_particles(python):
    np.save(python.path / "x.npy", np.zeros((0, 2)))
    report = python.json("kernsmith neighbors x.npy --radius 1 --save offsets=- --device cpu")
    assert report["pairs"] == 0 and report["offsets"]["values"] == [0]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("0 0\n1 1\n", "", "has no h; give --radius"),
        ("0 0\nnan 1\n", "--radius 1", "particle 1 has a coordinate that is NaN"),
        ("0 0 0 1\n1 1 1 1\n", "--radius 1", "4 columns, and no header"),
        ("id pos_x pos_y\n0 0 0\n", "--radius 1", "its header is id, pos_x, pos_y; say which"),
        ("x pos_y\n0 0\n", "--radius 1", "its header is x, pos_y; say which"),
        ("0 0\n1 1\n", "--radius 1 --columns x,y,z", "2 columns, and 3 are named"),
        ("0 0\n1 1\n", "--radius 1 --box 1,1,1", "3 periods"),
        ("0 0\n1 1\n", "--radius 1 --box wide", "--box takes a period"),
        ("0 0\n1 1\n", "--nearest 3", "k is 3"),
        ("0 0\n1 1\n", "--radius 1 --save distances=d.npy", "gives offsets, indices, counts"),
    ],
)
def test_the_command_names_what_is_wrong(python, text, flags, message):
    python.write("p.txt", text)
    result = python.run(f"kernsmith neighbors p.txt {flags} --device cpu", status=None)
    assert result.returncode in (1, 2) and message in result.stderr


def test_the_dam_break_follows_the_experiment(python, root, addressed):
    python.env["KERNSMITH_DEVICE"] = addressed
    lines = python.run(f"python3 {root}/examples/dam_break.py --across 16").stdout.splitlines()
    front, measured = np.array([line.split()[1:3] for line in lines[2:]], float).T
    assert len(front) == 7
    np.testing.assert_allclose(front, measured, rtol=0.2)
    first, last = (np.asarray(ks.load(python.path / f"frames/{name}.png")) for name in ("00", "24"))
    assert (first[-100, 50] != 255).any() and (first[-5, 400] == 255).all()
    assert (last[-100, 50] == 255).all() and (last[-15:, 400] != 255).any()


def test_columns_against_the_header_draw_a_warning(python):
    python.write("p.csv", "y,x\n1,2\n3,4\n")
    line = "kernsmith neighbors p.csv --radius 1 --device cpu --columns "
    assert "has y at another" in python.run(line + "x,y").stderr and "another" not in python.run(line + "y,x").stderr
