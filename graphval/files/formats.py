"""Which format a file is in, if it is not a table: one that holds a graph, or one that graphval does not read."""

import re
from pathlib import Path

from graphval.base.errors import InputError
from graphval.files.opening import format_of, read_opening

NODE_LINK, PAJEK, MATRIX_MARKET, EDGE_LIST = "node-link JSON", "Pajek", "Matrix Market", "NetworkX edge list"
LINKS_ALONE = (MATRIX_MARKET, EDGE_LIST)  # these may come with a table of nodes

# The first line of a NetworkX edge list that is no comment, with its separator.
FIRST_LINK = r"\A(?:#.*\n|\s)*[^\s{\"][^{\"\n]*?([,;]? |[,;\t])\{(?:'.*)?\}\s*$"

_BY_SUFFIX = {".graphml": "GraphML", ".gexf": "GEXF", ".gml": "GML", ".xml": "XML", ".json": NODE_LINK}
# Plain edge lists go by the same suffixes as these.
_BY_OPENING = {
    r"\A%+MatrixMarket": MATRIX_MARKET,
    r"\A(?:%.*\n|\s)*\*(?i:network|vertices)\b": PAJEK,
    FIRST_LINK: EDGE_LIST,
}
_NOT_READ = {
    "Graphviz DOT": ".dot .gv",
    "GUESS GDF": ".gdf",
    "UCINET DL": ".dl",
    "Tulip": ".tlp",
    "LEDA": ".gw .lgr .leda",
    "graph6": ".g6 .s6",
    "graph-tool": ".gt",
    "LGL": ".lgl",
    "Cytoscape": ".cyjs .cx .cx2 .cys .sif .xgmml",
    "Gephi project": ".gephi",
    "adjacency list": ".adjlist",
    "JSON Lines": ".jsonl .ndjson",
    "Cypher": ".cypher .cql",
    "Neo4j dump": ".dump",
    "RDF": ".rdf .ttl .nt .owl",
    "pickle": ".pickle .pkl .gpickle",
    "NumPy": ".npy .npz",
    "MATLAB": ".mat",
    "Arrow": ".arrow .feather",
}


def graph_format(path: Path) -> str | None:
    """The name of the file's format, or None if it is to be read as a table."""
    suffix = format_of(path)
    for name, suffixes in _NOT_READ.items():
        if suffix in suffixes.split():
            raise InputError(
                f"{path} has the suffix of the {name} format, which graphval does not read. Export it as CSV or "
                "GraphML; or if it is a plain table, end its name in .txt."
            )
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    opening = read_opening(path)
    return next((name for pattern, name in _BY_OPENING.items() if re.match(pattern, opening, re.MULTILINE)), None)
