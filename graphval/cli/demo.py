"""`graphval demo`."""

from typing import Annotated, Any

import typer

from graphval.cli.options import AsJson, Seed
from graphval.cli.output import emit
from graphval.cli.serve import Port


def demo(
    seed: Seed = 0,
    serve: Annotated[bool, typer.Option("--serve", help="Then open the review page, with a small audit.")] = False,
    port: Port = 8470,
    as_json: AsJson = False,
) -> None:
    """Find fraud in a generated network on the local server, and compare the guarantee with the truth."""
    from graphval.workflows.demo import ready_to_serve, run_demo

    if serve:
        from graphval.web import serving

        task, credentials = ready_to_serve(seed)
        serving.serve({"demo": task}, credentials, port=port)
    else:
        emit(run_demo(seed), as_json, _show)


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
    say("\nThese labels were a random sample. Yours may not be: `graphval audit start` begins a standing audit,")
    say("which gives a guarantee from people's answers, night after night. `graphval demo --serve` shows one.")
