"""`graphval inspect`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import InputError
from graphval.cli.options import AsJson, ConnectionOptions, Seed
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions
from graphval.network.task import Task


def inspect(
    task: TaskOptions,
    connection: ConnectionOptions,
    seed: Seed = 0,
    out: Annotated[Path | None, typer.Option(help="Save the task, with what is proposed, for --config.")] = None,
    as_json: AsJson = False,
) -> None:
    """See what a task's network is like, what it could use, and what would go wrong. With no task, see the schema."""
    from graphval.network.task_file import write_task
    from graphval.report.inspection import show_inspection, show_survey
    from graphval.workflows.inspection import inspect_database

    where = task.task() if task.given.keys() - {"node_label", "key"} else None
    with connection.connect() as db:
        facts = db.inspect(where, seed=seed) if where else inspect_database(db._connection, seed, task.node_label)
    if out is not None:
        if "proposal" not in facts:
            raise InputError(
                "--out saves a task, so it needs --node-label and --target. `graphval inspect` lists them."
            )
        write_task(Task(**facts["proposal"]), out)
        facts |= {"saved": str(out), "advice": None, "next": shlex.join(["graphval", "inspect", "--config", str(out)])}
    emit(facts, as_json, show_inspection if where else show_survey)
