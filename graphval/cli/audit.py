"""`graphval audit draw|close`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.audits.options import Drawing
from graphval.bounds.limits import Limits
from graphval.cli import options as shared
from graphval.cli.command import command
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

app = typer.Typer(help="Bound the errors by having people check a random sample.", no_args_is_help=True)


@app.command()
@command
def draw(
    task: TaskOptions,
    drawing: Drawing,
    connection: shared.ConnectionOptions,
    out: Annotated[Path, typer.Option(metavar="SHEET", help="Where to save the CSV to fill in.")],
    run: Annotated[str | None, typer.Option(help="The run to audit: its id, or `latest`.")] = None,
    predictions: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Audit another tool's predictions. Needs the task options.")
    ] = None,
    as_json: shared.AsJson = False,
) -> None:
    """Freeze predictions, and draw the sample for people to check."""
    from graphval.report.terminal import say
    from graphval.workflows.auditing import draw_stored

    where = task.task() if task.given or predictions is not None else None
    with connection.open() as db:
        audit = draw_stored(db, run, predictions, where, out, drawing)

    def show(facts: dict[str, Any]) -> None:
        say(f"Audit {facts['audit_id']} asks about {facts['size']:,} of the {facts['working']:,} predictions.", "bold")
        say(f"In {out}, fill in `answer` with each node's true class, without looking at the predictions. Then run:")
        say(f"  graphval audit close {facts['audit_id']} --answers {out}")

    emit(audit.to_dict(), as_json, show)


@app.command()
@command
def close(
    audit: Annotated[str, typer.Argument(help="The audit's id, or `latest`.")],
    limits: Limits,
    connection: shared.ConnectionOptions,
    answers: Annotated[Path | None, typer.Option(metavar="SHEET", help="The filled-in sheet.")] = None,
    answers_property: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Read the answers from the graph instead.")
    ] = None,
    positive: shared.Positive = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", help="Accept an answer that is a new class. Repeatable.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The sheet's encoding, if it is not UTF-8.")] = None,
    as_json: shared.AsJson = False,
) -> None:
    """Take the answers, and bound the errors. Unanswered rows count as wrong; closing again replaces the answers."""
    from graphval.report.terminal import show_audit

    with connection.connect() as db:
        facts = db.close_audit(
            audit, answers, answers_property, positive=positive, classes=classes, encoding=encoding, **vars(limits)
        )
    emit(facts, as_json, show_audit)
    raise typer.Exit(0 if all(limit["met"] for limit in facts["limits"]) else 3)
