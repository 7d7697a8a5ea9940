"""A `py2neo.Subgraph` as tables. py2neo itself is never imported here."""

import sys
from collections.abc import Iterable
from typing import Any

import pandas as pd

from graphval.base.errors import InputError, suggest
from graphval.network.task import as_tuple

TYPE, WEIGHT = "(type)", "(weight)"  # columns of the edges, named as no property is


def to_frames(
    subgraph: Any, key: str, node_label: str | None, relationship: Any, weight: str | None, wanted: list[str]
) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """The edges have a column for each `wanted` property."""
    wanted = list(dict.fromkeys(wanted))
    kind: Any = getattr(sys.modules.get("py2neo"), "Subgraph", ())  # whoever holds one has imported py2neo
    if not isinstance(subgraph, kind):
        hint = " `to_subgraph()` gives None when a query returns no nodes." if subgraph is None else ""
        raise InputError(f"`from_subgraph` takes a py2neo.Subgraph, not a {type(subgraph).__name__}.{hint}")
    nodes, links = _distinct(subgraph.nodes), list(_distinct(subgraph.relationships).values())
    if node_label is not None:
        _require_among("node label", node_label, {label for node in nodes.values() for label in node.labels})
        nodes = {identity: node for identity, node in nodes.items() if node.has_label(node_label)}
    if types := as_tuple(relationship):
        for kind in types:
            _require_among("relationship type", kind, {type(link).__name__ for link in links})
        links = [link for link in links if type(link).__name__ in types]
    for each in filter(None, (weight, *wanted)):
        _require_among("relationship property", each, {name for link in links for name in link})

    # A node that a query returned only as the end of a relationship fetches its properties on `keys()`.
    rows = {identity: {name: _native(node[name]) for name in node.keys()} for identity, node in nodes.items()}  # noqa: SIM118
    edges = []
    for link in links:
        source, target = rows.get(_identity(link.start_node)), rows.get(_identity(link.end_node))
        if source is not None and target is not None:
            values = (_native(link.get(name)) for name in (weight, *wanted))
            edges.append((source.get(key), target.get(key), type(link).__name__, *values))
    columns = ["source", "target", TYPE, WEIGHT, *wanted]
    return pd.DataFrame(list(rows.values()), dtype=object), pd.DataFrame(edges, columns=columns, dtype=object)


def _distinct(entities: Iterable[Any]) -> dict[object, Any]:
    """py2neo takes the internal id 0 for none when it hashes, so a subgraph repeats that node and its links."""
    return {_identity(entity): entity for entity in entities}


def _identity(entity: Any) -> object:
    return id(entity) if entity.identity is None else (entity.graph.service.uri, entity.graph.name, entity.identity)


def _require_among(what: str, name: str, found: set[str]) -> None:
    if name not in found:
        raise InputError(f"The subgraph has no {what} `{name}`.{suggest(name, found)}")


def _native(value: Any) -> Any:
    """Dates and times as Python's own."""
    return value.to_native() if hasattr(value, "to_native") else value
