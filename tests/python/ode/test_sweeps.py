import concurrent.futures
import os
import pickle
import pty
import queue
import re
import select
import shutil
import signal
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.stats

import kernsmith as ks

DECAY = "x' = -k * x; y' = k * x - y\nx = 1; y = 0; k = 1; a = 0; b = 0"


def test_the_order_of_runs_and_their_draws(device):
    model = ks.ode.Model(DECAY)
    settings = {"table": {"x": [1, 2]}, "grid": {"k": [1, 2, 3]}, "samples": 2000, "repeats": 2, "device": device}
    draws = {"a": ("loguniform", 0.1, 10), "b": ("normal", 3, 2)}
    result = model.simulate(1, 2, **settings, random=draws)
    x, k, a, b = (np.asarray(column).reshape(2, 3, 2000, 2) for column in result.inputs.values())
    assert (x.T == [1, 2]).all()
    assert (k == np.array([1, 2, 3])[:, None, None]).all()
    assert np.array_equal(a[..., 0], a[..., 1])
    assert scipy.stats.kstest(a[..., 0].ravel(), scipy.stats.loguniform(0.1, 10).cdf).pvalue > 0.001
    assert scipy.stats.kstest(b[..., 0].ravel(), scipy.stats.norm(3, 2).cdf).pvalue > 0.001
    assert abs(scipy.stats.spearmanr(a.ravel(), b.ravel())[0]) < 0.04
    np.testing.assert_allclose(np.asarray(result["x"])[:, -1], (x * np.exp(-k)).ravel(), rtol=1e-5)
    again = model.simulate(1, 2, **settings, random=draws, batch=1001)
    assert np.array_equal(again.values, result.values)
    assert np.array_equal(again.inputs["b"], result.inputs["b"])


def test_reductions_match_numpy_and_leave_out_failures(device, random):
    rates = random.uniform(0.5, 3, 5000)
    rates[[7, 4000]] = np.nan
    data, sigma = random.uniform(0, 1, (6, 2)), [0.5, 2]
    data[2, 1] = np.nan
    settings = {"table": {"k": rates}, "data": data, "sigma": sigma, "summaries": True, "statistics": True}
    with pytest.warns(ks.KernsmithWarning, match="2 of 5000"):
        result, again = (ks.ode.Model(DECAY).simulate(3, 5, **settings, batch=n, device=device) for n in (None, 333))
    is_good = np.isfinite(rates)
    values = np.asarray(result)[is_good]
    assert np.isnan(np.asarray(result.distances)[~is_good]).all()
    np.testing.assert_allclose(result.distances[is_good], np.nansum(((values - data) / sigma) ** 2, (1, 2)) ** 0.5)
    expected = {name: getattr(values, name)(1) for name in ("min", "max", "mean", "std")}
    for name, own in {**expected, "final": values[:, -1], "peak_time": result.times[values.argmax(1)]}.items():
        np.testing.assert_allclose(np.asarray(result.summaries[name])[is_good], own, err_msg=name)
    for name in ("min", "max", "mean", "std"):
        own = values.std(0, ddof=1) if name == "std" else getattr(values, name)(0)
        np.testing.assert_allclose(getattr(result.statistics, name), own, atol=1e-14)
        assert np.array_equal(getattr(result.statistics, name), getattr(again.statistics, name))
    for level, own in result.statistics.quantiles.items():
        np.testing.assert_allclose((values[:, 1:, 0] < own[1:, 0]).mean(0), level, atol=0.05)
    assert len(ElementTree.fromstring(result.plot(title="<&>")).findall(".//{*}polygon")) == 4


def test_progress_counts_up_to_all_runs():
    calls = []
    ks.ode.Model(DECAY).simulate(1, 2, repeats=1000, batch=300, device="cpu", progress=lambda *call: calls.append(call))
    done, totals = zip(*calls, strict=True)
    assert set(totals) == {1000}
    assert list(done) == sorted(done)
    assert done[0] <= 300
    assert done[-1] == 1000


def test_statistics_alone_need_nothing_for_each_run():
    model, sweep = ks.ode.Model(DECAY), {"grid": {"k": [1, 2]}, "device": "cpu"}
    result = model.simulate(1, 1, statistics=True, keep_values=False, keep_runs=False, **sweep)
    np.testing.assert_allclose(result.statistics.mean[1, 0], np.exp([-1, -2]).mean(), rtol=1e-5)
    with pytest.raises(ks.ArgumentError, match="keep_runs=False"):
        _ = result.status


def test_a_model_pickles_and_knows_its_symbols():
    model = pickle.loads(pickle.dumps(ks.ode.Model("x' = -f; x = 2 * k; k = 3; f = k * x")))
    assert [(s.name, s.kind, s.value, s.is_settable) for s in model.symbols.values()] == [
        ("x", "variable", 6, True),
        ("k", "parameter", 3, True),
        ("f", "formula", 18, False),
    ]


