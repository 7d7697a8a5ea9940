"""Audits in the database: their records, their marks on the sampled nodes, and other tools' predictions."""

import numpy as np

from graphval.audits.fixed import Audit, Frozen
from graphval.base.errors import InputError, some
from graphval.base.ids import now
from graphval.base.progress import log
from graphval.network.classes import encode_classes, merged, recode
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.saved import audits as saved_audits
from graphval.saved import runs as saved_runs
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names, require_properties
from graphval.store.read.nodes import values_by_key
from graphval.store.read.snapshot import snapshot_nodes
from graphval.store.write.nodes import property_name, set_properties


def task_of_audit(audit: Audit) -> Task:
    if audit._frozen.task is None:
        raise InputError("This audit is about a network made from tables, so it has no place in the database.")
    return audit._frozen.task


def write_audit(lease: Lease, audit: Audit) -> None:
    task = task_of_audit(audit)
    saved_audits.save(audit)
    record = records.new_record(task, audit.to_dict()) | {"started_at": audit.drawn_at}
    if audit._frozen.run_id is not None:
        saved_runs.pin(audit._frozen.run_id)
    if audit.status == "closed":
        records.save(lease.write, records.AUDIT, audit.audit_id, record | {"finished_at": now()})
        return
    records.save(lease.write, records.AUDIT, audit.audit_id, record)
    mark = {property_name(task.target, "audit"): audit.audit_id}
    set_properties(lease, task, audit._frozen.keys[audit._asked], {}, mark, description="Marking the sample")


def latest_closed(connection: Connection, task: Task) -> Audit | None:
    """The audit that later runs carry forward: the last one drawn among the closed ones, never the best."""
    where = {"node_label": task.node_label, "target": task.target, "key": task.key, "status": "closed"}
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
    if name.startswith(WRITTEN_PREFIX) or name == audit._frozen.property:
        raise InputError(f"`{name}` holds predictions, not people's answers. Name the property that the auditors set.")
    if not (task.class_label and name == task.target):
        require_properties(connection, task.node_label, [("--answers-property", name)])
    values = values_by_key(connection, task, audit._frozen.keys[audit._asked], name)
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
