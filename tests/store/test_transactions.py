"""Aggregates, paths and times, from the database."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.network.history import present
from graphval.saved import archive, documents
from graphval.store.read import hops
from graphval.store.read.crossing import crossing_links
from simulations.transactions import TIMES, bank, put_as_links, turn_into_nodes

ACCOUNT = gv.Task(node_label="Account", target="label")
PATH = "-[:SENT]->(:Tx)-[:TO]->"


@pytest.fixture
def database(db, monkeypatch):
    monkeypatch.setattr(hops, "_LINKS_PER_QUERY", 1)  # several batches
    with gv.connect() as opened:
        yield opened


def numbers(network):
    """All that a classifier sees, without the names."""
    features = np.column_stack([each.values for each in network.attributes.values()])
    return network.codes, network.links.directed.toarray(), network.links.count, features


@pytest.mark.slow
def test_payments_as_tables_links_and_nodes_give_one_network(db, database, cli):
    nodes, edges = bank()
    put_as_links(db, nodes, edges)
    variants = [{"weight": "amount"}, {"count_once": True, **TIMES}, {"as_of": "2024-04-15", **TIMES}]
    aggregate, as_links = ["PAID.amount", "PAID.channel"], []
    for options in variants:
        options |= {"by": "region", "value": "balance", "aggregate": aggregate}
        as_links.append(database.snapshot(replace(ACCOUNT, **options)))
        tables = gv.Network.from_frames(nodes, edges.assign(t="PAID"), target="label", relationship="t", **options)
        assert as_links[-1].fingerprint == tables.fingerprint

    rows = json.loads(
        cli("features", "--node-label=Account", "--target=label", "--aggregate=PAID.amount", "--json").stdout
    )
    shown = pd.DataFrame(rows["rows"])
    np.testing.assert_array_equal(
        shown["PAID_in_amount_spread"], as_links[0].attributes["PAID_in_amount_spread"].values
    )

    turn_into_nodes(db)
    aggregate = [f"{kind}:Tx.{name}" for kind in ("SENT", "TO") for name in ("amount", "channel")]
    for options, expected in zip(variants, as_links, strict=True):
        found = database.snapshot(replace(ACCOUNT, **options | {"aggregate": aggregate, "path": PATH}))
        np.testing.assert_equal(numbers(found), numbers(expected))
        if "time" in options:
            moment = np.datetime64("2024-03-20")
            np.testing.assert_equal(*(numbers(n._among(present(n.time < moment, moment))) for n in (found, expected)))
    first, second = (gv.classify(network, "logistic").predictions for network in (found, expected))
    pd.testing.assert_frame_equal(first, second)

    along = database.features(replace(ACCOUNT, path=PATH, aggregate=aggregate), write=True).table
    for name in ("degree", "out_count_fraud", "in_share_legit"):
        np.testing.assert_allclose(along[name], shown[name])
    db.write("MATCH (n:Account {id: 5}) SET n.gv_label_predicted = 'fraud'")
    (ready,) = (each for each in database.browse(replace(ACCOUNT, path=PATH)).queries if each.name == "neighbours")
    (row,) = db.read(ready.text)
    around = {*edges["target"][edges["source"] == 5], *edges["source"][edges["target"] == 5]} - {5}
    assert {path.end_node["id"] for path in row["neighbours"]} == around


def test_every_type_of_value_is_aggregated_alike_with_and_without_times(db, database):
    db.write(
        """CREATE (a:Account {id: 1, label: 'x', t: 2020}), (b:Account {id: 2, t: 2020}), (:Account {id: 3, t: 2020})
        FOREACH (i IN range(0, 3) | CREATE (a)-[:R {
          day: date('2020-01-01') + duration({days: i}), flag: i = 1, odd: [1, NaN, Infinity, -0.0][i],
          zoned: datetime('1969-01-01T01:00:00.5+01:00'), local: localdatetime('2020-01-01T05:00'),
          huge: 1e308, mixed: [1, 'a', 2, 3][i], list: [i]}]->(b))"""
    )
    task = replace(ACCOUNT, aggregate=[f"R.{name}" for name in ("day", "flag", "odd", "zoned", "local", "huge")])
    by_cypher = database.snapshot(task)
    np.testing.assert_equal(numbers(by_cypher), numbers(database.snapshot(replace(task, time="t"))))
    first = {name: each.values[0] for name, each in by_cypher.attributes.items()}
    assert (first["R_out_day_min"], first["R_out_flag_mean"], first["R_out_odd_count"]) == (1577836800, 0.25, 2)
    for options, message in [
        ({"aggregate": "R.mixed"}, "mixes types"),
        ({"aggregate": "R.list"}, "holds lists"),
        ({"aggregate": "R.mixed", "time": "t"}, "mixes types"),
        ({"aggregate": "R.flg"}, "Did you mean `flag`"),
        ({"aggregate": "R"}, "TYPE.property"),
        ({"aggregate": "R:Account.label"}, "is the target"),
        ({"path": "-[:R]->(:Acount)-[:R]->"}, "Did you mean `Account`"),
        ({"path": "-[:R]->(:gv_label_x)-[:R]->"}, "depends on the classes"),
        ({"link_time": "when", "as_of": 2020}, "--link-time"),
    ]:
        with pytest.raises(gv.InputError, match=message):
            database.snapshot(replace(ACCOUNT, **options))


def test_paths_count_what_cypher_matches_and_leave_out_hubs(db, database, tmp_path):
    rng = np.random.default_rng(0)
    db.write(
        "UNWIND range(0, 11) AS id CREATE (:Account {id: id, label: 1, t: 2000}), (:Card {id: id}), (:`S``p` {id: id})"
    )
    for first, kind, second in (("Account", "OWNS", "Card"), ("Card", "AT", "`S``p`"), ("`S``p`", "PAYS", "Account")):
        pairs = np.unique(rng.integers(12, size=(20, 2)), axis=0).tolist()
        db.write(
            f"UNWIND $pairs AS p MATCH (a:{first} {{id: p[0]}}), (b:{second} {{id: p[1]}}) "
            f"CREATE (a)-[:{kind} {{at: 2000 + p[0]}}]->(b)",
            pairs=pairs,
        )
    long, shared = "-[:OWNS]->(:Card)-[:AT]->(s:`S``p`)-[:PAYS]->", "-[:OWNS]->()-[:AT]->(s)<-[:AT]-()<-[:OWNS]-"
    shares = "(a:Account)-[:OWNS]->()-[:AT]->(s) MATCH (s)<-[:AT]-()<-[:OWNS]-(b)"
    for path, match, count in ((long, f"(a:Account){long}(b)", "*"), (shared, shares, "DISTINCT s")):
        expected = np.zeros((12, 12))
        for row in db.read(f"MATCH {match} WHERE a <> b RETURN a.id AS a, b.id AS b, count({count}) AS n"):
            expected[row["a"], row["b"]] = row["n"]
        task = replace(ACCOUNT, path=path, direction="out")
        assert expected.any() and (database.snapshot(task).links.matrix.toarray() == expected).all()
        capped = database.snapshot(replace(task, max_hub=2))
        assert capped.links.matrix.sum() < expected.sum() and "hub(s) that join more than 2" in capped.notes[0]

    # A node that becomes a hub later is none yet, and a saved network can still go back.
    task = replace(task, max_hub=2, time="t", link_time="at")
    archive.write(tmp_path / "n.npz", documents.from_network(database.snapshot(task)))
    saved, then = documents.to_network(archive.read(tmp_path / "n.npz")), database.snapshot(replace(task, as_of=2008))
    back = saved._among(present(np.ones(12, bool), np.datetime64("2009")))
    assert (back.links.matrix != then.links.matrix).nnz == 0 and (then.links.matrix > saved.links.matrix).nnz

    db.write("MATCH (n:Account) WHERE n.id < 6 REMOVE n:Account SET n:Other")
    other = replace(ACCOUNT, node_label="Other", path=shared)
    assert crossing_links(db, other, ACCOUNT) == expected[:6, 6:].sum()


def test_no_query_grows_with_the_features(db, database, monkeypatch):
    names = [f"f{number}" for number in range(1500)]
    row = dict(zip(names, range(1500), strict=True))
    db.write("UNWIND range(1, 3) AS id CREATE (n:Account {id: id, label: 'x'}) SET n += $row", row=row)
    texts, read = [], type(db).read
    monkeypatch.setattr(type(db), "read", lambda self, text, **values: texts.append(text) or read(self, text, **values))
    network = database.snapshot(replace(ACCOUNT, feature=names))
    assert {name: each.values[0] for name, each in network.attributes.items()} == row
    assert max(map(len, texts)) < 1000 and len(texts) < 20


def test_an_unfinished_load_and_idle_options_are_noted(db, database, monkeypatch):
    nodes, edges = bank(20, 30)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("graphval.store.load.run.create_links", lambda *_, **__: 1 / 0)
        database.load(nodes, edges, node_label="Account")
    assert "never finished" in database.snapshot(ACCOUNT).notes[0]
    database.load(nodes, edges, node_label="Account")
    assert not any("never finished" in note for note in database.snapshot(ACCOUNT).notes)
    db.write("MATCH (n:Account) CREATE (n)-[:USES]->(:Device)")
    notes = " ".join(database.snapshot(replace(ACCOUNT, relationship="USES", via="USES", weight="amount")).notes)
    assert "--relationship USES joins no two" in notes and "--via USES joins no" in notes and "--weight has no" in notes
