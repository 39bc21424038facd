"""The profiler, the checker and the debugger, from the command line."""

import itertools
import json
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

SCALE = """__global__ void scale(float* y, const float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float twice = 2 * x[i];
  y[i] = twice;
}
"""
RUN = "kernsmith run s.cu y=zeros:4 x=1,2,3,4 --save y=- "


def test_a_profile_in_every_form(work, device):
    work.write("s.cu", SCALE)
    result = work.run(RUN + f"--threads 4 --device {device} --profile=table,sort=label,p.json,p.trace.json")
    assert result.stdout.split() == ["2", "4", "6", "8"]
    labels = [line.split()[0] for line in result.stderr.splitlines()[1:-1]]
    assert labels == ["download", "fill", "scale", "scale", "upload"]
    profile = json.loads((work.path / "p.json").read_text())
    rows = {(row["label"], row["kind"]): row for row in profile["rows"]}
    kernel = rows["scale", "kernel"]
    assert (kernel["calls"], kernel["bytes"], rows["upload", "transfer"]["bytes"]) == (1, 32, 16)
    assert kernel["bandwidth_share"] == pytest.approx(32 / kernel["seconds"] / profile["copy_bandwidth"][device])
    assert rows["scale", "compile"]["seconds"] > 0

    events = json.loads((work.path / "p.trace.json").read_text())["traceEvents"]
    processes = {event["args"]["name"]: event["pid"] for event in events if event["name"] == "process_name"}
    on_device = [event for event in events if event["ph"] == "X" and event["pid"] == processes[device]]
    assert [event["name"] for event in on_device] == ["upload", "fill", "scale", "download"]
    assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in itertools.pairwise(on_device))
    assert on_device[2]["dur"] == pytest.approx(1e6 * kernel["seconds"], abs=1e-3)


def test_an_unchanged_program_is_profiled_by_a_setting(work):
    work.env["KERNSMITH_PROFILE"] = "1"
    assert "saxpy" in work.run("example_saxpy").stderr
    work.env["KERNSMITH_PROFILE"] = "p%p.json"
    process = work.start("example_saxpy")
    assert process.communicate()[1] == ""
    assert "cached" in (work.path / f"p{process.pid}.json").read_text()
    work.env["KERNSMITH_PROFILE"] = "yes"
    assert "KERNSMITH_PROFILE: " in work.run("kernsmith eval 1+x x=1", status=1).stderr
    del work.env["KERNSMITH_PROFILE"]
    assert "no column 'speed'" in work.run("kernsmith eval 1+1 --profile=sort=speed", status=2).stderr


def test_labels_stay_text_and_ranges_reach_a_tool(work, bin_dir):
    label = '<b>"x" & y</b>'
    work.env.update(KERNSMITH_PROFILE="p.html", NVTX_INJECTION64_PATH=str(bin_dir.parent / "lib/libtest_nvtx_tool.so"))
    ranges = work.run(f"test_labels '{label}'").stdout.splitlines()
    assert ranges[-6:] == [f"push {label}", "push plan", "push fill", "pop", "pop", "pop"]
    assert ranges.count("pop") * 2 == len(ranges)
    texts = []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.feed((work.path / "p.html").read_text())
    assert f"{label}/plan/fill" in texts


def test_findings_fail_the_run(work):
    work.write("s.cu", SCALE)
    clean = work.run(RUN + "--check --threads 4")
    assert (clean.stdout.split(), "no findings" in clean.stderr) == (["2", "4", "6", "8"], True)
    result = work.run(RUN + "--check --threads 5 --save y=y.npy", status=1)
    assert "s.cu:3: out of bounds: thread 4 of block 0 reads element 4 of 'x', which has 4" in result.stderr
    assert not (work.path / "y.npy").exists()
    work.run("kernsmith compile s.cu --device cpu --save s.json")
    report = json.loads(work.run(RUN.replace("s.cu", "s.json") + "--check --threads 6 --json", status=1).stdout)
    assert [(each["kind"], each["line"], each["thread"], each["count"]) for each in report["findings"]] == [
        ("out of bounds", 3, [4, 0, 0], 2),
        ("out of bounds", 4, [4, 0, 0], 2),
    ]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_tiled_product_is_checked_by_both_compilers(work, root, random, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    work.env["KERNSMITH_CXX"] = compiler
    a = random.random((21, 21), np.float32)
    np.save(work.path / "a.npy", a)
    source = (root / "examples/matmul.cu").read_text()
    line = (
        "kernsmith run m.cu --check --set BX=4 --set BY=4 --set TX=2 --set TY=2 --set BK=8 --grid 3,3 --block 4,4 "
        "a=a.npy b=a.npy c=zeros:21x21 n=21 --save c=c.npy"
    )
    work.write("m.cu", source)
    work.run(line)
    np.testing.assert_allclose(np.load(work.path / "c.npy"), a @ a, rtol=1e-5)
    work.write("m.cu", "".join(source.rsplit("__syncthreads();", 1)))
    assert "race: thread (1, 0) of block (0, 0) reads" in work.run(line, status=1).stderr


@pytest.mark.unsanitized
def test_gdb_stops_at_a_line_of_the_kernel(work):
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")
    work.write("s.cu", SCALE)
    steps = ["set language c++", "set breakpoint pending on", "break s.cu:4 if threadIdx.x == 2", "run"]
    steps += ["print twice", "print i", "continue"]
    out = work.run(
        f"gdb -nx -batch {' '.join(f'-ex {step!r}' for step in steps)} --args {RUN} --debug --threads 4"
    ).stdout
    assert "y[i] = twice;" in out
    assert "$1 = 6\n$2 = 2\n" in out
    assert "exited normally" in out
