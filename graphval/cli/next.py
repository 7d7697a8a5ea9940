"""`graphval next`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions
from graphval.predict.choosing.settings import Choosing


def next(
    task: TaskOptions,
    settings: Choosing,
    connection: ConnectionOptions,
    out: Annotated[Path | None, typer.Option(metavar="SHEET", help="Save them as a sheet to fill in and load.")] = None,
    as_json: AsJson = False,
) -> None:
    """Whom to label next: nodes that are uncertain, central and spread out. None need be labelled yet."""
    from graphval.report.explanation import show_next
    from graphval.workflows.labelling import next_for_task

    where = task.task()
    with connection.open() as db:
        emit(next_for_task(db, where, settings, out), as_json, show_next)
