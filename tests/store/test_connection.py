"""Choosing a server, reaching it, and what every query relies on."""

import re
import socket
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import neo4j
import pytest
from hypothesis import HealthCheck, example, given, settings, strategies as st

import graphval as gv
from graphval.base.credentials import Credentials
from graphval.base.errors import DatabaseError, InputError
from graphval.store import connection
from graphval.store.connection import BatchTooLargeError, Connection, RefusedError, in_batches
from graphval.store.queries import quote
from graphval.workflows import login
from graphval.workflows.database import connect
from graphval.workflows.login import find_credentials

SECRET = "s3cret-Pa55"


@pytest.fixture
def closed_port():
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def refusal(kind, home, *arguments, **options):
    """The message of a failed `connect`, which must neither show the password nor turn to the local server."""
    with pytest.raises(kind) as caught:
        connect(*arguments, **options)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    assert not (home / "neo4j").exists()
    return str(caught.value)


def test_the_fixture_runs_the_release_that_was_asked_for(db, request):
    (row,) = db.read("CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions")
    assert row["versions"][0].startswith("5.26.") != request.config.getoption("--newest-neo4j")


def test_with_nothing_configured_the_local_server_is_used(server, monkeypatch):
    monkeypatch.setenv("GRAPHVAL_HOME", str(server.home))
    assert find_credentials() == server.start()


def test_a_server_that_is_too_old_is_named(db, home, monkeypatch):
    monkeypatch.setattr(connection, "_OLDEST", (9999, 1))
    assert re.search(r"is version \d+\.\d+.*needs 9999\.1 or later", refusal(DatabaseError, home))


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_tls_to_a_server_that_has_none(scheme, db, home):
    assert "encrypted connections" in refusal(DatabaseError, home, db.credentials.uri.replace("bolt", scheme))


@pytest.mark.parametrize("value", ["0", "-1", "1.5", "soon"])
def test_a_bad_limit_on_writes(value, closed_port, home, monkeypatch):
    monkeypatch.setenv("GRAPHVAL_WRITE_SECONDS", value)
    assert "GRAPHVAL_WRITE_SECONDS" in refusal(InputError, home, f"bolt://127.0.0.1:{closed_port}")


def test_a_passing_fault_is_retried_for_30_seconds(db, monkeypatch):
    pauses = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses)))

    def outage(tx):
        raise neo4j.exceptions.ServiceUnavailable("gone")

    with pytest.raises(DatabaseError, match="does not answer"):
        db.transact(outage)
    assert 30 <= sum(pauses) < 33


def test_a_wrong_password(db, home):
    # A user of its own: failed logins lock a user out for some seconds.
    db.write("CREATE OR REPLACE USER visitor SET PASSWORD 'the-right-one' CHANGE NOT REQUIRED")
    assert "refused the password of user `visitor`" in refusal(DatabaseError, home, username="visitor", password=SECRET)


def test_no_password(db, home, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "NEO4J_PASSWORD" in refusal(DatabaseError, home)


def test_a_database_that_does_not_exist(db, home):
    assert "nowhere" in refusal(DatabaseError, home, database="nowhere")


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "neo4j+s"])
def test_a_server_that_is_down(scheme, closed_port, home):
    started = time.monotonic()
    assert "does not answer" in refusal(DatabaseError, home, f"{scheme}://127.0.0.1:{closed_port}", password=SECRET)
    assert time.monotonic() - started < 15  # the driver's own retries take 30


def test_the_browsers_port_in_place_of_bolts(server, home):
    uri = server.start().browser_url.replace("http", "bolt").removesuffix("/browser/")
    assert "HTTP" in refusal(DatabaseError, home, uri, password=SECRET)


@pytest.mark.parametrize(
    "uri",
    [
        "127.0.0.1:{port}",
        "http://127.0.0.1:{port}",
        "bolt://127.0.0.1:port",
        "bolt://127.0.0.1:{wrapped}",
        "bolt://:{port}",
        "bolt://127..1:{port}",
        "bolt://[::1:{port}",
        "bolt://127.0.0.1:{port}?region=eu",
        "bolt://neo4j:" + SECRET + "@127.0.0.1:{port}",
    ],
)
def test_a_bad_address(uri, closed_port, home):
    uri = uri.format(port=closed_port, wrapped=closed_port + 65536)
    assert "NEO4J_" in refusal(InputError, home, uri, password=SECRET)


@pytest.mark.parametrize(
    ("name", "value"),
    [("NEO4J_USERNAME", "me"), ("NEO4J_PASSWORD", SECRET), ("NEO4J_DATABASE", "sales"), ("NEO4J_URI", "")],
)
def test_half_a_configuration(name, value, home, monkeypatch):
    monkeypatch.setenv(name, value)
    assert "partly configured" in refusal(InputError, home)


def test_an_env_file_as_aura_and_windows_save_it(server, tmp_path):
    local = server.start()
    lines = [
        "# Wait a minute before you connect",
        f"NEO4J_URI={local.uri.replace('bolt', 'neo4j')}",
        "NEO4J_USERNAME=neo4j",
        "",
        f"NEO4J_PASSWORD={local.password}",
        "NEO4J_DATABASE=neo4j",
        "AURA_INSTANCENAME=My instance",
    ]
    for order in (lines, lines[1:]):  # the byte-order mark before a comment, and before a setting
        (tmp_path / "aura.txt").write_text("\r\n".join(order), encoding="utf-8-sig", newline="")
        with closing(Connection(find_credentials(env_file=tmp_path / "aura.txt"))) as opened:
            assert opened.read("RETURN 1 AS one") == [{"one": 1}]


