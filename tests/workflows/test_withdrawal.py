"""Evidence that arrives after a guarantee was stored."""

import pandas as pd
import pytest

import graphval as gv
from simulations.graphs import PAPER, as_json, put_papers, written

RANDOM = (*PAPER, "--labels", "random")
OTHER = {"a": "b", "b": "a"}


def bounds_on_nodes(db, label="Paper"):
    return {node.get("gv_label_error_bound") for node in written(db, label).values() if "gv_label_run" in node}


def audited(cli, folder, answers, size=90, name="sheet.csv", options=()):
    """Audit the latest run, and return what closing it printed."""
    sheet = folder / name
    drawn = as_json(cli("audit", "draw", "--run", "latest", "--size", size, "--out", sheet, "--json", *options))
    pd.read_csv(sheet).assign(answer=lambda rows: rows["key"].map(answers)).to_csv(sheet, index=False)
    return as_json(cli("audit", "answer", drawn["audit_id"], "--answers", sheet, "--json"))


def test_a_disproved_guarantee_is_withdrawn_everywhere_until_declared_afresh(db, cli, tmp_path, monkeypatch):
    nodes, _, truth = put_papers(db)
    earlier, first = (as_json(cli("validate", *RANDOM, "--write", "--json")) for _ in range(2))
    assert bounds_on_nodes(db) == {first["max_error_rate"]}
    closed = audited(cli, tmp_path, truth.map(OTHER))
    audit = closed["audit_id"]

    assert "disproved" in closed["withdrawals"][0] and bounds_on_nodes(db) == {None}
    for run in (earlier, first):
        shown = as_json(cli("runs", "show", run["run_id"], "--json"))
        assert (shown["guaranteed"], shown["basis"]) == (False, None) and audit in shown["withdrawn"]
    assert cli("runs", "list").stdout.count("withdrawn") == 2
    assert "Withdrawn" in cli("runs", "replay", first["run_id"]).stdout
    with gv.connect() as library:
        task = gv.Task(node_label="Paper", target="label")
        page = library.report(first["run_id"])
        assert "Guarantee withdrawn" in page and audit in page and f"{first['max_errors']} of" not in page
        latest_runs = library.browse(task).queries[0].text.split("\n", 1)[1]
        assert {(row["outcome"], row["max_errors"]) for row in db.read(latest_runs)} == {("withdrawn", None)}
        library.write(unaware := gv.validate(library.snapshot(task), "wvrn", labels="random"))
        assert unaware.guaranteed and library.run(unaware.run_id)["withdrawn"] and bounds_on_nodes(db) == {None}

    monkeypatch.setenv("GRAPHVAL_HOME", str(tmp_path / "another machine"))
    holdout = ("validate", *RANDOM, "--method", "holdout", "--json")
    assert audit in as_json(cli(*holdout), 4)["objection"]
    assert as_json(cli(*holdout, "--declared-after", audit), 4)  # these are the very labels that were disproved
    assert as_json(cli("validate", *RANDOM, "--json"))["detail"]["audit_id"] == audit
    db.write("MATCH (n:Paper {id: $id}) REMOVE n.label", id=nodes.dropna()["id"].iloc[0])
    assert as_json(cli(*holdout), 4) and as_json(cli(*holdout, "--declared-after", audit))["basis"] == "declared"

    db.write("MATCH (state:GraphvalState) DELETE state")
    unreadable = as_json(cli("validate", *RANDOM, "--declared-after", audit, "--write", "--json"), 4)
    assert "cannot be read" in unreadable["objection"] and bounds_on_nodes(db) == {None}


