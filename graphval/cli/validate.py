"""`graphval validate`."""

import typer

from graphval.cli import options as shared
from graphval.cli.help import HelpAll
from graphval.cli.output import check_outputs, deliver
from graphval.cli.task_options import TaskOptions
from graphval.predict.settings import Settings
from graphval.store.write.options import GatedWriting


def validate(
    task: TaskOptions,
    settings: Settings,
    writing: GatedWriting,
    connection: shared.ConnectionOptions,
    out: shared.Out = None,
    as_json: shared.AsJson = False,
    help_all: HelpAll = False,
) -> None:
    """Predict the unknown classes, and guarantee how many predictions are wrong."""
    where = task.task()
    writing.require_write()
    check_outputs(out)
    with connection.open() as db:
        from graphval.workflows.pipeline import validate_task

        result, facts = validate_task(db, where, settings, writing)
        deliver(db, result, facts, out, as_json)
    raise typer.Exit(result.exit_code)
