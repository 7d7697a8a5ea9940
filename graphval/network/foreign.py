"""Other libraries' tables and graphs as pandas tables. None of those libraries is imported here."""

import sys
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd

from graphval.base.errors import InputError, suggest


def is_networkx(thing: object) -> bool:
    kind: Any = getattr(sys.modules.get("networkx"), "Graph", ())  # whoever holds one has imported NetworkX
    return isinstance(thing, kind)


def as_pandas(table: Any, what: str) -> "pd.DataFrame":
    """A table of pandas, polars or Arrow as one of pandas. `what` names it in a refusal."""
    if not isinstance(table, pd.DataFrame) and hasattr(table, "to_pandas"):
        table = table.to_pandas()
    if isinstance(table, pd.DataFrame):
        return table
    if is_networkx(table):
        fix = "For a NetworkX graph, use `Network.from_networkx`."
    elif hasattr(table, "collect"):
        fix = "Call its `collect()` first."
    elif hasattr(table, "shape"):
        fix = "For a matrix or an array of edges, use `Network.from_arrays`."
    else:
        fix = "Read a file with pandas or polars first."
    raise InputError(f"`{what}` must be a DataFrame of pandas or polars, and is of type {type(table).__name__}. {fix}")


def graph_frames(graph: Any, key: str, of_edges: Collection[str] | None = ()) -> "tuple[pd.DataFrame, pd.DataFrame]":
    """A NetworkX graph's nodes, each under `key`, and its edges with the attributes `of_edges`, or all.

    Where the nodes have an attribute `key`, that identifies them. Otherwise the nodes themselves do.
    """
    if not is_networkx(graph):
        raise InputError(f"`graph` must be a NetworkX graph, and is of type {type(graph).__name__}.")
    rows = dict(graph.nodes(data=True))
    if any(key in row for row in rows.values()):
        keys = {node: row.get(key) for node, row in rows.items()}
    elif odd := next(([node] for node in rows if not pd.api.types.is_scalar(node)), None):
        raise InputError(
            f"The graph has a node `{str(odd[0])[:80]}`, but keys must be strings or integers. Name an attribute "
            "that identifies the nodes with --key, or call `networkx.convert_node_labels_to_integers` first."
        )
    else:
        keys = {node: node for node in rows}
    links = list(graph.edges(data=True))
    ends = {"source": [keys[link[0]] for link in links], "target": [keys[link[1]] for link in links]}
    nodes = _columns(rows.values(), None, "node") | {key: list(keys.values())}
    edges = _columns([link[2] for link in links], of_edges, "edge") | ends
    # As objects, since pandas would round large integers in a column that has gaps.
    return pd.DataFrame(nodes, dtype=object), pd.DataFrame(edges, dtype=object)


def _columns(rows: Collection[Mapping[Any, Any]], wanted: Iterable[str] | None, what: str) -> dict[str, list[Any]]:
    found = dict.fromkeys(name for row in rows for name in row)
    for name in wanted or ():
        if rows and name not in found:
            raise InputError(f"No {what} of the graph has the attribute `{name}`.{suggest(name, found)}")
    return {name: [row.get(name) for row in rows] for name in (found if wanted is None else wanted)}
