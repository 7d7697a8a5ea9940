"""`graphval classify`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import InputError
from graphval.cli import options as shared
from graphval.cli.help import HelpAll
from graphval.cli.output import check_outputs, deliver
from graphval.cli.task_options import TaskOptions
from graphval.predict.settings import Predicting
from graphval.store.write.options import Writing


def classify(
    task: TaskOptions,
    settings: Predicting,
    writing: Writing,
    connection: shared.ConnectionOptions,
    train_on: Annotated[
        Path | None, typer.Option(metavar="TASK.toml", help="Fit on this other, unlinked network.")
    ] = None,
    in_database: Annotated[
        bool, typer.Option("--in-database", help="With --write: leave the links in Neo4j, and aggregate in Cypher.")
    ] = False,
    out: shared.Out = None,
    as_json: shared.AsJson = False,
    help_all: HelpAll = False,
) -> None:
    """Predict the unknown classes, with no bound on the errors."""
    from graphval.network.task_file import read_task

    if in_database and train_on is not None:
        raise InputError("--in-database learns from the task's own nodes, so it cannot use --train-on. Leave one out.")
    where, training = task.task(), None if train_on is None else read_task(train_on)
    writing.require_write()
    check_outputs(out)
    with connection.open() as db:
        from graphval.workflows.in_database import classify_in_database
        from graphval.workflows.pipeline import classify_task

        if in_database:
            result, facts = classify_in_database(db, where, settings, writing)
        else:
            result, facts = classify_task(db, where, settings, training, writing)
        deliver(db, result, facts, out, as_json)
