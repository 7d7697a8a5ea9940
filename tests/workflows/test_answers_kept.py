"""No answer is lost or undone, by a job, a scope, a restore or a failed write."""

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.audits.audit import Audit
from graphval.saved import archive
from simulations.graphs import PAPER, as_json, backup, fill, papers, put, restore, written

TASK = PAPER[:4]
JOB = """[[task]]
node_label = "Paper"
target = "label"
classifier = "wvrn"
labels = "chosen"
write = true
out = "queue.csv"
"""


@pytest.fixture
def truth(db):
    nodes, edges, truth = papers(300, share=0.2, degree=5)
    put(db, nodes.assign(east=np.arange(300) % 2 == 0, west=np.arange(300) % 2 == 1, title="Zoë " + nodes["id"]), edges)
    db.write("MATCH (n:Paper) WHERE n.label IS NULL WITH n ORDER BY n.id LIMIT 60 REMOVE n:Paper SET n:Late")
    return truth


@pytest.fixture
def sheet(cli, truth, tmp_path):
    """The first sheet of a standing audit, not filled in."""
    cli("classify", *PAPER, "--write")
    cli("audit", "start", "--run", "latest", "--size", 60, "--seed", 0, "--out", tmp_path / "first.csv")
    return tmp_path / "first.csv"


@pytest.fixture
def night(tmp_path):
    def run(more=""):
        (tmp_path / "jobs.toml").write_text(JOB + more)
        return gv.run_job(tmp_path / "jobs.toml").tasks[0]

    return run


def arrive(db):
    db.write("MATCH (n:Late) REMOVE n:Late SET n:Paper")


def answers():
    with gv.connect() as library:
        return library.audit("latest").answers


def test_a_job_does_not_undo_a_correction_from_a_file_of_the_same_name(cli, sheet, truth, night, tmp_path):
    for folder in ("returned", "mended"):
        (tmp_path / folder).mkdir()
    key = next(iter(fill(sheet, truth, out=tmp_path / "returned" / "first.csv")))
    night('answers = "returned/*.csv"')
    (tmp_path / "mended" / "first.csv").write_text(f"key,answer\n{key},{(other := 'ab'[truth[key] == 'a'])}\n")
    cli("audit", "answer", "latest", "--answers", tmp_path / "mended" / "first.csv")
    fill(sheet, truth, out=tmp_path / "returned" / "first.csv", note="saved again")
    for _ in range(2):
        assert "withdrawn" not in night('answers = "returned/*.csv"')["warning_codes"] and answers()[key] == other


def test_a_job_finds_every_sheet_or_says_why_not_and_reads_each_once(sheet, truth, night, tmp_path, monkeypatch):
    for folder in ("sheets", "returned/desk"):
        (tmp_path / folder).mkdir(parents=True)
    given = fill(sheet, truth, slice(20), tmp_path / "sheets" / "first.csv")
    given |= fill(sheet, truth, slice(20, 40), tmp_path / "returned" / "desk" / "first.csv")
    (tmp_path / "sheets" / "whose.csv").write_text(f"key,answer\n{pd.read_csv(sheet)['key'].iloc[-1]},a\n")
    report = night('answers = "returned/*/*.csv"')
    assert answers() == given and any("whose.csv was passed over" in each for each in report["warnings"])
    monkeypatch.setattr(Audit, "receive", lambda *_, **__: 1 / 0)
    assert night('answers = "returned/*/*.csv"')["exit_code"] == 0


def test_each_scope_is_audited_and_cleared_by_itself(db, cli, truth, tmp_path):
    runs = {
        scope: as_json(cli("classify", *PAPER, "--scope", scope, "--keep-outside-scope", "--write", "--json"))
        for scope in ("east", "west")
    }
    for scope, run in runs.items():
        start = (
            "audit",
            "start",
            "--run",
            "latest",
            "--scope",
            scope,
            "--size",
            20,
            "--out",
            tmp_path / f"{scope}.csv",
        )
        assert as_json(cli(*start, "--json"))["run_id"] == run["run_id"]
    before = {key: node for key, node in written(db).items() if node["gv_label_run"] == runs["west"]["run_id"]}
    cleared = as_json(cli("runs", "clear", *TASK, "--scope", "east", "--json"))
    assert cleared == {"nodes": runs["east"]["working"], "runs": 1, "audits": 1} and written(db) == before
    assert [each["scope"] for each in as_json(cli("audit", "list", "--json"))["audits"]] == ["west"]


