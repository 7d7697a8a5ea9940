"""`graphval runs list|show|replay|clear`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.cli.command import command
from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

app = typer.Typer(help="List, show, replay and clear stored runs.", no_args_is_help=True)

RunId = Annotated[str, typer.Argument(help="The run's id, or `latest`.")]


@app.command("list")
@command
def list_runs(
    task: TaskOptions,
    connection: ConnectionOptions,
    limit: Annotated[int, typer.Option(min=1, help="Show this many of the newest.")] = 20,
    as_json: AsJson = False,
) -> None:
    """The stored runs, newest first. The task's options narrow them."""
    from graphval.report.history import show_runs
    from graphval.workflows.history import list_runs

    with connection.open() as db:
        emit(list_runs(db, limit, **task.naming()), as_json, show_runs)


@app.command()
@command
def show(run: RunId, connection: ConnectionOptions, as_json: AsJson = False) -> None:
    """One run, as it was reported."""
    from graphval.report.history import show_run
    from graphval.workflows.history import current_facts

    with connection.open() as db:
        emit(current_facts(db, run), as_json, show_run)


@app.command()
@command
def replay(
    run: Annotated[str, typer.Argument(help="The run's id, `latest`, or its saved file.")], as_json: AsJson = False
) -> None:
    """Recompute a run from its saved snapshot, with no database. Exits 1 if the result differs."""
    from graphval.report.terminal import say
    from graphval.report.wording import headline
    from graphval.workflows.replay import replay as replay_run

    replayed = replay_run(run)

    def show(facts: dict[str, Any]) -> None:
        if facts["same"]:
            say(f"Run {facts['run_id']} replays to the same predictions and the same figure.", "bold")
        else:
            say(f"Run {facts['run_id']} does NOT replay to the same result: {'; '.join(facts['differences'])}.", "red")
        say(headline(facts))

    verdict = {"run_id": replayed.run_id, "same": replayed.same, "differences": replayed.differences}
    emit(replayed.result.to_dict() | verdict, as_json, show)
    raise typer.Exit(0 if replayed.same else 1)


@app.command()
@command
def clear(
    task: TaskOptions,
    connection: ConnectionOptions,
    answers_to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where to keep the audits' answers. Default: in GRAPHVAL_HOME."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Remove all that graphval wrote for a task, or for one --scope. People's answers are first saved as files."""
    from graphval.report.history import show_cleared

    where = task.task()
    with connection.connect() as db:
        cleared = db.clear(
            node_label=where.node_label, target=where.identity.target, scope=where.scope, answers_to=answers_to
        )
    emit({name: value for name, value in vars(cleared).items() if value != ()}, as_json, show_cleared)
