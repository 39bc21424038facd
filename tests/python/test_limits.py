"""Input beyond each limit of docs/limits.md is refused by name, with little memory and time."""

import io
import json
import resource
import struct
import zipfile
import zlib
from pathlib import Path

import pytest

# Sanitizers reserve more memory than the cap allows.
pytestmark = pytest.mark.unsanitized

ROBERTSON = Path(__file__).parents[2] / "examples/robertson.ode"
SOURCE = "compile a.cu --show-source"
TEMPLATE_LOOPS = "{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}"
SBML = '<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"><model>{}</model></sbml>'
RULE = """<listOfParameters><parameter id="x" value="1" constant="false"/></listOfParameters><listOfRules>
<rateRule variable="x"><math xmlns="http://www.w3.org/1998/Math/MathML">{}</math></rateRule></listOfRules>"""
GROUP = "[group P]\nsize: 1\nequations:\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def nested(opening, depth, inside, closing):
    return opening * depth + inside + closing * depth


def numbered(line, count):
    """`line` for each number, with that for @ and the next for `."""
    return "".join(line.replace("@", str(i)).replace("`", str(i + 1)) for i in range(count))


def npy(header, length=None):
    return b"\x93NUMPY\2\0" + struct.pack("<I", length or len(header)) + header.encode()


def array_of(shape, descr="'<f8'"):
    return npy(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")


def archive(name, member, claimed=None):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr(name, member)
        zipped.filelist[0].file_size = claimed or len(member)
    return file.getvalue()


def png(width, height):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b""), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def bmp(width, height, coding):
    return b"BM" + struct.pack("<4I2i2H6I", 0, 0, 58, 40, width, height, 1, 8, coding, 0, 0, 0, 1, 0) + bytes(6)


def jpeg(side, scans=1):
    """Progressive and gray, with one Huffman code and nothing but scans of the mean."""

    def segment(marker, content):
        return bytes([255, marker]) + struct.pack(">H", len(content) + 2) + content

    tables = segment(0xDB, b"\0" + b"\1" * 64) + segment(0xC4, b"\0\1" + bytes(16))
    frame = segment(0xC2, struct.pack(">BHH4B", 8, side, side, 1, 1, 0x11, 0))
    return b"\xff\xd8" + tables + frame + (segment(0xDA, b"\1\1\0\0\0\0") + b"\x7f") * scans + b"\xff\xd9"


def tiff(side, compression):
    tags = {256: side, 257: side, 258: 8, 259: compression, 262: 1, 273: 110, 278: side, 279: 100}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(104)


def nxcansas(count):
    h5py, file = pytest.importorskip("h5py"), io.BytesIO()
    with h5py.File(file, "w") as root:
        entry = root.create_group("entry")
        data = entry.create_group("data")
        entry.attrs["canSAS_class"], data.attrs["canSAS_class"] = "SASentry", "SASdata"
        for name in "QI":
            data.create_dataset(name, (count,), "f8")
    return file.getvalue()


def p_system(rule):
    return json.dumps({"neurons": [{"id": 1, "content": 1, "rules": [rule]}], "synapses": []})


def sbml_math(math):
    return SBML.format(RULE.format(math))


