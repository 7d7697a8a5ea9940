"""Everything that one `load` brings, read and checked before the database is touched."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, suggest
from graphval.base.progress import stage
from graphval.files.edge_table import EdgeTable, read_edge_table
from graphval.files.headers import heading, position_of
from graphval.files.layout import folded
from graphval.files.node_table import NodeTable, read_node_table
from graphval.files.opening import format_of
from graphval.files.sources import Reading, Source, from_frame, keys_of

_GRAPH_FORMATS = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML", ".xml": "XML"}


@dataclass(frozen=True)
class Dataset:
    nodes: NodeTable | None
    edges: EdgeTable | None
    text_keys: bool = False  # whether keys stay text even if they all read as integers


def read_dataset(nodes: "Source | None", edges: "Source | None", reading: Reading, *, needs_types: bool) -> Dataset:
    if nodes is None and edges is None:
        raise InputError("There is nothing to load. Give a file of nodes, a graph file, or --edges FILE.")
    graphs = [Path(s) for s in (nodes, edges) if isinstance(s, str | Path) and format_of(Path(s)) in _GRAPH_FORMATS]
    if graphs and nodes is not None and edges is not None:
        raise InputError(f"{graphs[0]} holds both nodes and links. Load it by itself.")
    with stage("Reading"):
        if graphs:
            dataset = _read_graph(graphs[0], reading)
        else:
            table = None if nodes is None else read_node_table(nodes, reading)
            keys = table.keys if table else None
            links = None if edges is None else read_edge_table(edges, reading, keys, needs_types=needs_types)
            dataset = Dataset(table, links)
    pa.default_memory_pool().release_unused()
    known = [reading.key, *(name for part in (dataset.nodes, dataset.edges) if part for name in part.properties)]
    for name in reading.column_type:
        if folded(name) not in map(folded, known):
            raise InputError(f"--column-type names `{name}`, which is not a column.{suggest(name, known)}")
    if dataset.nodes is None and dataset.edges and not len(dataset.edges.ends[0]):
        raise InputError(f"{dataset.edges.cells.origin} has a header and no rows. Check that the export worked.")
    text_keys = bool(dataset.nodes and dataset.nodes.text_keys) or reading.type_given(reading.key) == "text"
    return replace(dataset, text_keys=text_keys)


def _read_graph(path: Path, reading: Reading) -> Dataset:
    from graphval.files.graphs import read_graph  # NetworkX is slow to import

    nodes, edges = read_graph(path, reading.encoding)
    form = _GRAPH_FORMATS[format_of(path)]
    cells = from_frame(nodes, str(path), form)
    at = position_of(reading.key, [heading(str(name)) for name in nodes.columns])
    table = read_node_table(cells, reading, typed_keys=bool(at))
    if at:  # the edges name the graph's own ids, not the attribute that is to be the key
        keys = pd.Series(keys_of(cells, cells.columns[at], reading.key).to_pylist(), nodes["id"])
        keys = keys[~keys.index.duplicated()]
        edges = edges.assign(**{end: edges[end].map(keys).fillna(edges[end]) for end in ("source", "target")})
    if edges.empty:
        return Dataset(table, None)
    ends = replace(reading, source_column="source", target_column="target")
    return Dataset(table, read_edge_table(from_frame(edges, str(path), form), ends, None, needs_types=False))


def digest(names: Iterable[object], columns: Iterable[Any]) -> str:
    """A hash of names and values that does not depend on the file's format, or on Arrow's layout in memory."""
    total = hashlib.sha256(repr(list(names)).encode())

    def add(column: Any) -> None:
        total.update(f"{column.type} {len(column)}".encode())
        total.update(column.is_null().to_numpy(zero_copy_only=False).tobytes())
        if pa.types.is_large_list(column.type):
            add(pc.list_value_length(column))
            add(pc.list_flatten(column))
        elif pa.types.is_large_string(column.type):
            for start in range(0, len(column), 100_000):
                total.update("\0".join(column[start : start + 100_000].drop_null().to_pylist()).encode() + b"\0")
        else:
            total.update(column.drop_null().to_numpy(zero_copy_only=False).tobytes())

    for column in columns:
        add(column)
    return total.hexdigest()
