"""What a release stored must open in every later one. These fixtures are never rewritten: a new format adds its own."""

import base64
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import graphval as gv
from graphval.saved import runs as saved_runs
from simulations.graphs import as_json, written

FORMAT_1, FORMAT_2, FORMAT_3 = (Path(__file__).parents[1] / "formats" / version for version in "123")


def restore(db, home, fixture=FORMAT_1):
    """The database and the GRAPHVAL_HOME that a format left. Format 1 has a load, an audit and its two runs."""
    shutil.copytree(fixture / "home", home, dirs_exist_ok=True)
    graph = json.loads((fixture / "graph.json").read_text())
    for label, nodes in graph["nodes"].items():
        db.write(
            f"""UNWIND $nodes AS row CREATE (n:{label}) SET n = row
            SET n.started_at = datetime(row.started_at), n.finished_at = datetime(row.finished_at),
                n.started = datetime(row.started)""",
            nodes=[node | {"data": base64.b64decode(node["data"])} if "data" in node else node for node in nodes],
        )
    db.write(
        """UNWIND $links AS link MATCH (a:Paper {id: link[0]}), (b:Paper {id: link[1]})
        CREATE (a)-[r:CITES]->(b) SET r = link[2]""",
        links=graph["links"],
    )


def test_format_1_opens_whole(db, cli, home, tmp_path, monkeypatch):
    restore(db, home)
    carried, first = as_json(cli("runs", "list", "--json"))["runs"]
    for run in (first, carried):
        assert saved_runs.load(run["id"])["network"].fingerprint == run["fingerprint"]
        assert gv.replay(run["id"]).same
        assert f"t most {run['max_errors']} " in cli("runs", "show", run["id"]).stdout
        assert cli("report", run["id"], "--out", tmp_path / "page.html").exit_code == 0
    assert gv.explain(first["id"], gv.replay(first["id"]).result.predictions.index[0]).predicted
    shutil.copytree(FORMAT_1 / "files", tmp_path, dirs_exist_ok=True)
    again = cli(
        "load", tmp_path / "nodes.csv", tmp_path / "edges.csv", "--node-label", "Paper", "--relationship", "CITES"
    )
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("GRAPHVAL_HOME", str(tmp_path / "empty"))
        assert (
            "cannot be read" in as_json(cli("validate", "--config", tmp_path / "task.toml", "--json"), 4)["objection"]
        )
    (task,) = as_json(cli("job", tmp_path / "jobs.toml", "--json"))["tasks"]
    assert again.exit_code == 0 and task["fingerprint"] == carried["fingerprint"]
    assert (task["method"], task["max_errors"]) == ("audit", carried["max_errors"])
    monkeypatch.setenv("GRAPHVAL_HOME", str(tmp_path / "empty"))  # the job has moved the audit into the database
    assert as_json(cli("job", tmp_path / "jobs.toml", "--json"))["tasks"][0]["max_errors"] == carried["max_errors"]
    assert cli("runs", "clear", "--config", tmp_path / "task.toml").exit_code == 0
    assert not any(name.startswith("gv_label_") for node in written(db).values() for name in node)


def test_format_2_opens_whole(db, cli, home, tmp_path, monkeypatch):
    """`label` has a standing audit with three rows waiting, and a series. `topic` has a fixed audit, and sets."""
    restore(db, home, FORMAT_2)
    runs = as_json(cli("runs", "list", "--json"))["runs"]
    assert [run["method"] for run in runs] == ["audit", "holdout", "audit", "holdout"]
    for run in runs:
        assert saved_runs.load(run["id"])["network"].fingerprint == run["fingerprint"]
        assert gv.replay(run["id"]).same
        assert run["id"] in cli("runs", "show", run["id"]).stdout
        assert cli("report", run["id"], "--out", tmp_path / "page.html").exit_code == 0
    shutil.copytree(FORMAT_2 / "files", tmp_path, dirs_exist_ok=True)
    files = tmp_path / "nodes.csv", tmp_path / "edges.csv"
    assert cli("load", *files, "--node-label", "Paper", "--relationship", "CITES").exit_code == 0
    monkeypatch.setenv("GRAPHVAL_HOME", str(tmp_path / "empty"))  # audits need only the database
    standing, fixed = as_json(cli("job", tmp_path / "jobs.toml", "--json"))["tasks"]
    for tonight, before in ((fixed, runs[0]), (standing, runs[2])):
        assert (tonight["method"], tonight["guaranteed"]) == ("audit", True)
        assert tonight["fingerprint"] == before["fingerprint"]
    assert fixed["max_errors"] == runs[0]["max_errors"] and standing["unchanged"] > 0
    for target, answers in (("label", 45), ("topic", 40)):
        kept = tmp_path / target
        assert cli("runs", "clear", "--node-label", "Paper", "--target", target, "--answers-to", kept).exit_code == 0
        assert [pd.read_csv(file)["answer"].count() for file in kept.iterdir()] == [answers]
    assert {name for node in written(db).values() for name in node} == {"gv_load", "gv_columns"}


