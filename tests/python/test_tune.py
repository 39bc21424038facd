"""kernsmith tune, and run --tuned."""

import json
import shutil
import signal
import time
from xml.etree import ElementTree

import numpy as np
import pytest

TROUBLE = """
__global__ void k(float* y, const float* x, volatile int* stop) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
#if MODE == 1
  y[i + (1ll << 40)] = 0;
#elif MODE == 2
  while (*stop == 0) {}
#elif MODE == 3
#error not this one
#elif MODE == 4
  y[i] = x[i];
#else
  y[i] = 2 * x[i];
#endif
}
"""

# All candidates give the same result; the work that each wastes is what they differ by.
WASTE = """
__global__ void k(unsigned* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  volatile unsigned waste = 0;
  for (int j = 0; j < 20 + 20000 * (WASTE); ++j) waste = waste + j;
  y[i] = i + 1;
}
"""
SMALL = "kernsmith tune w.cu --device cpu --space WASTE=3,0,1 --space B=4,8 --threads n --block B y=zeros:16 n=16"


def test_the_search_goes_on_past_crashes_and_hangs(work, device):
    work.write("t.cu", TROUBLE)
    line = f"kernsmith tune t.cu --device {device} --space MODE=3,0..2,4,5 --threads 4 y=zeros:4 x=1,2,3,4 stop=0,0"
    report = work.json(line)
    trials = {trial["values"]["MODE"]: trial for trial in report["trials"]}
    assert [trials[mode]["outcome"] for mode in range(6)] == ["ok", "crashed", "timed out", "refused", "wrong", "ok"]
    assert "t.cu:9: error: not this one" in trials[3]["message"].replace("#error ", "")
    assert trials[4]["message"] == "element 0 of 'y' is 1, not 2"
    assert report["best"]["values"]["MODE"] in (0, 5)
    again = work.run(line).stdout
    assert "6 of them from the file" in again
    assert "1 timed out:" in again


def test_results_are_drawn_stored_and_used(work):
    work.write("w.cu", WASTE)
    # A busy machine can swap candidates of like speed, but none that differ 30,000 times in their work.
    line = SMALL.replace("WASTE=3,0,1", "WASTE=31,0,30")
    report = work.json(line + " --where 'n % B == 0 && (WASTE < 31 or B == 4)' --plot p.svg")
    assert report["candidates"] == 5
    assert report["best"]["values"]["WASTE"] == 0
    assert sorted(trial["values"]["WASTE"] for trial in report["trials"]) == [0, 0, 30, 30, 31]
    ranks = [(not trial["is_finalist"], trial["seconds"]) for trial in report["trials"]]
    assert ranks == sorted(ranks)
    picture = ElementTree.parse(work.path / "p.svg").getroot()
    assert len(picture.findall(".//{*}circle")) == 3 * 5
    assert "WASTE=0" in picture.find("{*}title").text

    run = "kernsmith run w.cu --tuned --device cpu --save y=- --threads n "
    exact = work.json(run + "y=zeros:16 n=16")
    assert exact["tuned"] == {"values": report["best"]["values"], "is_exact": True, "mismatch": ""}
    assert exact["arrays"]["y"]["values"] == list(range(1, 17))
    # The conditions hold for the new size too, or nothing runs.
    other = work.run(run + "y=zeros:12 n=12 --json")
    assert json.loads(other.stdout)["tuned"]["values"] == {"B": 4, "WASTE": 0}
    assert "another size: y uint32 (16,), n=16" in other.stderr
    assert "tune it for this size" in work.run(run + "y=zeros:7 n=7", status=1).stderr

    # A second size joins the first, and the nearer one is taken.
    work.run("kernsmith tune w.cu --device cpu --space WASTE=0 --space B=2 --threads n --block B y=zeros:900 n=900")
    assert work.json(run + "y=zeros:800 n=800")["tuned"]["values"]["B"] == 2
    assert work.json(run + "y=zeros:16 n=16")["tuned"]["is_exact"]
    work.write("w.cu", WASTE + "// changed\n")
    assert "another source" in work.json(run + "y=zeros:16 n=16")["tuned"]["mismatch"]


def test_a_stored_file_of_version_1_is_used(work, root):
    work.write("w.cu", WASTE)
    shutil.copy(root / "tests/compat/0.1/files/tunings-1.json", work.path)
    report = work.json("kernsmith run w.cu --tuned=tunings-1.json --device cpu --threads n y=zeros:16 n=16")
    assert report["tuned"]["values"] == {"B": 8, "WASTE": 0}
    assert report["tuned"]["mismatch"] == "on cpu: Some processor, 3 compute units"


