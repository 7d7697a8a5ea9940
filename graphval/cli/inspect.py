"""`graphval inspect`."""

from graphval.cli.options import AsJson, ConnectionOptions, Seed
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions


def inspect(task: TaskOptions, connection: ConnectionOptions, seed: Seed = 0, as_json: AsJson = False) -> None:
    """See what a task's network is like and what would go wrong. With no task, list the likely ones."""
    from graphval.report.inspection import show_inspection, show_survey

    where = task.task() if task.given.keys() - {"node_label", "key"} else None
    with connection.connect() as db:
        emit(db.inspect(where, seed=seed), as_json, show_inspection if where else show_survey)
