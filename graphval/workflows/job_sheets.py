"""A job's dealings with auditors. It only ever adds a sheet, and never changes one that people may be filling in."""

import glob
import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

from graphval.audits.audit import Audit
from graphval.audits.matching import Given
from graphval.base.errors import InputError, UnreadableAuditError
from graphval.base.ids import is_id, moment
from graphval.base.notices import Notice, as_notices
from graphval.files.tables import read_table
from graphval.store.lease import Lease
from graphval.store.read.audited import stored_answers
from graphval.workflows.job_file import JobTask
from graphval.workflows.pipeline import OpenTask
from graphval.workflows.sheets import unissued, write_sheet
from graphval.workflows.state import State
from graphval.workflows.state_store import read_state, update
from graphval.workflows.storing import follow_up

_TABLES = (".csv", ".tsv", ".xlsx")
_ID_LENGTH = 22


def take_answers(opened: OpenTask, job: JobTask, root: Path) -> list[Notice]:
    """Store the answers that have arrived for the task's audit, and return what to say of that.

    A source that cannot be read is named and passed over: its rows stay unanswered, which only loosens the bound.
    """
    try:
        stored = opened.state.current_audit(job.task)
    except UnreadableAuditError:
        return []  # the run says so
    if stored is None or opened.lease is None:
        return []
    if stored.status == "standing":
        require_folder(root / job.delivery.sheets, "sheets")
    notes = _take(opened, opened.lease, stored.audit_id, job, root)
    for earlier in opened.state.audits_of(job.task):  # people may still be returning its sheets
        own = _sheets(earlier["id"], job, root, current=False) if earlier["id"] != stored.audit_id else {}
        if {_digest(path) for path in own if os.access(path, os.R_OK)} - set(earlier.get("sheets_read", ())):
            opened.state = read_state(opened.lease, job.task, [earlier["id"]], opened.state)
            if earlier["id"] in opened.state.opened:
                notes += _take(opened, opened.lease, earlier["id"], job, root)
                opened.state = read_state(opened.lease, job.task, known=opened.state)
    return notes


def _take(opened: OpenTask, lease: Lease, audit_id: str, job: JobTask, root: Path) -> list[Notice]:
    """An audit that has been replaced takes only the sheets that bear its name."""
    notes, current = list[Notice](), audit_id == opened.state.current_audit_id(job.task)

    def with_answers(state: State) -> State:
        notes.clear()
        before, done = state.audit(audit_id), set(state.audit_record(audit_id).get("sheets_read", ()))
        audit, read = _with_sheets(before, _sheets(audit_id, job, root, current), job, done, notes)
        if current and (name := job.delivery.answers_property):
            try:
                audit, _ = _with_source(
                    audit, stored_answers(opened.connection, job.task, audit, name), name, job, notes
                )
            except InputError as error:
                notes.append(Notice("answers_not_read", f"No answer was taken from {name}. {error}"))
        state = state if audit is before else state.with_audit(audit)
        return state if read == done else state.noting(audit_id, sheets_read=sorted(read))

    before, opened.state = opened.state, update(lease, opened.state, with_answers)
    return notes + as_notices(follow_up(lease, before, opened.state), "withdrawn")


def issue_sheet(opened: OpenTask, job: JobTask, root: Path, run_id: str) -> dict[str, Any] | None:
    """Save the rows that a standing audit has drawn since its last sheet."""
    audit = opened.state.opened.get(opened.state.current_audit_id(job.task) or "")
    if audit is None or audit.status != "standing" or opened.lease is None:
        return None
    if not len(rows := unissued(opened.state, audit)):
        return None
    path = root / job.delivery.sheets / f"{audit.audit_id}-for-{run_id}.{job.delivery.sheet_format}"
    write_sheet(opened.connection, audit, rows, path, job.task.show)
    opened.state = update(
        opened.lease, opened.state, lambda state: state.noting(audit.audit_id, issued=len(audit.rows))
    )
    return {"file": str(path), "rows": len(rows)}


def require_folder(folder: Path, setting: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Set `{setting}` to another.") from error


def _with_sheets(
    audit: Audit, sheets: dict[Path, bool], job: JobTask, done: set[str], notes: list[Notice]
) -> tuple[Audit, set[str]]:
    """Also returns a digest of each sheet that need not be read again while it stays as it is."""
    read = set()
    for path, named in sheets.items():
        try:
            digest, whole = _digest(path), True
            if digest in done:
                pass
            elif named or "row_id" in read_table(path, ("key", "answer")):
                audit, whole = _with_source(audit, path, str(path), job, notes)
            else:
                text = (
                    f"{path} was passed over: neither its name nor a column `row_id` says which audit it is for. If it "
                    "is this one's, name it in the job's `answers`."
                )
                notes.append(Notice("answers_not_read", text))
            read |= {digest} if whole else set()
        except (InputError, OSError) as error:
            notes.append(Notice("answers_not_read", f"No answer was taken from {path}. {error}"))
    return audit, read


def _digest(path: Path) -> str:
    return hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:20]


def _sheets(audit_id: str, job: JobTask, root: Path, current: bool) -> dict[Path, bool]:
    """The files that may hold answers, each with whether its name or the job ties it to this audit."""
    found = {
        path.resolve(): path.name.startswith(audit_id)
        for path in sorted((root / job.delivery.sheets).rglob("*"))
        if path.suffix.lower() in _TABLES
        and (path.name.startswith(audit_id) or (current and not is_id(path.name[:_ID_LENGTH])))
    }
    if current and (pattern := job.delivery.answers):
        found |= {(root / name).resolve(): True for name in sorted(glob.glob(pattern, root_dir=root, recursive=True))}  # noqa: PTH207 (it may be absolute)
    return {path: named for path, named in found.items() if path.is_file() and not path.name.startswith(("~$", "."))}


def _with_source(audit: Audit, given: Given, source: str, job: JobTask, notes: list[Notice]) -> tuple[Audit, bool]:
    """Also returns whether the source has no row to mend."""
    received = audit.receive(given, source=source, reread=True, now=moment(), shown=job.task.show)
    notes += [Notice(each.code, f"In {source}: {each}") for each in received.notices]
    return audit.with_received(received) if received.lines else audit, received.whole
