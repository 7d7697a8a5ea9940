"""`graphval explain`."""

from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions


def explain(
    node: Annotated[str, typer.Argument(metavar="KEY", help="The key of a predicted node.")],
    task: TaskOptions,
    connection: ConnectionOptions,
    run: Annotated[
        str | None, typer.Option(metavar="ID", help="The run. Default: the task's latest stored predictions.")
    ] = None,
    browser_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Browser's address. Default: the usual one for the server.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Why this prediction: the features and linked nodes that moved it. The run's own links and features count."""
    from graphval.report.explanation import show_explanation
    from graphval.workflows import explaining

    if not run:
        task.task()  # which says what is missing
    with connection.open() as db:
        found = explaining.explain_stored(db, node, run, task.naming(), browser_url)
    emit(found.to_dict(), as_json, show_explanation)
