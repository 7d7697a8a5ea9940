"""`graphval audit start|draw|sheet|answer|close|extend|list`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graphval.audits.options import Drawing
from graphval.bounds.limits import Limits
from graphval.cli.audit_start import start
from graphval.cli.command import command
from graphval.cli.options import AsJson, ConnectionOptions, Positive
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

app = typer.Typer(help="Bound the errors by having people check a random sample.", no_args_is_help=True)
app.command()(start)

AuditId = Annotated[str, typer.Argument(help="The audit's id, or `latest`.")]
Sheet = Annotated[Path, typer.Option(metavar="SHEET", help="Where to save the CSV to fill in.")]


@app.command()
@command
def draw(
    task: TaskOptions,
    drawing: Drawing,
    connection: ConnectionOptions,
    out: Sheet,
    run: Annotated[str | None, typer.Option(help="The run to audit: its id, or `latest`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Draw a fixed audit: one sample of one run's predictions, for people to check."""
    from graphval.audits.fixed import draw_from
    from graphval.report.audits import show_drawn
    from graphval.workflows.auditing import begin

    where = task.task() if task.given else None
    with connection.open() as db:
        facts = begin(db, partial(draw_from, drawing=drawing), run, None if run else task.predictions, where, out)
    emit(facts, as_json, partial(show_drawn, sheet=out))


@app.command()
@command
def sheet(audit: AuditId, connection: ConnectionOptions, out: Sheet, as_json: AsJson = False) -> None:
    """Save the rows that are still unanswered."""
    from graphval.report.audits import show_drawn
    from graphval.workflows.auditing import save_sheet

    with connection.open() as db:
        emit(save_sheet(db, audit, out), as_json, partial(show_drawn, sheet=out))


@app.command("close", help="The same as `answer`.")
@app.command()
@command
def answer(
    audit: AuditId,
    limits: Limits,
    connection: ConnectionOptions,
    answers: Annotated[Path | None, typer.Option(metavar="SHEET", help="The filled-in sheet.")] = None,
    answers_property: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Read the answers from the graph instead.")
    ] = None,
    positive: Positive = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", help="Accept an answer that is a new class. Repeatable.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The sheet's encoding, if it is not UTF-8.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add answers, and bound the errors. Earlier answers are kept, and unanswered rows count as wrong."""
    from graphval.report.audits import show_audit
    from graphval.workflows import auditing

    with connection.open() as db:
        facts = auditing.answer(
            db, audit, answers, answers_property, limits, positive=positive, classes=classes, encoding=encoding
        )
    emit(facts, as_json, show_audit)
    raise typer.Exit(4 if not facts["guaranteed"] else 0 if all(limit["met"] for limit in facts["limits"]) else 3)


@app.command()
@command
def extend(
    audit: AuditId,
    connection: ConnectionOptions,
    size: Annotated[int, typer.Option(min=1, help="About how many more nodes to check.")],
    out: Annotated[Path | None, typer.Option(metavar="SHEET", help="Where to save the new rows.")] = None,
    as_json: AsJson = False,
) -> None:
    """Tighten a standing audit by asking about more nodes. Its guarantee still holds on all nights together."""
    from graphval.report.audits import show_drawn
    from graphval.workflows import auditing

    with connection.open() as db:
        emit(auditing.extend(db, audit, size, out), as_json, partial(show_drawn, sheet=out))


@app.command("list")
@command
def list_audits(task: TaskOptions, connection: ConnectionOptions, as_json: AsJson = False) -> None:
    """The stored audits, newest first. --node-label, --target or --config narrows them."""
    from graphval.report.audits import show_audits
    from graphval.workflows import auditing

    named = task.task() if task.config else task
    with connection.open() as db:
        emit({"audits": auditing.list_audits(db, named.node_label, named.target)}, as_json, show_audits)
