"""The subcommands for factorizations, tridiagonal systems, densities and P systems."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import gaussian_kde

pytest.importorskip("kernsmith")


@pytest.fixture
def work(python):
    python.env["KERNSMITH_DEVICE"] = "cpu"
    return python


def values(report, name):
    return np.reshape(report[name]["values"], report[name]["shape"])


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter() if each.text and each.text.strip()]


def test_nmf(work, random):
    x, w, h = random.random((20, 9)), random.random((20, 1)), random.random((1, 9))
    for name, array in ("x", x), ("w", w), ("h", h):
        np.savetxt(work.path / f"{name}.csv", array, delimiter=",")
    report = work.json(
        "kernsmith nmf x.csv --rank 1 --method multiplicative --W w.csv --H h.csv --max-steps 1 "
        "--save W=- --save H=- --plot r.svg"
    )
    np.testing.assert_allclose(values(report, "W"), x @ h.T / (h @ h.T))
    assert report["residual"] == pytest.approx(
        np.linalg.norm(x - values(report, "W") @ values(report, "H")) / np.linalg.norm(x)
    )
    assert "relative residual" in texts(work.path / "r.svg")
    np.save(work.path / "signed.npy", x - 0.5)
    assert re.search(r"X\[\d+, \d+\] is -0", work.run("kernsmith nmf signed.npy --rank 2", status=1).stderr)
    report = work.json("kernsmith semi-nmf signed.npy --rank 2 --dtype float32 --save W=- --save H=-")
    assert report["dtype"] == "float32" and values(report, "W").min() < 0 <= values(report, "H").min()
    assert "is an input" in work.run("kernsmith nmf x.csv --rank 2 --save W=x.csv", status=2).stderr


def test_spectra(work, random):
    a = random.standard_normal((3, 4, 4))
    np.save(work.path / "a.npy", a)
    np.testing.assert_allclose(
        values(work.json("kernsmith eigh a.npy --upper"), "eigenvalues"), np.linalg.eigvalsh(a, "U")
    )
    report = work.json("kernsmith svd a.npy --save U=- --save S=- --save Vh=-")
    np.testing.assert_allclose(values(report, "U") * values(report, "S")[:, None] @ values(report, "Vh"), a)
    np.savetxt(work.path / "x.txt", a.reshape(12, 4))
    expected = np.linalg.eigvalsh(np.cov(a.reshape(12, 4).T))[::-1]
    report = work.json("kernsmith pca x.txt --components 2 --save scores=-")
    np.testing.assert_allclose([report["variances"], values(report, "scores").var(0, ddof=1)], [expected[:2]] * 2)
    a[1, 2, 0] = np.nan
    np.save(work.path / "a.npy", a)
    assert "matrix [1] has an entry" in work.run("kernsmith eigh a.npy", status=1).stderr
    result = work.run("kernsmith eigh a.npy --no-check")
    assert result.stdout.splitlines()[1] == "nan nan nan nan" and "1 of the 3" in result.stderr


def test_tridiagonal(work):
    work.write("rhs.txt", "1 2\n3 4\n5 6\n")
    work.write("diagonals.txt", "1 5 2\n1 6 2\n1 7 2\n")
    for flags, matrix in [
        ("--coefficients=-3,1,2,5,1,2,7", [[-3, 1, 0], [2, 5, 1], [0, 2, 7]]),
        ("--diagonals diagonals.txt --periodic", [[5, 2, 1], [1, 6, 2], [2, 1, 7]]),
    ]:
        solution = values(work.json(f"kernsmith tridiagonal rhs.txt --axis 0 {flags}"), "solution")
        np.testing.assert_allclose(matrix @ solution, [[1, 2], [3, 4], [5, 6]])
    assert "or --periodic" in work.run("kernsmith tridiagonal rhs.txt --diagonals diagonals.txt", status=1).stderr
    assert "pivot of row 1" in work.run("kernsmith tridiagonal rhs.txt --coefficients 1,1,1", status=1).stderr


TABLES = {
    "plain": "a,<size> & co,w\n1,2.5,1\n2,3.25,2\n3,7.5,1\n",
    "labels": 'Survey\nname,<size> & co,w\n"Li, X",2.5,1\nBo,3.25,2\nAl,NA,1\nEd,,1\nJo,7.5,1\n',
    "european": "\ufeffname;<size> & co;w\r\nLi;2,5;1\r\nBo;3,25;2\r\nJo;7,5;1\r\n",
}


@pytest.mark.parametrize("table", TABLES)
def test_a_columns_density_and_histogram(work, table):
    work.write("t.csv", TABLES[table])
    report = work.json(
        "kernsmith kde t.csv --column '<size> & co' --weights w --bandwidth scott --points 7 --plot d.svg"
    )
    np.testing.assert_allclose(report["density"], gaussian_kde([2.5, 3.25, 7.5], weights=[1, 2, 1])(report["points"]))
    assert report["missing"] == 2 * (table == "labels") and "<size> & co" in texts(work.path / "d.svg")
    result = work.run("kernsmith histogram t.csv --column 2 --bins 2 --plot h.svg --save -")
    assert result.stdout == "2.5 5 2\n5 7.5 1\n" and ("left out 2 rows" in result.stderr) == (table == "labels")
    assert "count" in texts(work.path / "h.svg")


@pytest.mark.parametrize(
    ("table", "column", "warning"),
    [
        ("country,2019,2020\na,1,5\nb,3,6\n", "2019", ""),
        ("a,1,5\nb,3,6\n", "2", "line 1: 'a,1,5' is read as a row"),
        (",0,1\n0,7,1\n1,8,3\n", "3", ""),
        ("name,note,h\na,x;y,1\nc,r|s;t,3\n", "h", ""),
        ('color,h\n"#000",1\n#f00,2\nblue,3\n', "h", "from line 3 on, skipped 1 line"),
    ],
)
def test_doubtful_tables(work, table, column, warning):
    work.write("t.csv", table)
    result = work.run(f"kernsmith histogram t.csv --column {column} --bins 1")
    assert result.stdout == "1 3 2\n" and warning in result.stderr and bool(warning) == bool(result.stderr)


def test_a_bad_column_is_named(work):
    work.write("t.csv", "name,x\nLi,1.5\nBo,2.5 kg\n")
    work.write("ragged.csv", "name,x,y\nLi,1,2\nBo,Ma,3,4\n")
    work.write("inch.csv", 'name,x\na,1\n5" pipe,2\n')
    work.write("r.txt", '"a" "b"\n"x" 10 50\n')
    for words, message in [
        ("inch.csv --column x", "a quote that does not close"),
        ("r.txt --column a", "names 2 columns, and line 2 has 3"),
        ("t.csv", "2 columns ('name', 'x'); give --column"),
        ("t.csv --column 3", "'3' is not a column's name or its number"),
        ("t.csv --column x", "line 3, column 2: '2.5 kg' is not a number"),
        ("ragged.csv --column y", "line 3: 'Bo,Ma,3,4' does not have the table's 3 columns"),
    ]:
        assert message in work.run(f"kernsmith histogram {words}", status=1).stderr


def test_snp_from_three_tables(work):
    work.write("c.txt", "2 1 1\n")
    work.write("m.csv", "-1,1,1\n-2,1,1\n1,-1,1\n0,0,-1\n0,0,-2\n")
    work.write("r.csv", "neuron,guard\r\n1,2\r\n1,a^2\r\n2,a\r\n3,1,0\r\n3,aa\r\n")
    report = work.json("kernsmith snp c.txt m.csv r.csv --dot g.dot")
    assert (report["configurations"], report["halting"], report["complete"]) == (8, 1, True)
    dot = (work.path / "g.dot").read_text()
    labels = {number: label.replace(" ", "") for number, label in re.findall(r'(\d+) \[label="([\d ]+)"', dot)}
    arrows = {f"{labels[source]}>{labels[target]}" for source, target in re.findall(r"(\d+) -> (\d+)", dot)}
    assert arrows == set("211>212 211>112 212>212 212>112 112>201 201>111 201>011 111>201 011>101 101>100".split())
    result = work.run("kernsmith snp c.txt m.csv r.csv --explore --max-states 5")
    assert "cut short by max_states" in result.stdout and "may be more" in result.stderr
    work.write("r.csv", "1 2\n1 2\nx 1\n")
    assert "line 3" in work.run("kernsmith snp c.txt m.csv r.csv", status=1).stderr


def test_snp_from_json(work, root):
    name = 'env_{"out"}\\'
    work.write("s.json", (root / "examples/generator.json").read_text().replace('"out"', json.dumps(name)))
    output = work.json("kernsmith snp s.json --seed 3")["outputs"][name]
    assert np.diff(np.flatnonzero(output["train"]))[0] == output["interval"] and sum(output["train"]) == output["total"]
    report = work.json("kernsmith snp s.json --runs 500 --seed 3 --max-steps 6 --save intervals=-")
    assert report["halted"] + report["max_steps"] == 500 > report["halted"] > 0
    assert values(report, "intervals")[0, 0] in (-1, output["interval"])
    assert [each[0] for each in report["outputs"][name]["intervals"]] == [None, 2, 3, 4, 5]
    assert r'[label="env_{\"out\"}\\: 1"]' in work.run("kernsmith snp s.json --dot -").stdout
    work.write("deep.json", "[" * 100_000)
    assert "more than 200 deep" in work.run("kernsmith snp deep.json", status=1).stderr
