import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.store.aggregates import neighbours as aggregates
from graphval.store.lease import Lease
from graphval.workflows import features as aggregates_table

TASK = gv.Task(node_label="P", target="topic")
OPTIONS = ("--node-label", "P", "--target", "topic")


@pytest.fixture
def tangle(db):
    """Parallel, reciprocal and looping links of three types, bad weights, shared devices and outsiders."""
    rng = np.random.default_rng(0)
    topics = rng.choice(np.array(["a", "b", "c", "?", "", None]), 130).tolist()
    db.write(
        "UNWIND range(0, 129) AS i CREATE (n:P {id: 129 - i, topic: $topics[i], number: [7, 7.0, 2, -1, null][i % 5], "
        "flag: [true, false, null][i % 3], region: i % 2}) "
        "FOREACH (_ IN CASE i % 4 WHEN 0 THEN [1] ELSE [] END | SET n:Bad) "
        "FOREACH (_ IN CASE i % 4 WHEN 1 THEN [1] ELSE [] END | SET n:Good)",
        topics=topics,
    )
    db.write("UNWIND range(130, 159) AS i CREATE (:Device:Bad {id: i, topic: 'a'})")
    weights = [0, 0.1, 0.7, 3, "2.5", "heavy", -1, None, float("nan"), float("inf")]
    ends = {"A": (0, 40, 300), "B": (0, 140, 300), "USES": (120, 160, 200)}
    for kind, (low, high, count) in ends.items():
        rows = [[int(rng.integers(high - low)), int(rng.integers(low, high)), weights[i % 10]] for i in range(count)]
        db.write(
            "MATCH (n) WITH n ORDER BY n.id WITH collect(n) AS nodes UNWIND $rows AS row "
            f"WITH nodes[row[0]] AS a, nodes[row[1]] AS b, row CREATE (a)-[:{kind} {{w: row[2]}}]->(b)",
            rows=rows + [[row[1], row[0], 1.5] for row in rows[:20]],
        )
    db.write("MATCH (n:P {id: 3}) CREATE (n)-[:LOOP]->(n)")
    with gv.connect() as database:
        yield database


def reference(network):
    """The table, from dense matrices of the snapshot."""
    links, columns = network.links, {}
    merge = np.maximum.reduce if links.count_once else np.add.reduce
    typed = {name: matrix.toarray() for name, matrix in links.by_type.items()}
    whole = merge([np.zeros((len(network),) * 2), *typed.values()])

    def facing(matrix, side):
        return {"out": matrix, "in": matrix.T, "undirected": merge([matrix, matrix.T])}[side]

    matrices = {"": facing(whole, links.direction)}
    for side in ("out", "in") if links.direction == "undirected" else (links.direction,):
        if len(typed) > 1:
            matrices |= {f"{name}_{side}_": facing(matrix, side) for name, matrix in typed.items()}
        elif links.direction == "undirected":
            matrices[f"{side}_"] = facing(whole, side)
    for prefix, matrix in matrices.items():
        columns[f"{prefix}degree"] = (matrix > 0).sum(axis=1)
        for code, value in enumerate(network.classes):
            name, weights = str(value).lower() if isinstance(value, bool) else value, matrix[:, network.codes == code]
            columns[f"{prefix}count_{name}"] = (weights > 0).sum(axis=1)
            columns[f"{prefix}sum_{name}"] = weights.sum(axis=1)
            columns[f"{prefix}share_{name}"] = weights.sum(axis=1) / np.maximum(matrix @ network.known, 1e-300)
    return pd.DataFrame(columns, index=pd.Index(network.keys, name="key"))


def stored(db):
    return {row["n"]["id"]: row["n"] for row in db.read("MATCH (p:P) RETURN properties(p) AS n")}


@pytest.mark.parametrize(
    "options",
    [
        {"unknown": "?"},
        {"relationship": "A", "weight": "w", "default_weight": 2, "classes": ["a", "b", "c", "d", "?"], "unknown": "?"},
        {"relationship": ["A", "B"], "weight": "w", "default_weight": 0, "count_once": True, "direction": "in"},
        {"relationship": "B", "direction": "out", "target": "number", "unknown": "-1"},
        {"relationship": "A", "count_once": True, "target": "flag"},
        {"relationship": "B", "class_label": ["Bad", "Good"]},
        {"relationship": "LOOP"},
        {"relationship": "A", "via": "USES:Device", "max_hub": 5, "weight": "w", "default_weight": 1},
        {"relationship": "LOOP", "via": ["USES", "B"], "direction": "out"},
        {"relationship": "LOOP", "via": "USES", "count_once": True, "max_hub": 6},
    ],
    ids=str,
)
def test_cypher_gives_the_snapshots_aggregates(tangle, options, monkeypatch):
    monkeypatch.setattr(aggregates, "_LINKS_PER_QUERY", 1)  # two batches
    task = replace(TASK, **options)
    result, network = tangle.features(task), tangle.snapshot(task)
    table = result.table.drop(columns="class")
    pd.testing.assert_frame_equal(table, reference(network), check_like=True, check_dtype=False, rtol=1e-12, atol=0)
    assert result.links == network.links.count
    assert set(network.notes) <= set(result.warnings)
    assert any("hub(s)" in warning for warning in result.warnings) == ("max_hub" in options)