def test_corrections_withdraw_and_conflicts_suspend_and_no_answer_is_lost(db, cli, tmp_path, home):
    *_, truth = put_papers(db)
    cli("classify", *PAPER, "--write")
    audit = audited(cli, tmp_path, truth, size=40)["audit_id"]
    carried = as_json(cli("validate", *PAPER, "--write", "--json"))
    assert (carried["basis"], bounds_on_nodes(db)) == ("audit", {carried["max_error_rate"]})

    keys = pd.read_csv(tmp_path / "sheet.csv")["key"].tolist()
    (tmp_path / "one.csv").write_text(f"key,answer,By\n{keys[0]},{OTHER[truth[keys[0]]]},second desk\n")
    again = as_json(cli("audit", "close", audit, "--answers", tmp_path / "one.csv", "--json"))
    assert (again["unanswered"], again["corrections"], again["answered_by"]) == (0, 1, ["second desk"])
    assert "corrected" in as_json(cli("runs", "show", carried["run_id"], "--json"))["withdrawn"]
    assert bounds_on_nodes(db) == {None} and cli("validate", *PAPER, "--write").exit_code == 0

    db.write(
        "MATCH (n:Paper) WHERE n.id IN $keys SET n.label = $wrong[n.id]", keys=keys, wrong=truth.map(OTHER).to_dict()
    )
    gated = ("validate", *PAPER, "--max-error", 1, "--write", "--json")
    assert "suspended" in as_json(cli(*gated), 4)["objection"] and bounds_on_nodes(db) == {None}
    assert as_json(cli(*gated, "--trust-answers", audit))["guaranteed"] and bounds_on_nodes(db) != {None}

    (kept,) = as_json(cli("runs", "clear", *PAPER[:4], "--json"))["answers"]
    log = pd.read_csv(kept)
    assert len(log) == 41 and log["corrects"].tolist()[-1] == truth[keys[0]]
    assert db.read("MATCH (n) WHERE n:GraphvalState OR n:GraphvalAudit RETURN n") == []


@pytest.mark.parametrize(("options", "warned"), [((), True), (("--spread-over", 2), False)])
def test_audits_count_as_tries_unless_they_share_a_delta(db, cli, tmp_path, options, warned):
    *_, truth = put_papers(db)
    cli("classify", *PAPER, "--write")
    for name in ("first.csv", "second.csv"):
        closed = audited(cli, tmp_path, truth, 30, name, options)
    run = as_json(cli("validate", *PAPER, "--write", "--json"))
    for facts in (closed, run):
        assert ("has had 2 audits" in " ".join(facts["warnings"])) == warned
        assert facts["delta"] == (0.05 if warned else 0.025)
    assert "validated in 2 ways" in cli("validate", *PAPER, "--method", "holdout").stdout


def test_figures_stay_with_the_nodes_that_they_are_about(db, cli, tmp_path):
    *_, truth = put_papers(db)
    db.write("MATCH (n:Paper) SET n.early = n.id < 'p00150', n.late = n.id >= 'p00150'")
    whole = as_json(cli("validate", *RANDOM, "--write", "--json"))
    early, late = (("--scope", scope, "--keep-outside-scope", "--write", "--json") for scope in ("early", "late"))
    part = as_json(cli("validate", *RANDOM, *early))
    assert whole["run_id"] in part["warnings"][-1] and bounds_on_nodes(db) == {None, part["max_error_rate"]}
    audited(cli, tmp_path, truth, size=30)
    rest = as_json(cli("validate", *RANDOM, *late))
    assert rest["method"] == "holdout" and bounds_on_nodes(db) == {part["max_error_rate"], rest["max_error_rate"]}
    assert as_json(cli("validate", *RANDOM, "--json"))["method"] == "holdout"
    assert as_json(cli("validate", *RANDOM, "--scope", "early", "--json"))["method"] == "audit"
    said = cli("classify", *PAPER, "--scope", "early", "--write").stdout
    assert f"from {rest['working']} other nodes" in said and "--keep-outside-scope" in said

    db.write("MATCH (n:Paper) WHERE n.early SET n:Early")
    cli("validate", *RANDOM, "--node-label", "Early", "--write")
    cli("validate", *RANDOM, "--write")
    overlapping = as_json(cli("validate", *RANDOM, "--node-label", "Early", "--write", "--json"))
    assert "withdrawn" in overlapping["warnings"][-1] and bounds_on_nodes(db) == {None, overlapping["max_error_rate"]}
