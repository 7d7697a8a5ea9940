"""What an audit reads from the nodes: people's answers."""

from graphval.audits.audit import Audit
from graphval.audits.matching import PropertyValues
from graphval.base.errors import InputError
from graphval.network.classes import as_text
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import Connection
from graphval.store.names import require_properties
from graphval.store.read.nodes import values_by_key


def stored_answers(connection: Connection, task: Task, audit: Audit, name: str) -> dict[object, object]:
    """The property `name` of the audit's nodes, by key."""
    if name.startswith(WRITTEN_PREFIX) or name in (audit.frozen.property, task.predictions):
        raise InputError(f"`{name}` holds predictions, not people's answers. Name the property that the auditors set.")
    if task._has_target_property or name != task.target:
        require_properties(connection, task.node_label, [("--answers-property", name)])
    values = values_by_key(connection, task, audit.asked, name)
    unknown = audit.frozen.no_class
    return PropertyValues({key: value for key, value in values.items() if as_text(value) not in unknown})
