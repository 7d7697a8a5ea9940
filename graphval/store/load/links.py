"""The links of a load: which of its rows are not stored yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.arrays import Array, Ints, Mask
from graphval.base.errors import InputError
from graphval.files.dataset import digest
from graphval.files.edge_table import EdgeTable
from graphval.store.connection import Row
from graphval.store.load.nodes import Nodes

MAX_TYPES = 200


@dataclass(frozen=True, kw_only=True)
class Ends:
    """Where each row of a table of edges starts and ends: a position among the nodes, or -1."""

    near: Nodes
    far: Nodes
    source: Ints
    target: Ints

    @property
    def known(self) -> Mask:
        return (self.source >= 0) & (self.target >= 0)


@dataclass(frozen=True, kw_only=True)
class Links:
    """The rows of one relationship type that are to be created."""

    record: Row
    rows: Ints
    ends: Ends
    properties: Mapping[str, Any] = field(default_factory=dict)
    moved: Sequence[Any] = ()  # the keys of the nodes whose stored link of this type gives way to the new one


def rows_by_type(edges: EdgeTable, relationship: str) -> dict[str, Mask]:
    if edges.types is None:
        return {relationship: np.ones(len(edges.ends[0]), bool)}
    names = pc.unique(edges.types).to_pylist()
    if len(names) > MAX_TYPES:
        raise InputError(
            f"{edges.cells.origin} has {len(names):,} relationship types, and the limit is {MAX_TYPES}. Give them one "
            "with --relationship."
        )
    return {name: pc.equal(edges.types, name).to_numpy() for name in sorted(names)}


def content_of(edges: EdgeTable) -> str:
    ends = [part for end in edges.ends for part in (end.dictionary, end.indices)]
    names = sorted(edges.properties)
    return digest(names, [*ends, *(edges.properties[name] for name in names)])


def link_record(edges: EdgeTable, content: str, kind: str, wanted: Mask, ends: Ends, node_label: str) -> Row:
    names = [content, kind, node_label, ends.near.label, ends.far.label, ends.near.key]
    identity = digest(names, [pa.array(wanted)])
    return {
        "id": identity,
        "number": int(identity[:8], 16) >> 1,
        "node_label": node_label,
        "key": ends.near.key,
        "relationship": kind,
        "target_label": ends.far.label,
        "target_key": ends.far.key,
        "source": edges.cells.origin,
        "rows": int(wanted.sum()),
        "columns": list(edges.properties),
        "filled": [int(np.array(column.is_valid())[wanted & ends.known].sum()) for column in edges.properties.values()],
    }


def plan_links(record: Row, wanted: Mask, ends: Ends, *, look: bool, append: bool) -> Links:
    """The wanted rows that are missing. Without `look`, the database is taken to have none of them."""
    stored, kind, missing = ends.near.stored, record["relationship"], wanted & ends.known
    counts = stored.count_links(kind, record["number"]) if look else {"links": 0, "own": 0}
    if counts["own"] == record["rows"]:
        missing[:] = False
    elif counts["own"]:
        for present in stored.link_rows(kind, record["number"]):
            missing[present] = False
    elif counts["links"] and missing.any() and not append:
        _refuse_doubles(record, missing, ends)
    return Links(record=record, rows=np.flatnonzero(missing).astype(np.int32), ends=ends)


def plan_column_links(about: Row, ends: Ends, *, look: bool) -> Links:
    """The links that --link makes. A node has one of this type, so a row that comes again adds none."""
    identity = digest([*about.values()], [ends.near.texts.take(ends.source), pa.array(ends.target)])
    record = about | {"id": identity, "number": int(identity[:8], 16) >> 1, "rows": int(ends.known.sum())}
    linked, right = np.zeros((2, len(ends.near.texts) + 1), dtype=bool)
    wanted = np.full(len(linked), -2)
    wanted[ends.source] = ends.target
    for sources, targets in ends.near.stored.link_ends(about["relationship"], ends.far.stored) if look else ():
        nodes = ends.near.find(sources)
        linked[nodes] = right[nodes[wanted[nodes] == ends.far.find(targets)]] = True
    rows = np.flatnonzero(ends.known & ~right[ends.source]).astype(np.int32)
    moved = ends.near.keys()[ends.source[rows][linked[ends.source[rows]]]].tolist()
    return Links(record=record | {"columns": [], "filled": []}, rows=rows, ends=ends, moved=moved)


def _refuse_doubles(record: Row, wanted: Mask, ends: Ends) -> None:
    def pairs(source: Ints, target: Ints) -> Array:
        return source.astype(np.int64) << 32 | target

    kind = record["relationship"]
    new = np.sort(pairs(ends.source[wanted], ends.target[wanted]))
    doubled = np.zeros(len(new), bool)
    for sources, targets in ends.near.stored.link_ends(kind, ends.far.stored):
        old = pairs(ends.near.find(sources), ends.far.find(targets))
        at = np.minimum(np.searchsorted(new, old), len(new) - 1)
        doubled[at[new[at] == old]] = True
    if doubled.any():
        raise InputError(
            f"{record['source']} links {doubled.sum():,} pair(s) of nodes that already have a :{kind} link. If it is a "
            "new version of what was loaded, give --replace. If these are further links, give --append."
        )
