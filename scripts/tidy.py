"""Runs clang-tidy on every source of a build folder, and remembers the files that passed unchanged.

Most of the time goes to the headers, so the files of one folder and target are checked together.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

ROOT = Path(__file__).resolve().parents[1]


@cache
def includes(path: Path) -> list[Path]:
    """The project's own headers that a file names."""
    names = re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE)
    folders = (path.parent, ROOT / "include", ROOT / "src", ROOT / "tests")
    return [folder / name for name in names for folder in folders if (folder / name).is_file()]


def fingerprint(source: Path, flags: str) -> str:
    files, waiting = {ROOT / ".clang-tidy"}, [source]
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            waiting += includes(path)
    return hashlib.sha256(b"".join([flags.encode(), *(path.read_bytes() for path in sorted(files))])).hexdigest()


def tidy(source: Path, flags: str) -> str:
    """What clang-tidy finds wrong, if anything."""
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}", "--extra-arg=-Wno-unknown-warning-option"]
    command = ["clang-tidy-22", *options, str(source), "--", *shlex.split(flags)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stdout or result.stderr or f"{source}: status {result.returncode}" if result.returncode else ""


def may_have_unused_name(source: Path) -> bool:
    """Whether a using-declaration or a namespace alias seems unused. Its use in a joined file would hide that."""
    code = re.sub(r'//.*|"(?:\\.|[^"\\\n])*"', "", source.read_text())
    found = re.finditer(r"\busing [\w:]*::(\w+);|\bnamespace (\w+) =.*", code)
    return any(not re.search(rf"(?<![\w.])(?<!::|->){each[1] or each[2]}\b", code[each.end() :]) for each in found)


def tidy_together(build: Path, sources: list[Path], flags: str) -> str:
    # The texts are joined, not included, as some checks look only at the main file. Their order is the reverse of the
    # build's, so that a file which relies on a neighbor's names or includes fails in one of the two.
    with NamedTemporaryFile("w", dir=build, suffix=".cpp") as joined:
        joined.write("".join(source.read_text() for source in sorted(sources, reverse=True)))
        joined.flush()
        return tidy(Path(joined.name), f"{flags} -iquote {shlex.quote(str(sources[0].parent))}")


def check(build: Path, sources: list[Path], flags: str) -> list[Path]:
    """The sources that are clean. If they fail together, each is judged alone, where findings have their true place."""
    together = [source for source in sources if not may_have_unused_name(source)]
    complaint = tidy_together(build, together, flags) if len(together) > 1 else ""
    clean = together if len(together) > 1 and not complaint else []
    for source in sorted(set(sources) - set(clean)):
        if findings := tidy(source, flags):
            print(findings, flush=True)
        else:
            clean.append(source)
    if complaint and len(clean) == len(sources):
        print(f"The files of {sources[0].parent} pass only one by one, which is slow:\n{complaint}", flush=True)
    return clean


def is_ours(source: Path, build: Path) -> bool:
    return build not in source.parents and "site-packages" not in source.parts


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    (build / "tidy").mkdir(exist_ok=True)
    stamps: dict[Path, Path] = {}
    groups: dict[tuple[str, Path, str], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if is_ours(source := Path(entry["file"]), build):
            flags, _, output = entry["command"].partition(" ")[2].rpartition(" -o ")
            stamps[source] = build / "tidy" / fingerprint(source, flags)
            if not stamps[source].exists():
                target = output.partition(".dir/")[0]
                groups[flags, source.parent, target].append(source)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        largest_first = sorted(groups.items(), key=lambda group: -len(group[1]))
        for job in [pool.submit(check, build, sources, flags) for (flags, _, _), sources in largest_first]:
            for source in job.result():
                stamps[source].touch()
    clean = sum(stamp.exists() for stamp in stamps.values())
    print(f"clang-tidy: {clean} of {len(stamps)} files are clean")
    return 0 if clean == len(stamps) else 1


if __name__ == "__main__":
    sys.exit(main())
