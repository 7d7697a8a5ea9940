"""Running a job's tasks one after another. A task that fails does not stop the others."""

import json
import os
import re
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.base.errors import InputError, describe, exit_code
from graphval.base.ids import new_id
from graphval.base.notices import Notice, notices_in, warning_facts
from graphval.base.progress import log
from graphval.files.writing import check_writable, write_table
from graphval.predict.outputs import queue
from graphval.predict.results import Validation
from graphval.report import wording
from graphval.report.page import render_page
from graphval.workflows.history import earlier_runs
from graphval.workflows.job_file import Delivery, job_task, name_of, read_tables
from graphval.workflows.job_sheets import issue_sheet, require_folder, take_answers
from graphval.workflows.login import open_when_ready
from graphval.workflows.pipeline import open_task
from graphval.workflows.sheets import with_shown

_GRAVEST_FIRST = (1, 5, 2, 4, 3, 0)
_SINGLY = (
    "This job's nights hold singly: each change of the labels is a new try, and a gate keeps the lucky ones. For one "
    "promise over N nights set spread_over = N, or start a standing audit."
)


@dataclass(frozen=True, kw_only=True)
class JobResult:
    tasks: list[dict[str, Any]]  # each task's JSON report: name, exit_code, and a result's keys or `error`

    @property
    def exit_code(self) -> int:
        """The gravest of the tasks' codes."""
        return int(min((task["exit_code"] for task in self.tasks), key=_GRAVEST_FIRST.index))


def run_job(path: str | Path, **connection: Any) -> JobResult:
    """Run every task of a job file. The keyword arguments are those of `connect`."""
    path, tasks = Path(path), []
    for number, table in enumerate(read_tables(path), start=1):
        name = name_of(table, number)
        folder = path.parent / str(table.get("reports", Delivery.reports)) / f"{datetime.now(UTC):%Y-%m-%d}"
        log.info("[%s] started", name)
        try:
            report = _run_task(table, path, name, folder, connection)
        except Exception as error:
            log.error("[%s] Error: %s", name, describe(error), exc_info=bool(os.environ.get("GRAPHVAL_DEBUG")))
            report = {"name": name, "exit_code": exit_code(error), "error": describe(error)}
            try:
                _save(folder, name, new_id(), ".json", json.dumps(report, indent=2))
            except OSError as failure:
                log.error("[%s] No report could be saved in %s: %s", name, folder, failure.strerror)
        log.info("[%s] finished with exit code %d", name, report["exit_code"])
        tasks.append(report)
    return JobResult(tasks=tasks)


def _run_task(table: dict[str, Any], path: Path, name: str, folder: Path, login: dict[str, Any]) -> dict[str, Any]:
    job = job_task(table, path)
    out = path.parent / job.delivery.out if job.delivery.out else None
    require_folder(folder, "reports")
    if out is not None:
        check_writable(out)
    with closing(open_when_ready(**login)) as connection, open_task(connection, job.task, job.delivery) as opened:
        notes = take_answers(opened, job, path.parent)
        result, facts = opened.validate(job.settings)
        facts |= {"task": asdict(job.task), "status": "complete", "sheet": None}
        if out is not None:
            _save_queue(with_shown(connection, job.task, queue(result.predictions)), result, job.delivery, name, out)
        try:
            facts["sheet"] = issue_sheet(opened, job, path.parent, result.run_id)
        except InputError as error:
            notes.append(Notice("sheet_not_saved", f"{error} The next sheet will have tonight's rows too."))
        earlier = earlier_runs(opened.state, facts)
    if facts["limits"] and facts["basis"] in ("assumed", "declared") and job.settings.spread_over == 1:
        notes.append(Notice("nights_hold_singly", _SINGLY))
    facts |= warning_facts([*notices_in(facts), *notes])
    for line in wording.summary(facts):
        log.info("[%s] %s", name, line)
    page = _save(folder, name, result.run_id, ".html", render_page(facts, earlier))
    report = {"name": name, "exit_code": result.exit_code} | facts
    _save(folder, name, result.run_id, ".json", json.dumps(report, indent=2, allow_nan=False))
    log.info("[%s] report: %s", name, page)
    return report


def _save_queue(today: "pd.DataFrame", result: Validation, delivery: Delivery, name: str, out: Path) -> None:
    """`out` changes only when the graph does, so that the two always agree."""
    stem, dot, suffixes = out.name.partition(".")
    beside = out.with_name(f"{stem}-not-guaranteed{dot}{suffixes}")
    if result.limits_met or delivery.write_anyway:
        write_table(today, out)
        beside.unlink(missing_ok=True)
    else:
        write_table(today.assign(guaranteed=False), beside)
        log.info("[%s] %s is as it was. Today's predictions, which are not guaranteed, are in %s", name, out, beside)


def _save(folder: Path, name: str, identifier: str, suffix: str, text: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    safe = re.sub(r"[^\w-]+", "_", name)[:50]
    path = folder / f"{safe}-{identifier}{suffix}"
    path.write_text(text, encoding="utf-8")
    return path
