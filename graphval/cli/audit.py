"""`graphval audit draw|close`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.base.errors import InputError
from graphval.cli import options as shared
from graphval.cli.command import command
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

app = typer.Typer(help="Bound the errors by having people check a random sample.", no_args_is_help=True)


@app.command()
@command
def draw(
    task: TaskOptions,
    connection: shared.ConnectionOptions,
    out: Annotated[Path, typer.Option(metavar="SHEET", help="Where to save the CSV to fill in.")],
    run: Annotated[str | None, typer.Option(help="The run to audit: its id, or `latest`.")] = None,
    predictions: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Audit another tool's predictions. Needs the task options.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="How many nodes to check.")] = None,
    margin: Annotated[
        float | None, typer.Option(help="Work out the size that keeps the bound this near the error rate.")
    ] = None,
    expected_error: Annotated[float, typer.Option(help="For --margin. The default is the worst case.")] = 0.5,
    stratify: Annotated[
        bool, typer.Option("--stratify", help="Sample each predicted class equally, as a rare class needs.")
    ] = False,
    positive: shared.Positive = None,
    delta: shared.Delta = 0.05,
    seed: Annotated[int | None, typer.Option(help="For tests only. The default is fresh entropy.")] = None,
    as_json: shared.AsJson = False,
) -> None:
    """Freeze predictions, and draw the sample for people to check."""
    from graphval.files.writing import check_writable, write_table
    from graphval.report.terminal import say
    from graphval.store import records
    from graphval.workflows.drawing import draw_audit

    if (run is None) == (predictions is None):
        raise InputError("Give either --run, or --predictions with the task options.")
    if out.exists():
        raise InputError(f"{out} exists, and may hold someone's answers. Move it, or give another --out.")
    check_writable(out)
    with connection.connect() as db:
        frozen: Any = db.predictions(task.task(), predictions) if predictions is not None else None
        if run is not None:
            named = {name: getattr(task.task(), name) for name in ("node_label", "target")} if task.given else {}
            frozen = records.find_one(
                db._connection, records.RUN, run, status="complete", kind=records.PREDICTING, **named
            )["id"]
        audit = draw_audit(
            frozen,
            size=size,
            margin=margin,
            expected_error=expected_error,
            stratify=stratify,
            positive=positive,
            delta=delta,
            seed=seed,
        )
        db.write_audit(audit)
    write_table(audit.sheet, out)

    def show(facts: dict[str, Any]) -> None:
        say(f"Audit {facts['audit_id']} asks about {facts['size']:,} of the {facts['working']:,} predictions.", "bold")
        say(f"In {out}, fill in `answer` with each node's true class, without looking at the predictions. Then run:")
        say(f"  graphval audit close {facts['audit_id']} --answers {out}")

    emit(audit.to_dict(), as_json, show)


@app.command()
@command
def close(
    audit: Annotated[str, typer.Argument(help="The audit's id, or `latest`.")],
    limits: shared.LimitOptions,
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
    from graphval.bounds.limits import given_limits, judge
    from graphval.report.terminal import show_audit

    if (answers is None) == (answers_property is None):
        raise InputError("Give either --answers, the filled-in sheet, or --answers-property.")
    with connection.connect() as db:
        drawn = db.audit(audit)
        given = answers or db.answers(drawn, str(answers_property))
        closed = drawn.close(given, positive=positive, classes=classes, encoding=encoding)
        facts = closed.to_dict()
        if facts["unanswered"] == facts["size"]:
            raise InputError(f"None of the {facts['size']:,} nodes has an answer yet, so the audit stays as it was.")
        facts["limits"] = judge(given_limits(vars(limits), closed.positive is not None), facts, True)
        db.write_audit(closed)
    emit(facts, as_json, show_audit)
    raise typer.Exit(0 if all(limit["met"] for limit in facts["limits"]) else 3)
