"""From a table of edges to the transactions of a network."""

from dataclasses import replace
from typing import Any

import pandas as pd

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, some, suggest
from graphval.network.aggregates import Rows, Side
from graphval.network.attributes import to_weights
from graphval.network.frames import column_of, in_key_order
from graphval.network.history import History
from graphval.network.keys import positions_of
from graphval.network.patterns import Aggregate
from graphval.network.routes import Hop, Route, Rules
from graphval.network.task import Task, as_tuple
from graphval.network.times import link_times


def read_history(
    nodes: "pd.DataFrame", edges: "pd.DataFrame | None", kept: Array, task: Task, relationship: str | None
) -> History:
    """The links and the values to aggregate of the nodes with the keys `kept`, which `read_nodes` gave."""
    history = History(size=len(kept), rules=Rules.of(task), routes={}, rows={})
    if edges is None:
        return history
    keys, _, time = in_key_order(nodes, task) if task._dated else (kept, None, None)
    source, target = (_positions(column_of(edges, end, "edges"), keys) for end in ("source", "target"))
    weights = None if task.weight is None else to_weights(column_of(edges, task.weight, "edges"))
    when = None if task.link_time is None else column_of(edges, task.link_time, "edges")
    routes, rows = {}, {}
    for kind, at in _rows_by_type(edges, relationship).items():
        own = when.iloc[at] if when is not None and task._dated else None
        hop = Hop(source[at], target[at], None if weights is None else weights[at], link_times(own))
        routes[kind] = Route("direct", (hop,))
        for name in (each.property for each in task._aggregates if each.type == kind):
            for direction, near, far in (("out", hop.source, hop.target), ("in", hop.target, hop.source)):
                times = link_times(own, None if time is None else time[far])
                rows[Side(name, direction, kind)] = Rows.read(near, column_of(edges, name, "edges").iloc[at], times)
    history = replace(history, routes=routes, rows=rows)
    return history if len(keys) == len(kept) else history.moved(positions_of(keys, kept), len(kept))


def edge_aggregates(edges: "pd.DataFrame | None", relationship: str | None, given: Any) -> list[str]:
    """`aggregate=` as a task has it. A bare column is aggregated for each type of link."""
    if not (given := as_tuple(given)):
        return []
    if edges is None:
        raise InputError("`aggregate` names columns of the edges, and there are no edges. Give both, or neither.")
    types, wanted = list(_rows_by_type(edges, relationship)), []
    for text in given:
        if text in edges.columns or "." not in text:
            wanted += [Aggregate(kind, None, text) for kind in types]
            continue
        wanted.append(each := Aggregate.parse(text))
        if each.label or each.type not in types:
            raise InputError(
                f"With tables, `aggregate` takes a column of the edges, or TYPE.column, so it cannot be `{text}`."
                f"{'' if each.label else suggest(each.type, types)}"
            )
    return list(map(str, wanted))


def _rows_by_type(edges: "pd.DataFrame", relationship: str | None) -> dict[str, Any]:
    if relationship is None:
        return {"LINK": slice(None)}
    codes, names = pd.factorize(column_of(edges, relationship, "edges"))
    if (codes < 0).any():
        raise InputError(f"{(codes < 0).sum():,} edges have no `{relationship}`. Give every edge a type.")
    return {str(name): codes == code for code, name in enumerate(names)}


def _positions(ends: "pd.Series", keys: Array) -> Ints:
    positions = positions_of(ends, keys)
    if (positions < 0).any():
        raise InputError(
            f"{(positions < 0).sum():,} edges have a `{ends.name}` that is no node's key, such as "
            f"{some(ends[positions < 0].unique(), 3)}. Add those nodes or drop those edges, and check that both "
            "tables hold keys of one type."
        )
    return positions
