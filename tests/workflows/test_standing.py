"""A standing audit in the database, as a nightly job uses it."""

import pandas as pd
import pytest

import graphval as gv
from graphval.workflows import storing
from graphval.workflows.review.disagreements import agreement
from simulations.graphs import PAPER, as_json, fill, papers, put, written

JOB = """[[task]]
node_label = "Paper"
target = "label"
classifier = "wvrn"
labels = "chosen"
positive = "a"
write = true
answers = "first*.csv"
answers_property = "verdict"
"""


@pytest.fixture
def started(db, cli, tmp_path):
    """An audit with an empty first sheet; the truth; and a function that lets more nodes arrive."""
    nodes, edges, truth = papers(400, share=0.2)
    put(db, nodes.assign(verdict=""), edges)
    late = nodes["id"][nodes["label"].isna()].tolist()[:120]
    db.write("MATCH (n:Paper) WHERE n.id IN $late REMOVE n:Paper SET n:Late", late=late)
    (tmp_path / "jobs.toml").write_text(JOB)
    cli("classify", *PAPER, "--positive", "a", "--write")
    start = ("audit", "start", "--run", "latest", "--size", 80, "--seed", 0, "--out", tmp_path / "first.csv", "--json")

    def arrive():
        db.write("MATCH (n:Late) WITH n ORDER BY n.id LIMIT 40 REMOVE n:Late SET n:Paper")

    return as_json(cli(*start))["audit_id"], truth, arrive


def test_a_job_reads_answers_and_writes_sheets_on_any_machine(db, cli, started, tmp_path, monkeypatch):
    audit, truth, arrive = started

    def night(number):
        monkeypatch.setenv("GRAPHVAL_HOME", str(tmp_path / f"container {number}"))
        return gv.run_job(tmp_path / "jobs.toml").tasks[0]

    fill(tmp_path / "first.csv", truth, by="desk")
    arrive()
    first = night(1)
    waiting = pd.read_csv(first["sheet"]["file"])["key"].tolist()
    assert (first["basis"], first["detail"]["new"], first["detail"]["answered_by"]) == ("audit", 40, ["desk"])
    assert {key for key, node in written(db).items() if "gv_label_audit" in node} == set(waiting)

    db.write("MATCH (n:Paper) WHERE n.id IN $keys SET n.verdict = $truth[n.id]", keys=waiting, truth=truth.to_dict())
    (tmp_path / "first-typo.csv").write_text(f"key,answer\n{waiting[0]},frod\n")
    second = night(2)
    wrong = sum(node["gv_label_predicted"] != truth[key] for key, node in written(db).items())
    assert second["sheet"] is None and second["detail"]["unanswered"] == 0 and "frod" in second["warnings"][-1]
    assert wrong <= second["max_errors"] < first["max_errors"]
    assert gv.replay(second["run_id"]).same

    more = as_json(cli("audit", "extend", audit, "--size", 40, "--out", tmp_path / "more.csv", "--json"))
    assert cli("audit", "sheet", audit, "--out", tmp_path / "again.csv").exit_code == 0
    assert (tmp_path / "again.csv").read_text() == (tmp_path / "more.csv").read_text()
    asked = pd.concat(
        pd.read_csv(sheet) for sheet in (tmp_path / "first.csv", first["sheet"]["file"], tmp_path / "more.csv")
    )
    assert asked["key"].is_unique and len(asked) == more["size"]
    assert "standing" in cli("audit", "list").stdout and audit in cli("runs", "show", "latest").stdout


def test_no_coin_is_tossed_twice(db, cli, started, monkeypatch):
    audit, _, arrive = started
    arrive()
    with gv.connect() as library, monkeypatch.context() as killing:
        before = library.audit(audit)
        assert as_json(cli("validate", *PAPER, "--positive", "a", "--json"))["detail"]["drawn_tonight"] == 0
        network = library.snapshot(gv.Task(node_label="Paper", target="label"))
        unstored = gv.validate(network, "wvrn", positive="a", audit=before)

        killing.setattr(storing, "write_predictions", lambda *_: 1 / 0)
        assert cli("validate", *PAPER, "--positive", "a", "--write").exit_code == 1
        killing.undo()
        drawn = library.audit(audit).asked.tolist()
        assert drawn == unstored.audit.asked.tolist() and len(drawn) > len(before.asked)
        assert cli("validate", *PAPER, "--positive", "a", "--write").exit_code == 0
        assert library.audit(audit).asked.tolist() == drawn

        with pytest.raises(gv.InputError, match="has gone on in the database"):
            library.write(unstored)
        library.write_audit(before.answer({drawn[0]: "a"}))  # an older copy adds its answer, and takes no coin back
        assert library.audit(audit).asked.tolist() == drawn and library.audit(audit).answers == {drawn[0]: "a"}


def test_a_new_audit_keeps_the_earlier_ones_answers_and_late_sheets(db, cli, started, tmp_path):
    earlier, truth, arrive = started
    jobs, queue = tmp_path / "jobs.toml", tmp_path / "queue.csv"
    jobs.write_text(JOB + 'learn_from_answers = true\nshow = ["x"]\nout = "queue.csv"\n')
    said = fill(tmp_path / "first.csv", truth)
    arrive()
    late = gv.run_job(jobs).tasks[0]["sheet"]["file"]
    start = ("audit", "start", "--config", jobs, "--run", "latest", "--size", 20, "--out", tmp_path / "new.csv")
    assert f"takes over from {earlier}" in " ".join(cli(*start).stdout.split())
    said |= fill(late, truth)
    jobs.write_text(jobs.read_text().replace("first*", "none*") + 'sheet_format = "xlsx"\n')
    arrive()
    (night,) = gv.run_job(jobs).tasks
    listed = pd.read_csv(queue, index_col="key")
    assert listed["answered"].dropna().to_dict() == said and listed.columns[0] == "x"
    assert night["sheet"]["file"].endswith(".xlsx") and gv.replay(night["run_id"]).same
    assert listed["flagged"].is_monotonic_decreasing
    (score,) = as_json(cli("score", key := next(iter(said)), "--config", jobs, "--json"))["scores"]
    assert score["answered"] == said[key]


def test_a_second_person_who_agrees_is_recorded(db, started, tmp_path):
    _, truth, _ = started
    (tmp_path / "first-again.csv").write_bytes((tmp_path / "first.csv").read_bytes())
    said = fill(tmp_path / "first.csv", truth, by="desk")
    fill(tmp_path / "first-again.csv", truth, by="checker")
    for _ in range(2):
        gv.run_job(tmp_path / "jobs.toml")
    with gv.connect() as library:
        rows = agreement(library.audit("latest"))
    assert [(row["answers"], row["agreed"]) for row in rows] == [(len(said), len(said))] * 2
