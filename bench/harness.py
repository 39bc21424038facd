"""What the Python benchmarks share: their arguments, their peers and their way to report."""

import argparse
import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rows import Row
from timing import timed

import kernsmith as ks

SCALES = {"s": 1, "ms": 1e3, "µs": 1e6, "ps": 1e12}
#: A function of the Bench, and its other arguments.
Job = tuple[Any, ...]
#: For each peer its seconds, or why there are none.
Peers = dict[str, float | str]


def is_installed(module: str) -> bool:
    return importlib.util.find_spec(module.partition(".")[0]) is not None


class Bench:
    """One group on one device."""

    def __init__(self, about: str | None, group: str = "") -> None:
        parser = argparse.ArgumentParser(description=about)
        parser.add_argument("device", nargs="?", help="by default the best")
        parser.add_argument("--long", action="store_true", help="add the extras that take minutes")
        flags = parser.parse_args()
        if flags.device:
            os.environ["KERNSMITH_DEVICE"] = flags.device
        self.group, self.is_long, self.device = group or Path(sys.argv[0]).stem, flags.long, ks.Device(flags.device)
        self.backend = self.device.id.partition(":")[0]
        self.is_gpu, self.is_cuda = self.device.info.is_gpu, self.backend == "cuda"
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        if not self.is_cuda:
            os.environ["JAX_PLATFORMS"] = "cpu"

    def peer(self, name: str) -> Any:
        """The module, or None if it is not installed or would run on another kind of device."""
        if not is_installed(name) or (name.startswith(("cupy", "torch")) and not self.is_cuda):
            return None
        module = importlib.import_module(name)
        if name == "torch" and not module.cuda.is_available():
            return None
        return None if name == "jax" and (module.default_backend() != "cpu") != self.is_gpu else module

    def missing(self, name: str) -> str:
        """Why a peer has no figure."""
        return f"{name} is not installed for {self.backend}"

    def target(self, **by_backend: str) -> str:
        return by_backend.get(self.backend, "")

    def place(self, array: Any) -> ks.Array:
        return ks.asarray(array, device=self.device)

    def time(self, work: Callable[[], Any], repeats: int = 1, compiles: bool = True) -> tuple[float, Any]:
        """Seconds for a call, of `repeats` in a row on a GPU, until every library's work on the device is done."""
        repeats = repeats if self.is_gpu else 1

        def batch() -> Any:
            for _ in range(repeats):
                answer = work()
            self.device.synchronize_all()
            return answer

        seconds, answer = timed(batch, compiles)
        return seconds / repeats, answer

    def row(self, work: str, **fields: Any) -> None:
        print(json.dumps(asdict(Row(self.group, work, self.device.id, **fields))), flush=True)

    def report(
        self,
        work: str,
        seconds: float | None,
        peers: Peers | None = None,
        *,
        unit: str = "ms",
        target: str = "",
        headline: bool | None = None,
        share: bool = False,
        note: str = "",
    ) -> None:
        """A row for each peer. The fastest one's has the target, and by default is then in the chart."""
        times = {name: each for name, each in (peers or {}).items() if not isinstance(each, str)}
        main = min(times, key=times.__getitem__) if times else next(iter(peers or {}), "")
        for name, theirs in (peers or {"": ""}).items():
            self.row(
                work,
                figure=None if seconds is None else float(seconds * SCALES[unit]),
                unit=unit,
                peer=name,
                peer_figure=None if isinstance(theirs, str) else float(theirs * SCALES[unit]),
                share=share,
                target=target if name == main else "",
                headline=name == main and (bool(target) if headline is None else headline),
                note="; ".join(filter(None, [theirs if isinstance(theirs, str) else "", note * (name == main)])),
            )

    def run(self, jobs: Iterable[Job]) -> None:
        """Goes on after a job that fails, and ends with status 1 if one did."""
        failures = 0
        for job, *rest in jobs:
            try:
                job(self, *rest)
            except Exception as error:
                traceback.print_exc()
                place = traceback.extract_tb(error.__traceback__)[-1]
                what = f"{type(error).__name__}: {str(error).strip() or place.line}"
                given = [str(each) for each in rest if len(str(each)) < 30]
                self.row(f"{job.__name__}({', '.join(given)})", error=what[:300])
                failures += 1
        sys.exit(int(failures > 0))
