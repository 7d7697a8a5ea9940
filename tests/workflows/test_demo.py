import socket

import pytest

from graphval.workflows import demo
from simulations.graphs import as_json


@pytest.mark.parametrize("accounts", [3000, pytest.param(demo.ACCOUNTS, marks=pytest.mark.slow)])
def test_the_demo_uses_the_local_server_and_beats_the_baseline(db, cli, server, monkeypatch, accounts):
    monkeypatch.setattr(demo, "ACCOUNTS", accounts)
    monkeypatch.setenv("GRAPHVAL_HOME", str(server.home))
    with socket.create_server(("127.0.0.1", 0)) as configured:
        configured.setblocking(False)
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{configured.getsockname()[1]}")
        facts = as_json(cli("demo", "--json"))
        again = cli("demo")
        try:
            configured.accept()
            raise AssertionError("the demo connected to the configured server")
        except BlockingIOError:
            pass
    assert facts["guaranteed"] and 0 < facts["true_errors"] <= facts["max_errors"] < facts["baseline_errors"]
    assert "\nBaseline" in again.stdout and "/browser/" in again.stdout
    assert "graphval audit start" in again.stdout.splitlines()[-2] and "demo --serve" in again.stdout.splitlines()[-1]
    assert db.read("MATCH (n:DemoAccount) RETURN count(n) AS n") == [{"n": facts["nodes"]}]
