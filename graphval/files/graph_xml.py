"""GraphML and GEXF, brought into the shape in which NetworkX reads all that they hold."""

import copy
import io
import re
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

import networkx as nx

from graphval.base.progress import log

_SPACES = {"graphml": "http://graphml.graphdrawing.org/xmlns", "gexf": "http://www.gexf.net/1.2draft"}
_OWN = "own:"  # before each declared name, or NetworkX would put a caption, an id or a position in its place
_GEXF_TYPES = {"byte": "long", "short": "long", "bigdecimal": "double", "char": "string", "anyURI": "string"}
_WORD_LISTS = ("liststring", "listchar", "listboolean")
_SCALARS = ("int", "integer", "long", "float", "double", "boolean")


def read_xml(content: bytes) -> tuple[Any, list[str], set[tuple[str, str]]]:
    """The graph, its nodes' ids as listed, and the attributes that have no type, as ("node" or "edge", name)."""
    if b"<!ENTITY" in content.replace(b"\0", b""):
        raise ValueError("it declares XML entities, which could expand without limit")
    root = fromstring(content)
    space, _, kind = root.tag.rpartition("}")
    if kind not in _SPACES:
        raise ValueError(f"it holds <{kind}>, not <graphml> or <gexf>")
    for element in root.iter():  # each version has a namespace of its own, and some writers give none
        own, _, name = element.tag.rpartition("}")
        element.tag = name if own == space else element.tag
    if len(graphs := root.findall("graph")) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, not one")
    types = _prepare_graphml(root, graphs[0]) if kind == "graphml" else _prepare_gexf(graphs[0])
    ids, edges = [node.attrib["id"] for node in root.iter("node")], list(root.iter("edge"))

    # NetworkX would merge edges that share an id, double mutual ones, and turn undirected ones round.
    graphs[0].set("edgedefault" if kind == "graphml" else "defaultedgetype", "directed")
    for number, edge in enumerate(edges):
        kept: dict[str, str] = {name: edge.attrib[name] for name in ("weight", "label") if name in edge.attrib}
        edge.attrib = {"id": f"e{number}", "source": edge.attrib["source"], "target": edge.attrib["target"], **kept}
    root.set("xmlns", _SPACES[kind])
    file = io.BytesIO(tostring(root))
    graph = nx.read_graphml(file, force_multigraph=True) if kind == "graphml" else nx.read_gexf(file)
    for what, rows in (("node", graph.nodes.values()), ("edge", graph.edges.values())):
        declared = {name: type_ for (of, name), type_ in types.items() if of == what}
        for row in (*rows, graph.graph.get(f"{what}_default", {})):
            _restore(row, declared)
    return graph, ids, {attribute for attribute, type_ in types.items() if type_ in (None, "biginteger")}


def _restore(row: dict[str, Any], declared: dict[str, str | None]) -> None:
    """Give attributes their names back, and lists of words their items."""
    row.pop("id", None)
    row.pop(f"{_OWN}networkx_key", None)
    if "label" in row and "label" in map(str.lower, declared) and (caption := row.pop("label")):
        row["caption" if "caption" not in declared else "drawn_caption"] = caption
    for name in [name.removeprefix(_OWN) for name in row if name.startswith(_OWN)]:
        row[name] = row.pop(_OWN + name)
        if declared[name] in _WORD_LISTS:
            items = re.findall(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,;|]+))""", row[name].strip("[] "))
            row[name] = ["".join(item).strip() for item in items] or None


def _prepare_graphml(root: Element, graph: Element) -> dict[tuple[str, str], str | None]:
    _flatten(graph)
    known = {key.attrib["id"] for key in root.findall("key")}
    for name in sorted({data.attrib["key"] for data in root.iter("data")} - known):
        root.insert(0, Element("key", id=name))
    types, scalars = {}, set()
    for key in root.findall("key"):
        if "yfiles.type" in key.attrib:
            continue
        name, owner = key.get("attr.name", key.attrib["id"]), key.get("for", "all")
        type_ = None if "attr.list" in key.attrib else key.get("attr.type")
        key.attrib |= {"attr.name": _OWN + name, "attr.type": type_ or "string"}
        scalars |= {key.attrib["id"]} if type_ in _SCALARS else set()
        _drop_gaps(key, [default for default in key.findall("default") if not (default.text or "").strip()])
        for what in ("node", "edge"):
            if owner in (what, "all") or (what, name) not in types:
                types[what, name] = type_
            if owner == "all":  # NetworkX gives a default only to the one kind that a key is for
                root.insert(0, twin := copy.deepcopy(key))
                twin.attrib |= {"id": f"{_OWN}{what}:{key.attrib['id']}", "for": what}
    untrimmed = {key.attrib["id"] for key in root.findall("key") if key.get("attr.type", "string") == "string"}
    typed = [data for data in root.iter("data") if data.get("key") not in untrimmed]
    for value in (*typed, *(each for key in root.findall("key") if key.get("id") not in untrimmed for each in key)):
        value.text = value.text and value.text.strip()
    for parent in graph:
        _drop_gaps(parent, [data for data in parent if data.get("key") in scalars and _is_gap(data.text)])
    return types


def _flatten(graph: Element) -> None:
    """Bring up what nested graphs hold. yEd's groups are no nodes, unless links end at them."""
    nodes, edges = list(graph.iter("node")), list(graph.iter("edge"))
    for node in nodes:
        node[:] = [child for child in node if child.tag != "graph"]
    ends = {edge.attrib[end] for edge in edges for end in ("source", "target")}
    kept = [node for node in nodes if "yfiles.foldertype" not in node.attrib or node.attrib["id"] in ends]
    if len(kept) < len(nodes):
        log.warning("Warning: %d group(s) were left out, and their members kept.", len(nodes) - len(kept))
    graph[:] = [*graph.findall("hyperedge"), *kept, *edges]


def _prepare_gexf(graph: Element) -> dict[tuple[str, str], str | None]:
    types: dict[tuple[str, str], str | None] = {}
    scalars = {("edge", "weight")}
    for group in graph.findall("attributes"):
        what = group.attrib["class"]
        for attribute in group.findall("attribute"):
            name, type_ = attribute.get("title", attribute.attrib["id"]), attribute.get("type")
            types[what, name] = type_
            simple = _GEXF_TYPES.get(type_ or "", type_)
            attribute.set("type", simple if simple in _SCALARS else "string")
            attribute.set("title", name if (what, name) == ("edge", "weight") else _OWN + name)
            if simple != "string":
                scalars.add((what, attribute.attrib["id"]))
            _drop_gaps(attribute, [default for default in attribute.findall("default") if _is_gap(default.text)])
    for what in ("node", "edge"):
        for values in graph.iterfind(f".//{what}/attvalues"):
            _drop_gaps(values, [v for v in values if (what, v.get("for")) in scalars and _is_gap(v.get("value"))])
    edges = list(graph.iter("edge"))
    if ("edge", "weight") not in types and any("weight" in edge.attrib for edge in edges):
        for edge in edges:  # Gephi leaves out a weight of 1
            if edge.find("attvalues/attvalue[@for='weight']") is None:
                edge.attrib.setdefault("weight", "1")
    return types


def _is_gap(value: str | None) -> bool:
    return (value or "").strip() in ("", "null")


def _drop_gaps(parent: Element, gaps: list[Element]) -> None:
    for gap in gaps:
        parent.remove(gap)
