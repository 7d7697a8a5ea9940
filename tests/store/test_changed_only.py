"""--changed-only: the nodes end as a full write leaves them, and none stands for a bound that is not about it."""

import shutil
import subprocess
import sys

import pytest

import graphval as gv
from graphval.store.lease import Lease
from graphval.store.write import nodes as node_writer
from graphval.workflows.standing import without_guarantee
from graphval.workflows.state_store import read_state, update
from graphval.workflows.storing import follow_up
from simulations.graphs import PAPER, as_json, put_papers, users_state, written

TASK = gv.Task(node_label="Paper", target="label")
VALIDATE = ("validate", *PAPER, "--labels", "random", "--write", "--json")
PROMISING = (*VALIDATE, "--accept-at", 0.3, "--sets", 0.2)
ONLY = "--changed-only"


def runs_of(db):
    """Each predicted node's run, found as the manual says."""
    text = """MATCH (n:Paper), (run:GraphvalRun) WHERE run.series = n.gv_label_series OR run.id = n.gv_label_run
        RETURN n.id AS key, run.id AS run"""
    rows = db.read(text)
    assert sorted(row["key"] for row in rows) == sorted(written(db))
    return {row["key"]: row["run"] for row in rows}


def lasting(db):
    """What both ways of writing must agree on."""
    marks = {row["key"]: sorted(row["all"]) for row in db.read("MATCH (n:Paper) RETURN n.id AS key, labels(n) AS all")}
    nightly = ("gv_label_run", "gv_label_error_bound", "gv_label_series")
    return marks, {
        key: {name: round(100 * v) if isinstance(v, float) else v for name, v in node.items() if name not in nightly}
        for key, node in written(db).items()
    }


def having(db, what):
    return {key for key, node in written(db).items() if f"gv_label_{what}" in node}


def test_a_night_writes_what_changed_and_ends_as_a_full_write_would(db, cli, home):
    *_, truth = put_papers(db)
    full = as_json(cli(*PROMISING, "--add-labels"))
    expected = lasting(db)
    first = as_json(cli(*PROMISING, "--add-labels", ONLY))
    assert (first["written"], first["unchanged"], lasting(db)) == (full["working"], 0, expected)
    assert not having(db, "run") | having(db, "error_bound") and having(db, "accepted") and having(db, "classes")

    shutil.rmtree(home)
    again = as_json(cli(*PROMISING, "--add-labels", ONLY))
    assert (again["written"], again["unchanged"], again["missing"]) == (0, full["working"], 0)
    assert set(runs_of(db).values()) == {again["run_id"]}

    answered, edited, unmarked = sorted(written(db))[:3]
    db.write("MATCH (n {id: $key}) SET n.gv_label_predicted = 'mine'", key=edited)
    db.write(f"MATCH (n {{id: $key}}) REMOVE n:gv_label_{written(db)[unmarked]['gv_label_predicted']}", key=unmarked)
    assert as_json(cli(*PROMISING, "--add-labels", ONLY))["written"] == 2 and lasting(db) == expected

    db.write(
        "MATCH (n {id: $key}) SET n.label = $label CREATE (n)-[:CITES]->(:Paper {id: 'new'})",
        key=answered,
        label=truth[answered],
    )
    before = users_state(db)
    held_back = as_json(cli(*VALIDATE, ONLY, "--max-error", 0.001), 3)
    assert held_back["run_id"] not in runs_of(db).values()
    night = as_json(cli(*PROMISING, "--add-labels", ONLY))
    assert night["cleared"] == 1 and 0 < night["written"] < night["working"] and answered not in written(db)
    partial = lasting(db)
    off = as_json(cli(*PROMISING, "--add-labels"))
    assert lasting(db) == partial and not having(db, "series") and set(runs_of(db).values()) == {off["run_id"]}

    cli(*PROMISING, "--add-labels", ONLY)
    said = cli("classify", *PAPER, "--write", ONLY).stdout
    assert not having(db, "accepted") | having(db, "classes") and set(map(len, lasting(db)[0].values())) == {1}
    assert "already" in cli("classify", *PAPER, "--write", ONLY).stdout and "Wrote" in said
    cli("runs", "clear", *PAPER[:4])
    assert not written(db) and users_state(db) == before


def test_an_interrupted_night_shows_and_is_repaired_and_a_withdrawal_finds_the_nodes(db, monkeypatch):
    put_papers(db)

    def take_back(result):
        before = read_state(db, TASK.identity)
        lost = without_guarantee(before.run(result.run_id), ("withdrawn", "Why."))
        follow_up(db, before, update(db, before, lambda state: state.with_run(lost)))

    def interrupted(result):
        write, batches = Lease.write, iter([1])

        def fail_after_one_batch(lease, text, **parameters):
            if "keys" in parameters and not next(batches, None):
                raise KeyboardInterrupt
            return write(lease, text, **parameters)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(node_writer, "_VALUES_PER_BATCH", 1)
            patch.setattr(Lease, "write", fail_after_one_batch)
            database.write(result, changed_only=True)

    with gv.connect() as database:
        network = database.snapshot(TASK)
        old, first, broken, last = (
            gv.validate(network, name, labels="random", accept_at=0.3) for name in ("wvrn", "wvrn", "vote", "wvrn")
        )
        database.write(old, changed_only=True)
        database.write(first, changed_only=True)
        expected = written(db)
        take_back(old)
        assert written(db) == expected

        interrupted(broken)
        assert written(db) != expected and set(runs_of(db).values()) == {broken.run_id}
        assert database.run(broken.run_id)["status"] == "writing"
        assert 0 < database.write(last, changed_only=True).written <= 100 and written(db) == expected

        interrupted(broken)
        take_back(last)
        assert not having(db, "accepted")
        database.write(first, changed_only=True)
        assert written(db) == expected
        take_back(first)
        assert not having(db, "accepted") and set(runs_of(db).values()) == {first.run_id}


def test_scopes_and_overlapping_node_labels_keep_to_their_own_runs(db, cli):
    put_papers(db)
    db.write("MATCH (n:Paper) SET n.early = n.id < 'p00150', n.late = n.id >= 'p00150'")
    early, late = ((*PROMISING, ONLY, "--scope", scope, "--keep-outside-scope") for scope in ("early", "late"))
    first, other = as_json(cli(*early)), as_json(cli(*late))
    leaver = min(written(db))
    db.write("MATCH (n {id: $key}) SET n.early = false", key=leaver)
    second = as_json(cli(*early))
    runs = runs_of(db)
    assert runs.pop(leaver) == first["run_id"] and having(db, "accepted") == set(runs)
    assert runs == {key: (second if key < "p00150" else other)["run_id"] for key in runs}
    assert not any("withdrawn" in warning for warning in second["warnings"])

    whole = as_json(cli(*PROMISING, ONLY))
    db.write("MATCH (n:Paper) WHERE n.early SET n:Early")
    part = as_json(cli(*PROMISING, "--node-label", "Early", ONLY))
    inside = set(written(db, "Early"))
    assert whole["run_id"] in part["warnings"][-1] and having(db, "accepted") == inside
    assert runs_of(db) == {key: (part if key in inside else whole)["run_id"] for key in written(db)}
    cli("runs", "clear", *PAPER[:4])
    assert set(written(db)) == inside


def test_a_night_with_wvrn_imports_no_library_that_it_does_not_use(db):
    put_papers(db)
    command = [sys.executable, "-X", "importtime", "-m", "graphval", *VALIDATE]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "numba" in imported and not imported & {"sklearn", "scipy.stats", "matplotlib", "networkx"}