def test_exports_store_nothing_and_warn_against_evaluating(tangle, db, cli, tmp_path):
    before, options = stored(db), (*OPTIONS, "--relationship", "A", "--cohort", "region")
    facts = json.loads(cli("features", *options, "--json").stdout)
    printed = cli("features", *options, "--out", tmp_path / "features.csv").stdout
    saved, rows = pd.read_csv(tmp_path / "features.csv"), pd.DataFrame(facts["rows"])
    assert list(saved.columns) == list(rows.columns) == ["key", *facts["columns"]]
    assert np.allclose(saved["in_share_a"], rows["in_share_a"]) and rows["in_share_a"].any()
    assert rows["cohort"].tolist() == [str(before[key]["region"]) for key in rows["key"]]
    assert [row["class"] for row in facts["rows"]] == [before[key].get("topic") or None for key in rows["key"]]
    assert "Do not use them to evaluate" in printed and "Do not use them to evaluate" in facts["warnings"][-1]
    assert stored(db) == before and not tangle.runs()


def test_writing_replaces_stale_features_and_clear_removes_them(tangle, db, cli):
    before = stored(db)
    for options in ({"relationship": "A", "cohort": "region"}, {"relationship": "B", "direction": "out"}):
        result = tangle.features(replace(TASK, **options), write=True)
        rows = result.table.drop(columns="class").add_prefix("gv_topic_").to_dict("index")
        assert stored(db) == {key: node | rows[key] for key, node in before.items()}
        assert result.written == 130 and tangle.run("latest")["result"] == result.to_dict()
    assert "features" in cli("runs", "list").stdout and result.run_id in cli("runs", "show", "latest").stdout
    tangle.clear(node_label="P", target="topic")
    assert stored(db) == before


def test_clear_removes_the_features_of_an_interrupted_write(tangle, db, monkeypatch):
    before, write = stored(db), aggregates_table.set_properties

    def interrupted(*arguments, **options):
        write(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(aggregates_table, "set_properties", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tangle.features(replace(TASK, relationship="B", direction="out"), write=True)
    assert stored(db) != before
    tangle.clear(node_label="P", target="topic")
    assert stored(db) == before


def test_awkward_names_stay_names(db):
    db.write(
        "CREATE (a:`P``) x` {`k``y`: 'x', `t}`: $topic})-[:`R``]` {`w``t`: 2}]->(b:`P``) x` {`k``y`: 1}), "
        "(a)-[:`U``]`]->(:`D``v`)<-[:`U``]`]-(b)",
        topic="a` = 1 //\\u0060\n{{ x }}",
    )
    task = gv.Task(node_label="P`) x", target="t}", key="k`y", weight="w`t", via="U`]:D`v")
    with gv.connect() as database:
        database.features(task, write=True)
    (row,) = db.read("MATCH (n) WHERE n[$key] = 1 RETURN properties(n) AS n", key="k`y")
    assert row["n"]["gv_t}_sum_a` = 1 //\\u0060\n{{ x }}"] == 3


def test_what_cannot_be_done_is_refused_before_anything_is_written(tangle, db):
    db.write("MATCH (n:P) SET n.many = n.id, n.nul = $text", text="a\0")
    before = stored(db)
    for options, message in [
        ({"link_query": "RETURN 1 AS source, 2 AS target"}, "cannot use --link-query"),
        ({"weight": "w"}, "links have no `w` that is a number"),
        ({"weight": "w", "default_weight": -1}, "--default-weight is -1"),
        ({"target": "many"}, "the limit is 1,000"),
        ({"target": "nul"}, "NUL"),
        ({"target": "topc"}, "Did you mean `topic`"),
    ]:
        with pytest.raises(gv.InputError, match=message):
            tangle.features(replace(TASK, **options), write=True)
    with Lease(db, "P", "topic"), pytest.raises(gv.DatabaseError, match="Another run holds"):
        tangle.features(TASK, write=True)
    assert stored(db) == before and not tangle.runs()
