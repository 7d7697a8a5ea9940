"""`graphval validate`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from graphval.cli import options as shared
from graphval.cli.options import in_panel
from graphval.cli.output import check_outputs, deliver
from graphval.cli.task_options import TaskOptions


@dataclass(frozen=True)
class BoundOptions:
    method: Annotated[str, in_panel("Bound", "auto (default), holdout, worst-likely or audit.")] = "auto"
    predict_with: Annotated[str, in_panel("Bound", "all-labels (default), or held-out for a tighter bound.")] = (
        "all-labels"
    )
    spread_over: Annotated[int, in_panel("Bound", "Share --delta among this many runs.", metavar="N")] = 1
    splits: Annotated[int | None, in_panel("Bound", "Worst likely: how many splits to rank (m).")] = None
    parts: Annotated[int | None, in_panel("Bound", "Worst likely: cut the working nodes into parts (p).")] = None
    failed_parts: Annotated[int, in_panel("Bound", "Worst likely: how many parts may fail (k).")] = 0
    without_replacement: Annotated[
        bool, in_panel("Bound", "Worst likely: never repeat a split.", "--without-replacement")
    ] = False


def validate(
    task: TaskOptions,
    bound: BoundOptions,
    limits: shared.LimitOptions,
    model: shared.ModelOptions,
    connection: shared.ConnectionOptions,
    classifier: shared.ClassifierName = "auto",
    delta: shared.Delta = 0.05,
    seed: shared.Seed = 0,
    positive: shared.Positive = None,
    top: shared.Top = None,
    scheduler: shared.Scheduler = None,
    write: shared.Write = False,
    write_anyway: Annotated[
        bool, typer.Option("--write-anyway", help="With --write: replace the predictions even if a limit is not met.")
    ] = False,
    add_labels: shared.AddLabels = False,
    out: shared.Out = None,
    as_json: shared.AsJson = False,
) -> None:
    """Predict the unknown classes, and guarantee how many predictions are wrong."""
    where = task.task()
    check_outputs(out, write, write_anyway=write_anyway, add_labels=add_labels)
    settings = {"classifier": classifier, "delta": delta, "seed": seed, "positive": positive, "top": top}
    settings |= {"scheduler": scheduler, **vars(bound), **vars(limits), **model.keywords()}
    with connection.connect() as db:
        from graphval.workflows.pipeline import validate_task

        result, facts = validate_task(
            db._connection, where, settings, write=write, write_anyway=write_anyway, add_labels=add_labels
        )
    deliver((result, facts), out, as_json)
    raise typer.Exit(result.exit_code)
