"""Everything that one `load` brings, read and checked before the database is touched."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, suggest
from graphval.base.progress import stage
from graphval.files.apoc import split_apoc
from graphval.files.edge_table import EdgeTable, edge_cells, read_edge_table
from graphval.files.formats import LINKS_ALONE, graph_format
from graphval.files.headers import heading, position_of
from graphval.files.layout import folded
from graphval.files.node_table import NodeTable, node_cells, read_node_table
from graphval.files.sources import Reading, Source
from graphval.files.tables import Cells
from graphval.network.foreign import graph_frames, is_networkx


@dataclass(frozen=True)
class Dataset:
    nodes: NodeTable | None
    edges: EdgeTable | None
    text_keys: bool = False  # whether keys stay text even if they all read as integers


def read_dataset(nodes: "Source | None", edges: "Source | None", reading: Reading, *, needs_types: bool) -> Dataset:
    if nodes is None and edges is None:
        raise InputError("There is nothing to load. Give a file of nodes, a graph file, or --edges FILE.")
    if edges is None and is_networkx(nodes):
        nodes, links = graph_frames(nodes, reading.key, None)
        edges, reading = links if len(links) else None, replace(reading, source_column="source", target_column="target")
    with stage("Reading"):
        dataset = _read(nodes, edges, reading, needs_types)
    pa.default_memory_pool().release_unused()
    known = [reading.key, *(name for part in (dataset.nodes, dataset.edges) if part for name in part.properties)]
    for name in reading.column_type:
        if folded(name) not in map(folded, known):
            raise InputError(f"--column-type names `{name}`, which is not a column.{suggest(name, known)}")
    if dataset.nodes is None and dataset.edges and not len(dataset.edges.ends[0]):
        raise InputError(f"{dataset.edges.cells.origin} has a header and no rows. Check that the export worked.")
    text_keys = bool(dataset.nodes and dataset.nodes.text_keys) or reading.type_given(reading.key) == "text"
    return replace(dataset, text_keys=text_keys)


def _read(nodes: "Source | None", edges: "Source | None", reading: Reading, needs_types: bool) -> Dataset:
    alone = nodes is None or edges is None
    node_form, edge_form = (
        graph_format(Path(source)) if isinstance(source, str | Path) and not names else None
        for source, names in ((nodes, reading.node_columns), (edges, reading.edge_columns))
    )
    if form := node_form or edge_form:
        from graphval.files.graphs import read_graph  # NetworkX is slow to import

        path = Path(str(nodes if node_form else edges))
        if not alone and (node_form or form not in LINKS_ALONE):
            raise InputError(f"{path} is a whole network, in the {form} format. Load it by itself.")
        points, links = read_graph(path, form, reading.encoding)
        if alone and points:
            return _of_graph(points, links, reading)
        table = None if alone else read_node_table(node_cells(nodes, reading), reading)
        return Dataset(table, _graph_links(links, reading))
    cells = edge_cells(edges, reading, None) if nodes is None else node_cells(nodes, reading, alone)
    if alone and (both := split_apoc(cells)):
        table, ends = read_node_table(both[0], reading), replace(reading, source_column=None, target_column=None)
        has_links = len(both[1].columns[0]) > 0
        return Dataset(table, read_edge_table(both[1], ends, None, needs_types=needs_types) if has_links else None)
    if nodes is None:
        return Dataset(None, read_edge_table(cells, reading, None, needs_types=needs_types))
    table = read_node_table(cells, reading, alone=alone)
    if edges is None:
        return Dataset(table, None)
    cells = edge_cells(edges, reading, table.keys)
    return Dataset(table, read_edge_table(cells, reading, table.keys, needs_types=needs_types))


def _of_graph(nodes: Cells, links: Cells, reading: Reading) -> Dataset:
    at = position_of(reading.key, [heading(name) for name in nodes.names or ()])
    table = read_node_table(nodes, reading, typed_keys=bool(at))
    if not len(links.columns[0]):
        return Dataset(table, None)
    if at:  # the edges name the graph's own ids, not the attribute that is to be the key
        ids, *ends = (column.cast(pa.large_string()) for column in (nodes.columns[0], *links.columns[:2]))
        ends = [pc.coalesce(table.keys.take(pc.index_in(end, ids)), end) for end in ends]
        links = replace(links, columns=[*ends, *links.columns[2:]])
    return Dataset(table, _graph_links(links, reading))


def _graph_links(links: Cells, reading: Reading) -> EdgeTable:
    ends = replace(reading, source_column="source", target_column="target")
    return read_edge_table(links, ends, None, needs_types=False)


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
