import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.store.read import hops, nodes as stored_nodes, relationships
from simulations.graphs import papers, put, put_papers, state

DEVICES = """
UNWIND [['a', 'x'], ['b', null], ['c', 'y'], ['d', null], ['e', null]] AS row
CREATE (:Account {id: row[0], label: row[1]})
WITH count(*) AS made
UNWIND [['Device', ['a', 'b']], ['Device', ['a', 'b', 'c']], ['Device', ['a', 'b', 'c', 'd']],
        ['Cafe', ['d', 'e']]] AS row
CREATE (shared {kind: row[0]})
FOREACH (_ IN CASE row[0] WHEN 'Device' THEN [1] ELSE [] END | SET shared:Device)
WITH shared, row MATCH (n:Account) WHERE n.id IN row[1]
CREATE (n)-[:USES]->(shared), (n)-[:USES]->(shared)
"""


def snapshot(node_label="Paper", target="label", **options):
    with gv.connect() as db:
        return db.snapshot(gv.Task(node_label=node_label, target=target, **options))


def test_a_snapshot_equals_the_same_tables_whatever_surrounds_it(db, monkeypatch):
    monkeypatch.setattr(stored_nodes, "_IDS_PER_QUERY", 100)  # several batches
    nodes, edges, _ = papers()
    rng = np.random.default_rng(0)
    nodes = nodes.assign(
        x=nodes["x"].where(rng.random(300) < 0.8),
        town=rng.choice(["p", "q", None], 300),
        vector=[[float(i), 0.5] if i % 7 else None for i in range(300)],
        words=[["w", str(i % 5)][: i % 3] for i in range(300)],
        inside=rng.random(300) < 0.9,
    )
    edges["w"] = np.where(rng.random(len(edges)) < 0.9, rng.random(len(edges)), None)
    put(db, nodes.sample(frac=1, random_state=0), edges)
    db.write("MATCH (n:Paper) WITH n LIMIT 40 CREATE (n)-[:CITES]->(o:Book {id: n.id})-[:CITES]->(n), (n)-[:IN]->(o)")
    common = {"cohort": "town", "scope": "inside", "weight": "w", "default_weight": 2.0}
    features = ["x", "town", "vector", "words"]
    expected = gv.Network.from_frames(
        nodes, edges.assign(type="CITES"), target="label", features=features, relationship="type", **common
    )
    end = 1 + db.read("MATCH ()-[r]->() RETURN max(id(r)) AS last")[0]["last"]
    for by_id in (None, end):  # from each node, and through the relationships' ids
        monkeypatch.setattr(hops, "_LINKS_PER_QUERY", max(100, (by_id or 0) // 10))
        monkeypatch.setattr(hops, "compact_ids", lambda *_, by_id=by_id: by_id)
        assert snapshot(feature=features, **common).fingerprint == expected.fingerprint


def test_reading_by_id_reaches_the_last_link_and_is_not_chosen_for_a_small_part_of_the_store(db, monkeypatch):
    put_papers(db)
    (row,) = db.read("MATCH ()-[r]->() RETURN count(r) AS count, max(id(r)) AS last")
    assert hops.compact_ids(db, row["count"] // 2) is None
    monkeypatch.setattr(hops, "_MOST_IDS_PER_LINK", 1e6)  # earlier tests leave gaps among the ids
    assert hops.compact_ids(db, row["count"]) == row["last"] + 1


def test_only_the_named_relationships_are_followed(db):
    db.write("CREATE (a:Paper {id: 1, label: 'x'})-[:A]->(b:Paper {id: 2})-[:B]->(a)-[:B]->(a)")
    assert list(snapshot().links.by_type) == ["A", "B"]
    network = snapshot(relationship="B", direction="out")
    assert network.links.matrix.toarray().tolist() == [[0, 0], [1, 0]] and "to itself" in network.notes[0]


def test_dates_are_read_as_times_and_as_features(db):
    db.write(
        "CREATE (:Paper {id: 1, label: 'x', d: date('2020-01-02'), t: datetime('2020-01-02T01:00+01:00')}),"
        " (:Paper {id: 2})"
    )
    network = snapshot(time="t", feature="d")
    assert network.time[0] == np.datetime64("2020-01-02") and network.attributes["d"].values[0] == 1577923200


def test_links_through_shared_nodes_with_a_reported_cap(db):
    db.write(DEVICES)
    network = snapshot("Account", via="USES:Device", max_hub=3)
    assert network.links.matrix.toarray()[:, :3].tolist() == [[0, 2, 1], [2, 0, 1], [1, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert "1 hub(s)" in network.notes[0] and "largest joins 4" in network.notes[0]
    assert snapshot("Account", via="USES", count_once=True).links.matrix.toarray()[3].tolist() == [1, 1, 1, 0, 1]


def test_links_from_the_users_query(db):
    db.write(DEVICES)
    text = """MATCH (a:Account)--(d:Device)--(b:Account) WHERE a.id < b.id
              RETURN a.id AS source, b.id AS target, count(DISTINCT d) AS weight;"""
    by_query, by_path = snapshot("Account", link_query=text), snapshot("Account", via="USES:Device")
    assert (by_query.links.matrix != by_path.links.matrix).nnz == 0
    both_ways = "MATCH (a:Account)--(d:Device)--(b:Account) WHERE a <> b RETURN DISTINCT a.id AS source, b.id AS target"
    assert "12 rows of --link-query were left out" in snapshot("Account", link_query=both_ways, max_hub=2).notes[0]


def test_cohorts_from_the_users_query(db):
    db.write(DEVICES)
    text = "MATCH (n:Account)--(:Device) RETURN n.id AS key, count(*) > 2 AS cohort"
    design = snapshot("Account", cohort_query=text).design
    assert [design.cohort_names[code] for code in design.cohorts] == ["true", "true", "true", "false", "(none)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MATCH (n) SET n.x = 1 RETURN n.id AS key, 1 AS cohort", "would change the database"),
        ("CALL db.createLabel('X') RETURN 'a' AS key, 1 AS cohort", "would change the database"),
        ("MATCH (n RETURN n", "cannot run --cohort-query"),
        ("MATCH (n:Account) RETURN n.id", "must return the columns"),
        ("MATCH (n:Account) RETURN n AS key, 1 AS cohort", "Return a property"),
        ("MATCH (n:Account) UNWIND [1, 2] AS c RETURN n.id AS key, c AS cohort", "more than one cohort"),
        ("MATCH (n:Account) RETURN n.id AS key, n.gv_label_predicted AS cohort", "what graphval wrote"),
        ("RETURN 'nobody' AS key, 1 AS cohort", "gives no :Account node a cohort"),
    ],
)
def test_a_bad_query_is_refused_and_changes_nothing(db, text, message):
    db.write(DEVICES)
    before = state(db)
    with pytest.raises(gv.InputError, match=message):
        snapshot("Account", cohort_query=text)
    assert state(db) == before


def test_classes_kept_as_node_labels(db):
    db.write("CREATE (:Account:Fraud {id: 1}), (:Account:Cleared {id: 2}), (:Account {id: 3}), (:Card:Stolen)")
    network = snapshot("Account", "status", class_label=["Fraud", "Cleared"])
    assert (network.classes, network.codes.tolist()) == (("Cleared", "Fraud"), [1, 0, -1])
    with pytest.raises(gv.InputError, match=r"second --class-label.*--positives-only --positive Fraud"):
        gv.classify(snapshot("Account", "status", class_label=["Fraud"]))
    with pytest.raises(gv.InputError, match="No :Account node has the node label `Stolen`"):
        snapshot("Account", "status", class_label=["Fraud", "Stolen"])
    db.write("MATCH (n:Fraud) SET n:Cleared")
    with pytest.raises(gv.InputError, match="more than one"):
        snapshot("Account", "status", class_label=["Fraud", "Cleared"])


def test_a_node_replaced_during_the_read_lends_no_links(db, monkeypatch):
    _, edges, _ = put_papers(db)
    victim, read = edges["source"][0], relationships.LinkReader.read

    def replace_then_read(*arguments):
        db.write("MATCH (n:Paper {id: $id}) SET n.id = 'someone else'", id=victim)
        read(*arguments)

    monkeypatch.setattr(relationships.LinkReader, "read", replace_then_read)
    network = snapshot()
    assert (
        network.links.degrees[network.keys.tolist().index(victim)] == 0 and "1 nodes were deleted" in network.notes[0]
    )


def test_a_network_too_large_for_memory_is_refused_with_the_estimate(db, monkeypatch):
    put_papers(db)
    monkeypatch.setattr("graphval.network.links._BYTES_PER_LINK", 10**12)
    with pytest.raises(gv.InputError, match=r"1,800 links needs about 1,800,000\.0 GB"):
        snapshot()


@pytest.mark.parametrize("spread", [1, 10**9])
def test_both_ways_from_ids_to_positions_equal_a_lookup(spread):
    rng = np.random.default_rng(0)
    ids, asked = rng.permutation(200)[:80] * spread, rng.integers(300, size=500) * spread
    np.testing.assert_array_equal(stored_nodes.Positions(ids)(asked), pd.Index(ids).get_indexer(asked))