def test_a_stored_file_with_any_field_damaged_is_refused(work, root):
    work.write("w.cu", WASTE)
    stored = json.loads((root / "tests/compat/0.1/files/tunings-1.json").read_text())
    tuning = {**stored["tunings"][0], "grid": "a formula that is too long to be held in place"}
    for field in tuning:
        work.write("t.json", json.dumps({**stored, "tunings": [{**tuning, field: None}]}))
        line = "kernsmith run w.cu --tuned=t.json --device cpu --threads n y=zeros:16 n=16"
        assert "damaged" in work.run(line, status=1).stderr, field


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_tuning_goes_on(work, stop):
    work.write("w.cu", WASTE)
    line = "kernsmith tune w.cu --device cpu --space WASTE=0..1 --space B=1..2000 --threads n --block B y=zeros:9 n=9"
    process = work.start(line)
    while not (work.path / "w.cu.tuned.json").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    _, err = process.communicate(timeout=60)
    assert stop == signal.SIGKILL or (process.returncode == 1 and "the same command goes on" in err)
    stored = json.loads((work.path / "w.cu.tuned.json").read_text())["tunings"][0]["trials"]
    report = work.json(line + " --budget 0.5")
    assert report["resumed"] == len(stored) > 0
    assert report["resumed"] <= len(report["trials"]) < 4000
    assert work.json(line + " --budget 0.1 --restart")["resumed"] == 0


def test_expected_results_local_memory_and_text_values(work, device, random):
    work.write(
        "s.cl",
        """__kernel void k(__global float* y, __global const float* x, __local float* part, __global int* scratch) {
             int i = get_local_id(0);
             part[i] = F(x[get_global_id(0)]);
             scratch[get_global_id(0)] = B;
             barrier(CLK_LOCAL_MEM_FENCE);
             y[get_global_id(0)] = part[i];
           }""",
    )
    x = random.random(64, np.float32)
    np.save(work.path / "x.npy", x)
    np.savetxt(work.path / "y.txt", np.sin(x))
    data = f"s.cl --device {device} --threads 64 y=zeros:64 x=x.npy part=local:B scratch=zeros:64"
    line = f"kernsmith tune {data} --block B --space F=cos,sin --space B=8,16 --where 'F == sin or B == 8'"
    lone = work.run(line + " --ignore scratch")
    assert "most candidates differ from the reference B=8 F=cos" in lone.stderr
    report = work.json(line + " --ignore scratch --expected y=y.txt")
    assert [(trial["values"]["F"], trial["outcome"]) for trial in report["trials"]] == [
        ("sin", "ok"),
        ("sin", "ok"),
        ("cos", "wrong"),
    ]
    used = work.json(f"kernsmith run {data.replace('part=local:B', '')} --tuned --save y=-")
    np.testing.assert_allclose(used["arrays"]["y"]["values"], np.sin(x), atol=1e-6)


def test_a_huge_element_excuses_nothing_and_a_dropped_reference_is_dropped(work):
    work.write("m.cu", "__global__ void k(float* y, const float* x) { y[threadIdx.x] = x[threadIdx.x] + (M == 1); }")
    data = "m.cu --device cpu --grid 1 --block 4 y=zeros:4 x=1e30,1,2,3"

    def outcomes(more):
        return {
            trial["values"]["M"]: trial["outcome"] for trial in work.json(f"kernsmith tune {data} {more}")["trials"]
        }

    assert outcomes("--space M=1,0,2 --atol 1.5") == {0: "ok", 1: "ok", 2: "ok"}
    assert outcomes("--space M=1,0,2") == {0: "wrong", 1: "ok", 2: "wrong"}
    assert outcomes("--space M=0,2") == {0: "ok", 2: "ok"}
    assert work.json(f"kernsmith run {data} --tuned")["tuned"]["values"]["M"] != 1
    assert "cannot also have a fixed value" in work.run(f"kernsmith run {data} --tuned --set M=1", status=1).stderr


def test_mistakes_are_named_and_cost_no_file(work):
    work.write("w.cu", WASTE)
    assert "--space" in work.run("kernsmith tune w.cu --threads 1", status=2).stderr
    assert "not a range" in work.run(SMALL + " --space C=5..1", status=2).stderr
    assert "w.cu.tuned.json" in work.run("kernsmith run w.cu --tuned --threads 1", status=1).stderr
    assert "cannot be the reference (refused)" in work.run(SMALL + " --reference B=99999", status=1).stderr
    assert "changes no array" in work.run(SMALL.replace("n=16", "n=0") + " --where 'B * WASTE == 4'").stderr
    for text, cause in [
        ("notes", "damaged"),
        ('{"format": "kernsmith tunings", "version": 2}', "version 2"),
        ('{"format": "kernsmith program"}', "not a file of"),
    ]:
        work.write("mine.json", text)
        assert cause in work.run(SMALL + " --results mine.json --restart", status=1).stderr
        assert (work.path / "mine.json").read_text() == text


@pytest.mark.parametrize("budget", ["", "--budget 600"])
def test_the_reference_is_the_first_in_order_that_runs(work, budget):
    work.write("k.cu", "__global__ void k(int* y) { if (V == 1) y[threadIdx.x % 2] = 1; }")
    space = "--space V=1,3,5 --space B=4096,2048,2"
    trials = work.json(f"kernsmith tune k.cu {space} {budget} --device cpu --grid 1 --block B y=zeros:2")["trials"]
    outcomes = {each["values"]["V"]: each["outcome"] for each in trials if each["values"]["B"] == 2}
    assert outcomes == {1: "ok", 3: "wrong", 5: "wrong"}
