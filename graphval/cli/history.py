"""`graphval history`."""

from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions


def history(
    node: Annotated[str, typer.Argument(metavar="KEY", help="The key of a node.")],
    task: TaskOptions,
    connection: ConnectionOptions,
    as_json: AsJson = False,
) -> None:
    """What was predicted for one node and when, and what people answered."""
    from graphval.report.scores import show_history
    from graphval.workflows.node_history import node_history

    where = task.task()
    with connection.open() as db:
        emit(node_history(db, where, node), as_json, show_history)
