import fcntl
import importlib.util
import os
import pickle
import subprocess
import sys
import types

import numpy as np
import pytest
import scenarios

from kernsmith import neurons


@pytest.fixture(scope="module")
def brians(tmp_path_factory):
    """In a process of its own, since Brian takes over Ctrl-C and the log; and once for all workers."""
    if not importlib.util.find_spec("brian2"):
        pytest.skip("Brian 2 is not installed")
    folder = tmp_path_factory.getbasetemp()
    path = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "brian.pickle"
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            subprocess.run([sys.executable, scenarios.__file__, path], check=True)
    return pickle.loads(path.read_bytes())


def ours(device):
    def run(parts, dt, duration):
        neurons.Network(parts, dt=dt, device=device).run(duration)

    return types.SimpleNamespace(**{name: getattr(neurons, name) for name in neurons.__all__}, run=run)


def compare(found, expected):
    assert len(expected["i"]) > 2
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-7, atol=1e-10, err_msg=name)


@pytest.mark.parametrize("name", [name for name in scenarios.EXACT if name != "wired"])
@pytest.mark.sampled(name=list(scenarios.EXACT)[::2])
def test_cells_spike_when_brians_do(brians, device, name):
    compare(scenarios.EXACT[name](ours(device)), brians[name])


def test_synapses_act_as_brians_do(brians, form, monkeypatch):
    monkeypatch.setenv("KERNSMITH_TEST_GPU_FORMS", form[1])
    compare(scenarios.wired(ours(form[0])), brians["wired"])


def test_cuba_has_brians_rates(brians, device):
    """From one random network to the next the rate differs by about 5%."""
    counts = [np.bincount(run["i"], minlength=4000) for run in (scenarios.cuba(ours(device)), brians["cuba"])]
    for measure in (np.mean, np.std, np.count_nonzero):
        np.testing.assert_allclose(*map(measure, counts), rtol=0.15)