def test_after_a_restore_every_answer_that_can_be_placed_is_taken(db, cli, sheet, truth, night, tmp_path):
    saved, early = backup(db), set(pd.read_csv(sheet)["key"])
    arrive(db)
    night()
    cli("audit", "sheet", "latest", "--out", tmp_path / "later.csv")
    assert len(fill(tmp_path / "later.csv", truth)) > len(early)
    restore(db, saved)
    taken = as_json(cli("audit", "answer", "latest", "--answers", tmp_path / "later.csv", "--json"))
    assert answers().keys() == early and "database_went_back" in taken["warning_codes"]


def test_an_audit_whose_sheet_cannot_be_written_displaces_none(cli, sheet, tmp_path, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(pd.DataFrame, "to_csv", full)
    assert cli("audit", "start", "--run", "latest", "--size", 9, "--out", tmp_path / "second.csv").exit_code == 2
    assert len(as_json(cli("audit", "list", "--json"))["audits"]) == 1


def test_a_job_that_cannot_write_its_sheet_keeps_the_queue_and_the_graph_together(
    db, sheet, night, tmp_path, monkeypatch
):
    def refuse(*_):
        raise gv.InputError("The disk is full.")

    arrive(db)
    (tmp_path / "blocked").touch()
    before = written(db)
    assert night('sheets = "blocked"')["exit_code"] == 2 and written(db) == before
    with monkeypatch.context() as full:
        full.setattr("graphval.workflows.job_sheets.write_sheet", refuse)
        report = night()
    assert "sheet_not_saved" in report["warning_codes"] and set(pd.read_csv(tmp_path / "queue.csv")["key"]) == set(
        written(db)
    )
    assert night()["sheet"]["rows"] >= report["detail"]["drawn_tonight"] > 0


def test_a_large_audit_is_stored_in_pieces_and_an_answer_rewrites_none(db, cli, truth, night, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_LARGE", 100)
    monkeypatch.setattr(archive, "_PIECE_BYTES", 500)
    of_the_audit = "MATCH (audit:GraphvalAudit), (n:GraphvalPiece|GraphvalState) WHERE audit.id IN [n.owner, n.id]"

    def stored():
        return db.read(f"{of_the_audit} RETURN elementId(n) AS id, n.data AS data ORDER BY id")

    cli("classify", *PAPER, "--write")
    cli("audit", "start", "--run", "latest", "--size", 60, "--out", tmp_path / "first.csv")
    before, given = stored(), fill(tmp_path / "first.csv", truth)
    cli("audit", "answer", "latest", "--answers", tmp_path / "first.csv")
    assert len(before) > 10 and stored() == before and answers() == given
    arrive(db)
    assert night()["guaranteed"] and answers() == given
    (needed,) = db.read("MATCH (state:GraphvalState) RETURN size(state.pieces) AS pieces")
    assert len(stored()) == needed["pieces"] + 1
    db.write(f"{of_the_audit} AND n:GraphvalPiece WITH n LIMIT 1 DELETE n")
    assert "missing or damaged" in night()["objection"]
    (kept,) = as_json(cli("runs", "clear", *TASK, "--json"))["answers"]
    assert len(pd.read_csv(kept)) == len(given) and not db.read("MATCH (n:GraphvalPiece|GraphvalAnswer) RETURN n")


def test_a_workbook_shows_what_reviewers_need_and_comes_back(cli, truth, tmp_path):
    from openpyxl import load_workbook

    cli("classify", *PAPER, "--write")
    start = ("audit", "start", "--run", "latest", "--size", 30, "--out", tmp_path / "first.xlsx", "--show")
    assert cli(*start, "label").exit_code == cli(*start, "gv_label_predicted").exit_code == 2
    assert cli(*start, "title").exit_code == 0
    book = load_workbook(tmp_path / "first.xlsx")
    header, *rows = book.active.rows
    assert [cell.value for cell in header] == ["key", "title", "answer", "by", "note", "row_id"]
    for key, title, answer, by, *_ in rows:
        assert title.value == f"Zoë {key.value}"
        answer.value, by.value = truth[key.value], "desk"
    rows[0][2].value = "can't tell"
    book.save(tmp_path / "first.xlsx")
    taken = as_json(cli("audit", "answer", "latest", "--answers", tmp_path / "first.xlsx", "--json"))
    assert (taken["unanswered"], taken["unsure"], taken["answered_by"], taken["warnings"]) == (1, 1, ["desk"], [])


def test_one_text_key_does_not_turn_the_others_to_text(db, cli, tmp_path):
    def load(*keys):
        (tmp_path / "nodes.csv").write_text("\n".join(["id", *map(str, keys)]))
        return cli("load", tmp_path / "nodes.csv", "--node-label", "Item", "--replace")

    load(1, 2, 3)
    assert "`n/a7` is not" in load(1, 2, 3, 4, "n/a7").stderr
    assert {row["key"] for row in db.read("MATCH (n:Item) RETURN n.id AS key")} == {1, 2, 3, 4, "n/a7"}
