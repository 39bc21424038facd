"""The rows of each group on each device, kept in a file and put together from several."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rows import Row


@dataclass
class Run:
    """One group on one device."""

    group: str
    device: str
    #: In ISO 8601 and UTC, so that the later of two sorts last.
    started: str = ""
    #: None until it has ended.
    seconds: float | None = None
    #: The lines of the table's header, by their titles.
    machine: dict[str, str] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> Row:
        """Beside the rows of the same work. A peer in a process of its own takes kernsmith's figure from those."""
        same = [at for at, each in enumerate(self.rows) if each.work == row.work]
        if same and row.figure is None and row.peer:
            row = replace(row, figure=self.rows[same[0]].figure)
        self.rows.insert(same[-1] + 1 if same else len(self.rows), row)
        return row

    def fail(self, error: str) -> None:
        self.rows.append(Row(self.group, "The rest of the group", self.device, error=error))

    @property
    def has_failed(self) -> bool:
        return self.seconds is None or any(row.error for row in self.rows)


def merged(runs: Iterable[Run]) -> list[Run]:
    """The latest run of each group on each device. One that was cut off keeps the older rows that it did not reach."""
    latest: dict[tuple[str, str], Run] = {}
    for run in sorted(runs, key=lambda each: each.started):
        earlier = latest.get((run.group, run.device))
        if earlier and run.seconds is None:
            reached = {(row.work, row.peer) for row in run.rows}
            kept = [row for row in earlier.rows if (row.work, row.peer) not in reached and not row.error]
            run = replace(run, rows=run.rows + kept)
        latest[run.group, run.device] = run
    return list(latest.values())


def all_rows(runs: Iterable[Run]) -> list[Row]:
    """With a failure for each run that was cut off."""
    rows: list[Row] = []
    for run in runs:
        shown = replace(run, rows=list(run.rows))
        if run.seconds is None:
            shown.fail("the run was cut off")
        rows += shown.rows
    return rows


def to_json(runs: Iterable[Run]) -> str:
    return json.dumps({"runs": [asdict(run) for run in runs]}, indent=1, ensure_ascii=False) + "\n"


def load(path: Path) -> list[Run]:
    """Raises ValueError if the file holds something else."""
    try:
        runs = json.loads(path.read_text(encoding="utf-8"))["runs"]
        return [Run(**run | {"rows": [Row(**row) for row in run["rows"]]}) for run in runs]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a file of results: {error}") from error
