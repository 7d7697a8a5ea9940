"""Audits in the database, so that any machine gives the same answer, and what they do to the stored guarantees."""

from dataclasses import asdict, replace

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.evidence import Disproof, disproof
from graphval.base.errors import InputError, UnreadableAuditError
from graphval.base.ids import is_id, now
from graphval.bounds.wording import Facts, audit_of
from graphval.network.task import Task
from graphval.saved import archive, audits as saved_audits, runs as saved_runs
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.write.nodes import property_name, set_properties
from graphval.store.write.withdrawal import withdraw
from graphval.workflows.drawing import promise_of


def task_of_audit(audit: Audit) -> Task:
    if audit.frozen.task is None:
        raise InputError("This audit is about a network made from tables, so it has no place in the database.")
    return audit.frozen.task


def current_audit(connection: Connection, task: Task) -> Audit | None:
    """The audit that later runs rest on: the last one begun, never the best, that is closed or standing."""
    for record in records.about(connection, records.AUDIT, asdict(task)):
        if "run_id" in record and record["status"] != "open":  # not one of another tool's predictions
            return load(connection, record)
    return None


def load(connection: Connection, record: records.Record) -> Audit:
    path = saved_audits.format_1_file(record["id"] if is_id(record["id"]) else "")
    try:
        if (state := records.state_of(connection, record["id"])) is not None:
            return saved_audits.from_document(archive.read(state))
        if record["format"] > 1:
            raise InputError("Its GraphvalState node has been deleted. Restore it from a backup.")
        if not path.exists():
            raise InputError(
                f"An earlier graphval kept it in a file, which is not at {path}. Run once with --write and "
                "GRAPHVAL_HOME as it was when the audit was drawn, which moves it into the database."
            )
        audit = saved_audits.from_document(archive.read(path))
    except InputError as error:
        raise UnreadableAuditError(f"Audit {record['id']} cannot be read. {error} Or start a new audit.") from error
    runs = records.find(connection, records.RUN, id=audit.frozen.run_id or "")
    return replace(audit, frozen=replace(audit.frozen, promised=promise_of(runs[0]["result"]) if runs else None))


def save(lease: Lease, audit: Audit) -> Audit:
    """Store `audit` in one transaction, joined with the stored copy so that no answer is lost."""
    record = {"started_at": audit.drawn_at}
    for stored in records.find(lease.connection, records.AUDIT, id=audit.audit_id):
        audit = audit.joined(load(lease.connection, stored))
    if audit.frozen.run_id is not None:
        saved_runs.pin(audit.frozen.run_id)
    found = disproof(audit)
    records.save(
        lease.write,
        records.AUDIT,
        audit.audit_id,
        records.new_record(task_of_audit(audit), audit.to_dict())
        | (record | {"finished_at": now()} if audit.status == "closed" else record)
        | {"disproof": found and vars(found)},
        archive.to_bytes(saved_audits.to_document(audit)),
    )
    return audit


def mark(lease: Lease, audit: Audit) -> None:
    """Put the audit's id on the nodes that it asks about. A standing audit takes it off those that are answered."""
    task, asked = task_of_audit(audit), audit.asked
    done = [audit.status == "standing" and key in audit.answers for key in asked.tolist()]
    marks = {property_name(task.identity.target, "audit"): np.array([audit.audit_id, None])[np.array(done, dtype=int)]}
    set_properties(lease, task, asked, marks, description="Marking the sample")


def settle(lease: Lease, task: Task) -> list[str]:
    """Move audits of format 1 into the database, and withdraw every guarantee that an audit has undone.

    It works from what is stored, so it also finishes what an interrupted command began. Returns what it did.
    """
    connection = lease.connection
    for record in records.find(connection, records.AUDIT, **task.identity._asdict(), format=1):
        try:
            save(lease, load(connection, record))
        except UnreadableAuditError:
            continue  # it is refused where it is needed
    audits = records.about(connection, records.AUDIT, asdict(task))
    runs = records.about(connection, records.RUN, asdict(task), guaranteed=True) if audits else []
    undone = [(run, reason) for run in runs if (reason := undoing(audits, run["result"]))]
    withdraw(lease, task.identity, undone)
    reasons = [reason for _, reason in undone]
    return [f"Withdrew the guarantee of {reasons.count(why):,} stored run(s). {why}" for why in dict.fromkeys(reasons)]


def undoing(audits: list[records.Record], run: Facts) -> str | None:
    """Why these audits leave a run, or one that is about to be made, without its guarantee."""
    rests_on = audit_of(run)
    for audit in audits:
        found = Disproof(**audit["disproof"]) if "disproof" in audit else None
        if found and found.undoes(rests_on, run["settings"].get("declared_after"), run["fingerprint"]):
            return found.reason
        if audit["id"] == rests_on and audit.get("corrections", 0) > run["detail"].get("corrections", 0):
            return f"Answers of audit {rests_on} were corrected after this run. Run the task again for a new guarantee."
    return None
