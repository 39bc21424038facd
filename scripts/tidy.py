"""Runs clang-tidy on every source of a build folder, and remembers the files that passed unchanged."""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@cache
def includes(path: Path) -> list[Path]:
    """The project's own headers that a file names."""
    names = re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE)
    folders = (path.parent, ROOT / "include", ROOT / "src", ROOT / "tests")
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def fingerprint(source: Path, command: str) -> str:
    files, waiting = {ROOT / ".clang-tidy"}, [source]
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            waiting += includes(path)
    return hashlib.sha256(b"".join([command.encode(), *(path.read_bytes() for path in sorted(files))])).hexdigest()


def check(build: Path, source: Path, command: str) -> bool:
    stamp = build / "tidy" / fingerprint(source, command)
    if stamp.exists():
        return True
    arguments = ["clang-tidy-22", "--quiet", "-p", str(build), "--extra-arg=-Wno-unknown-warning-option", str(source)]
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def is_ours(source: Path, build: Path) -> bool:
    return build not in source.parents and "site-packages" not in source.parts


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries if is_ours(Path(entry["file"]), build)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: check(build, source, commands[source]), commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
