"""Write-backs that are killed midway, and runs that compete for one task."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphval as gv
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from simulations.graphs import PAPER, put_papers, users_state, written

SMALL_BATCHES = """
from graphval.store.write import nodes as node_writer
node_writer._VALUES_PER_BATCH = 1
from graphval.cli.main import app
app()
"""


def without_run(nodes):
    return {key: {k: v for k, v in node.items() if k != "gv_label_run"} for key, node in nodes.items()}


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("victim", ["graphval", "neo4j"])
def test_a_killed_write_back_is_repaired_by_running_again(db, cli, server, monkeypatch, victim):
    put_papers(db, 1000)
    before = users_state(db)
    assert cli("validate", *PAPER, "--write").exit_code == 0
    undisturbed = written(db)
    assert cli("runs", "clear", *PAPER[:4]).exit_code == 0

    # A lock on one working node holds the write-back midway, so the kill needs no luck.
    session = db.driver.session()
    session.begin_transaction().run("MATCH (n:Paper {id: $id}) SET n.x = n.x", id=max(undisturbed)).consume()
    with subprocess.Popen([sys.executable, "-c", SMALL_BATCHES, "validate", *PAPER, "--write"]) as process:
        try:
            wait_until(lambda: len(written(db)) >= 300)
            os.kill(process.pid if victim == "graphval" else server.status().pid, signal.SIGKILL)
            assert process.wait(120) == (-signal.SIGKILL if victim == "graphval" else 5)
        finally:
            process.kill()
    db.close()  # drops the lock with its connection
    credentials = server.start()
    monkeypatch.setenv("NEO4J_URI", credentials.uri)
    again = Connection(credentials)
    try:
        (run,) = again.read("MATCH (r:GraphvalRun) RETURN r.id AS id, r.status AS status")
        partial = written(again)
        assert run["status"] == "writing" and "unfinished" in cli("runs", "list").stdout
        assert 0 < len(partial) < len(undisturbed) and {node["gv_label_run"] for node in partial.values()} == {
            run["id"]
        }
        assert users_state(again) == before
        assert cli("validate", *PAPER, "--write").exit_code == 0
        assert without_run(written(again)) == without_run(undisturbed) and users_state(again) == before
        assert again.read("MATCH (lease:GraphvalLease) RETURN lease") == []
    finally:
        again.close()


def test_of_two_jobs_at_once_one_runs_and_one_exits_5(db, tmp_path):
    put_papers(db)
    (tmp_path / "jobs.toml").write_text(
        '[[task]]\nnode_label = "Paper"\ntarget = "label"\nclassifier = "wvrn"\nwrite = true'
    )
    command = [sys.executable, "-m", "graphval", "job", tmp_path / "jobs.toml"]
    with db.driver.session() as session, session.begin_transaction() as lock:
        lock.run("MATCH (n:Paper) SET n.x = n.x").consume()  # keeps the winner busy until the loser has left
        jobs = [subprocess.Popen(command) for _ in range(2)]
        wait_until(lambda: any(job.poll() is not None for job in jobs))
        lock.rollback()
    assert sorted(job.wait(240) for job in jobs) == [0, 5] and len(written(db)) == 180


def test_a_race_has_one_winner(db):
    def contend(start, finish):
        start.wait()
        try:
            with Lease(db, "Paper", "label"):
                finish.wait()
                return 1
        except gv.DatabaseError as error:
            assert "Another run holds" in str(error)
            finish.wait()
            return 0

    with ThreadPoolExecutor(6) as pool:
        for _ in range(15):
            barriers = threading.Barrier(6, timeout=60), threading.Barrier(6, timeout=60)
            assert sum(future.result() for future in [pool.submit(contend, *barriers) for _ in range(6)]) == 1


def test_holders_never_overlap_while_the_lease_changes_hands(db):
    inside, overlaps = [], []

    def contend(_):
        for _ in range(25):
            try:
                with Lease(db, "Paper", "label") as lease:
                    inside.append(lease)
                    lease.write("RETURN 1")
                    overlaps.append(len(inside))
                    inside.remove(lease)
            except gv.DatabaseError as error:
                assert "Another run holds" in str(error)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(contend, range(4)))
    assert set(overlaps) == {1}


def test_the_lease_of_a_holder_on_another_machine_expires(db):
    db.write(
        "CREATE (:GraphvalLease {node_label: 'Paper', target: 'label', owner: 'x', host: 'elsewhere', pid: 1, born: 0,"
        " expires: datetime().epochMillis + 60000})"
    )
    with pytest.raises(gv.DatabaseError, match="elsewhere"), Lease(db, "Paper", "label"):
        pass
    with Lease(db, "Paper", "another task"):
        db.write("MATCH (lease:GraphvalLease {owner: 'x'}) SET lease.expires = datetime().epochMillis - 1")
    with Lease(db, "Paper", "label") as lease:
        assert lease.write("RETURN 1 AS one") == [{"one": 1}]


def test_a_live_holder_renews_and_one_that_lost_the_lease_cannot_write(db):
    def expiry():
        return db.read("MATCH (lease:GraphvalLease) RETURN lease.expires AS at")[0]["at"]

    with Lease(db, "Paper", "label", seconds=0.3) as lease:
        first = expiry()
        wait_until(lambda: expiry() > first + 300, 30)
        db.write("MATCH (lease:GraphvalLease) SET lease.owner = 'successor'")
        with pytest.raises(gv.DatabaseError, match="took over"):
            lease.write("CREATE (:Paper)")
    assert db.read("MATCH (n) RETURN n.owner AS owner") == [{"owner": "successor"}]
