"""What an audit reads from the nodes: people's answers, and other tools' predictions."""

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.frozen import Frozen
from graphval.base.errors import InputError, some
from graphval.base.progress import log
from graphval.network.classes import encode_classes, merged, recode
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import Connection
from graphval.store.names import check_names, require_properties
from graphval.store.read.nodes import values_by_key
from graphval.store.read.snapshot import snapshot_nodes


def stored_answers(connection: Connection, task: Task, audit: Audit, name: str) -> dict[object, object]:
    """The property `name` of the audit's nodes, by key."""
    if name.startswith(WRITTEN_PREFIX) or name == audit.frozen.property:
        raise InputError(f"`{name}` holds predictions, not people's answers. Name the property that the auditors set.")
    if not (task.class_label and name == task.target):
        require_properties(connection, task.node_label, [("--answers-property", name)])
    values = values_by_key(connection, task, audit.asked, name)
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
        raise InputError(f"No unlabelled node has `{name}`. A node that has `{task.target}` is known, not predicted.")
    if network.classes and not set(map(repr, theirs)) & set(map(repr, network.classes)):
        raise InputError(
            f"`{name}` holds {some(map(repr, theirs))}, but the classes in `{task.target}` are "
            f"{some(map(repr, network.classes))}. Store the predictions as those same values."
        )
    if absent := int(np.count_nonzero(codes < 0)):
        log.warning("Warning: %s unlabelled nodes have no `%s`. They count as wrongly predicted.", f"{absent:,}", name)
    classes = merged(network.classes, theirs)
    return Frozen(
        keys=keys,
        classes=classes,
        predicted=recode(codes, theirs, classes),
        declared=network.declared and classes == network.classes,
        task=task,
        property=name,
    )
