import csv

import pandas as pd

from graphval.files.writing import unprotect
from simulations.graphs import PAPER, as_json, papers, put, put_papers, state, users_state, written

NASTY = ["<script>", "=1+1", "'}) DETACH DELETE n //", "007", "7", " padded ", '@a,"b"\nc', "'=quoted", "-x"]


def draw(cli, sheet, *options):
    return as_json(cli("audit", "draw", "--out", sheet, "--json", *options))["audit_id"]


def rows_of(sheet):
    with sheet.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def test_nasty_keys_and_classes_survive_the_round_trip(db, cli, tmp_path):
    nodes, edges, truth = papers(60, classes=NASTY[:3])
    renamed = dict(zip(nodes["id"][nodes["label"].isna()], NASTY, strict=False))
    put(db, nodes.replace({"id": renamed}), edges.replace(renamed))
    truth, before, sheet = truth.rename(renamed), state(db), tmp_path / "sheet.csv"
    assert cli("classify", *PAPER, "--write", "--out", tmp_path / "out.csv").exit_code == 0
    audit = draw(cli, sheet, "--run", "latest", "--size", 36)
    header, *rows = rows_of(sheet)
    assert header == ["key", "answer", "by", "note", "row_id"] and set(NASTY) <= {unprotect(key) for key, *_ in rows}
    assert not any(cell.startswith(("=", "@", "-x")) for row in rows + rows_of(tmp_path / "out.csv") for cell in row)
    assert {node["gv_label_audit"] for node in written(db).values()} == {audit}

    with sheet.open("w", newline="", encoding="utf-8-sig") as file:  # as a European spreadsheet saves it
        filled = [[key, truth[unprotect(key)], "a remark"] for key, *_ in rows]
        csv.writer(file, delimiter=";").writerows(
            [["Audit of May", "", ""], ["Key", "Answer", "Remark"], *filled, ["", "", ""]]
        )
    closed = as_json(cli("audit", "close", audit, "--answers", sheet, "--json"))
    wrong = sum(node["gv_label_predicted"] != truth[key] for key, node in written(db).items())
    assert (closed["unanswered"], closed["max_errors"]) == (0, wrong) and users_state(db) == before


def test_later_runs_carry_a_closed_audit_and_replay_with_it(db, cli, tmp_path, monkeypatch):
    *_, truth = put_papers(db)
    monkeypatch.setenv("GRAPHVAL_KEEP_RUNS", "1")
    first = as_json(cli("classify", *PAPER, "--positive", "a", "--top", 50, "--write", "--json"))
    audit = draw(cli, tmp_path / "sheet.csv", "--run", first["run_id"], "--size", 100, "--stratify")
    assert as_json(cli("validate", *PAPER, "--write", "--json"))["method"] == "holdout"  # an open audit bounds nothing
    db.write("MATCH (n:Paper) WHERE n.gv_label_audit IS NOT NULL SET n.verdict = $truth[n.id]", truth=truth.to_dict())
    closed = as_json(cli("audit", "close", audit, "--answers-property", "verdict", "--json"))
    assert closed["flagged"] == 50 and closed["min_precision"] > 0.8
    assert cli("audit", "close", audit, "--answers-property", "verdict", "--min-recall", 0.99).exit_code == 3

    db.write("UNWIND range(1, 5) AS i CREATE (:Paper {id: 'new' + i})")
    carried = as_json(cli("validate", *PAPER, "--positive", "a", "--top", 50, "--write", "--json"))
    assert (carried["method"], carried["detail"]["new"], carried["max_errors"]) == (
        "audit",
        5,
        closed["max_errors"] + 5,
    )
    assert "loosened by" in cli("runs", "show", "latest").stdout
    for run in (first, carried):  # the first is older than the one run that is kept, but its audit needs it
        assert as_json(cli("runs", "replay", run["run_id"], "--json"))["same"]


def test_another_tools_predictions(db, cli, tmp_path):
    nodes, _, truth = put_papers(db)
    working = nodes["id"][nodes["label"].isna()].tolist()
    guesses = {key: truth[key] if at >= 30 else {"a": "b", "b": "a"}[truth[key]] for at, key in enumerate(working[4:])}
    db.write("MATCH (n:Paper) SET n.gnn = $guesses[n.id], n.code = 1", guesses=guesses)
    sheet = tmp_path / "sheet.csv"
    wrong_type = cli("audit", "draw", *PAPER[:4], "--predictions", "code", "--size", 5, "--out", sheet)
    assert wrong_type.exit_code == 2 and "those same values" in wrong_type.stderr
    audit = draw(cli, sheet, *PAPER[:4], "--predictions", "gnn", "--size", 180)
    pd.read_csv(sheet).assign(answer=lambda table: table["key"].map(truth)).to_csv(sheet, index=False)
    assert cli("audit", "close", audit, "--answers", sheet).stdout.startswith("At most 34 of the 180")
    assert cli("audit", "close", audit, "--answers-property", "gnn").exit_code == 2
    assert as_json(cli("validate", *PAPER, "--json"))["method"] == "holdout"


def test_mistakes_change_nothing(db, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put_papers(db)
    cli("classify", *PAPER, "--write")
    draw(cli, "sheet.csv", "--run", "latest", "--size", 5)
    before = state(db)
    for arguments, message in {
        "draw --run latest --size 999 --out new.csv": "only 180",
        "draw --run latest --out new.csv": "--margin",
        "draw --run ../nothing --size 5 --out new.csv": "has no run",
        "start --run latest --size 5 --out sheet.csv": "someone's answers",
        "start --run latest --size 5 --delta 1e-320 --out new.csv": "too small",
        "close latest --answers sheet.csv": "None of the 5 nodes has an answer",
        "close latest --answers absent.csv": "absent.csv",
        "extend latest --size 5": "audit start",
    }.items():
        done = cli("audit", *arguments.split())
        assert done.exit_code == 2 and message in done.stderr and state(db) == before, arguments


def test_a_draw_that_is_interrupted_while_it_marks_the_nodes_has_its_sheet(db, cli, tmp_path, monkeypatch):
    put_papers(db, 60)
    cli("classify", *PAPER, "--write")
    monkeypatch.setattr("graphval.workflows.auditing.mark_sample", lambda *_: 1 / 0)
    assert cli("audit", "draw", "--run", "latest", "--size", 5, "--out", tmp_path / "sheet.csv").exit_code == 1
    assert cli("audit", "sheet", "latest", "--out", tmp_path / "again.csv").exit_code == 0
    assert len(rows_of(tmp_path / "sheet.csv")) == 6 and rows_of(tmp_path / "again.csv") == rows_of(
        tmp_path / "sheet.csv"
    )
