"""The local server's life, on real processes. Starts are slow, so a few long tests share them."""

import dataclasses
import json
import shutil
import socket
import stat
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from graphval.base.errors import DatabaseError
from graphval.server import local
from graphval.server.local import LocalServer, Status
from graphval.store.connection import Connection


@pytest.fixture
def own(home, monkeypatch, release):
    """A stopped server of this test's own, in a folder with an awkward name."""
    folder = home / "Zoë's data #1"
    monkeypatch.setenv("GRAPHVAL_HOME", str(folder))
    yield LocalServer()
    LocalServer(folder).stop()


@pytest.fixture
def bystander():
    """A process that is not Neo4j."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def db_command(name):
    return subprocess.Popen([sys.executable, "-m", "graphval", "db", name], stdout=subprocess.PIPE, text=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def run(credentials, text):
    with closing(Connection(credentials)) as connection:
        return connection.write(text)


@pytest.mark.slow
def test_survives_a_race_a_crash_a_reused_pid_a_taken_port_and_an_interrupted_start(own, bystander, monkeypatch, cli):
    monkeypatch.setenv("NEO4J_CONF", str(own.home / "the user's own"))
    monkeypatch.setenv("NEO4J_PASSWORD", "the user's own")
    monkeypatch.setenv("GRAPHVAL_HEAP", "300m")
    monkeypatch.setenv("LC_ALL", "C")

    # Two first starts at once make one server, which outlives both commands.
    racers = [db_command("env"), db_command("env")]
    printed = [racer.communicate()[0] for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0]
    assert printed[0] == printed[1]
    process = psutil.Process(own.status().pid)
    first = own.start()
    assert own.status().pid == process.pid
    assert f"NEO4J_PASSWORD={first.password}\n" in printed[0]
    assert "-Xmx300m" in process.cmdline()
    assert not [value for value in process.environ().values() if "the user's own" in value]
    run(first, "CREATE (:Kept)")

    process.kill()
    wait_for(lambda: own.status() == Status())
    record = own.folder / "server.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": bystander.pid}))
    assert "not running" in cli("db", "stop").stdout

    with wait_for(lambda: listen(urlsplit(first.uri).port)):
        with db_command("start") as interrupted:
            pid = wait_for(lambda: own.status().pid)
            interrupted.kill()
        assert "is starting" in cli("db", "status").stdout
        second = own.start()
    assert own.status().pid == pid
    assert second.uri != first.uri
    assert (second.browser_url, second.password) == (first.browser_url, first.password)
    assert run(second, "MATCH (n:Kept) RETURN count(n) AS n") == [{"n": 1}]

    assert "Stopped" in cli("db", "stop").stdout
    assert own.status() == Status()
    assert " Stopped." in (own.folder / "console.log").read_text()
    assert bystander.poll() is None


def listen(port):
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return None


def test_a_port_taken_at_the_last_moment_and_then_tls_with_routing(own, release, monkeypatch, tmp_path):
    choose, thieves = local._free_ports, []

    def choose_and_lose_one(*preferred):
        ports = choose(*preferred)
        if not thieves:
            thieves.append(listen(ports[0]))
        return ports

    monkeypatch.setattr(local, "_free_ports", choose_and_lose_one)
    credentials = LocalServer(release=with_tls(release, tmp_path)).start()
    with thieves[0] as thief:
        assert urlsplit(credentials.uri).port != thief.getsockname()[1]

    def answers(scheme):
        uri = credentials.uri.replace("bolt", scheme)
        return run(dataclasses.replace(credentials, uri=uri), "CREATE (n) RETURN count(n) AS n") == [{"n": 1}]

    with pytest.raises(DatabaseError, match=r"\+s if it needs TLS"):
        answers("bolt")
    for scheme in ("bolt+s", "neo4j+s"):
        with pytest.raises(DatabaseError, match=r"not trusted: self.signed.*SSL_CERT_FILE"):
            answers(scheme)
    assert answers("neo4j+ssc")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "public.crt"))
    assert answers("bolt+s") and answers("neo4j+s")


def with_tls(release, folder):
    """`release`, taking only encrypted connections, with a new self-signed certificate in `folder`."""
    request = "req -x509 -newkey rsa:2048 -nodes -keyout private.key -out public.crt -subj /CN=test"
    openssl = shutil.which("openssl") or pytest.skip("needs openssl on PATH")
    subprocess.run([openssl, *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=folder, check=True)
    settings = {
        "server.bolt.tls_level": "REQUIRED",
        "dbms.ssl.policy.bolt.enabled": "true",
        "dbms.ssl.policy.bolt.base_directory": folder.as_posix(),
    }
    return dataclasses.replace(release, settings={**release.settings, **settings})


def test_a_failed_start_gives_the_cause(own, release, monkeypatch, cli):
    monkeypatch.setenv("GRAPHVAL_HEAP", "1m")
    result = cli("db", "start")
    assert result.exit_code == 5
    assert "Too small maximum heap" in result.stderr
    assert own.status() == Status()

    unknown_setting = dataclasses.replace(release, heap="300m", settings={**release.settings, "no.such.setting": "1"})
    with pytest.raises(DatabaseError, match=r"no\.such\.setting"):
        LocalServer(release=unknown_setting).start()


def test_a_lost_password_is_not_replaced_by_one_that_cannot_work(own):
    (own.folder / "data" / "databases" / "system").mkdir(parents=True)
    with pytest.raises(DatabaseError, match=r"password file .* is gone"):
        own.start()


@pytest.mark.parametrize("variable", ["GRAPHVAL_HEAP", "GRAPHVAL_PAGE_CACHE"])
@pytest.mark.parametrize("size", ["lots", "4", "0g", "1g\nserver.bolt.enabled=false"])
def test_a_bad_size_is_refused(variable, size, monkeypatch, cli):
    monkeypatch.setenv(variable, size)
    result = cli("db", "start")
    assert result.exit_code == 2
    assert variable in result.stderr


def test_a_home_that_cannot_be_made_is_explained(home, monkeypatch, cli):
    (home / "file").touch()
    monkeypatch.setenv("GRAPHVAL_HOME", str(home / "file"))
    result = cli("db", "start")
    assert result.exit_code == 5
    assert "GRAPHVAL_HOME" in result.stderr


def test_status_and_stop_create_nothing(home, cli):
    for name in ("status", "stop"):
        result = cli("db", name)
        assert (result.exit_code, "not running" in result.stdout) == (0, True)
    assert not list(home.iterdir())


@pytest.mark.parametrize("record", ["", "{", "[]", '{"pid": -1}', '{"pid": 99999999999999}', '{"pid": "x"}'])
def test_a_damaged_record_means_not_running(home, record):
    server = LocalServer()
    server.folder.mkdir()
    (server.folder / "server.json").write_text(record)
    assert server.status() == Status()
    assert not server.stop()


def test_a_copied_home_does_not_stop_the_original(server, home):
    copy = LocalServer()
    copy.folder.mkdir()
    (copy.folder / "server.json").write_bytes((server.folder / "server.json").read_bytes())
    assert not copy.stop()
    assert server.status().ready


def test_db_commands_leave_a_configured_server_alone(db, cli):
    assert "not running" in cli("db", "status").stdout
    assert "not running" in cli("db", "stop").stdout
    assert db.read("RETURN 1 AS one") == [{"one": 1}]


def test_only_env_prints_the_password(server, monkeypatch, cli):
    monkeypatch.setenv("GRAPHVAL_HOME", str(server.home))
    monkeypatch.setenv("NEO4J_URI", "not an address")
    credentials, pid = server.start(), server.status().pid
    start, status, env = (cli("db", name) for name in ("start", "status", "env"))
    assert credentials.browser_url in start.stdout
    assert "NEO4J_URI names another server" in start.stderr
    assert f"pid {pid}" in status.stdout
    assert credentials.password not in start.output + status.output
    assert dict(line.split("=") for line in env.stdout.splitlines()) == {
        "NEO4J_URI": credentials.uri,
        "NEO4J_USERNAME": "neo4j",
        "NEO4J_PASSWORD": credentials.password,
        "NEO4J_DATABASE": "neo4j",
    }


def test_the_password_is_in_one_private_file(server):
    password = server.start().password
    files = [path for path in server.folder.rglob("*") if path.is_file()]
    text_files = [path for path in files if not path.is_relative_to(server.folder / "data" / "transactions")]
    assert [path.name for path in text_files if password.encode() in path.read_bytes()] == ["password"]
    assert stat.S_IMODE((server.folder / "password").stat().st_mode) == 0o600
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700
    process = psutil.Process(server.status().pid)
    assert password not in str([process.cmdline(), process.environ()])


def test_listens_on_loopback_only_and_reports_to_nobody(server, db):
    sockets = psutil.Process(server.status().pid).net_connections("inet")
    assert {one.laddr.ip.removeprefix("::ffff:") for one in sockets} == {"127.0.0.1"}
    assert {one.type for one in sockets} == {socket.SOCK_STREAM}
    assert sum(one.status == psutil.CONN_LISTEN for one in sockets) == 2
    settings = {row["name"]: row["value"] for row in db.read("SHOW SETTINGS YIELD name, value")}
    reporting = ["dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled"]
    assert [settings[name] for name in reporting] == ["false"] * 3


def test_serves_browser(server):
    with build_opener(ProxyHandler({})).open(server.start().browser_url) as page:
        assert b"Neo4j Browser" in page.read()