def test_a_result_too_large_for_memory_is_refused_at_once():
    with pytest.raises(ks.OutOfMemoryError, match="stream"):
        ks.ode.Model(DECAY).simulate(1, 1000, repeats=10**11, device="cpu")


@pytest.fixture
def decay(python):
    python.write("decay.txt", DECAY)
    return python


def table_in(path):
    return path.read_text().split("\n", 1)[0], np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def test_the_command_writes_one_run(decay):
    assert "parameter" in decay.run("kernsmith ode decay.txt").stdout
    line = "kernsmith ode decay.txt k=2 --until 2 --steps 4 --select x,k --rtol 1e-10 --atol 1e-14 --device cpu"
    decay.run(line + " --save out.csv")
    header, rows = table_in(decay.path / "out.csv")
    assert header == "time,x,k"
    np.testing.assert_allclose(rows, [[t / 2, np.exp(-t), 2] for t in range(5)], rtol=1e-8)
    assert decay.run(line).stdout == (decay.path / "out.csv").read_text()


def test_the_command_sweeps_a_spreadsheets_table(decay):
    (decay.path / "runs.csv").write_bytes('\ufeff"k";"x"\r\n0,5;2\r\n1,5;3\r\n'.encode())
    decay.write("data.csv", ",x,Time\n0,1,2\n1,2,0\n2,nan,1\n")
    decay.run("kernsmith ode decay.txt --table runs.csv --data data.csv --save v.npy --save-runs r.csv --plot p.svg")
    expected = np.array([[2], [3]]) * np.exp(-np.outer([0.5, 1.5], [0, 1, 2]))
    np.testing.assert_allclose(np.load(decay.path / "v.npy")[:, :, 0], expected, rtol=1e-5)
    header, rows = table_in(decay.path / "r.csv")
    assert header == "run,k,x,status,steps,distance"
    np.testing.assert_allclose(rows[:, -1], np.hypot(expected[:, 0] - 2, expected[:, 2] - 1), rtol=1e-5)
    assert "median" in (decay.path / "p.svg").read_text()
    assert decay.run("kernsmith ode decay.txt --table r.csv --columns x,k --data data.csv").stdout.startswith("run,x,k")
    again = ks.ode.Model(DECAY).simulate(2, 2, table=decay.path / "r.csv", columns="x k", device="cpu")
    np.testing.assert_allclose(again["x"], expected, rtol=1e-5)


def test_a_long_sweep_shows_a_bar_until_ctrl_c(decay):
    ours, theirs = pty.openpty()
    line = "kernsmith ode decay.txt --until 1 --repeats 1e11 --statistics s.csv --device cpu"
    with open(ours, "rb", buffering=0) as terminal, decay.start(line, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b" runs" not in shown and select.select([terminal], [], [], 120)[0]:
                shown += terminal.read(4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 1
        finally:
            process.kill()
    assert re.match(rb"\r\[-{20}\] \d+ of 100000000000 runs", shown)
    assert not (decay.path / "s.csv").exists()


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--until 1 --grid k=1,2", 2, "say what to keep"),
        ("--until 1 --grid k=1:2 --save o.csv", 2, "LOW:HIGH:COUNT"),
        ("--save o.csv", 2, "--until"),
        ("--until 1 --method rk4", 2, "there is no method"),
        ("--until 1 --save o.png", 1, "expected .npy"),
        ("--until 1 --save no/o.csv", 1, "no/o.csv"),
        ("--until 1 --save o.csv --save-runs ./o.csv", 2, "two outputs"),
        ("--until 1 --save decay.txt", 2, "also an input"),
        ("--until 1 q=1", 1, "has no 'q'"),
        ("--until 1 k=inf", 1, "not_finite"),
    ],
)
def test_the_commands_refusals(decay, flags, status, words):
    assert words in decay.run(f"kernsmith ode decay.txt --device cpu {flags}", status).stderr


SWEEP = (
    "kernsmith ode clock.txt --until 60 --steps 5 --random w=uniform:20:60 --samples {} --seed 3 --device cpu "
    "--summaries --save {name}.csv --save-runs {name}-runs.csv --statistics {name}-statistics.csv"
)


@pytest.fixture
def clock(python):
    python.write("clock.txt", "x' = w * v; v' = -w * x; x = 1; v = 0; w = 1")
    python.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    return python


@pytest.fixture
def mpirun(bin_dir):
    if not shutil.which("mpirun") or not (bin_dir.parent / "lib/libkernsmith_mpi.so").exists():
        pytest.skip("MPI is not installed")
    return "mpirun --oversubscribe --bind-to none -n"


