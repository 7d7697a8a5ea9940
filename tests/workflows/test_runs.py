from dataclasses import replace

import numpy as np
import pytest

import graphval as gv
from graphval.saved import archive, runs as saved_runs
from simulations.graphs import PAPER, as_json, papers, put, put_papers, state, written

TASK = gv.Task(node_label="Paper", target="label")


def rich_result(classifier="wvrn"):
    nodes, edges, _ = papers()
    nodes = nodes.assign(town=["p", "q", None] * 100, words=["a b", "c d e", None] * 100, year=2001, inside=True)
    nodes["vector"], nodes["words"] = [[0.5, 1.5]] * 300, nodes["words"].str.split()
    network = gv.Network.from_frames(
        nodes,
        edges.assign(w=np.linspace(0, 3, len(edges))),
        target="label",
        features=["x", "town", "words", "vector"],
        **{"cohort": "town", "scope": "inside", "time": "year", "weight": "w"},
    )
    return gv.validate(replace(network, task=TASK), classifier, positive="a", top=9, seed=3, delta=0.1)


def test_a_saved_run_replays_with_no_database(cli, home):
    result = rich_result("logistic")
    saved_runs.save(result, TASK)
    facts = as_json(cli("runs", "replay", result.run_id, "--json"))
    assert facts["same"] and (facts["max_errors"], facts["fingerprint"]) == (result.max_errors, result.fingerprint)
    assert [path.name for path in home.iterdir()] == ["runs"]


def test_a_replay_notices_another_figure_and_a_damaged_file(cli):
    result = rich_result()
    saved_runs.save(replace(result, max_errors=1), TASK)
    done = cli("runs", "replay", "latest")
    assert done.exit_code == 1 and f"max_errors was 1 and is {result.max_errors}" in done.stdout
    path = saved_runs.path_of("latest")
    archive.write(path, archive.read(path) | {"format": archive.FORMAT + 1})
    assert "newer graphval" in cli("runs", "replay", path).stderr
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(gv.InputError, match="damaged"):
        gv.replay(path)


def test_only_the_newest_files_are_kept(db, cli, home, monkeypatch):
    put_papers(db)
    monkeypatch.setenv("GRAPHVAL_KEEP_RUNS", "2")
    ids = [as_json(cli("classify", *PAPER, "--write", "--json"))["run_id"] for _ in range(3)]
    assert {path.stem for path in (home / "runs").rglob("*.npz")} == set(ids[1:])
    assert [run["id"] for run in as_json(cli("runs", "list", "--json"))["runs"]] == ids[::-1]


def test_trying_several_seeds_on_the_same_data_is_called_out(db, cli):
    put_papers(db)
    first = as_json(cli("validate", *PAPER, "--write", "--json"))
    assert "voids" not in cli("validate", *PAPER, "--write", "--max-error", 0.9).stdout
    assert "validated in 2 ways" in cli("validate", *PAPER, "--write", "--seed", 1).stdout
    assert "validated in 2 ways" in cli("runs", "show", first["run_id"]).stdout
    assert "validated in 2 ways" in cli("runs", "list").stdout


def test_clear_removes_one_tasks_traces_and_nothing_else(db, cli, home, tmp_path):
    nodes, edges, _ = papers()
    put(db, nodes.assign(label_2=nodes["label"], gv_label_mine=1), edges)
    put(db, nodes, edges, "Book")
    cli("validate", *PAPER, "--target", "label_2", "--write", "--add-labels")
    cli("validate", *PAPER, "--node-label", "Book", "--write")
    before, files = state(db), set(home.rglob("*.*"))
    assert cli("validate", *PAPER, "--positive", "a", "--write", "--add-labels").exit_code == 0
    assert cli("audit", "draw", "--run", "latest", "--size", 9, "--out", tmp_path / "sheet.csv").exit_code == 0
    assert cli("evaluate", *PAPER, "--protocol", "k-fold", "--write").exit_code == 0
    assert "accuracy" in cli("runs", "show", "latest").stdout
    assert as_json(cli("runs", "clear", *PAPER[:4], "--json")) == {"nodes": 180, "runs": 2, "audits": 1}
    assert state(db) == before and set(home.rglob("*.*")) == files and len(written(db, "Book")) == 180


def test_a_class_that_cannot_be_a_node_label_is_refused_before_it_jams_the_task(db, cli):
    put_papers(db, 60, classes=("a\0", "b"))
    before, refused = state(db), cli("classify", *PAPER, "--write", "--add-labels")
    assert refused.exit_code == 2 and "NUL" in refused.stderr and state(db) == before
    db.write("CREATE (:GraphvalRun {id: 'x', node_label: 'Paper', target: 'label', node_labels: [$m]})", m="gv_a\0")
    assert cli("runs", "clear", *PAPER[:4]).exit_code == 0 and state(db) == before
