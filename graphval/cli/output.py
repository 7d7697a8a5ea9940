"""Printing and saving what a command made."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphval.predict.results import Classification
    from graphval.store.connection import Connection


def emit(facts: dict[str, Any], as_json: bool, show: Callable[[dict[str, Any]], None]) -> None:
    if as_json:
        print(json.dumps(facts, allow_nan=False))
    else:
        show(facts)


def check_outputs(out: Path | None) -> None:
    """Refuse before the work what would be refused after it."""
    if out is not None:
        from graphval.files.writing import check_writable

        check_writable(out)


def deliver(db: "Connection", result: "Classification", facts: dict[str, Any], out: Path | None, as_json: bool) -> None:
    from graphval.report.terminal import show_result

    task = result.network.task
    assert task is not None
    if out is not None:
        from graphval.files.writing import write_table
        from graphval.predict.outputs import queue
        from graphval.workflows.sheets import with_shown

        write_table(with_shown(db, task, queue(result.predictions)), out)
    emit(facts, as_json, lambda facts: show_result({"task": asdict(task)} | facts))


def deliver_scores(result: Any, show: Callable[[Any], None], out: Path | None, db: Any, as_json: bool) -> None:
    """Print an evaluation or a comparison, and store it in `db` if there is one."""
    from graphval.files.writing import write_table

    emit(result.to_dict(), as_json, lambda _: show(result))
    if out is not None:
        write_table(result.trials, out)
    if db is not None and db.write(result) and not as_json:
        print(f"Stored as run {result.run_id}.")
