"""A figure is shown as valid only while it is, and only for the predictions that it speaks of."""

import json

import pandas as pd
import pytest

import graphval as gv
from graphval.saved import runs as saved_runs
from graphval.store.lease import Lease
from simulations.graphs import PAPER, as_json, fill, papers, put, written

TASK = PAPER[:4]
NIGHT = ("validate", *PAPER, "--labels", "random", "--write", "--json")


@pytest.fixture
def truth(db):
    nodes, edges, truth = papers(300, share=0.3, degree=5, homophily=0.8)
    put(db, nodes.assign(iban="x" + nodes["id"], worth=10), edges)
    return truth


@pytest.fixture
def audited(cli, truth, tmp_path):
    """`audited(*options)` runs a night, and starts and answers an audit of it."""

    def start(*options, starting=(), rows=slice(None), answers=truth):
        cli(*NIGHT, *options)
        sheet = tmp_path / "first.csv"
        cli("audit", "start", "--run", "latest", "--size", 120, "--seed", 0, "--out", sheet, *starting)
        fill(sheet, answers, rows)
        return json.loads(cli("audit", "answer", "latest", "--answers", sheet, "--json").stdout)

    return start


@pytest.fixture
def contrary(truth):
    """Answers by which most predictions are wrong."""
    return truth.map({"a": "b", "b": "a"})


def gate(cli, tmp_path, *limits):
    return cli("audit", "answer", "latest", "--answers", tmp_path / "first.csv", "--max-error", 1, *limits, "--json")


def listed(cli):
    return as_json(cli("audit", "list", "--json"))["audits"]


def test_a_suspended_audit_is_not_guaranteed_anywhere(db, cli, audited, contrary, tmp_path):
    audit, keys = audited(), pd.read_csv(tmp_path / "first.csv")["key"][:30].tolist()
    before = as_json(cli(*NIGHT))
    db.write("MATCH (n:Paper) WHERE n.id IN $keys SET n.label = $labels[n.id]", keys=keys, labels=dict(contrary))
    assert as_json(cli(*NIGHT), 4)["standing"]["status"] == listed(cli)[0]["standing"]["status"] == "suspended"
    assert not as_json(gate(cli, tmp_path), 4)["limits"][0]["met"] and "suspended" in cli("audit", "list").stdout
    assert not as_json(cli("runs", "show", before["run_id"], "--json"))["guaranteed"]
    assert cli(*NIGHT, "--trust-answers", audit["audit_id"]).exit_code == gate(cli, tmp_path).exit_code == 0


def test_an_audit_that_a_later_one_disproves_is_not_guaranteed(cli, audited, contrary, tmp_path):
    first = audited()["audit_id"]
    (tmp_path / "first.csv").rename(tmp_path / "older.csv")
    audited(answers=contrary)
    assert [each["standing"]["status"] for each in listed(cli)] == ["guaranteed", "withdrawn"]
    assert cli("audit", "answer", first, "--answers", tmp_path / "older.csv", "--max-error", 1).exit_code == 4


def test_an_audit_past_its_age_lapses_with_its_runs_and_they_still_replay(db, cli, audited, clock, tmp_path):
    audited(starting=("--max-age", 5))
    run = as_json(cli(*NIGHT))["run_id"]
    clock(6)
    assert listed(cli)[0]["standing"]["status"] == "lapsed" and "lapsed" in cli("runs", "list").stdout
    assert gv.replay(run).same and cli("explain", next(iter(written(db))), *TASK).exit_code == 0
    assert gate(cli, tmp_path).exit_code == 4 and not any(
        "gv_label_error_bound" in node for node in written(db).values()
    )


@pytest.mark.parametrize(
    "command", [("classify", *TASK, "--classifier", "vote", "--write"), (*NIGHT, "--max-error", 0)]
)
def test_a_figure_names_its_run_and_says_when_the_graph_holds_another(db, cli, audited, tmp_path, command):
    assert audited()["standing"]["in_graph"]
    cli(*command)
    newest, first = (run["id"] for run in as_json(cli("runs", "list", "--json"))["runs"])
    spoken_of, held = (first, newest) if command[0] == "classify" else (newest, first)
    standing = as_json(gate(cli, tmp_path))["standing"]
    assert (standing["run_id"], standing["in_graph"], standing["graph_run_id"]) == (spoken_of, False, held)
    answered = cli("audit", "answer", "latest", "--answers", tmp_path / "first.csv")
    explained = cli("explain", next(iter(written(db))), "--run", spoken_of)
    assert all(f"The graph holds those of run {held}" in each.stdout for each in (answered, explained))


