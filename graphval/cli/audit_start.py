"""`graphval audit start`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from graphval.audits.standing.options import Starting
from graphval.cli.command import command
from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions


@command
def start(
    run: Annotated[str, typer.Option(help="The run to begin with: its id, or `latest`.")],
    out: Annotated[Path, typer.Option(metavar="SHEET", help="Where to save the sheet to fill in: .csv or .xlsx.")],
    starting: Starting,
    task: TaskOptions,
    connection: ConnectionOptions,
    as_json: AsJson = False,
) -> None:
    """Start a standing audit: a sample now and a few rows a night, for a guarantee that lasts."""
    from graphval.audits.standing.start import start_from
    from graphval.report.audits import show_drawn
    from graphval.workflows.auditing import begin
    from graphval.workflows.drawing import freeze
    from graphval.workflows.history import History
    from graphval.workflows.sheets import require_new_sheet

    require_new_sheet(out)
    with connection.open() as db:
        frozen = freeze(History(db).predicting_run(run, task.naming())["id"])
        facts = begin(db, partial(start_from, starting=starting), frozen, task.shown(), out)
    emit(facts, as_json, partial(show_drawn, sheet=out))
