"""The `audit` commands, with their refusals and gates."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.audits.answers import Answer, written_keys
from graphval.audits.audit import Audit
from graphval.audits.fixed import FixedAudit
from graphval.audits.frozen import Frozen
from graphval.base.arrays import Array
from graphval.base.errors import InputError, UnreadableAuditError
from graphval.bounds.limits import Limits
from graphval.files.writing import check_writable, write_table
from graphval.network.task import Identity, Task
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.read.audited import stored_answers, stored_predictions
from graphval.workflows import audit_store
from graphval.workflows.audit_store import task_of_audit
from graphval.workflows.drawing import freeze
from graphval.workflows.history import audits_warning


def read_audit(connection: Connection, audit_id: str) -> Audit:
    return audit_store.load(connection, records.find_one(connection, records.AUDIT, audit_id))


def write_audit(connection: Connection, audit: Audit, sheet: Path | None = None) -> dict[str, Any]:
    """Store `audit`, save its new rows as `sheet`, and withdraw what it undoes. Returns its JSON object."""
    task = task_of_audit(audit)
    with Lease(connection, *task.identity) as lease:
        audit = audit_store.save(lease, audit)
        if sheet is not None:
            issue(lease, audit, sheet)
        withdrawals = audit_store.settle(lease, task)
        if audit.status != "closed":
            audit_store.mark(lease, audit)
    facts = audit.to_dict()
    warnings = [*facts.get("warnings", ()), audits_warning(connection, asdict(task))]
    return facts | {"withdrawals": withdrawals, "warnings": list(filter(None, warnings))}


def begin(
    connection: Connection,
    draw: Callable[[Frozen], Audit],
    run: str | None,
    predictions: str | None,
    task: Task | None,
    out: Path,
) -> dict[str, Any]:
    """Audit a stored run, or another tool's `predictions` for `task`, and save the sheet as `out`."""
    if (run is None) == (predictions is None):
        raise InputError("Give either --run, or --predictions with the task options.")
    _require_new(out)
    if task is not None and predictions is not None:
        return write_audit(connection, draw(stored_predictions(connection, task, predictions)), out)
    where = {"status": "complete", "kind": records.PREDICTING} | (task.identity._asdict() if task else {})
    return write_audit(
        connection, draw(freeze(records.find_one(connection, records.RUN, str(run), **where)["id"])), out
    )


def extend(connection: Connection, audit_id: str, size: int, out: Path | None) -> dict[str, Any]:
    if out is not None:
        _require_new(out)
    return write_audit(connection, read_audit(connection, audit_id).extend(size), out)


def answer(
    connection: Connection,
    audit_id: str,
    answers: Any,
    answers_property: str | None,
    limits: Limits,
    *,
    positive: Any = None,
    **reading: Any,
) -> dict[str, Any]:
    """Add answers to a stored audit, and hold its bounds against `limits`."""
    if (answers is None) == (answers_property is None):
        raise InputError("Give either --answers, the filled-in sheet, or --answers-property.")
    before = read_audit(connection, audit_id)
    if answers_property is not None:
        answers = stored_answers(connection, task_of_audit(before), before, answers_property)
    audit = before.answer(answers, source=answers_property, **reading)
    if isinstance(audit, FixedAudit):
        audit = audit.asking(positive)
    elif positive is not None:
        raise InputError("A standing audit keeps the class that it was started with. Leave --positive out.")
    if not audit.log:
        raise InputError(f"None of the {len(audit.asked):,} nodes has an answer yet, so the audit stays as it was.")
    limits.require_class(audit.to_dict()["positive"])
    facts = write_audit(connection, audit)
    corrected = [line._asdict() for line in audit.log[len(before.log) :] if line.corrects is not None]
    added = {"added": len(audit.answers) - len(before.answers), "corrected": corrected}
    return facts | added | {"limits": limits.judge(facts, facts["guaranteed"])}


def save_sheet(connection: Connection, audit_id: str, out: Path) -> dict[str, Any]:
    """The rows that are still unanswered."""
    audit = read_audit(connection, audit_id)
    _write_sheet(audit.waiting, out, audit.asked)
    return audit.to_dict() | {"file": str(out)}


def issue(lease: Lease, audit: Audit, out: Path) -> int:
    """Save the unanswered rows that no sheet has had yet, if there are any, and return how many."""
    issued = records.find_one(lease.connection, records.AUDIT, audit.audit_id).get("issued", 0)
    fresh = audit.asked[issued:]
    fresh = fresh[[key not in audit.answers for key in fresh.tolist()]]
    if len(fresh):
        _write_sheet(fresh, out, audit.asked)
        records.save(lease.write, records.AUDIT, audit.audit_id, {"issued": len(audit.asked)})
    return len(fresh)


def list_audits(connection: Connection, node_label: str | None, target: str | None) -> list[dict[str, Any]]:
    """The stored audits, newest first, as their JSON objects."""
    return [
        {name: record[name] for name in ("node_label", "target")}
        | {"scope": record["task"]["scope"], "disproves": record.get("disproof", {}).get("reason")}
        | record["result"]
        for record in records.find(connection, records.AUDIT, node_label=node_label, target=target)
    ]


def keep_answers(connection: Connection, task: Identity, folder: Path) -> tuple[str, ...]:
    """Save the log of each of the task's audits, before they are cleared."""
    saved = []
    for record in records.find(connection, records.AUDIT, **task._asdict()):
        try:
            log = audit_store.load(connection, record).log
        except UnreadableAuditError:
            continue  # its answers are not here to lose
        if log:
            folder.mkdir(parents=True, exist_ok=True)
            if not (path := folder / f"answers-{record['id']}-{len(log)}.csv").exists():
                write_table(pd.DataFrame(log, columns=Answer._fields, dtype=object), path)
            saved.append(str(path))
    return tuple(saved)


def _write_sheet(keys: Array, out: Path, among: Array) -> None:
    shown = dict(zip(among.tolist(), written_keys(among).tolist(), strict=True))
    write_table(pd.DataFrame({"key": [shown[key] for key in keys.tolist()], "answer": ""}), out)


def _require_new(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists, and may hold someone's answers. Move it, or give another --out.")
    check_writable(out)
