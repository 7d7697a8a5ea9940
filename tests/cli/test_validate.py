import os
import socket
import subprocess
import sys

import pandas as pd
import pytest

import graphval as gv
from simulations.graphs import PAPER, as_json, papers, put, put_papers, state, users_state, written

FOUR = {f"gv_label_{what}" for what in ("predicted", "confidence", "error_bound", "run")}


def runs(db):
    return [row["run"] for row in db.read("MATCH (r:GraphvalRun) RETURN properties(r) AS run ORDER BY r.started_at")]


def test_without_write_nothing_is_stored(db, cli, home, tmp_path):
    put_papers(db)
    before = state(db)
    done = cli("validate", *PAPER, "--out", tmp_path / "out.csv")
    assert done.exit_code == 0 and done.stdout.startswith("If the labelled nodes are a random sample, at most ")
    assert "180 predictions" in done.stdout.splitlines()[0] and "95% confidence" in done.stdout.splitlines()[0]
    assert list(pd.read_csv(tmp_path / "out.csv"))[:3] == ["key", "predicted", "confidence"]
    assert state(db) == before and not list(home.iterdir())


@pytest.mark.parametrize("classes", [("a", "b"), (0, 7), (False, True)])
def test_write_stores_the_predictions_in_their_type_and_the_run(db, cli, tmp_path, classes):
    put_papers(db, classes=classes)
    before = state(db)
    facts = as_json(cli("validate", *PAPER, "--write", "--json", "--out", tmp_path / "out.parquet"))
    expected, stored = pd.read_parquet(tmp_path / "out.parquet").set_index("key"), written(db)
    assert {key: node["gv_label_predicted"] for key, node in stored.items()} == expected["predicted"].to_dict()
    assert {type(node["gv_label_predicted"]) for node in stored.values()} == {type(classes[0])}
    assert all(set(node) == FOUR for node in stored.values())
    assert {(n["gv_label_run"], n["gv_label_error_bound"]) for n in stored.values()} == {
        (facts["run_id"], facts["max_error_rate"])
    }
    (run,) = runs(db)
    assert (run["id"], run["status"], run["format"], run["max_errors"]) == (
        facts["run_id"],
        "complete",
        3,
        facts["max_errors"],
    )
    assert users_state(db) == before and len(state(db)["nodes"]) == 300 + 3  # the run, its model and changes
    assert db.credentials.password not in str(run)


def test_a_later_run_replaces_all_that_an_earlier_one_wrote(db, cli):
    put_papers(db)
    db.write("MATCH (n:Paper) SET n.group = n.id < 'p00150'")
    assert cli("validate", *PAPER, "--write", "--positive", "a", "--cohort", "group", "--add-labels").exit_code == 0
    first = written(db)
    assert len(first) == 300 and first["p00000"]["gv_label_cohort"] == "true"
    marks = db.read("MATCH (n:gv_label_a) RETURN collect(DISTINCT [n.gv_label_predicted, n.gv_label_flagged]) AS kinds")
    assert marks[0]["kinds"] == [["a", True]]
    learned = next(key for key, node in first.items() if "gv_label_run" in node)
    db.write("MATCH (n:Paper {id: $id}) SET n.label = 'a'", id=learned)
    facts = as_json(cli("classify", *PAPER, "--write", "--json"))
    assert facts["cleared"] == 1 and learned not in written(db)
    assert all(set(node) == FOUR - {"gv_label_error_bound"} for node in written(db).values())
    assert db.read("MATCH (n:Paper) WHERE size(labels(n)) > 1 RETURN n") == []


def test_a_node_that_no_evidence_reaches_is_marked_and_counted(db, cli):
    put_papers(db, shares=[0.2, 0.8])
    db.write("CREATE (:Paper {id: 'island'})")
    facts = as_json(cli("validate", *PAPER, "--write", "--json"))
    island = written(db)["island"]
    assert (facts["working"], facts["unreached"], island["gv_label_predicted"], island["gv_label_unreached"]) == (
        181,
        1,
        "b",
        True,
    )


def test_a_failed_gate_records_the_run_and_keeps_the_predictions(db, cli):
    put_papers(db)
    assert cli("validate", *PAPER, "--write", "--max-error", 0.9).exit_code == 0
    before = written(db)
    held = cli("validate", *PAPER, "--write", "--max-error", 0.001)
    assert held.exit_code == 3 and "previous predictions stay" in held.stdout
    assert written(db) == before and [run["predictions_written"] for run in runs(db)] == [True, False]
    forced = as_json(cli("validate", *PAPER, "--write", "--max-error", 0.001, "--write-anyway", "--json"), 3)
    assert {node["gv_label_run"] for node in written(db).values()} == {forced["run_id"]}


def test_an_estimate_is_written_without_a_bound(db, cli):
    nodes, edges, truth = papers()
    busiest = edges.stack().value_counts().index[:90]
    put(db, nodes.assign(label=truth.where(truth.index.isin(busiest)).to_numpy()), edges)
    done = cli("validate", *PAPER, "--write")
    assert done.exit_code == 4 and done.stdout.startswith("No guarantee") and "audit start" in done.stdout
    assert all(set(node) == FOUR - {"gv_label_error_bound"} for node in written(db).values())


