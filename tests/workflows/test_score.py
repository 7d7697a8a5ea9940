"""Stored models: reusing one, scoring with one now, and asking what was said about a node."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.classifiers.wvrn import Wvrn
from simulations.cards import TASK, made_up_payments
from simulations.graphs import PAPER, as_json, fill, papers, put, put_papers, users_state, written

NAMED = ("--node-label", "Paper", "--target", "label")


@pytest.fixture
def fits(monkeypatch):
    """A list that grows by one with each fit of wvrn."""
    made, fit = [], Wvrn.fit
    monkeypatch.setattr(Wvrn, "fit", lambda *given: made.append(1) or fit(*given))
    return made


def arrive(db, key, like):
    """A new paper with the links of another."""
    db.write(
        """MATCH (old:Paper {id: $like}) CREATE (n:Paper {id: $key, x: old.x})
        WITH n, old MATCH (old)-[:CITES]-(m) CREATE (n)-[:CITES]->(m)""",
        key=key,
        like=like,
    )


WAYS = {
    "weights": {"relationship": "CITES", "weight": "w", "features": ["x", "words", "kind"]},
    "directed": {"relationship": "CITES", "direction": "in", "aggregate": "CITES.w"},
    "groups": {"relationship": "CITES", "via": "USES:Device", "same": "club", "max_hub": 30},
    "paths": {"relationship": "USES", "path": ["-[:CITES]->(:Paper)-[:CITES]->", "-[:USES]->(:Device)<-[:USES]-"]},
    "query": {"link_query": "MATCH (a)-[r:CITES]->(b) RETURN a.id AS source, b.id AS target, r.w AS weight"},
}


@pytest.mark.parametrize("way", WAYS)
def test_a_score_is_what_the_model_says_on_the_whole_network(db, way):
    nodes, edges, truth = papers(1200, share=0.3, degree=6)
    rng = np.random.default_rng(0)
    group = truth.to_numpy() + rng.integers(0, 120, 1200).astype(str)
    words = [f"About {each}, {number}" for each, number in zip(group, range(1200), strict=True)]
    put(
        db,
        nodes.assign(club=np.roll(group, 1), device=group, words=words, kind="k"),
        edges.assign(w=rng.random(len(edges))),
    )
    db.write(
        "MATCH (n:Paper) WITH n.device AS name, collect(n) AS all CREATE (d:Device) FOREACH (n IN all | CREATE "
        "(n)-[:USES]->(d))"
    )
    task = gv.Task(node_label="Paper", target="label", **WAYS[way])
    with gv.connect() as library:
        result = gv.classify(library.snapshot(task), "auto" if way == "weights" else "logistic")
        library.write(result)
        keys = result.predictions.index[:12].tolist()
        for scores in (library.score(task, keys), pd.concat(library.score(task, key) for key in keys)):
            assert (scores["run_id"] == result.run_id).all() and not scores["guaranteed"].any()
            np.testing.assert_allclose(
                scores["probability_a"], result.probabilities["a"][keys], atol=0.08 if way == "weights" else 1e-4
            )


def test_a_new_payment_is_scored_forward_in_time(db):
    table = made_up_payments(3000)
    task = gv.Task(node_label="Payment", **TASK)
    with gv.connect() as library:
        library.load(table.drop(columns="truth")[:-20], node_label="Payment")
        result = gv.classify(library.snapshot(task), "logistic", positive="fraud", top=25)
        library.write(result)
        library.load(table.drop(columns="truth")[-20:], node_label="Payment")
        scores = library.score(task, table["id"][-20:], reasons=True)
        whole = gv.Model(result._trained).predict(library.snapshot(task)).probabilities["fraud"]
    np.testing.assert_allclose(scores["probability"], whole[scores.index], atol=1e-4)
    cutoff = result.predictions.query("flagged")["probability"].min()
    assert (scores["flagged"] == (scores["probability"] >= cutoff)).all() and scores["reasons"].str.len().all()


def test_odd_nodes_get_sensible_answers(db, cli, caplog):
    nodes, _, _ = put_papers(db)
    assert "no stored predictions" in cli("score", "p00001", *NAMED).stderr
    cli("classify", *NAMED, "--classifier", "logistic", "--feature", "x", "--positive", "a", "--write")
    db.write(
        "CREATE (:Paper {id: 'alone'}), (:Paper {id: 7, x: 'n/a'})-[:CITES]->(hub:Paper {id: 'hub', label: 'a'})"
        " WITH hub UNWIND range(1, 5000) AS n CREATE (hub)-[:CITES]->(:Paper {id: 'leaf' + n, label: 'a'})"
    )
    labelled, before = nodes.dropna().iloc[0], users_state(db)
    done = cli("score", "alone", "7", "nobody", labelled["id"], *NAMED, "--write", "--json")
    alone, beside_a_hub, nobody, known = as_json(done)["scores"]
    assert not alone["reached"] and not nobody["found"] and known["known_class"] == labelled["label"]
    assert (beside_a_hub["key"], beside_a_hub["predicted"], beside_a_hub["flagged"]) == (7, "a", True)
    assert done.stderr.count("CREATE INDEX") == 1 and users_state(db) == before
    assert {key for key, node in written(db).items() if "gv_label_first" in node} == {"alone", 7}
    assert "under no guarantee" in cli("score", "7", "nobody", *NAMED, "--reasons").stdout.replace("\n", " ")
    assert cli("score", "nobody", *NAMED).exit_code == 2


def test_first_scores_outlast_later_runs_and_can_be_audited(db, cli, tmp_path):
    _, _, truth = put_papers(db)
    cli("classify", *PAPER, "--write")
    new = {f"new{key}": value for key, value in truth[:60].items()}
    for key in new:
        arrive(db, key, key[3:])
    first = {
        each["key"]: each["predicted"] for each in as_json(cli("score", *new, *NAMED, "--write", "--json"))["scores"]
    }
    db.write("MATCH (n:Paper) WHERE n.label IS NOT NULL SET n.label = CASE n.label WHEN 'a' THEN 'b' ELSE 'a' END")
    cli("classify", *PAPER, "--write")
    cli("score", *new, *NAMED, "--write")
    assert {key: written(db)[key]["gv_label_first"] for key in list(new)[:5]}.items() <= first.items()
    acted_on = (*NAMED, "--predictions", "gv_label_first", "--scope", "gv_label_scored")
    cli("validate", *acted_on, "--write")
    cli("audit", "start", "--run", "latest", *acted_on, "--size", 60, "--out", tmp_path / "sheet.csv")
    fill(tmp_path / "sheet.csv", new)
    cli("audit", "answer", "latest", "--answers", tmp_path / "sheet.csv")
    run = as_json(cli("validate", *acted_on, "--write", "--json"))
    assert (run["working"], run["max_errors"]) == (60, sum(first[key] != new[key] for key in new))
    cli("runs", "clear", *NAMED)
    assert not any("gv_label_first" in node for node in written(db).values())


def test_a_holdout_reuses_a_model_only_on_the_same_labels_and_settings(db, cli, fits, clock):
    nodes, _, _ = put_papers(db)

    def night(*more):
        fits.clear()
        run = as_json(cli("validate", *PAPER, "--write", "--refit-every", 7, *more, "--json"))
        assert bool(fits) == (run["fitted_at"] == run["started_at"]) and gv.replay(run["run_id"]).same
        return run["fitted_at"] == run["started_at"]

    assert night() and not night()
    assert night("--holdout", 0.3) and night()
    db.write("MATCH (n:Paper {id: $key}) SET n.label = 'a'", key=nodes[nodes["label"].isna()]["id"].iloc[0])
    assert night() and not night()
    clock(7)
    assert night()


def test_under_an_audit_any_machine_reuses_the_model_and_explains_with_it(db, cli, fits, home, tmp_path, monkeypatch):
    _, _, truth = put_papers(db)
    first = as_json(cli("classify", *PAPER, "--write", "--json"))
    cli("audit", "start", "--run", "latest", "--size", 60, "--out", tmp_path / "sheet.csv")
    fill(tmp_path / "sheet.csv", truth)
    cli("audit", "answer", "latest", "--answers", tmp_path / "sheet.csv")
    arrive(db, "new", "p00001")
    shutil.rmtree(home)
    fits.clear()
    run = as_json(cli("validate", *PAPER, "--write", "--refit-every", 7, "--json"))
    assert run["fitted_at"] == first["started_at"] and run["guaranteed"]
    assert as_json(cli("explain", "new", *NAMED, "--json"))["reasons"] and gv.replay(run["run_id"]).same and not fits
    monkeypatch.setenv("GRAPHVAL_KEEP_RUNS", "1")
    for seed in (1, 2):
        cli("classify", *PAPER, "--write", "--refit-every", 7, "--seed", seed)
    owners = db.read("MATCH (p:GraphvalPiece) WHERE p.owner STARTS WITH 'model' RETURN DISTINCT p.owner")
    assert len(fits) == 2 and len(owners) == 1


def test_history_has_every_change_of_every_run(db, cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHVAL_KEEP_RUNS", "1")
    put(
        db,
        pd.DataFrame({"id": [1, 2, 3, 4, 5], "label": ["a", "b", None, None, "b"]}),
        pd.DataFrame({"source": [3, 4], "target": [1, 2]}),
    )

    def night(*more, command="classify"):
        return json.loads(
            cli(command, *NAMED, "--classifier", "vote", "--positive", "b", "--write", *more, "--json").stdout
        )["run_id"]

    runs = [night(), night()]
    db.write("MATCH (n:Paper {id: 1}) SET n.label = 'b' WITH n MATCH (m:Paper {id: 5}) SET m.label = 'A'")
    runs += [night("--max-error", 0.001, "--method", "none", command="validate")]
    shutil.rmtree(home)
    runs += [night(), night()]
    cli("audit", "draw", "--run", "latest", "--size", 2, "--out", tmp_path / "sheet.csv")
    fill(tmp_path / "sheet.csv", {"3": "b"}, by="Ana")
    cli("audit", "answer", "latest", "--answers", tmp_path / "sheet.csv")
    db.write("MATCH (n:Paper {id: 3}) SET n.label = 'b'")
    runs += [night()]
    events = as_json(cli("history", 3, *NAMED, "--json"))["events"]
    assert [
        (each["event"], each["class"], each.get("flagged"), each.get("run_id"), each.get("in_force")) for each in events
    ] == [
        ("predicted", "a", False, runs[0], True),
        ("predicted", "b", True, runs[2], False),
        ("predicted", "b", True, runs[3], True),
        ("answered", "b", None, None, None),
        ("no longer predicted", None, False, runs[5], True),
    ]
    assert "Ana" in cli("history", 3, *NAMED).stdout
    with gv.connect() as library:
        assert len(library.history(gv.Task(node_label="Paper", target="label"), 4)) <= 2
    cli("runs", "clear", *NAMED, "--answers-to", tmp_path)
    assert not db.read("MATCH (p:GraphvalPiece) RETURN p")


def test_under_top_the_first_score_is_the_flag_that_was_acted_on(db, cli):
    nodes, _, _ = put_papers(db)
    cli("classify", *PAPER, "--positive", "a", "--top", 20, "--write")
    cli("score", *nodes["id"][nodes["label"].isna()], *NAMED, "--write")
    scored = [node for node in written(db).values() if "gv_label_first" in node]
    assert all((node["gv_label_first"] == "a") == node["gv_label_first_flagged"] for node in scored)
    assert any(node["gv_label_first"] != node["gv_label_predicted"] for node in scored)