def test_format_3_opens_whole(db, cli, home, tmp_path, monkeypatch):
    """graphval's own predictions have a standing audit with three rows waiting, a verdict and a first score."""
    restore(db, home, FORMAT_3)
    theirs, own, first = as_json(cli("runs", "list", "--json"))["runs"]
    for run in (theirs, own, first):
        assert saved_runs.load(run["id"])["network"].fingerprint == run["fingerprint"]
        assert gv.replay(run["id"]).same
        assert run["id"] in cli("runs", "show", run["id"]).stdout
        assert cli("report", run["id"], "--out", tmp_path / "page.html").exit_code == 0
    task = ("--node-label", "Paper", "--target", "label")
    assert cli("explain", 152, *task).exit_code == 0
    monkeypatch.setenv("GRAPHVAL_HOME", str(tmp_path / "empty"))  # the rest needs only the database
    (score,) = as_json(cli("score", 152, *task, "--json"))["scores"]
    assert (score["run_id"], score["predicted"]) == (own["id"], written(db)[152]["gv_label_first"])
    events = as_json(cli("history", 152, *task, "--json"))["events"]
    assert [each["event"] for each in events] == ["predicted", "answered", "scored"]
    assert events[1]["note"] == "rang them"
    shutil.copytree(FORMAT_3 / "files", tmp_path, dirs_exist_ok=True)
    assert as_json(cli("audit", "answer", "latest", "--answers", tmp_path / "first.xlsx", "--json"))["added"] == 3
    tonight, other = as_json(cli("job", tmp_path / "jobs.toml", "--json"))["tasks"]
    assert (tonight["method"], tonight["guaranteed"], tonight["fingerprint"]) == ("audit", True, own["fingerprint"])
    assert other["max_errors"] == theirs["max_errors"]
    kept = as_json(cli("runs", "clear", *task, "--json"))["answers"]
    assert sorted(pd.read_csv(file)["key"].nunique() for file in kept) == [1, 49]


@pytest.mark.thorough
@pytest.mark.parametrize("path", sorted((FORMAT_3 / "models").glob("*.model")), ids=lambda path: path.stem)
def test_a_model_of_format_3_predicts_what_it_did(path):
    nodes, edges, payments = (
        pd.read_csv(FORMAT_3 / "files" / f"{name}.csv") for name in ("nodes", "edges", "payments")
    )
    if path.stem == "forward":
        network = gv.Network.from_frames(
            payments, target="label", features=["amount"], time="at", same=["customer", "terminal"]
        )
        name, expected = "fraud", pd.read_csv(path.with_name("fraud.csv"))["fraud"]
    else:
        network = gv.Network.from_frames(nodes, edges, target="label", features=["x1", "region", "words"])
        name, expected = "red", pd.read_csv(path.with_name("red.csv"))[path.stem]
    try:
        model = gv.load_model(path)
    except gv.InputError as error:  # only this one holds an estimator of scikit-learn's own
        assert path.stem == "bayes" and "fit the model again" in str(error)
    else:
        assert model.predict(network).probabilities[name].tolist() == pytest.approx(expected.tolist(), abs=1e-3)