# What the message says, the command, and the content of the first file that it names.
CASES = [
    ("64 MiB at most", SOURCE, '#include "/dev/zero"'),
    ("64 MiB at most", "compile /dev/zero", None),
    ("64 MiB at most", "ode /dev/zero", None),
    ("64 MiB at most", "neurons /dev/zero", None),
    ("64 MiB at most", "scatter models /dev/zero", None),
    ("256 MiB at most", "snp /dev/zero", None),
    ("at most 512 MiB", "scatter data a.txt", 513 << 20),
    ("at most 2^26 numbers", "scatter data a.h5", lambda: nxcansas(1 << 40)),
    # Kernel source
    ("more than 8000000 tokens", SOURCE, lambda: ";" * 8_000_001),
    ("expand to more than 8000000 tokens", SOURCE, "#define F(x) " + "x " * 9000 + "\nF(" + ";" * 9000 + ")"),
    ("more than 128 MiB", SOURCE, "#define S(x) #x\n#define D(x) S(x x)\n" + nested("D(", 60, "a", ")")),
    ("nested more than 200 deep", SOURCE, "#define F(x) x\n" + nested("F(", 300, "1", ")")),
    ("nested more than 200 deep", SOURCE, nested("_Pragma(", 300, '"a"', ")")),
    ("more than 1000 deep", SOURCE, numbered("#define A@ A`\n", 1100) + "A0"),
    ("more than 64 deep", SOURCE, '#include "a.cu"'),
    ("more than 20000", SOURCE, "#ifndef A\n#define A\n" + '#include "/dev/null"\n' * 20_001 + "#endif"),
    ("more than 256 MiB", SOURCE, "#pragma once\n//" + "a" * (1 << 20) + "\n" + '#include "a.cu"\n' * 300),
    ("nested more than 200 deep", SOURCE, "#if " + nested("(", 300, "1", ")") + "\n#endif"),
    ("nested more than 1000 deep", SOURCE, nested("namespace a {", 1001, "", "}")),
    ("nested more than 200 deep", SOURCE, "__global__ void k() { int i = threadIdx.x + blockIdx.x * blockDim.x;"
     "for (int j = 8; j; j >>= 1)" + nested("{", 300, "", "}") + "}"),
    ("more than 50000000", SOURCE, "typedef int a;" * 8000),
    ("more than 1024 texture", SOURCE, numbered("texture<float, 1> t@;", 1025) + "__global__ void k() {}"),
    # Templates
    ("more than 50 deep", SOURCE, "{% set a = " + nested("(", 60, "1", ")") + " %}"),
    ("200", SOURCE, "{% set a = 1" + "+1" * 300 + " %}"),
    ("500 levels", SOURCE, "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"),
    ("1000000 items", SOURCE, "{{ range(10**12) | list }}"),
    ("16 MiB", SOURCE, "{{ 'a' * 10**12 }}"),
    ("10000000 steps", SOURCE, TEMPLATE_LOOPS),
    ("1000 files", SOURCE, "{% for i in range(2000) %}{% include 'b' ~ i ignore missing %}{% endfor %}"),
    ("at most 1000", SOURCE, "{{ '%999999999d' | format(1) }}"),
    # Formulas and models
    ("more than 100 deep", "eval " + nested("(", 101, "1", ")"), None),
    ("more than 2000 operations", "eval 1" + "+1" * 2001, None),
    ("more than 2000000 operations", "ode a.ode", numbered("x@' = " + "(" * 90 + "x@" + ")**31" * 90 + "\n", 3000)),
    ("at most 1000", "ode a.ode --until 1", numbered("x@' = 1; x@ = 0\n", 1001)),
    ("a sweep can set 10000", f"ode {ROBERTSON} --until 1 --table a.csv --save -",
     numbered("k@,", 10_000) + "k\n" + "1," * 10_000 + "1\n"),
    ("more than 1000 deep", "ode a.xml", sbml_math(nested("<apply><minus/>", 50_000, "<cn>1</cn>", "</apply>"))),
    ("more than 10000 operands", "ode a.xml", sbml_math("<apply><plus/>" + "<ci>x</ci>" * 200_000 + "</apply>")),
    ("more than 5000 deep", "ode a.xml", sbml_math("<apply><plus/>" + "<ci>x</ci>" * 6000 + "</apply>")),
    ("2^30 cells", "neurons a.txt", "[group P]\nsize: 1e10\nequations: v : 1"),
    ("1000 equations", "neurons a.txt", GROUP + numbered(" v@ : 1\n", 1001)),
    ("50 deep", "neurons a.txt", GROUP + numbered(" s@ = s` : 1\n", 60) + " s60 : 1"),
    ("more than 2000 operations", "neurons a.txt", GROUP + numbered(" s@ = s`" + "+1" * 1990 + " : 1\n", 49)),
    ("more than 10000000 products", "neurons a.txt",
     GROUP + numbered(" dv@/dt = (v` - v@) / ms : 1\n", 200) + " v200 : 1"),
    ("10,000 keys", "neurons a.txt", "[constants]\n" + numbered("c@: 1\n", 10_001)),
    ("more than 1000000", "neurons a.txt",
     "[constants]\n" + numbered("c@: 1\n", 1001) + numbered("[group P@]\n", 1000)),
    ("at most 200 parameters", "scatter models a.cu", "// scattering model: 1\n// parameter: a[1e9] - 0 0 1 plain"),
    ("more than 4096 characters", "snp a.json", p_system("a" * 5000 + "->a")),
    ("more than 100 deep", "snp a.json", p_system(nested("(", 200, "a", ")") + "->a")),
    ("more than 1024 arithmetic", "snp a.json", p_system("(a^1031)*(a^1033)*/a->a")),
    ("more than 20000000 steps", "snp a.json", p_system("((a|aa)^300(a^1024)*)" + "^1" * 2000 + "/a->a")),
    ("above 2147483647", "snp a.json", p_system("a^3000000000->a")),
    ("1 to 10000000", "histogram a.txt --bins 10000001", "1\n2\n"),
    # JSON
    ("more than 200 deep", "snp a.json", "[" * 1000),
    ("more than 200 deep", "compile a.json", "[" * 1000),
    ("more than 1000 keys", "compile a.json", "{" + numbered('"k@": 1,', 1001)),
    # Arrays and images
    ("may have 1 MiB", "eval x x=a.npy", npy("", length=1 << 31)),
    ("more than 64 deep", "eval x x=a.npy", array_of(nested("(", 100, "1,", ")"))),
    ("may have 64", "eval x x=a.npy", array_of((1,) * 65)),
    ("at most 32 axes", "eval x x=a.npy", array_of((1,) * 33) + bytes(8)),
    ("truncated", "eval x x=a.npy", array_of((1 << 40,))),
    ("too small for the 3 GiB", "eval x x=a.npz", archive("a.npy", array_of((3 << 27,)), claimed=3 << 30)),
    ("4194304 instructions", "neighbors a.npz",
     lambda: archive("particles.npy", array_of((), "'|O'") + b"\x80\2" + b"(" * (1 << 22))),
    ("cannot hold 99999 by 99999", "eval x x=a.png", png(99_999, 99_999)),
    ("cannot hold 99999 by 99999", "eval x x=a.bmp", bmp(99_999, 99_999, coding=0)),
    ("cannot hold 99999 by 99999", "eval x x=a.bmp", bmp(99_999, 99_999, coding=1)),
    ("cannot hold 60000 by 60000", "eval x x=a.jpg", jpeg(60_000)),
    ("more than 200 scans", "eval x x=a.jpg", jpeg(8, scans=201)),
    ("cannot hold 99999 by 99999", "eval x x=a.tif", tiff(99_999, compression=1)),
    ("cannot hold 9999 by 9999", "eval x x=a.tif", tiff(9999, compression=5)),
]  # fmt: skip


