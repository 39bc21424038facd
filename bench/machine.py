"""The devices to run on, and what the table's header says about them."""

import importlib.metadata
import os
import platform
from dataclasses import dataclass

PEERS = [
    "cupy",
    "diffrax",
    "jax",
    "libroadrunner",
    "nengo",
    "nengo-ocl",
    "numpy",
    "pyopencl",
    "pysph",
    "sasmodels",
    "scikit-learn",
    "scipy",
    "torch",
]


@dataclass(frozen=True)
class Device:
    id: str
    #: "cuda", "opencl-gpu", "opencl-cpu" or "cpu".
    kind: str
    facts: dict[str, str]


def peer_versions() -> str:
    found: dict[str, str] = {}
    for package in importlib.metadata.distributions():
        # CuPy's wheels are named for their version of CUDA.
        name = (package.name or "").lower().replace("_", "-").partition("-cuda")[0]
        if name in PEERS and (name == "cupy" or "cuda" not in package.name):
            found.setdefault(name, package.version)
    present = ", ".join(f"{name} {found[name]}" for name in PEERS if name in found)
    absent = ", ".join(name for name in PEERS if name not in found)
    return f"{present}. Not installed: {absent}" if absent else present


def devices(names: list[str]) -> list[Device]:
    """By default the best GPU, if there is one, and `cpu`. Raises ValueError for a device that is missing."""
    import kernsmith as ks

    infos = {info.id: info for info in ks.devices()}
    gpus = sorted((name for name, info in infos.items() if info.is_gpu), key=lambda name: not name.startswith("cuda"))
    wanted = list(infos) if "all" in names else names or [*gpus[:1], "cpu"]
    shared = {
        "CPU": f"{infos['cpu'].name}, {len(os.sched_getaffinity(0))} cores",
        "Software": f"{infos['cpu'].driver}, Python {platform.python_version()}",
        "Peers": peer_versions(),
    }
    found = {}
    for name in wanted:
        info = infos.get(name) or infos.get(f"{name}:0")
        if info is None:
            raise ValueError(f"there is no device {name!r}; this machine has {', '.join(infos)}")
        kind = info.id.partition(":")[0]
        kind += ("-gpu" if info.is_gpu else "-cpu") if kind == "opencl" else ""
        own = {} if kind == "cpu" else {info.id: f"{info.name}, {info.architecture}, driver {info.driver}"}
        found[info.id] = Device(info.id, kind, own | shared)
    return list(found.values())
