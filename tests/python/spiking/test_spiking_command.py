"""`kernsmith spiking`, the example, and the files that releases have stored."""

import pickle
import re
import signal
import time

import numpy as np
import pytest

ks = pytest.importorskip("kernsmith")
nengo = pytest.importorskip("nengo")


@pytest.fixture
def saved(work, device):
    """Saves a model, and returns its samples by their names."""
    with nengo.Network(seed=1) as network:
        cells = nengo.Ensemble(50, 2, noise=nengo.processes.WhiteNoise(scale=False))
        nengo.Connection(nengo.Node(nengo.processes.WhiteSignal(1, high=5), size_out=2), cells)
        probes = {
            "x": nengo.Probe(cells, synapse=0.01, label="x"),
            "x=v": nengo.Probe(cells.neurons, "voltage", sample_every=0.01, label="x=v"),
            "probe2": nengo.Probe(cells, "scaled_encoders", sample_every=0.05),
        }
    with ks.nengo.Simulator(network, progress_bar=False, device=device, seed=4) as simulator:
        simulator.save(work.path / "net.spiking")
        simulator.run(0.1)
    return {name: simulator.data[probe] for name, probe in probes.items()}


def test_it_gives_the_samples_that_python_gets(work, device, saved):
    saves = " ".join(f"--save {name}={position}.npy" for position, name in enumerate(saved))
    report = work.json(f"kernsmith spiking net.spiking --time 0.1 --seed 4 --device {device} {saves}")
    assert report["steps"] == 100
    assert {each["name"]: tuple(each["shape"]) for each in report["probes"]} == {k: v.shape for k, v in saved.items()}
    for position, samples in enumerate(saved.values()):
        assert np.array_equal(np.load(work.path / f"{position}.npy"), samples)
    printed = work.run(f"kernsmith spiking net.spiking --steps 100 --seed 4 --device {device} --save x=- --profile")
    np.testing.assert_allclose(np.loadtxt(printed.stdout.splitlines()), saved["x"], rtol=1e-6)
    assert "step/LIF neurons" in printed.stderr


@pytest.mark.parametrize("device", ["cpu"])
def test_an_archive_takes_every_probe(work, saved):
    result = work.run("kernsmith spiking net.spiking --time 0.1 --seed 4 --device cpu --save all.npz", None)
    if "lacks libzip" in result.stderr:
        pytest.skip("this build lacks libzip")
    assert all(np.array_equal(np.load(work.path / "all.npz")[name], samples) for name, samples in saved.items())


@pytest.mark.parametrize("device", ["cpu"])
def test_mistakes_are_found_before_the_run(work, saved):
    work.write("text", "hello")
    (work.path / "short").write_bytes((work.path / "net.spiking").read_bytes()[:-100])
    for words, status, message in [
        ("text", 1, "'text' is not a kernsmith spiking model"),
        ("short", 1, "cut short"),
        ("net.spiking --time -1", 2, "--time -1"),
        ("net.spiking --seed -1", 2, "cannot be negative"),
        ("net.spiking --time 0.0001", 0, "less than half a step"),
        ("net.spiking --time 1 --steps 1", 2, "excludes"),
        ("net.spiking --save all.npz", 2, "needs --time"),
        ("net.spiking --time 1e9 --save y=y.npy", 2, "the probes are x, x=v, probe2"),
        ("net.spiking --time 1e9 --save x=nowhere/x.npy", 1, "cannot write"),
        ("net.spiking --time 1e9 --dtype int32", 2, "float32 or float64"),
    ]:
        assert message in work.run(f"kernsmith spiking {words}", status).stderr


@pytest.mark.parametrize("device", ["cpu"])
def test_ctrl_c_saves_the_samples_so_far(work, saved):
    process = work.start("kernsmith spiking net.spiking --time 1e9 --seed 4 --device cpu --save x=x.npy")
    status = work.path / f"/proc/{process.pid}/status"
    while not int(re.search(r"SigCgt:\s*(\w+)", status.read_text())[1], 16) >> (signal.SIGINT - 1) & 1:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    steps = int(re.search(r"interrupted after (\d+) steps", process.communicate()[1])[1])
    samples = np.load(work.path / "x.npy")
    assert process.returncode == 1 and len(samples) == steps and np.array_equal(samples[:100], saved["x"][:steps])


def test_the_example_learns_and_its_model_can_be_run_again(work):
    errors = [float(x) for x in re.findall(r"error (.*)", work.run("example_spiking learner.spiking").stdout)]
    assert errors[-1] < 0.08 and errors[-1] < errors[0] / 2
    work.run("kernsmith spiking learner.spiking --time 5 --save error=error.npy")
    assert np.sqrt(np.mean(np.load(work.path / "error.npy")[-1000:] ** 2)) == pytest.approx(errors[-1], rel=1e-3)


def test_a_stored_model_of_version_1_gives_what_nengo_gave(work, root, device):
    stored = root / "tests/compat/0.1/files"
    theirs = np.load(stored / "model-1-samples.npz")
    saves = " ".join(f"--save {name}={name}.npy" for name in theirs)
    work.run(f"kernsmith spiking {stored}/model-1.spiking --steps 60 --dtype float64 --device {device} {saves}")
    assert len(theirs) > 20
    for name in theirs:
        ours = np.load(work.path / f"{name}.npy")
        np.testing.assert_allclose(ours[-1], theirs[name], rtol=1e-7, atol=1e-9, err_msg=name)


def test_a_stored_simulator_of_version_1_goes_on_as_nengo_would(root):
    with pickle.loads((root / "tests/compat/0.1/files/simulator-1.pickle").read_bytes()) as ours:
        assert ours.n_steps == 30
        ours.run_steps(30)
    with nengo.Simulator(None, model=ours.model, progress_bar=False, optimize=False) as theirs:
        theirs.run_steps(60)
    (probe,) = ours.model.probes
    np.testing.assert_allclose(ours.data[probe], theirs.data[probe], atol=1e-9)
    assert np.abs(theirs.data[probe]).max() > 0.1
