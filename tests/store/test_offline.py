"""A first load by Neo4j's offline importer builds what an ordinary one does."""

from contextlib import closing

import pandas as pd
import pytest

from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.load import offline
from graphval.store.load.run import load

NODES = pd.DataFrame(
    {
        "id": ["007", "7", "é"],
        "label": ['a,"b" \\', None, " c;"],
        "x": [1e-300, 5.0, None],
        "n": pd.array([2**62, None, -1], "Int64"),
        "ok": [True, False, None],
        "shop": [1, 1, 2],
    }
)
EDGES = pd.DataFrame({"source": ["007", "007", "é", "7"], "target": ["7", "7", "é", "new"], "w": [0.1, None, 2, 3]})
HOW = {"node_label": "Paper", "link": {"shop": "Shop"}, "unknown_nodes": "create"}


def contents(db):
    nodes = db.read("MATCH (n) RETURN labels(n) AS labels, n {.*, started: null} AS node")
    links = db.read("MATCH (a)-[r]->(b) RETURN a.id AS source, type(r) AS type, b.id AS target, properties(r) AS link")
    for row in nodes:
        row["node"]["gv_columns"] = sorted(row["node"].get("gv_columns", ()))
    rows = [*nodes, *links, *db.read("SHOW CONSTRAINTS YIELD name")]
    return sorted(
        repr({name: sorted(v.items()) if isinstance(v, dict) else v for name, v in row.items()}) for row in rows
    )


def test_it_equals_an_ordinary_load_and_survives_interruptions(db, monkeypatch, caplog):
    monkeypatch.setattr(offline, "FEWEST_LINKS", 1)
    ordinary, server = load(db, NODES, EDGES, **HOW), LocalServer()

    def interrupt(*_):
        raise KeyboardInterrupt

    with closing(Connection(server.start())) as local:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(offline, "_write", interrupt)
            load(local, NODES, EDGES, **HOW)
        assert offline.may_import(local, 1)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(LocalServer, "_finish_swap", interrupt)
            load(local, NODES, EDGES, **HOW)
        server.start()
        assert not offline.may_import(local, 1) and "did not work" not in caplog.text
        assert local.read("MATCH ()-[r]->() RETURN count(r) AS links") == [{"links": ordinary.links}]
        assert load(local, NODES, EDGES, **HOW).status == "unchanged" and contents(local) == contents(db)
        assert load(local, NODES[:2], EDGES[:1], **HOW, replace=True) == load(
            db, NODES[:2], EDGES[:1], **HOW, replace=True
        )
        assert contents(local) == contents(db)
