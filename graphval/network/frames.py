"""From tables to a network: the one place where nodes are checked and ordered, whatever their source."""

from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints, frozen
from graphval.base.errors import InputError, some, suggest
from graphval.network.aggregates import Rows, Side
from graphval.network.attributes import read_attribute
from graphval.network.classes import UNKNOWN, encode_classes
from graphval.network.design import read_design, read_groups, read_values
from graphval.network.keys import positions_of, sort_keys
from graphval.network.links import Ends
from graphval.network.patterns import Aggregate
from graphval.network.task import Task
from graphval.network.times import to_times


def read_nodes(nodes: "pd.DataFrame", task: Task) -> tuple[dict[str, Any], Ints]:
    """A network's fields other than its links, and the row of `nodes` that each of its nodes came from."""
    key = task.key
    if key not in nodes.columns and key == nodes.index.name:
        nodes = nodes.reset_index()
    keys, order = sort_keys(_column(nodes, key, "nodes"))

    def column(name: str | None) -> Any:
        return None if name is None else _column(nodes, name, "nodes").iloc[order].reset_index(drop=True)

    class_list, codes = encode_classes(column(task.target), task.unknown, task.classes or task.class_label)
    return {
        "keys": frozen(keys),
        "classes": class_list,
        "codes": frozen(codes),
        "declared": bool(task.classes or task.class_label),
        "design": read_design(codes != UNKNOWN, *map(column, (task.cohort, task.working_probability, task.scope))),
        "attributes": {name: read_attribute(column(name)) for name in sorted(task.feature)},
        "time": None if task.time is None else frozen(to_times(column(task.time))),
        "groups": None if task.by is None else read_groups(column(task.by)),
        "values": None if task.value is None else read_values(column(task.value), keys),
    }, order


def read_edges(edges: "pd.DataFrame", keys: Array, relationship: str | None, weight: str | None) -> dict[str, Ends]:
    """The ends of each relationship type's links, as positions in `keys`."""
    source, target = (_positions(_column(edges, end, "edges"), keys) for end in ("source", "target"))
    weights = None if weight is None else to_weights(_column(edges, weight, "edges"))
    if relationship is None:
        return {"LINK": (source, target, weights)}
    codes, names = pd.factorize(_column(edges, relationship, "edges"))
    if (codes < 0).any():
        raise InputError(f"{(codes < 0).sum():,} edges have no `{relationship}`. Give every edge a type.")
    rows = {str(name): codes == code for code, name in enumerate(names)}
    return {name: (source[at], target[at], None if weights is None else weights[at]) for name, at in rows.items()}


def read_rows(edges: "pd.DataFrame", keys: Array, relationship: str | None, aggregate: Any) -> dict[Side, Rows]:
    """The values of the columns to aggregate, by type and direction."""
    ends = {"out": _positions(edges["source"], keys), "in": _positions(edges["target"], keys)}
    types = pd.Series("LINK", edges.index) if relationship is None else edges[relationship].astype(str)
    rows = {}
    for text in aggregate:
        kinds, _, name = (None, None, text) if text in edges.columns or "." not in text else Aggregate.parse(text)
        for kind in [kinds] if kinds else types.unique():
            at = (types == kind).to_numpy()
            for direction, nodes in ends.items():
                rows[Side(name, direction, kind)] = Rows.read(nodes[at], _column(edges, name, "edges")[at])
    return rows


def to_weights(values: Any) -> Any:
    """Floats, with NaN for whatever is not a number."""
    return pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _positions(ends: "pd.Series", keys: Array) -> Ints:
    positions = positions_of(ends, keys)
    if (positions < 0).any():
        raise InputError(
            f"{(positions < 0).sum():,} edges have a `{ends.name}` that is no node's key, such as "
            f"{some(ends[positions < 0].unique(), 3)}. Add those nodes or drop those edges, and check that both "
            "tables hold keys of one type."
        )
    return positions


def _column(table: "pd.DataFrame", name: str, what: str) -> "pd.Series":
    if name not in table.columns:
        raise InputError(f"The {what} table has no column `{name}`.{suggest(name, table.columns)}")
    return table[name]
