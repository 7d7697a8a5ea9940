"""`graphval audit start|draw|sheet|answer|close|extend|renew|list`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graphval.audits.options import Drawing
from graphval.base.errors import InputError
from graphval.bounds.limits import Limits
from graphval.cli.audit_start import start
from graphval.cli.command import command
from graphval.cli.options import AsJson, ConnectionOptions, Positive
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

app = typer.Typer(help="Bound the errors by having people check a random sample.", no_args_is_help=True)
app.command()(start)

AuditId = Annotated[str, typer.Argument(help="The audit's id, or `latest`.")]
Sheet = Annotated[Path, typer.Option(metavar="SHEET", help="Where to save the sheet to fill in: .csv or .xlsx.")]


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
    from graphval.workflows.auditing import begin, stored_predictions
    from graphval.workflows.drawing import freeze
    from graphval.workflows.history import History
    from graphval.workflows.sheets import require_new_sheet

    if run is None and "predictions" not in task.naming():
        raise InputError("Give either --run, or --predictions with the task options.")
    require_new_sheet(out)
    with connection.open() as db:
        if run is None:
            frozen = stored_predictions(db, task.task())
        else:
            frozen = freeze(History(db).predicting_run(run, task.naming())["id"])
        facts = begin(db, partial(draw_from, drawing=drawing), frozen, task.shown(), out)
    emit(facts, as_json, partial(show_drawn, sheet=out))


@app.command()
@command
def sheet(
    audit: AuditId,
    connection: ConnectionOptions,
    out: Sheet,
    show: Annotated[
        list[str] | None, typer.Option(metavar="PROPERTY", help="A property that reviewers need to see. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save the rows that are still unanswered."""
    from graphval.report.audits import show_drawn
    from graphval.workflows.auditing import save_sheet

    with connection.open() as db:
        emit(save_sheet(db, audit, out, show or ()), as_json, partial(show_drawn, sheet=out))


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
    changed: Annotated[
        bool, typer.Option("--changed", help="These nodes' classes have changed. The old answers were right.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="The sheet's encoding, if it is not UTF-8.")] = None,
    as_json: AsJson = False,
) -> None:
    """Add answers, and bound the errors. Earlier answers are kept, and unanswered rows count as wrong."""
    from graphval.report.audits import show_audit
    from graphval.workflows import auditing

    with connection.open() as db:
        facts = auditing.answer(
            db,
            audit,
            answers,
            answers_property,
            limits,
            positive=positive,
            classes=classes,
            encoding=encoding,
            changed=changed,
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


@app.command()
@command
def renew(audit: AuditId, connection: ConnectionOptions, as_json: AsJson = False) -> None:
    """Have a standing audit ask afresh over the next four weeks, and from then on renew itself."""
    from graphval.report.audits import show_renewed
    from graphval.workflows import auditing

    with connection.open() as db:
        emit(auditing.renew(db, audit), as_json, show_renewed)


@app.command("list")
@command
def list_audits(task: TaskOptions, connection: ConnectionOptions, as_json: AsJson = False) -> None:
    """The stored audits, newest first. The task's options narrow them."""
    from graphval.report.audits import show_audits
    from graphval.workflows.history import History

    with connection.open() as db:
        emit({"audits": History(db).audits(**task.naming())}, as_json, show_audits)
