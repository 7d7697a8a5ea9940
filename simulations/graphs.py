"""Putting networks into the test server by plain Cypher, as users do, and reading back its whole state."""

import json

import numpy as np
import pandas as pd

from graphval.store.queries import quote
from simulations.networks import planted_frames, uniform_sample

PAPER = ("--node-label", "Paper", "--target", "label", "--classifier", "wvrn")


def put(db, nodes, edges, label="Paper", relationship="CITES", key="id"):
    """Create the nodes and edges in one transaction, with no index. Gaps set no property."""
    position = {value: at for at, value in enumerate(nodes[key].tolist())}
    links = [[position[row.pop("source")], position[row.pop("target")], row] for row in _rows(edges)]
    db.write(
        f"""UNWIND $nodes AS row CREATE (n:{quote(label)}) SET n = row
        WITH collect(n) AS made UNWIND $links AS link
        WITH made[link[0]] AS a, made[link[1]] AS b, link[2] AS row
        CREATE (a)-[r:{quote(relationship)}]->(b) SET r = row""",
        nodes=_rows(nodes),
        links=links,
    )


def papers(size=300, share=0.4, **options):
    """Nodes with string keys and some classes hidden, their edges, and the truth by key."""
    nodes, edges = planted_frames(size, **({"degree": 12} | options))
    nodes["id"], edges = nodes["id"].map("p{:05}".format), edges.map("p{:05}".format)
    truth = nodes.set_index("id")["label"].copy()
    nodes["label"] = nodes["label"].astype(object).where(uniform_sample(size, share, np.random.default_rng(1)))
    return nodes, edges, truth


def put_papers(db, size=300, share=0.4, **options):
    nodes, edges, truth = papers(size, share, **options)
    put(db, nodes, edges)
    return nodes, edges, truth


def state(db):
    """Every node, relationship and index, in a form that can be compared."""
    nodes = db.read("MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS properties")
    links = db.read("MATCH (a)-[r]->(b) RETURN elementId(a) + type(r) + elementId(b) AS ends, properties(r) AS p")
    return {
        "nodes": {row["id"]: (sorted(row["labels"]), row["properties"]) for row in nodes},
        "links": sorted(json.dumps(row, sort_keys=True) for row in links),
        "indexes": sorted(row["name"] for row in db.read("SHOW INDEXES YIELD name")),
    }


def users_state(db):
    """`state` without what graphval may write."""
    whole = state(db)
    return whole | {
        "nodes": {
            node: (
                [x for x in labels if not x.startswith("gv_")],
                {k: v for k, v in p.items() if not k.startswith("gv_")},
            )
            for node, (labels, p) in whole["nodes"].items()
            if not any(label.startswith("Graphval") for label in labels)
        }
    }


def written(db, label="Paper", key="id"):
    """graphval's properties by key, for the nodes that have any."""
    rows = db.read(f"MATCH (n:{quote(label)}) RETURN properties(n) AS p")
    ours = {row["p"][key]: {k: v for k, v in row["p"].items() if k.startswith("gv_")} for row in rows}
    return {node: properties for node, properties in ours.items() if properties}


def as_json(result, exit_code=0):
    assert result.exit_code == exit_code, result.stderr
    return json.loads(result.stdout)


def _rows(table):
    return table.astype(object).where(table.notna(), None).to_dict("records")


def backup(db):
    """Every node's labels and properties, and the CITES links, for `restore`."""
    nodes = db.read("MATCH (n) RETURN labels(n) AS labels, properties(n) AS properties")
    return nodes, db.read("MATCH (a)-[:CITES]->(b) RETURN a.id AS source, b.id AS target")


def restore(db, saved):
    nodes, links = saved
    db.write("MATCH (n) DETACH DELETE n")
    for labels in {tuple(node["labels"]) for node in nodes}:
        rows = [node["properties"] for node in nodes if tuple(node["labels"]) == labels]
        db.write(f"UNWIND $rows AS row CREATE (n:{':'.join(map(quote, labels))}) SET n = row", rows=rows)
    db.write(
        """MATCH (n) WHERE NOT labels(n)[0] STARTS WITH 'Graphval' WITH collect(n) AS nodes, collect(n.id) AS ids
        UNWIND $links AS link
        WITH [n IN nodes WHERE n.id = link.source][0] AS a, [n IN nodes WHERE n.id = link.target][0] AS b
        CREATE (a)-[:CITES]->(b)""",
        links=links,
    )


def fill(sheet, truth, rows=slice(None), out=None, **columns):
    """Answer some `rows` of a sheet from `truth`, and return what was answered."""
    table = pd.read_csv(sheet, dtype=object).assign(**columns)
    table.loc[table.index[rows], "answer"] = table["key"].map(dict(truth))
    table.to_csv(out or sheet, index=False)
    return table.dropna(subset="answer").set_index("key")["answer"].to_dict()
