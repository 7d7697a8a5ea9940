"""What a release stored must open in every later one. These fixtures are never rewritten: a new format adds its own."""

import json
import shutil
from pathlib import Path

import graphval as gv
from graphval.saved import runs as saved_runs
from simulations.graphs import as_json, written

FORMAT_1 = Path(__file__).parents[1] / "formats" / "1"


def restore(db, home):
    """The database and the GRAPHVAL_HOME that format 1 left: a load, a run, its closed audit and a carried run."""
    shutil.copytree(FORMAT_1 / "home", home, dirs_exist_ok=True)
    graph = json.loads((FORMAT_1 / "graph.json").read_text())
    for label, nodes in graph["nodes"].items():
        db.write(
            f"""UNWIND $nodes AS row CREATE (n:{label}) SET n = row
            SET n.started_at = datetime(row.started_at), n.finished_at = datetime(row.finished_at),
                n.started = datetime(row.started)""",
            nodes=nodes,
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