def test_an_audit_states_nothing_that_the_last_run_was_silent_on(cli, audited, tmp_path):
    assert {"max_misses", "max_missed_value"} <= audited("--positive", "a", "--value", "worth").keys()
    cli(*NIGHT, "--positive", "a")
    assert "max_misses" in listed(cli)[0] and "max_missed_value" not in listed(cli)[0]
    cli(*NIGHT)
    assert "max_misses" not in listed(cli)[0] and gate(cli, tmp_path, "--max-misses", 999).exit_code == 3


def test_an_audit_accepts_nothing_beyond_the_rate(audited):
    half = audited("--accept-at", 0.06, rows=slice(60))
    assert half["accepted"] == half["max_accepted_errors"] == 0


def test_another_key_does_not_escape_a_disproof(cli, audited, contrary):
    audit = audited(answers=contrary)["audit_id"]
    for more in ((), ("--declared-after", audit)):
        assert "disproved" in as_json(cli(*NIGHT, "--key", "iban", *more), 4)["objection"]


def test_a_disproof_and_its_withdrawal_are_one_write_and_need_no_local_file(db, cli, audited, contrary, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(saved_runs, "note_withdrawals", full)
    with monkeypatch.context() as dying, pytest.raises(json.JSONDecodeError):
        dying.setattr("graphval.workflows.storing.strip_withdrawn", lambda lease, _: _die_if_disproved(db))
        audited(answers=contrary)
    assert db.read("MATCH (run:GraphvalRun) RETURN run.guaranteed AS holds") == [{"holds": False}]
    later = cli(*NIGHT, "--max-error", 0)
    assert "No space left" in later.stderr and not any("gv_label_error_bound" in node for node in written(db).values())


def _die_if_disproved(db):
    assert not db.read("MATCH (audit:GraphvalAudit) WHERE audit.disproof IS NOT NULL RETURN audit.id")


def test_an_answer_withdraws_at_once_while_a_run_holds_the_task(db, cli, truth, contrary, tmp_path):
    cli(*NIGHT)
    cli("audit", "start", "--run", "latest", "--size", 120, "--out", tmp_path / "first.csv")
    fill(tmp_path / "first.csv", contrary)
    with Lease(db, "Paper", "label"):
        assert as_json(gate(cli, tmp_path))["withdrawals"]
    assert db.read("MATCH (run:GraphvalRun) RETURN run.guaranteed AS holds") == [{"holds": False}]


@pytest.mark.parametrize("hidden", ["GraphvalAudit", "GraphvalAudit|GraphvalRun", "GraphvalAnswer"])
def test_a_reader_who_cannot_see_the_records_gets_no_guarantee(db, cli, audited, contrary, hidden):
    """Community Edition has no privileges. To a user who lacks one, the nodes are simply not there."""
    audited(answers=contrary)
    db.write(f"MATCH (record:{hidden}) DELETE record")
    assert "MATCH" in as_json(cli("validate", *PAPER, "--labels", "random", "--json"), 4)["objection"]


def test_a_smaller_delta_is_honoured_under_an_audit(cli, audited):
    audited("--positive", "a")
    usual, strict = (as_json(cli(*NIGHT, "--positive", "a", *more)) for more in ((), ("--delta", 1e-6)))
    assert strict["delta"] == 1e-6 and strict["max_errors"] > usual["max_errors"]


def test_a_correction_withdraws_a_run_only_if_it_raises_a_figure(db, cli, audited, truth, contrary):
    audit = audited()["audit_id"]
    run = as_json(cli(*NIGHT))["run_id"]
    with gv.connect() as library:
        predicted, asked = written(db), library.audit(audit).asked
        wrong = [key for key in asked if predicted[key]["gv_label_predicted"] != truth[key]]
        assert not library.answer_audit(audit, {wrong[0]: contrary[wrong[0]]})["withdrawals"]
        assert not library.answer_audit(audit, dict(contrary[asked[:9]]), changed=True)["withdrawals"]
        assert library.run(run)["guaranteed"]
        assert library.answer_audit(audit, dict(contrary[asked[9:18]]))["withdrawals"]
        assert library.run(run)["standing"]["status"] == "withdrawn"
