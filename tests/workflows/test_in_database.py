import json
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import graphval as gv
from graphval.store.aggregates.neighbours import StoredLinks
from graphval.store.aggregates.provisional import CypherNeighbours
from graphval.store.lease import Lease
from graphval.store.write.nodes import provisional_property
from simulations.networks import planted_frames

TASK = gv.Task(node_label="P", target="label", relationship="A")
OPTIONS = ("classify", "--node-label", "P", "--target", "label", "--relationship", "A")
ONE_HOP = {"hops": 1, "neighbour_means": False}

KILLED_ONCE_EVERY_NODE_HAS_A_CLASS = """
import os, signal
import graphval as gv
from graphval.store.aggregates.provisional import CypherNeighbours
aggregate = CypherNeighbours.aggregate
def killed(self, channels, codes, classes):
    aggregate(self, channels, codes * 0, classes)
    os.kill(os.getpid(), signal.SIGKILL)
CypherNeighbours.aggregate = killed
gv.connect().classify(gv.Task(node_label="P", target="label", relationship="A"), write=True)
"""


@pytest.fixture
def planted(db):
    """200 nodes, a quarter of them labelled, with weighted links of two types, devices, a self-loop and an island."""
    nodes, edges = planted_frames(200, ("a", "b", "c"), degree=5, homophily=0.75)
    nodes.loc[nodes["id"] % 4 > 0, "label"] = ""
    edges["w"] = np.random.default_rng(0).random(len(edges))
    db.write("UNWIND $rows AS row CREATE (n:P) SET n = row", rows=nodes[::-1].to_dict("records"))
    for kind, rows in (("A", edges[:400]), ("B", edges[400:])):
        db.write(
            "MATCH (n:P) WITH n ORDER BY n.id WITH collect(n) AS nodes UNWIND $rows AS row "
            f"WITH nodes[row.source] AS a, nodes[row.target] AS b, row CREATE (a)-[:{kind} {{w: row.w}}]->(b)",
            rows=rows.to_dict("records"),
        )
    db.write("MATCH (n:P) MERGE (d:Device {id: n.id % 60}) CREATE (n)-[:USES]->(d)")
    db.write("MATCH (n:P {id: 0}) CREATE (n)-[:A]->(n), (n)-[:A]->(:Other {label: 'a'}), (:P {id: 200})")
    with gv.connect() as database:
        yield database


def stored(db):
    return {row["n"]["id"]: row["n"] for row in db.read("MATCH (p:P) RETURN properties(p) AS n")}


def provisional(db):
    return sum(provisional_property(TASK) in node for node in stored(db).values())


def assert_as_in_memory(database, task, result):
    settings = {name: value for name, value in result.settings.items() if name != "in_database"}
    expected = gv.classify(database.snapshot(task), **settings)
    pd.testing.assert_frame_equal(
        *(run.predictions.drop(columns=["evidence", "reasons", "case"], errors="ignore") for run in (result, expected)),
        check_exact=True,
    )
    for name in ("nodes", "links", "labelled", "working", "unreached", "converged", "classes", "flagged"):
        assert getattr(result, name) == getattr(expected, name)
    assert [text for text in result.warnings if "evidence" not in text] == expected.warnings
    assert result.fingerprint.startswith("nodes-only:") and result.network.fingerprint == result.fingerprint


@pytest.mark.parametrize(
    ("links", "settings"),
    [
        ({}, {}),
        pytest.param(
            {"relationship": (), "weight": "w", "feature": "x"},
            {"seed": 3, "positive": "b", "threshold": 0.3},
            marks=pytest.mark.slow,
        ),
        pytest.param(
            {"direction": "out", "via": "USES", "max_hub": 3},
            {"classifier": "tree-ica", "class_weight": "balanced"},
            marks=pytest.mark.slow,
        ),
        ({"direction": "in", "count_once": True}, {"inference": "gibbs", "parameters": {"max_iterations": 5}}),
        ({"relationship": "USES"}, {"classifier": "bayes"}),  # which leaves no links
    ],
    ids=str,
)
def test_it_agrees_exactly_with_the_path_in_memory(planted, db, links, settings):
    task = replace(TASK, **links)
    result = planted.classify(task, write=True, **settings)
    assert_as_in_memory(planted, task, result)
    predicted = {key: node["gv_label_predicted"] for key, node in stored(db).items() if "gv_label_run" in node}
    assert predicted == result.predictions["predicted"].to_dict()
    assert not provisional(db)
    assert [(run["id"], run["status"]) for run in planted.runs()] == [(result.run_id, "complete")]


