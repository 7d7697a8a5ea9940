"""`graphval doubts`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions
from graphval.predict.doubting.settings import Doubting


def doubts(
    task: TaskOptions,
    settings: Doubting,
    connection: ConnectionOptions,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the whole list as a table.")] = None,
    as_json: AsJson = False,
) -> None:
    """Stored labels that are probably wrong, each judged by a model that did not see it."""
    from graphval.report.doubts import show_doubts
    from graphval.workflows.doubting import doubts_for_task

    where = task.task()
    with connection.open() as db:
        emit(doubts_for_task(db, where, settings, out), as_json, show_doubts)
