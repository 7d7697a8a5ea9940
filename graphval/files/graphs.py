"""Files that hold a graph, as tables of nodes and edges, read by NetworkX and SciPy."""

import io
import json
import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import scipy.io

from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory
from graphval.base.progress import log
from graphval.files import formats
from graphval.files.graph_xml import read_xml
from graphval.files.headers import heading
from graphval.files.opening import decode, read_bytes
from graphval.files.sources import from_frame
from graphval.files.tables import Cells

_MAX_BYTES = 10**9
_MEMORY_PER_BYTE = 30
_MEMORY_PER_NODE = 500

Frames = tuple["pd.DataFrame | None", "pd.DataFrame"]


def read_graph(path: Path, form: str, encoding: str | None) -> tuple[Cells | None, Cells]:
    """Any nodes, with their ids in the first column, and edges with their ends in the first two."""
    content = read_bytes(path, most=_MAX_BYTES, memory_per_byte=_MEMORY_PER_BYTE)
    untyped: Collection[tuple[str, str]] = ()
    try:
        with warnings.catch_warnings(action="ignore"):
            if form in _TEXT_READERS:
                nodes, edges = _TEXT_READERS[form](re.sub("\r\n?", "\n", decode(content, encoding, path)))
            else:
                graph, ids, untyped = read_xml(content)
                nodes, edges = _frames(graph, ids)
    except InputError:
        raise
    except Exception as error:  # NetworkX meets a malformed file with errors of any type
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"Cannot read {path} as {form}: {cause}. Correct it, or export it as CSV.") from error

    def cells(frame: "pd.DataFrame", what: str) -> Cells:
        own = {name for of, name in untyped if of == what}
        loose = [name for name in frame if form == formats.PAJEK or {name, name.removeprefix(f"{what}_")} & own]
        return replace(from_frame(frame, str(path), form), untyped={heading(name).name for name in loose})

    return None if nodes is None else cells(nodes, "node"), cells(edges, "edge")


def _gml(text: str) -> Frames:
    # Without these, NetworkX refuses repeated edges, and forgets which end of an edge came first.
    text = re.sub(r'\A((?:"[^"]*"|#.*|[^"#])*?\bgraph\s*\[)', r"\1 multigraph 1 directed 1 ", text, count=1)
    # It would read igraph's 1e-05 as 1 and an attribute `e`, and knows only NAN and INF.
    text = re.sub(
        r'"[^"]*"|#.*|(?<![\w.])([0-9]+)([eE][-+]?[0-9]+)\b|\b(NaN|Inf)(?=[ \t]*[\n\]])',
        lambda found: f"{found[1]}.0{found[2]}" if found[1] else found[0].upper() if found[3] else found[0],
        text,
    )
    graph = nx.parse_gml(text, label=None)
    return _frames(graph, graph)


def _edge_list(text: str) -> Frames:
    separator = re.findall(formats.FIRST_LINK, text, re.MULTILINE)[0]
    text = re.sub(r"(?<=: )np\.\w+\(([^()]*)\)", r"\1", text)  # as NumPy 2 prints its numbers
    lines = [line.strip() for line in text.split("\n") if line.strip() and not re.fullmatch("#.*[^}]|#", line.strip())]
    lines = [line.replace(separator, "\t", 2) for line in lines]
    graph = nx.parse_edgelist(lines, comments=None, delimiter="\t", create_using=nx.MultiDiGraph)
    if graph.number_of_edges() != len(lines):
        raise ValueError("some of its lines are not links")
    return None, _frames(graph, [])[1]


def _node_link(text: str) -> Frames:
    data, _ = json.JSONDecoder().raw_decode(text.lstrip())
    if not isinstance(data, dict) or "nodes" not in data or not data.keys() & {"edges", "links"}:
        raise ValueError("it is other JSON, such as Cytoscape's, APOC's or Browser's, with no `nodes` and `edges`")
    data = json.loads(text)
    nodes, edges = data["nodes"], data.get("edges", data.get("links"))
    named = any("id" in node or "key" in node for node in nodes)  # else the ends are positions, as in D3
    ids = [str(node.pop("id") if named else position) for position, node in enumerate(nodes)]
    ends = {end: [str(edge.pop(end)) for edge in edges] for end in ("source", "target")}
    for edge in edges if data.get("multigraph") else ():
        edge.pop("key", None)
    return _frame("node", {"id": ids}, nodes), _frame("edge", ends, edges)