def test_it_takes_an_estimator(planted):
    result = planted.classify(TASK, GaussianNB(), write=True)
    expected = gv.classify(planted.snapshot(TASK), GaussianNB(), parameters=ONE_HOP)
    assert result.predictions.equals(expected.predictions)


def test_the_command_reads_no_link_and_names_its_equal(planted, cli, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr("graphval.store.read.relationships.LinkReader.read")
        facts = json.loads(cli(*OPTIONS, "--in-database", "--write", "--json", "--out", tmp_path / "there.csv").stdout)
    assert facts["settings"]["in_database"] and facts["classifier"] == "logistic-ica" and facts["written"] == 151
    equal = facts["model"].partition("equal to ")[2].partition(" in memory")[0].split()
    cli(*OPTIONS, *equal, "--out", tmp_path / "here.csv")
    assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()
    assert "cannot be replayed" in cli("runs", "replay", "latest").stderr


@pytest.mark.parametrize("error", [KeyboardInterrupt, RuntimeError])
def test_it_holds_the_lease_and_cleans_up_when_interrupted(planted, db, monkeypatch, error):
    before, totals = stored(db), StoredLinks.totals

    def interrupted(self, channels, shown, *rest):
        if shown is None:
            return totals(self, channels, shown, *rest)
        assert provisional(db) == 50
        with pytest.raises(gv.DatabaseError, match="Another run holds"), Lease(db, "P", "label"):
            pass
        raise error

    monkeypatch.setattr(StoredLinks, "totals", interrupted)
    with pytest.raises(error):
        planted.classify(TASK, write=True)
    assert stored(db) == before
    assert not db.read("MATCH (n:GraphvalRun|GraphvalLease) RETURN n")


def test_the_run_after_a_killed_one_is_not_misled_and_cleans_up(planted, db, cli):
    killed = subprocess.run([sys.executable, "-c", KILLED_ONCE_EVERY_NODE_HAS_A_CLASS], check=False)
    assert killed.returncode == -signal.SIGKILL and provisional(db) == 201
    assert "unfinished" in cli("runs", "list").stdout
    assert "unfinished" in cli("runs", "show", planted.runs()[0]["id"]).stdout
    assert_as_in_memory(planted, TASK, planted.classify(TASK, write=True))
    assert not provisional(db) and len(planted.runs()) == 1


def test_clear_removes_what_a_lost_connection_left(planted, db, monkeypatch, caplog):
    before, aggregate = stored(db), CypherNeighbours.aggregate

    def unreachable(*arguments, **parameters):
        raise gv.DatabaseError("gone")

    with monkeypatch.context() as patch, pytest.raises(gv.DatabaseError, match="gone"):

        def losing(*arguments):
            patch.setattr(Lease, "write", unreachable if provisional(db) else Lease.write)
            return aggregate(*arguments)

        patch.setattr(CypherNeighbours, "aggregate", losing)
        planted.classify(TASK, write=True)
    assert provisional(db) and "runs clear" in caplog.text
    planted.clear(node_label="P", target="label")
    assert stored(db) == before and not planted.runs()


def test_what_needs_the_links_is_refused(planted, db, cli):
    before = stored(db)
    for options, message in [
        (("--classifier", "wvrn"), "cannot run `wvrn`"),
        (("--classifier", "attributes"), "cannot run `attributes`"),
        (("--inference", "relaxation"), "cannot run `logistic-relaxation`"),
        (("--parameter", "hops=2"), "`hops` must be 1"),
        (("--parameter", "neighbour_means=true"), "`neighbour_means` must be false"),
        (("--link-query", "RETURN 1 AS source, 2 AS target"), "cannot use --link-query"),
        (("--train-on", "other.toml"), "cannot use --train-on"),
        (("--positive", "z"), "not a class"),
    ]:
        refused = cli(*OPTIONS, "--in-database", "--write", *options)
        assert refused.exit_code == 2 and message in refused.stderr
    assert "Allow that with --write" in cli(*OPTIONS, "--in-database").stderr
    assert stored(db) == before and not planted.runs()
