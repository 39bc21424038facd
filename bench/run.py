"""Runs the benchmarks beside whichever peers are installed, and writes results.json, results.md and results.svg.

A run replaces the rows of its own groups and devices, and keeps the others. The exit status is 1 if one of its groups
crashed, ran past the time limit or got a wrong answer. A missed target is shown, and is no failure.
"""

import argparse
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path

import machine
from chart import chart
from child import follow
from groups import GROUPS, Group
from results import Run, all_rows, load, merged, to_json
from rows import Row, digits, tally
from table import table

NAMES = [group.name for group in GROUPS]


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def save(runs: list[Run], folder: Path) -> list[Row]:
    ranks = {name: rank for rank, name in enumerate(NAMES)}
    runs = sorted(merged(runs), key=lambda run: (ranks.get(run.group, len(ranks)), run.device == "cpu", run.device))
    rows = all_rows(runs)
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, content in (("json", to_json(runs)), ("md", table(runs)), ("svg", chart(rows))):
        # By renaming, so that a run that is cut off leaves whole files.
        (folder / "results.part").write_text(content, encoding="utf-8")
        (folder / "results.part").replace(folder / f"results.{suffix}")
    return rows


def progress(row: Row) -> str:
    if row.error or row.figure is None:
        return f"  {row.work}: {'FAILED: ' + row.error if row.error else 'skipped: ' + row.note}"
    peer = f"; {row.peer}: {row.ratio or 'missing'}" if row.peer else ""
    return f"  {row.work}: {digits(row.figure)} {row.unit}{peer}{f'; MISSES {row.target}' * (row.is_met is False)}"


def commands(group: Group, device: machine.Device, flags: argparse.Namespace) -> list[list[str]]:
    def script(name: str) -> list[str]:
        return [sys.executable, str(Path(__file__).with_name(f"{name}.py"))]

    programs = [[str(flags.build / "bin/kernsmith_bench"), group.name] if group.is_native else script(group.name)]
    if group.peers and device.kind == "cuda":
        programs.append(script(group.peers))
    return [[*program, device.id, *["--long"] * flags.long] for program in programs]


def execute(run: Run, programs: list[list[str]], limit: float, changed: Callable[[], object]) -> None:
    def take(line: str) -> None:
        try:
            row = Row(**json.loads(line))
        except (TypeError, ValueError) as error:
            if not line.startswith('{"group"'):
                return say(line)
            row = Row(run.group, "A row", run.device, error=f"{error}: {line}")
        say(progress(run.add(row)))
        changed()

    # The checks of the answers are assertions.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONOPTIMIZE"}
    start = time.monotonic()
    changed()
    for command in programs:
        before = list(run.rows)
        failure = follow(command, environment, start + limit - time.monotonic(), take)
        is_explained = failure.endswith("status 1") and any(row.error for row in run.rows if row not in before)
        if not is_explained and (failure or run.rows == before):
            run.fail(failure or "it reported nothing")
            say(progress(run.rows[-1]))
            break
    run.seconds = round(time.monotonic() - start, 1)
    changed()


def arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--device", action="append", default=[], help="may be repeated, or be 'all' (default: the best GPU, and cpu)")
    add("--only", type=lambda text: text.split(","), default=NAMES, metavar="GROUP,...", help="run just these groups")
    add("--list", action="store_true", help="list the groups and the kinds of device that suit them")
    add("--long", action="store_true", help="add the extras that take minutes")
    add("--limit", type=float, metavar="SECONDS", help="for each group (default: 600, or 3600 with --long)")
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="the build folder (default: build)")
    add("--out", type=Path, metavar="DIR", help="where the results go (default: bench in the build folder)")
    add("--merge", type=Path, nargs="+", default=[], metavar="FILE", help="run nothing; add these results.json files")
    add("--draw", action="store_true", help="run nothing; write the table and the chart again")
    return parser


def main() -> int:
    parser = arguments()
    flags = parser.parse_args()
    if unknown := [name for name in flags.only if name not in NAMES]:
        parser.error(f"there is no group {unknown[0]!r}; the groups are {', '.join(NAMES)}")
    groups = [group for group in GROUPS if group.name in flags.only]
    if flags.list:
        print("\n".join(f"{group.name:12} {group.about} ({', '.join(group.kinds)})" for group in groups))
        return 0
    folder, only_draws = flags.out or flags.build / "bench", flags.draw or flags.merge
    has_earlier = (folder / "results.json").exists() or (flags.draw and not flags.merge)
    try:
        runs = [run for path in [folder / "results.json"] * has_earlier + flags.merge for run in load(path)]
        devices = [] if only_draws else machine.devices(flags.device)
    except (ImportError, OSError, ValueError) as error:
        parser.error(str(error))
    jobs = [(group, device) for device in devices for group in groups if device.kind in group.kinds]
    if not jobs and not only_draws:
        parser.error("none of these groups suits these devices; see --list")
    earlier = len(runs)
    for number, (group, device) in enumerate(jobs, 1):
        say(f"[{number}/{len(jobs)}] {group.name} on {device.id}")
        runs.append(run := Run(group.name, device.id, datetime.now(timezone.utc).isoformat(), machine=device.facts))
        limit = flags.limit or (3600 if flags.long else 600)
        execute(run, commands(group, device, flags), limit, lambda: save(runs, folder))
        say(f"{group.name} on {device.id}: {run.seconds} s{', FAILED' * run.has_failed}")
    say(f"{tally(save(runs, folder))} See {folder / 'results.md'} and {folder / 'results.svg'}.")
    return int(any(run.has_failed for run in (merged(runs) if only_draws else runs[earlier:])))


if __name__ == "__main__":
    # A group has a session of its own, which only this process's way out can end.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
