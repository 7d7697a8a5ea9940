"""Shared fixtures. Tests reach only a Neo4j that they started, never one that the environment names."""

import dataclasses
import datetime
import functools
import gc
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from typer import testing

from graphval.base import progress
from graphval.base.spelling import on_command_line
from graphval.server.java import Release
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.queries import quote

settings.register_profile(
    "graphval", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("graphval")

# Typer's runner would build every command anew for each call, which takes as long as many of them run.
testing._get_command = functools.cache(testing._get_command)

# The server is detached, so it would outlive a pytest that is killed.
STOP_WHEN_STDIN_CLOSES = """
import pathlib, sys
sys.stdin.read()
from graphval.server.local import LocalServer
LocalServer(pathlib.Path(sys.argv[1])).stop()
"""


def pytest_addoption(parser):
    parser.addoption("--newest-neo4j", action="store_true", help="test on the newest Neo4j release, not on 5.26")


def pytest_configure():
    # Here and not only in a fixture, so that fixtures of wider scope cannot see the user's server either.
    for name in list(os.environ):
        if name.startswith("NEO4J_"):
            del os.environ[name]
    # For pytest's workers and the programs that tests run: they fill the cores already, and idle threads of BLAS spin.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # The servers of tests live too briefly to repay Java's optimising compiler, its checks of each class, a
    # concurrent collector, or a heap that grows by steps. This variable overrides the command line.
    os.environ["_JAVA_OPTIONS"] = (
        "-XX:TieredStopAtLevel=1 -XX:C1MaxInlineSize=70 -XX:C1MaxInlineLevel=15 -XX:ReservedCodeCacheSize=200m "
        "-XX:-UseG1GC -XX:+UseSerialGC -XX:InitialRAMPercentage=10 "
        "-XX:+IgnoreUnrecognizedVMOptions -XX:+UseTransparentHugePages "  # which only Linux knows
        "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need a server, and give all that share one Neo4j to one worker.

    A second worker would start a Neo4j of its own, which would have to plan every query again.
    """
    for item in items:
        if {"release", "cluster"} & set(item.fixturenames):
            item.add_marker("server")
        if "server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("neo4j"))
    items.sort(key=lambda item: bool(item.get_closest_marker("crashes_server")))  # a restarted Java is slow for long
    items.sort(key=lambda item: ("server" not in item.fixturenames, not item.get_closest_marker("server")))


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all that the imports made


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory):
    """An empty GRAPHVAL_HOME. A local server that a test starts in it is stopped afterwards."""
    for name in list(os.environ):
        if name.startswith("NEO4J_") or name in ("GRAPHVAL_DEBUG", "GRAPHVAL_HEAP"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GRAPHVAL_HOME", str(folder))
    monkeypatch.setenv("GRAPHVAL_PAGE_CACHE", "256m")
    monkeypatch.setenv("GRAPHVAL_WAIT_SECONDS", "0")
    yield folder
    LocalServer(folder).stop()


@pytest.fixture(autouse=True)
def messages_as_written():
    """Errors keep their flags, as in the source. tests/test_public.py checks the keywords that Python shows."""
    with on_command_line():
        yield


@pytest.fixture(scope="session")
def release(request):
    if request.config.getoption("--newest-neo4j"):
        from simulations.newest_neo4j import NEWEST

        return NEWEST
    return Release()


@pytest.fixture(scope="session")
def server(tmp_path_factory, release):
    """A running LocalServer. To make it a test's local server, set GRAPHVAL_HOME to `server.home`."""
    # Each test empties the database, which would make the plans of its queries stale.
    keep_plans = {**release.settings, "dbms.cypher.min_replan_interval": "1h"}
    small = dataclasses.replace(release, heap="1g", page_cache="256m", settings=keep_plans)
    local = LocalServer(tmp_path_factory.mktemp("server"), release=small)
    watchdog = [sys.executable, "-c", STOP_WHEN_STDIN_CLOSES, local.home]
    with subprocess.Popen(watchdog, stdin=subprocess.PIPE, start_new_session=True) as watching:
        try:
            local.start()
            yield local
        finally:
            local.stop()
            watching.kill()


@pytest.fixture
def db(server, home, monkeypatch):
    """A Connection to the emptied test server, which the NEO4J_* variables name during the test."""
    credentials = server.start()
    monkeypatch.setenv("NEO4J_URI", credentials.uri)
    monkeypatch.setenv("NEO4J_USERNAME", credentials.username)
    monkeypatch.setenv("NEO4J_PASSWORD", credentials.password)
    connection = Connection(credentials)
    try:
        empty(connection)
        yield connection
    finally:
        connection.close()


def empty(connection):
    """Delete all nodes, constraints and indexes, except the lookup indexes that a new database has."""
    for row in connection.read("SHOW CONSTRAINTS YIELD name"):
        connection.write(f"DROP CONSTRAINT {quote(row['name'])}")
    for row in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"):
        connection.write(f"DROP INDEX {quote(row['name'])}")
    for pattern in ("()-[x]->()", "(x)"):
        while connection.write(f"MATCH {pattern} WITH x LIMIT 50000 DELETE x RETURN count(*) AS n")[0]["n"]:
            pass


@pytest.fixture
def cli():
    """`cli("db", "status")` runs the program in this process. The result has exit_code, stdout and stderr."""
    from graphval.cli.main import app

    def run(*arguments):
        handlers, level = progress.log.handlers, progress.log.level
        try:
            return testing.CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
        finally:  # the command pointed the log at a stderr that is now closed
            progress.log.handlers = handlers
            progress.log.setLevel(level)

    return run


@pytest.fixture
def clock(monkeypatch):
    """`clock(days)` moves graphval's clock on."""
    ahead = [datetime.timedelta()]

    class Later(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.now(tz) + ahead[0]

    def advance(days):
        ahead[0] += datetime.timedelta(days=days)

    monkeypatch.setattr("graphval.base.ids.datetime", Later)
    return advance
