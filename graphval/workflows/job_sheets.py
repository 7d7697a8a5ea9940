"""A job's dealings with auditors. It only ever adds a sheet, and never changes one that people may be filling in."""

from pathlib import Path
from typing import Any

from graphval.base.errors import InputError, UnreadableAuditError
from graphval.predict.results import Validation
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.read.audited import stored_answers
from graphval.workflows import auditing
from graphval.workflows.audit_store import current_audit
from graphval.workflows.job_file import JobTask


def take_answers(connection: Connection, job: JobTask, root: Path) -> list[str]:
    """Store the answers that have arrived for the task's audit, and return what to say of that.

    A source that cannot be read is named and passed over: its rows stay unanswered, which only loosens the bound.
    """
    try:
        audit = before = current_audit(connection, job.task)
    except UnreadableAuditError:
        return []  # the run says so
    if audit is None or before is None:
        return []
    delivery, notes = job.delivery, []
    sheets = sorted((root / delivery.sheets).glob(f"{audit.audit_id}*.csv"))
    if delivery.answers:
        pattern = root / delivery.answers
        sheets += sorted(set(pattern.parent.glob(pattern.name)) - set(sheets))
    for source in [*sheets, *filter(None, [delivery.answers_property])]:
        try:
            if isinstance(source, Path):
                audit = audit.answer(source, reread=True)
            else:
                audit = audit.answer(
                    stored_answers(connection, job.task, audit, str(source)), source=str(source), reread=True
                )
        except InputError as error:
            notes.append(f"No answer was taken from {source}. {error}")
    if len(audit.log) > len(before.log):
        notes += auditing.write_audit(connection, audit)["withdrawals"]
    return notes


def issue_sheet(connection: Connection, job: JobTask, root: Path, result: Validation) -> dict[str, Any] | None:
    """Save the rows that a standing audit has drawn since its last sheet."""
    if result.audit is None or result.audit.status != "standing":
        return None
    path = root / job.delivery.sheets / f"{result.audit.audit_id}-for-{result.run_id}.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    with Lease(connection, *job.task.identity) as lease:
        rows = auditing.issue(lease, result.audit, path)
    return {"file": str(path), "rows": rows} if rows else None
