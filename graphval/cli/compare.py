"""`graphval compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from graphval.cli.options import (
    AsJson,
    ClassifierName,
    ConnectionOptions,
    ModelOptions,
    Positive,
    Scheduler,
    Seed,
    Write,
    in_panel,
)
from graphval.cli.task_options import TaskOptions


def compare(
    task: TaskOptions,
    connection: ConnectionOptions,
    model: ModelOptions,
    against: Annotated[str, in_panel("Classifier", "The other classifier. The options above do not apply to it.")],
    against_parameter: Annotated[
        list[str] | None,
        in_panel("Classifier", "A parameter of the other classifier. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    classifier: ClassifierName = "auto",
    positive: Positive = None,
    metric: Annotated[str, typer.Option(help="accuracy, auc, average_precision, macro_f1 or log_loss.")] = "accuracy",
    share: Annotated[float, typer.Option(help="The share of the labelled nodes that each fold is shown.")] = 0.5,
    folds: Annotated[int, typer.Option(help="How many disjoint test folds.")] = 10,
    level: Annotated[float, typer.Option(help="The chance allowed of claiming a difference that is not there.")] = 0.05,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a table with a row per fold.")] = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    write: Write = False,
    as_json: AsJson = False,
) -> None:
    """Say whether one classifier is really better than another, by network cross-validation."""
    from graphval.evaluation.compare import compare as run
    from graphval.files.writing import check_writable, write_table
    from graphval.report.evaluation import print_comparison

    where, options = task.task(), model.keywords()
    against_parameters = ModelOptions(parameter=against_parameter).keywords()["parameters"]
    if out:
        check_writable(out)
    with connection.connect() as db:
        result = run(
            db.snapshot(where),
            classifier,
            against=against,
            against_parameters=against_parameters,
            metric=metric,
            share=share,
            folds=folds,
            level=level,
            positive=positive,
            seed=seed,
            scheduler=scheduler,
            **options,
        )
        if as_json:
            print(json.dumps(result.to_dict(), allow_nan=False))
        else:
            print_comparison(result)
        if out:
            write_table(result.trials, out)
        if write:
            db.write(result)
            if not as_json:
                print(f"Stored as run {result.run_id}.")
