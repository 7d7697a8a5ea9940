"""`graphval validate`."""

from typing import Annotated

import typer

from graphval.cli import options as shared
from graphval.cli.output import check_outputs, deliver
from graphval.cli.task_options import TaskOptions
from graphval.predict.settings import Settings


def validate(
    task: TaskOptions,
    settings: Settings,
    connection: shared.ConnectionOptions,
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
    with connection.open() as db:
        from graphval.workflows.pipeline import validate_task

        result, facts = validate_task(
            db, where, settings, write=write, write_anyway=write_anyway, add_labels=add_labels
        )
    deliver(result, facts, out, as_json)
    raise typer.Exit(result.exit_code)
