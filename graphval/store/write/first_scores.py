"""A node's first instant score, which later scores and runs leave alone."""

from collections.abc import Sequence
from typing import Any

from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.write.nodes import property_name

_KEPT = ("first", "first_confidence", "first_flagged", "first_run", "first_at", "scored")


def first_score_names(target: str) -> dict[str, str]:
    return {what: property_name(target, what) for what in _KEPT}


def write_first_scores(connection: Connection, task: Task, run_id: str, at: str, rows: Sequence[dict[str, Any]]) -> int:
    """Each row has a node's `id` and `key`, its `class`, `confidence` and `flagged`. Returns how many were kept."""
    text = query("score/write_first", label=task.node_label, key=task.key, **first_score_names(task.identity.target))
    return int(connection.write(text, rows=list(rows), run_id=run_id, at=at)[0]["written"])


def read_first_score(connection: Connection, task: Task, keys: Sequence[str | int]) -> list[dict[str, Any]]:
    """As an event of the node's history, if it has one."""
    names = list(first_score_names(task.identity.target).values())
    rows = connection.read(query("review/find", label=task.node_label, key=task.key), keys=list(keys), properties=names)
    return [
        {"at": at, "event": "scored", "class": value, "flagged": flagged, "run_id": run_id}
        for value, _, flagged, run_id, at, scored in (row["values"] for row in rows)
        if scored
    ]
