"""Every reader of text takes it as editors, Windows and spreadsheets save it."""

import numpy as np
import pytest
from conftest import CACHE, ROOT
from PIL import Image

SAVED = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "padded": lambda text: (text.replace("\n", " \t\n") + "\n\n").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}
EXPORTED = {
    "German Excel": lambda text: text.replace(",", ";").replace(".", ",").replace("\n", ";\r\n").encode("cp1252"),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()).encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
}
PASTED = {"from a web page": lambda text: text.replace(" ", "\u00a0").replace("-", "\u2212").encode()}

KERNEL = "__global__ void k(float* y) { y[blockIdx.x] = A; }\n"
RUN = "run k.cu --threads 1 y=zeros:1 --save y=-"
FILES = {
    "k.cu": '#include "a.h"\n{% include "b.j2" %}\n' + KERNEL,
    "a.h": "#define A \\\n  (B + 1)\n",
    "b.j2": "{% set b = 2 %}\n#define B {{ b }}\n",
    "a.ode": "# Decay\ndx/dt = -k * x\nx = 1\nk = 2\n",
    "a.neurons": "[group P]\nsize: 2\nequations:\n  dv/dt = -v / ms : 1\n",
    "a.cu": "// scattering model: 1\n// parameter: r Ang 1 0 9 size\nreal intensity(Parameters p, real q) {}\n",
    "system.json": (ROOT / "examples/generator.json").read_text(),
    "program.json": (ROOT / "tests/compat/0.1/files/program-1.json").read_text(),
    "a.csv": "x,y\n0.5,-2.25\n0.75,-2.5\n",
    "labeled.csv": "name,x\nZoë,0.5\nAl,2.25\n",
    "sweep.csv": "k,x\n0.5,1.5\n0.25,2\n",
    "curve.csv": "q,I,dI\n0.01,5.5,0.5\n0.02,4.25,0.25\n0.03,1.5,0.25\n",
    "start.txt": "2\n1\n",
    "matrix.txt": "-1 1\n1 -1\n",
    "rules.csv": "neuron,guard,delay\n1,a+,0\n2,1,1\n",
}
READERS = [
    ("k.cu", RUN),
    ("a.h", RUN),
    ("b.j2", RUN),
    ("program.json", "compile program.json --show-source"),
    ("a.ode", "ode a.ode"),
    ("a.neurons", "neurons a.neurons"),
    ("a.cu", "scatter models a.cu"),
    ("system.json", "snp system.json --max-steps 9 --save spikes=-"),
    ("rules.csv", "snp start.txt matrix.txt rules.csv --max-steps 9 --save spikes=-"),
    ("a.csv", "eval x x=a.csv"),
    ("a.csv", "neighbors a.csv --radius 1 --save counts=-"),
    ("labeled.csv", "histogram labeled.csv --column x"),
    ("sweep.csv", "ode a.ode --until 1 --steps 1 --table sweep.csv --save -"),
    ("curve.csv", "scatter data curve.csv --json"),
]


@pytest.fixture
def work(work):
    work.env |= {"KERNSMITH_DEVICE": "cpu", "KERNSMITH_CACHE_DIR": CACHE}
    return work


@pytest.mark.parametrize(("name", "command"), READERS)
def test_a_saved_file_gives_the_clean_result(work, name, command):
    for each, text in FILES.items():
        work.write(each, text)
    clean = work.run(f"kernsmith {command}")
    assert clean.stdout
    more = EXPORTED if name.endswith(".csv") else PASTED if name in ("a.ode", "a.neurons", "a.cu") else {}
    for way, save in (SAVED | more).items():
        (work.path / name).write_bytes(save(FILES[name]))
        assert work.run(f"kernsmith {command}").stdout == clean.stdout, way


@pytest.mark.parametrize(
    ("row", "warns"), [("Total,9", True), ("Grand total:,1", True), ("Alle,7.5", True), ("d,7", False)]
)
def test_a_row_of_totals_draws_a_warning(work, row, warns):
    work.write("a.csv", f"name,x\na,0.5\nb,3\nc,4\n{row}\n")
    error = work.run("kernsmith histogram a.csv --column x").stderr
    assert (f"line 5: '{row}' is read as a row; if it sums up" in error) == warns


def test_a_series_of_turned_images_draws_one_warning(work):
    exif = Image.Exif()
    exif[274] = 6
    for name in "ab":
        Image.fromarray(np.zeros((2, 2), "u1")).save(work.path / f"{name}.tif", exif=exif)
    assert work.run("kernsmith eval a+b a=a.tif b=b.tif").stderr.count("as they are stored") == 1
