"""Audits in the database: their records, their marks on the sampled nodes, and other tools' predictions."""

from pathlib import Path
from typing import Any

import numpy as np

from graphval.audits.fixed import Audit, Frozen
from graphval.audits.options import Drawing
from graphval.base.errors import InputError, some
from graphval.base.ids import now
from graphval.base.progress import log
from graphval.bounds.limits import Limits
from graphval.files.writing import check_writable, write_table
from graphval.network.classes import encode_classes, merged, recode
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.saved import audits as saved_audits, runs as saved_runs
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names, require_properties
from graphval.store.read.nodes import values_by_key
from graphval.store.read.snapshot import snapshot_nodes
from graphval.store.write.nodes import property_name, set_properties
from graphval.workflows.drawing import draw_audit_with


def task_of_audit(audit: Audit) -> Task:
    if audit.frozen.task is None:
        raise InputError("This audit is about a network made from tables, so it has no place in the database.")
    return audit.frozen.task


def draw_stored(
    connection: Connection, run: str | None, predictions: str | None, task: Task | None, out: Path, drawing: Drawing
) -> Audit:
    """Audit a stored run, or another tool's `predictions` for `task`, and save the sheet as `out`."""
    if (run is None) == (predictions is None):
        raise InputError("Give either --run, or --predictions with the task options.")
    if out.exists():
        raise InputError(f"{out} exists, and may hold someone's answers. Move it, or give another --out.")
    check_writable(out)
    if task is not None and predictions is not None:
        audit = draw_audit_with(stored_predictions(connection, task, predictions), drawing)
    else:
        where = {"status": "complete", "kind": records.PREDICTING} | (task.identity._asdict() if task else {})
        audit = draw_audit_with(records.find_one(connection, records.RUN, str(run), **where)["id"], drawing)
    write_audit(connection, audit)
    write_table(audit.sheet, out)
    return audit


def close_stored(
    connection: Connection, audit_id: str, answers: Any, answers_property: str | None, limits: Limits, **closing: Any
) -> dict[str, Any]:
    if (answers is None) == (answers_property is None):
        raise InputError("Give either --answers, the filled-in sheet, or --answers-property.")
    drawn = read_audit(connection, audit_id)
    closed = drawn.close(
        stored_answers(connection, drawn, answers_property) if answers_property else answers, **closing
    )
    facts = closed.to_dict()
    if facts["unanswered"] == facts["size"]:
        raise InputError(f"None of the {facts['size']:,} nodes has an answer yet, so the audit stays as it was.")
    limits.require_class(closed.positive)
    write_audit(connection, closed)
    return facts | {"limits": limits.judge(facts, True)}


def read_audit(connection: Connection, audit_id: str) -> Audit:
    return saved_audits.load(records.find_one(connection, records.AUDIT, audit_id)["id"])


def write_audit(connection: Connection, audit: Audit) -> None:
    task = task_of_audit(audit)
    with Lease(connection, *task.identity) as lease:
        saved_audits.save(audit)
        if audit.frozen.run_id is not None:
            saved_runs.pin(audit.frozen.run_id)
        record = records.new_record(task, audit.to_dict()) | {"started_at": audit.drawn_at}
        closed = audit.status == "closed"
        records.save(lease.write, records.AUDIT, audit.audit_id, record | ({"finished_at": now()} if closed else {}))
        if not closed:
            mark = {property_name(task.target, "audit"): audit.audit_id}
            set_properties(lease, task, audit.frozen.keys[audit.asked], {}, mark, description="Marking the sample")


def latest_closed(connection: Connection, task: Task) -> Audit | None:
    """The audit that later runs carry forward: the last one drawn among the closed ones, never the best."""
    where = {**task.identity._asdict(), "key": task.key, "status": "closed"}
    for record in records.find(connection, records.AUDIT, **where):
        if "run_id" in record:  # not one of another tool's predictions
            try:
                return saved_audits.load(record["id"])
            except InputError as error:
                log.warning("Warning: the task's audit cannot be carried forward. %s", error)
                break
    return None


def stored_answers(connection: Connection, audit: Audit, name: str) -> dict[object, object]:
    """The property `name` of the audit's nodes, by key."""
    task = task_of_audit(audit)
    if name.startswith(WRITTEN_PREFIX) or name == audit.frozen.property:
        raise InputError(f"`{name}` holds predictions, not people's answers. Name the property that the auditors set.")
    if not (task.class_label and name == task.target):
        require_properties(connection, task.node_label, [("--answers-property", name)])
    values = values_by_key(connection, task, audit.frozen.keys[audit.asked], name)
    unknown = set(map(str, task.unknown))
    return {key: value for key, value in values.items() if str(value) not in unknown}


def stored_predictions(connection: Connection, task: Task, name: str) -> Frozen:
    """What another tool left in the property `name` of the task's working nodes."""
    check_names(connection, task, needs_target=False)
    require_properties(connection, task.node_label, [("--predictions", name)])
    network, _ = snapshot_nodes(connection, task)
    keys = network.keys[network.working]
    if not network.known.any():
        log.warning("Warning: no node has `%s`, so all count as predicted, any training nodes too.", task.target)
    theirs, codes = encode_classes(values_by_key(connection, task, keys, name), task.unknown, ())
    if not theirs:
        raise InputError(f"No working node has `{name}`. A node that has `{task.target}` is known, not predicted.")
    if network.classes and not set(map(repr, theirs)) & set(map(repr, network.classes)):
        raise InputError(
            f"`{name}` holds {some(map(repr, theirs))}, but the classes in `{task.target}` are "
            f"{some(map(repr, network.classes))}. Store the predictions as those same values."
        )
    if absent := int(np.count_nonzero(codes < 0)):
        log.warning("Warning: %s working nodes have no `%s`. They count as wrongly predicted.", f"{absent:,}", name)
    classes = merged(network.classes, theirs)
    return Frozen(keys=keys, classes=classes, predicted=recode(codes, theirs, classes), task=task, property=name)