def _pajek(text: str) -> Frames:
    sections = re.split(r"(?m)^\*(\w+)(.*)", re.sub(r"(?m)^%.*", "", text))[1:]
    kinds = [kind.lower() for kind in sections[::3]]
    if other := set(kinds) - {"network", "vertices", "edges", "arcs"}:
        raise ValueError(f"graphval reads *Vertices, *Edges and *Arcs, and not {some(sorted(other))}")
    rows = [[line.strip() for line in body.split("\n") if line.strip()] for body in sections[2::3]]
    count = int(sections[3 * (at := kinds.index("vertices")) + 1].split()[0])
    require_memory(count * _MEMORY_PER_NODE, f"Reading {count:,} nodes", "Correct the count of vertices.")
    # NetworkX needs a line for each vertex, merges those of one name, and reads one section of links.
    listed = {line.split()[0]: line for line in rows[at]}
    vertices = [re.sub(r'^(\d+)\s*("?)', r"\1 \2\1:", listed.get(str(n), str(n))) for n in range(1, count + 1)]
    links = [line for kind, lines in zip(kinds, rows, strict=True) if kind in ("edges", "arcs") for line in lines]
    graph = nx.parse_pajek([f"*vertices {count}", *vertices, "*arcs", *links])
    if graph.number_of_edges() != len(links) or len(graph) != count or len(listed) > count:
        raise ValueError(f"not all of its lines are among its {count:,} vertices, or links between them")
    numbers = {node: row.pop("id") for node, row in graph.nodes.items()}
    nx.set_node_attributes(graph, {node: name for node in graph if (name := node.partition(":")[2])}, "name")
    graph = nx.relabel_nodes(graph, numbers)
    return _frames(graph, graph)


def _matrix_market(text: str) -> Frames:
    banner, _, rest = text.partition("\n")
    *_, layout, field, _ = banner.lower().split()
    if layout != "coordinate" or field == "complex":
        raise ValueError(f"it is `{layout} {field}`, and links are the coordinates of real numbers")
    # As `general`, a symmetric matrix gives each link once.
    matrix = scipy.io.mmread(io.BytesIO(f"%%MatrixMarket matrix {layout} {field} general\n{rest}".encode()))
    if (count := matrix.shape[0]) != matrix.shape[1]:
        raise ValueError("its matrix is not square, so its rows and columns are not the same nodes")
    require_memory(count * _MEMORY_PER_NODE, f"Reading {count:,} nodes", "Correct the size of the matrix.")
    links = {"source": matrix.row + 1, "target": matrix.col + 1} | (
        {} if field == "pattern" else {"weight": matrix.data}
    )
    return pd.DataFrame({"id": np.arange(1, count + 1)}), pd.DataFrame(links)


_TEXT_READERS = {
    "GML": _gml,
    formats.EDGE_LIST: _edge_list,
    formats.NODE_LINK: _node_link,
    formats.PAJEK: _pajek,
    formats.MATRIX_MARKET: _matrix_market,
}


def _frames(graph: Any, ids: Iterable[Any]) -> Frames:
    nodes = [graph.graph.get("node_default", {}) | graph.nodes[node] for node in ids]
    edges = list(graph.edges(data=True))
    ends = {"source": [str(edge[0]) for edge in edges], "target": [str(edge[1]) for edge in edges]}
    links = [graph.graph.get("edge_default", {}) | edge[2] for edge in edges]
    return _frame("node", {"id": list(map(str, ids))}, nodes), _frame("edge", ends, links)


def _frame(what: str, first: dict[str, list[str]], rows: list[dict[str, Any]]) -> "pd.DataFrame":
    columns: dict[str, Any] = dict(first)
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if any(isinstance(value, list) for value in values):  # in GML, a list of one is a bare value
            values = [value if value is None or isinstance(value, list) else [value] for value in values]
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        if any(isinstance(item, dict | tuple | list) for item in items):
            log.warning("Warning: the %ss' `%s` was left out, as Neo4j stores nothing nested.", what, name)
        else:
            columns[f"{what}_{name}" if name in first else str(name)] = values
    return pd.DataFrame(columns, dtype=object)
