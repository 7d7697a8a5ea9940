"""GraphML, GEXF and GML files as tables of nodes and edges, read by NetworkX."""

import io
import re
import warnings
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import pandas as pd

from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.files.opening import decode, format_of, read_bytes

_MAX_BYTES = 10**9
_MEMORY_PER_BYTE = 30
_GEXF = "http://www.gexf.net/1.2draft"
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"


def read_graph(path: Path, encoding: str | None) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """Nodes with their ids in the first column, and edges with their ends in the first two, as the file has them."""
    content = read_bytes(path, most=_MAX_BYTES, memory_per_byte=_MEMORY_PER_BYTE)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph, ids = _gml(decode(content, encoding, path)) if format_of(path) == ".gml" else _xml(content)
    except InputError:
        raise
    except Exception as error:  # NetworkX meets a malformed file with errors of any type
        raise InputError(f"Cannot read {path} as a graph: {error}. Correct it, or export it as CSV.") from error
    nodes = [graph.graph.get("node_default", {}) | graph.nodes[node] for node in ids]
    edges = list(graph.edges(data=True))
    ends = {"source": [str(edge[0]) for edge in edges], "target": [str(edge[1]) for edge in edges]}
    links = [graph.graph.get("edge_default", {}) | edge[2] for edge in edges]
    return _table(path, "node", {"id": list(map(str, ids))}, nodes), _table(path, "edge", ends, links)


def _gml(text: str) -> tuple[Any, list[Any]]:
    # Without these, NetworkX refuses repeated edges, and forgets which end of an edge came first.
    text = re.sub(r'\A((?:"[^"]*"|#.*|[^"#])*?\bgraph\s*\[)', r"\1 multigraph 1 directed 1 ", text, count=1)
    graph = nx.parse_gml(text, label=None)
    return graph, list(graph)


def _xml(content: bytes) -> tuple[Any, list[Any]]:
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise ValueError("it declares XML entities, which could expand without limit")
    root = ElementTree.fromstring(content)
    space, _, kind = root.tag.rpartition("}")
    if kind not in ("graphml", "gexf"):
        raise ValueError(f"it holds <{kind}>, not <graphml> or <gexf>")
    if len(graphs := root.findall("{*}graph")) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, not one")
    if root.find(".//{*}node/{*}graph") is not None:
        raise ValueError("it has graphs nested in its nodes")
    ids = [node.attrib["id"] for node in root.findall(".//{*}node")]

    # NetworkX would merge edges that share an id, double mutual ones, and turn undirected ones round.
    graphs[0].set("edgedefault" if kind == "graphml" else "defaultedgetype", "directed")
    edges = root.findall(".//{*}edge")
    for number, edge in enumerate(edges):
        kept: dict[str, str] = {name: edge.attrib[name] for name in ("weight", "label") if name in edge.attrib}
        edge.attrib = {"id": f"e{number}", "source": edge.attrib["source"], "target": edge.attrib["target"], **kept}
    for element in root.iter():  # each version has a namespace of its own, and some writers give none
        own, _, name = element.tag.rpartition("}")
        if own == space:
            element.tag = f"{{{_GRAPHML if kind == 'graphml' else _GEXF}}}{name}"
    file = io.BytesIO(ElementTree.tostring(root))
    graph = nx.read_graphml(file, force_multigraph=True) if kind == "graphml" else nx.read_gexf(file)
    if graph.number_of_edges() != len(edges):
        raise ValueError(f"only {graph.number_of_edges():,} of its {len(edges):,} edges could be told apart")
    for *_, attributes in graph.edges(data=True):
        if re.fullmatch("e[0-9]+", str(attributes.get("id"))):
            del attributes["id"]
    return graph, ids


def _table(path: Path, what: str, first: dict[str, list[str]], rows: list[dict[str, Any]]) -> "pd.DataFrame":
    columns: dict[str, Any] = dict(first)
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        if any(isinstance(value, list) for value in values):  # in GML, a list of one is a bare value
            values = [value if value is None or isinstance(value, list) else [value] for value in values]
        items = (item for value in values for item in (value if isinstance(value, list) else [value]))
        if any(isinstance(item, dict | tuple) for item in items):
            log.warning("Warning: %s: the %ss' `%s` was left out, as Neo4j stores nothing nested.", path, what, name)
        else:
            columns[f"{what}_{name}" if name in first else name] = values
    return pd.DataFrame(columns, dtype=object)
