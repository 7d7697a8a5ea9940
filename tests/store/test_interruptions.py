"""Write-backs that are killed midway, and runs that compete for one task."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial

import neo4j
import pytest

import graphval as gv
from graphval.store import connection
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write import nodes as node_writer
from simulations.graphs import PAPER, put_papers, users_state, written

SMALL_BATCHES = """
from graphval.store.write import nodes as node_writer
node_writer._VALUES_PER_BATCH = 1
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a program in the background ignores it
from graphval.__main__ import main
main()
"""

LEASE = """
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.workflows.login import find_credentials
lease = Lease(Connection(find_credentials()), "Paper", "label", seconds=0.5)
"""

# At the worst moment: it has locked a user's node, and the lease's too.
PAUSES = f"""{LEASE}
import neo4j, os, signal, threading
commit = neo4j.Transaction.commit
def pause_once(tx):
    if threading.current_thread() is threading.main_thread():
        neo4j.Transaction.commit = commit
        os.kill(os.getpid(), signal.SIGSTOP)
    commit(tx)
with lease:
    neo4j.Transaction.commit = pause_once
    lease.write("MATCH (n:Paper) SET n.by = 'paused'")
"""


def without_run(nodes):
    return {key: {k: v for k, v in node.items() if k != "gv_label_run"} for key, node in nodes.items()}


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def locked(db, key):
    """A user's transaction that holds one node, and so holds a write-back midway."""
    with suppress(neo4j.exceptions.DriverError), db.driver.session() as session, session.begin_transaction() as tx:
        tx.run("MATCH (n:Paper {id: $id}) SET n.x = n.x", id=key).consume()
        yield


@pytest.mark.crashes_server
def test_a_write_back_is_repaired_after_ctrl_c_a_kill_and_a_crash_of_neo4j(db, cli, server, monkeypatch):
    put_papers(db, 500)
    before = users_state(db)
    assert cli("validate", *PAPER, "--write").exit_code == 0
    undisturbed, earlier = written(db), []
    assert cli("runs", "clear", *PAPER[:4]).exit_code == 0

    def midway():
        text = "MATCH (n:Paper) WHERE NOT n.gv_label_run IN $earlier RETURN count(n.gv_label_run) AS n"
        return db.read(text, earlier=earlier)[0]["n"] >= 200

    def by_signal(number):
        with subprocess.Popen([sys.executable, "-c", SMALL_BATCHES, "validate", *PAPER, "--write"]) as process:
            try:
                wait_until(midway)
                process.send_signal(number)
                return process.wait(30)  # less than the write's own limit
            finally:
                process.kill()

    def crash():
        wait_until(midway)
        os.kill(server.status().pid, signal.SIGKILL)

    def by_crash():
        with ThreadPoolExecutor(1) as pool, monkeypatch.context() as patch:
            patch.setattr(node_writer, "_VALUES_PER_BATCH", 1)
            patch.setattr(connection, "_RETRY_SECONDS", 0)
            pool.submit(crash)
            code = cli("validate", *PAPER, "--write").exit_code
            patch.setattr(connection, "_RETRY_SECONDS", 240)
            patient = pool.submit(db.read, "RETURN 1 AS one")
            server.start()
            assert patient.result() == [{"one": 1}]
        return code

    stops = {130: partial(by_signal, signal.SIGINT), -signal.SIGKILL: partial(by_signal, signal.SIGKILL), 5: by_crash}
    with locked(db, max(undisturbed)):
        for exit_code, stop in stops.items():
            assert stop() == exit_code
            runs = db.read("MATCH (r:GraphvalRun) RETURN r.id AS id, r.status AS status")
            assert {run["status"] for run in runs} == {"writing"} and "unfinished" in cli("runs", "list").stdout
            assert 0 < len(written(db)) < len(undisturbed) and users_state(db) == before
            assert {node["gv_label_run"] for node in written(db).values()} <= {run["id"] for run in runs}
            earlier = [run["id"] for run in runs]
    assert cli("validate", *PAPER, "--write").exit_code == 0
    assert without_run(written(db)) == without_run(undisturbed) and users_state(db) == before
    assert db.read("MATCH (lease:GraphvalLease) RETURN lease") == []


def test_a_client_paused_before_its_commit_holds_up_nobody_for_long(db):
    db.write("CREATE (:Paper {id: 1})")
    environment = os.environ | {"GRAPHVAL_WRITE_SECONDS": "2"}
    with subprocess.Popen([sys.executable, "-c", PAUSES], env=environment, stderr=subprocess.PIPE, text=True) as client:
        try:
            assert os.WIFSTOPPED(os.waitpid(client.pid, os.WUNTRACED)[1])
            db.write("MATCH (n:Paper) SET n.by = 'user'")
            with Lease(db, "Paper", "label"):
                client.send_signal(signal.SIGCONT)
                assert "Another run took over" in client.communicate(timeout=60)[1]
        finally:
            client.kill()
    assert db.read("MATCH (n) RETURN n.by AS by") == [{"by": "user"}]


def test_a_write_behind_a_lock_says_so_and_gives_up_but_a_constraint_waits(db, monkeypatch, caplog):
    db.write("CREATE (:Paper {id: 1})")
    monkeypatch.setenv("GRAPHVAL_WRITE_SECONDS", "1")
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)
    with closing(Connection(db.credentials)) as hasty, ThreadPoolExecutor(1) as pool:
        with db.driver.session() as session, session.begin_transaction() as users:
            users.run("MATCH (n:Paper) SET n:TrackedNodes").consume()
            constraint = pool.submit(
                hasty.write, query("load/key_constraint", name="c", label="TrackedNodes", key="id")
            )
            with pytest.raises(gv.DatabaseError, match=r"SHOW TRANSACTIONS.*GRAPHVAL_WRITE_SECONDS"):
                hasty.write("MATCH (n:Paper) SET n.x = 1")
            assert "A write is waiting" in caplog.text and not constraint.done()
        constraint.result()


def test_a_live_lease_is_not_taken_from_another_pid_namespace(db):
    apart = ["unshare", "--pid", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a PID namespace")
    with Lease(db, "Paper", "label"):
        rival = subprocess.run([*apart, sys.executable, "-c", LEASE + "lease.__enter__()"], capture_output=True)
    assert b"Another run holds" in rival.stderr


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
