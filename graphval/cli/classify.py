"""`graphval classify`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.base.errors import InputError
from graphval.cli import options as shared
from graphval.cli.output import check_outputs, deliver
from graphval.cli.task_options import TaskOptions


def classify(
    task: TaskOptions,
    model: shared.ModelOptions,
    connection: shared.ConnectionOptions,
    classifier: shared.ClassifierName = "auto",
    seed: shared.Seed = 0,
    positive: shared.Positive = None,
    top: shared.Top = None,
    train_on: Annotated[
        Path | None, typer.Option(metavar="TASK.toml", help="Fit on this other, unlinked network.")
    ] = None,
    in_database: Annotated[
        bool, typer.Option("--in-database", help="With --write: leave the links in Neo4j, and aggregate in Cypher.")
    ] = False,
    write: shared.Write = False,
    add_labels: shared.AddLabels = False,
    out: shared.Out = None,
    as_json: shared.AsJson = False,
) -> None:
    """Predict the unknown classes, with no bound on the errors."""
    from graphval.network.task_file import read_task

    if in_database and train_on is not None:
        raise InputError("--in-database learns from the task's own nodes, so it cannot use --train-on. Leave one out.")
    where, training = task.task(), None if train_on is None else read_task(train_on)
    check_outputs(out, write, add_labels=add_labels)
    settings: dict[str, Any] = {
        "classifier": classifier,
        "seed": seed,
        "positive": positive,
        "top": top,
        **model.keywords(),
    }
    with connection.connect() as db:
        from graphval.workflows.in_database import classify_in_database
        from graphval.workflows.pipeline import classify_task

        if in_database:
            outcome = classify_in_database(db._connection, where, **settings, write=write, add_labels=add_labels)
        else:
            outcome = classify_task(db._connection, where, settings, training, write=write, add_labels=add_labels)
    deliver(outcome, out, as_json)
