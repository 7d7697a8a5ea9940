"""`graphval demo`."""

from typing import Any

from graphval.cli.options import AsJson, Seed
from graphval.cli.output import emit


def demo(seed: Seed = 0, as_json: AsJson = False) -> None:
    """Find fraud in a generated network on the local server, and compare the guarantee with the truth."""
    from graphval.server.local import LocalServer
    from graphval.store.connection import Connection
    from graphval.workflows.browser import ready_queries
    from graphval.workflows.database import Database
    from graphval.workflows.demo import TASK, run_demo

    with Database(Connection(LocalServer().start())) as db:  # never a configured server
        facts = run_demo(db._connection, seed)
        facts["browser_link"] = ready_queries(db._connection, TASK)[2].link
    emit(facts, as_json, _show)


def _show(facts: dict[str, Any]) -> None:
    from graphval.report.terminal import say, show_result, show_table

    show_result(facts)
    say("\nSee a prediction and its neighbours in Neo4j Browser. `graphval db env` prints the password.")
    say(facts["browser_link"])
    say("The local server keeps running until `graphval db stop`.")
    say("\nThis network is generated, so the truth is known:", "bold")
    errors = {
        "Guaranteed at most" if facts["guaranteed"] else "Estimated at most": facts["max_errors"],
        "True errors": facts["true_errors"],
        f"Baseline: always say {facts['baseline_class']}": facts["baseline_errors"],
    }
    show_table([{"": name, "wrong": count, "rate": count / facts["working"]} for name, count in errors.items()])
