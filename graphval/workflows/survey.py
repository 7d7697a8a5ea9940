"""What a database holds: its node labels, the likely keys and the possible targets of each, and what joins them."""

from typing import Any

import pandas as pd

from graphval.network.classes import names_a_class
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.read.nodes import count_nodes
from graphval.store.read.schema import Schema

_SAMPLE = 20_000
_MOST_LIKELY_CLASSES = 50


def survey(connection: Connection) -> dict[str, Any]:
    schema = Schema(connection)
    names = schema.names
    labels = sorted((_label(connection, label) for label in names.users_labels), key=lambda row: -row["nodes"])
    return {"node_labels": labels, "relationships": sorted(names.types), "joins": schema.joins()}


def likely_task(labels: list[dict[str, Any]]) -> Task | None:
    """Few values and some gaps do not make a property the thing to predict. Only a name that says so is taken."""
    named = [
        (row, target) for row in labels if row["keys"] for target in row["targets"] if names_a_class(target["name"])
    ]
    named = [(row, target) for row, target in named if target["labelled_share"] < 1] or named
    if not named:
        return None
    row, target = named[0]
    return Task(node_label=row["node_label"], target=target["name"], key=row["keys"][0])


def _label(connection: Connection, label: str) -> dict[str, Any]:
    (row,) = connection.read(query("names/sample_nodes", label=label), most=_SAMPLE)
    table = pd.DataFrame([dict(pairs) for pairs in row["nodes"]])
    table = table[[name for name in sorted(table.columns) if not name.startswith(WRITTEN_PREFIX)]]
    distinct, filled = table.nunique(), table.notna().mean()
    targets = [
        {"name": name, "classes": int(distinct[name]), "labelled_share": float(filled[name])}
        for name in table
        # One value with gaps is how it looks when only the positives were recorded.
        if 1 + (filled[name] == 1) <= distinct[name] <= min(_MOST_LIKELY_CLASSES, table[name].count() - 1)
    ]
    return {
        "node_label": label,
        "nodes": count_nodes(connection, label),
        "keys": sorted((name for name in table if distinct[name] == len(table)), key=lambda name: name != "id"),
        # A target is something to predict, so after those that are called one come those with gaps.
        "targets": sorted(
            targets, key=lambda t: (not names_a_class(t["name"]), t["labelled_share"] == 1, t["classes"])
        ),
    }