def files_of(work, name):
    return [(work.path / f"{name}{end}.csv").read_bytes() for end in ("", "-runs", "-statistics")]


def kill_halfway(work, line):
    """Returns once some runs are in the checkpoint, and not all."""
    process = work.start(line, start_new_session=True)
    partial = work.path / "resumed.csv.partial"
    while process.poll() is None and not (partial.exists() and partial.stat().st_size > 40_000):
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    with partial.open("ab") as file:
        file.write(b"half a batch")


def test_a_killed_sweep_resumes_with_other_ranks(clock, mpirun):
    clock.run(SWEEP.format(3000, name="whole"))
    assert clock.json(f"{mpirun} 3 " + SWEEP.format(3000, name="shared"))["ranks"] == 3
    assert files_of(clock, "shared") == files_of(clock, "whole")

    line = SWEEP.format(3000, name="resumed") + " --checkpoint state"
    kill_halfway(clock, line + " --batch 50")
    assert not (clock.path / "resumed.csv").exists()
    assert "another model, sweep or settings" in clock.run(line + " --rtol 1e-5", 1).stderr
    assert 0 < clock.json(f"{mpirun} 2 {line}")["resumed"] < 3000
    assert files_of(clock, "resumed") == files_of(clock, "whole")
    assert clock.json(line)["resumed"] == 3000
    assert files_of(clock, "resumed") == files_of(clock, "whole")
    (clock.path / "resumed.csv").write_bytes(files_of(clock, "whole")[0][:-2] + b"x\n")
    assert "remove the checkpoint" in clock.run(line, 1).stderr


def test_a_failure_of_one_rank_ends_all(clock, mpirun):
    line = SWEEP.format(100, name="out")
    failed = clock.run(f"{mpirun} 1 {line} : -n 1 {line} --rtol 1e-3", None)
    assert failed.returncode != 0
    assert "rank 1: its model, sweep or settings are not those of rank 0" in failed.stderr
    assert not (clock.path / "out.csv").exists()


def test_the_command_needs_no_mpi(clock, bin_dir):
    assert "mpi" not in clock.run(f"ldd {bin_dir / 'kernsmith'}").stdout


def test_a_stored_checkpoint_resumes(clock, root):
    for name in ("sweep-1.checkpoint", "sweep-1.csv.partial"):
        shutil.copy(root / "tests/compat/0.1/files" / name, clock.path)
    line = "kernsmith ode clock.txt --until 1 --steps 2 --grid w=1:4:4 --rtol 1e-9 --device cpu --statistics s.csv"
    assert clock.json(line + " --save sweep-1.csv --checkpoint sweep-1.checkpoint")["resumed"] == 1
    _, rows = table_in(clock.path / "sweep-1.csv")
    assert len(rows) == 12
    np.testing.assert_allclose(rows[:, 2], np.cos((rows[:, 0] + 1) * rows[:, 1]), atol=1e-7)
    np.testing.assert_allclose(table_in(clock.path / "s.csv")[1][:, 1], rows[:, 2].reshape(4, 3).mean(0))


def test_ranks_in_python_share_a_sweep():
    """Threads stand in for the ranks of a communicator."""
    boxes = {(a, b): queue.Queue() for a in range(3) for b in range(3)}

    class Communicator:
        def __init__(self, rank):
            self.Get_rank, self.Get_size = lambda: rank, lambda: 3
            self.send = lambda message, to: boxes[rank, to].put(message)
            self.recv = lambda _, source: boxes[source, rank].get(timeout=60)

    def simulate(comm):
        return ks.ode.Model(DECAY).simulate(3, 5, table={"k": np.linspace(1, 2, 100)}, comm=comm, device="cpu")

    with concurrent.futures.ThreadPoolExecutor(3) as pool:
        first, second, _ = pool.map(simulate, map(Communicator, range(3)))
    assert np.array_equal(first.values, simulate(None).values)
    assert np.array_equal(first.inputs["k"], np.linspace(1, 2, 100))
    with pytest.raises(ks.ArgumentError, match="rank 0"):
        _ = second.values


def test_columns_go_by_name_or_by_position_and_never_against_a_header(tmp_path):
    def inputs(text, columns):
        (tmp_path / "t.csv").write_text(text + "\n2,3\n")
        result = ks.ode.Model(DECAY).simulate(1, 1, table=tmp_path / "t.csv", columns=columns, device="cpu")
        return {name: each.item() for name, each in result.inputs.items()}

    assert inputs("b,a", "a,b") == inputs("b,a per s", "b,a") == {"a": 3, "b": 2}
    assert inputs("first,second", "-,a") == {"a": 3}
    with pytest.raises(ks.FileError, match="has b at another"):
        inputs("b,a per s", "a,b")
