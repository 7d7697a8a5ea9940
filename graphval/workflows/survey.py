"""What a database holds: its node labels, with the likely keys and targets of each."""

import shlex
from typing import Any

import pandas as pd

from graphval.network.task import WRITTEN_PREFIX
from graphval.store.connection import Connection
from graphval.store.names import read_names
from graphval.store.queries import query
from graphval.store.read.nodes import count_nodes

_SAMPLE = 20_000
_MOST_LIKELY_CLASSES = 50


def survey(connection: Connection) -> dict[str, Any]:
    names = read_names(connection)
    labels = sorted((_label(connection, label) for label in names.users_labels), key=lambda row: -row["nodes"])
    best = next((row for row in labels if row["keys"] and row["targets"]), None)
    following = None
    if best is not None:
        options = ["--node-label", best["node_label"], "--target", best["targets"][0]["name"], "--key", best["keys"][0]]
        following = shlex.join(["graphval", "inspect", *options])
    return {"node_labels": labels, "relationships": sorted(names.types), "next": following}


def _label(connection: Connection, label: str) -> dict[str, Any]:
    (row,) = connection.read(query("names/sample_nodes", label=label), most=_SAMPLE)
    table = pd.DataFrame([dict(pairs) for pairs in row["nodes"]])
    table = table[[name for name in sorted(table.columns) if not name.startswith(WRITTEN_PREFIX)]]
    distinct, filled = table.nunique(), table.notna().mean()
    targets = [
        {"name": name, "classes": int(distinct[name]), "labelled_share": float(filled[name])}
        for name in table
        if 2 <= distinct[name] <= min(_MOST_LIKELY_CLASSES, table[name].count() - 1)
    ]
    return {
        "node_label": label,
        "nodes": count_nodes(connection, label),
        "keys": sorted((name for name in table if distinct[name] == len(table)), key=lambda name: name != "id"),
        # A target is something to predict, so those with gaps come first.
        "targets": sorted(targets, key=lambda target: (target["labelled_share"] == 1, target["classes"])),
    }