@pytest.mark.parametrize(
    ("message", "command", "content"), CASES, ids=[f"{case[1].split()[0]}-{case[0]}" for case in CASES]
)
def test_beyond_a_limit(work, message, command, content):
    if content is not None:
        path = work.path / next(word for word in command.replace("=", " ").split() if word.startswith("a."))
        content = content() if callable(content) else content
        with path.open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)
    work.env["KERNSMITH_DEVICE"] = "cpu"
    result = work.run(f"kernsmith {command}", status=None, preexec_fn=cap)
    if "built without" in result.stderr:
        pytest.skip(result.stderr)
    assert result.returncode in (1, 2)
    assert message in result.stderr


PRELUDE = """import kernsmith as ks

def wide(*shape):
    return ks.broadcast_to(ks.ones(1), shape)

def record(count):
    x, y = ks.zeros(1), ks.zeros(1)
    ks.Plan().record(lambda: [x.device.queue.copy(x, y) for _ in range(count)])

def nest(depth):
    plan = ks.Plan()
    inner = nest(depth - 1).run if depth > 1 else lambda: plan.host(print)
    plan.record(inner)
    return plan

decay = ks.ode.Model("x' = -x; x = 1")
"""
WORK = {
    "at most 1048576 commands": "record(2**20 + 1)",
    "at most 32 deep": "nest(34)",
    "a million combinations": "ks.tune(ks.Tunable('', threads=1), space=dict.fromkeys('ABC', range(101)))",
    "1 to 9999999": "decay.simulate(1, 10**12)",
    "2^40 runs": "decay.simulate(1, repeats=2**41)",
    "more than 10000 names": "decay.simulate(1, values={f'k{i}': 1 for i in range(10_001)})",
    "at most 2000000000": "ks.neighbors.search(wide(2 * 10**9 + 1, 3), 1.0)",
    "at most 2^28 numbers": "ks.imaging.gaussian_blur(wide(2, 2**28 + 1), 1)",
    "8 to 2^20 pixels": "ks.imaging.Correlator(wide(8, 2**20 + 1))",
    "at most 2^30 in all": "ks.imaging.Correlator(wide(2**16, 2**15))",
    "up to 16384": "ks.linalg.eigh(wide(16385, 16385))",
    "1 to 268435456": "ks.linalg.Tridiagonal(2**28 + 1, (1, 4, 1))",
}


@pytest.mark.parametrize("message", WORK)
def test_work_beyond_a_limit(python, message):
    python.write("script.py", PRELUDE + WORK[message])
    python.env |= {"KERNSMITH_DEVICE": "cpu", "OPENBLAS_NUM_THREADS": "1"}
    last = python.run("python3 script.py", status=1, preexec_fn=cap).stderr.splitlines()[-1]
    assert "ArgumentError" in last and message in last