def test_options_win_and_a_file_replaces_the_environment(tmp_path, monkeypatch):
    for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
        monkeypatch.setenv(f"NEO4J_{name}", "environment")
    file = tmp_path / ".env"
    file.write_text("NEO4J_URI=file\nNEO4J_PASSWORD=a${HOME}#b=\n")
    assert find_credentials(env_file=file) == Credentials(uri="file", password="a${HOME}#b=")
    assert find_credentials("option", env_file=file).uri == "option"
    assert find_credentials(username="option") == Credentials(
        uri="environment", username="option", password="environment", database="environment"
    )


@pytest.mark.parametrize("content", [None, b"", b"NEO4J_URI\n", f"NEO4J_PASSWORD={SECRET}".encode("utf-16")])
def test_an_env_file_that_names_no_server(content, tmp_path, home):
    if content is not None:
        (tmp_path / "aura.txt").write_bytes(content)
    refusal(InputError, home, env_file=tmp_path / "aura.txt")


def test_credentials_do_not_show_their_password():
    assert SECRET not in repr(Credentials(uri="somewhere", password=SECRET))


def test_a_read_cannot_write(db):
    with pytest.raises(RefusedError, match="AccessMode"):
        db.read("CREATE (:Stray)")
    assert db.read("MATCH (n) RETURN n") == []


def test_a_deadlock_is_retried(db):
    db.write("CREATE (:A {n: 0}), (:B {n: 0})")
    both_hold_one, attempts = threading.Barrier(2), []

    def add_to(first, second):
        def work(tx):
            attempts.append(first)
            tx.run(f"MATCH (x:{first}) SET x.n = x.n + 1").consume()
            if attempts.count(first) == 1:
                both_hold_one.wait(30)
            tx.run(f"MATCH (x:{second}) SET x.n = x.n + 1").consume()

        db.transact(work)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add_to, "AB", "BA"))
    assert len(attempts) > 2
    assert db.read("MATCH (x) RETURN x.n AS n") == [{"n": 2}] * 2


PIECES = [
    "`",
    "\\",
    "u",
    "0060",
    "005C",
    "\\u0060",
    " ",
    "\n",
    "'",
    '"',
    "$",
    "{",
    "}",
    "//",
    "/*",
    ":",
    ";",
    "é",
    "🙂",
]
names = st.lists(st.sampled_from(PIECES) | st.characters(min_codepoint=1, codec="utf-8"), min_size=1, max_size=8)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(name=names.map("".join))
@example(name="two words")
@example(name="``")
@example(name="\\u0060")
@example(name="\\uu0060")
@example(name="\\\\u0060")
@example(name="\\u005Cu0060")
@example(name="ends with \\")
@example(name="x`) DETACH DELETE n //")
def test_any_name_reaches_the_server_as_it_is(db, name):
    quoted = quote(name)
    stored = db.write(
        f"CYPHER 5 CREATE (n:{quoted} {{{quoted}: 1}})-[r:{quoted}]->(n) RETURN labels(n) + keys(n) + type(r) AS names"
    )
    assert stored == [{"names": [name] * 3}]


@pytest.mark.parametrize("name", ["", "a\0b"])
def test_a_name_that_neo4j_cannot_hold_is_refused(name):
    with pytest.raises(InputError):
        quote(name)


def hoard(db, rows):
    """Write a node for each row, in a transaction that the server reckons at 50 MB or more a row."""
    db.write(
        "UNWIND $rows AS row CREATE (:Row {row: row}) WITH row UNWIND range(1, 2000) AS i "
        "WITH collect($text) AS texts RETURN size(texts)",
        rows=rows,
        text="x" * 25_000,
    )
    return rows


def test_a_batch_too_large_for_the_server_is_split(db):
    rows, tried = list(range(100)), []

    def work(part):
        tried.append((part.start, part.stop))
        return hoard(db, rows[part])

    done = in_batches(work, len(rows), 64, "Hoarding", threads=1)
    assert [row for part in done for row in part] == rows
    assert tried[0] == (0, 64)
    assert max(map(len, done)) < 64
    assert len(set(tried)) == len(tried)
    assert db.read("MATCH (n:Row) WITH n ORDER BY n.row RETURN collect(n.row) AS rows") == [{"rows": rows}]


def test_one_row_too_large_for_the_server_is_an_error(db):
    with pytest.raises(BatchTooLargeError, match="larger heap"):
        in_batches(lambda part: hoard(db, list(range(100))), 1, 10, "Hoarding")
    assert db.read("MATCH (n) RETURN n") == []


@given(count=st.integers(0, 300), size=st.integers(1, 100), fits=st.integers(1, 100), threads=st.integers(1, 3))
def test_batches_cover_every_row_once_and_in_order(count, size, fits, threads):
    def work(part):
        if part.stop - part.start > fits:
            raise BatchTooLargeError
        return range(count)[part]

    assert [row for part in in_batches(work, count, size, "Counting", threads) for row in part] == list(range(count))


def test_a_job_waits_for_a_server_that_is_starting(db, monkeypatch):
    monkeypatch.setenv("GRAPHVAL_WAIT_SECONDS", "30")
    with socket.socket() as unused:  # it holds a port on which nothing listens
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setattr(login.time, "sleep", lambda _: monkeypatch.setenv("NEO4J_URI", db.credentials.uri))
        with closing(login.open_when_ready()) as connection:
            assert connection.credentials.uri == db.credentials.uri


def test_a_date_that_python_cannot_hold_is_named(db):
    db.write("CREATE (:Paper {id: 1, label: 'a', until: date('+99999-01-01')})")
    with gv.connect() as library, pytest.raises(gv.InputError, match="from 1 to 9999"):
        library.snapshot(gv.Task(node_label="Paper", target="label", features="until"))