@pytest.mark.parametrize("name", ["a`b c", r"x\u0060y\uu0060", "'}) DETACH DELETE n //", "{{ 7*7 }}[red]"])
def test_names_stay_names(db, cli, name):
    nodes, edges, _ = papers(classes=(name, "other"))
    nodes = nodes.rename(columns={"id": f"{name}k", "label": f"{name}t", "x": f"{name}x"})
    put(db, nodes, edges.assign(**{name: 2}), name, name, f"{name}k")
    before = state(db)
    task = ["--node-label", name, "--target", f"{name}t", "--key", f"{name}k", "--relationship", name, "--weight", name]
    done = cli("validate", *task, "--feature", f"{name}x", "--classifier", "wvrn", "--write", "--add-labels")
    assert done.exit_code == 0 and name in done.stdout, done.stderr
    assert {node[f"gv_{name}t_predicted"] for node in written(db, name, f"{name}k").values()} == {name, "other"}
    assert cli("runs", "clear", *task).exit_code == 0 and state(db) == before


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ("MATCH (n) REMOVE n.label", (), "labelled nodes"),
        ("MATCH (n) SET n.label = ''", (), "nothing to learn from"),
        ("MATCH (n) SET n.label = coalesce(n.label, 'a')", (), "nothing to predict"),
        ("MATCH (n) WHERE n.label = 'b' SET n.label = 'a'", (), "the one class `a`"),
        ("CREATE (:Paper {id: 'p00003'})", (), "more than one node has `p00003`"),
        ("CREATE (:Paper)", (), "1 of 61 nodes have no `id`"),
        ("CREATE (:Paper {id: [1]})", (), "keys must be strings"),
        ("MATCH ()-[r]->() WITH r LIMIT 5 SET r.w = 1", ("--weight", "w"), "--default-weight"),
        ("RETURN 1", ("--node-label", "paper"), "Did you mean `Paper`?"),
        ("RETURN 1", ("--target", "lable"), "Did you mean `label`?"),
        ("RETURN 1", ("--relationship", "CITE"), "Did you mean `CITES`?"),
        ("RETURN 1", ("--classifier", "wvnr"), "wvrn"),
        ("RETURN 1", ("--delta", "95"), "--delta"),
        ("RETURN 1", ("--out", "/no/such/folder/out.csv"), "/no/such/folder"),
    ],
)
def test_bad_tasks_exit_2_and_write_nothing(db, cli, home, change, options, message):
    put_papers(db, 60)
    db.write(change)
    before = state(db)
    done = cli("validate", *PAPER, *options, "--write", "--json")
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr and "Traceback" not in done.stderr
    assert state(db) == before and not list(home.iterdir())


def test_a_wrong_password_and_a_server_that_is_down_exit_5(db, cli, home):
    refused = cli("validate", *PAPER, "--password", "not-the-password")
    assert refused.exit_code == 5 and "password" in refused.stderr and "not-the-password" not in refused.stderr
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        down = cli("validate", *PAPER, "--uri", f"bolt://127.0.0.1:{silent.getsockname()[1]}")
    assert down.exit_code == 5 and "does not answer" in down.stderr and not list(home.iterdir())


def test_a_task_file_as_windows_saves_it(db, cli, tmp_path):
    put_papers(db)
    path = tmp_path / "task.toml"
    path.write_bytes(
        b'\xef\xbb\xbfNode-Label = "Paper"\r\ntarget = "wrong"\r\n\r\nrelationship = "CITES"\r\nclass = ["a", "b"]\r\n'
    )
    from_file = as_json(cli("validate", "--config", path, "--target", "label", "--classifier", "wvrn", "--json"))
    from_options = as_json(cli("validate", *PAPER, "--class", "a", "--class", "b", "--json"))
    assert from_file["fingerprint"] == from_options["fingerprint"]
    for text, message in [
        ('targt = "x"', "Did you mean `target`"),
        ("target = x", "not valid TOML"),
        ("target = 3", "target"),
    ]:
        path.write_text(f'node_label = "Paper"\n{text}')
        done = cli("validate", "--config", path)
        assert done.exit_code == 2 and message in done.stderr


def test_classify_trains_on_another_task(db, cli, tmp_path):
    put_papers(db, share=1)
    nodes, edges, truth = papers(share=0, seed=1)
    put(db, nodes, edges, "Preprint")
    (tmp_path / "train.toml").write_text('node_label = "Paper"\ntarget = "label"\nfeature = "x"')
    command = [
        "classify",
        "--node-label",
        "Preprint",
        "--target",
        "label",
        "--feature",
        "x",
        "--classifier",
        "logistic-ica",
    ]
    assert cli(*command, "--train-on", tmp_path / "train.toml", "--write").exit_code == 0
    assert sum(node["gv_label_predicted"] == truth[key] for key, node in written(db, "Preprint").items()) > 200
    db.write("MATCH (a:Paper {id: 'p00001'}), (b:Preprint {id: 'p00001'}) CREATE (a)-[:CITES]->(b)")
    assert "1 link crosses" in cli(*command, "--train-on", tmp_path / "train.toml").stderr


def test_nodes_deleted_between_read_and_write_are_counted(db):
    put_papers(db)
    with gv.connect() as database:
        result = gv.validate(database.snapshot(gv.Task(node_label="Paper", target="label")), "wvrn")
        db.write("MATCH (n:Paper) WHERE n.id IN $ids DETACH DELETE n", ids=result.predictions.index[:7].tolist())
        db.write("UNWIND range(1, 20) AS i CREATE (:Paper {id: 'new' + i})")
        receipt = database.write(result)
    assert (receipt.written, receipt.missing, runs(db)[0]["missing"]) == (173, 7, 7)
    assert set(written(db)) == set(result.predictions.index[7:])


def test_a_class_that_the_terminal_cannot_spell_is_escaped(db):
    put_papers(db, classes=("да", "нет"))
    command = [sys.executable, "-m", "graphval", "validate", *PAPER, "--positive", "да"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"flagged as \u0434\u0430" in printed
