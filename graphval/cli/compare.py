"""`graphval compare`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import InputError
from graphval.cli import options as shared
from graphval.cli.options import in_panel
from graphval.cli.output import check_outputs, deliver_scores
from graphval.cli.task_options import TaskOptions
from graphval.predict.settings import Tuning, pairs


def compare(
    task: TaskOptions,
    connection: shared.ConnectionOptions,
    model: Tuning,
    against: Annotated[
        str | None, in_panel("Classifier", "The other classifier, without the options above. Default: --predictions.")
    ] = None,
    against_parameter: Annotated[
        list[str] | None,
        in_panel("Classifier", "A parameter of the other classifier. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    classifier: shared.ClassifierName = "auto",
    positive: shared.Positive = None,
    on_answers: Annotated[
        bool, typer.Option("--on-answers", help="Score on the answers of the task's audit, not on the labels.")
    ] = False,
    positives_only: Annotated[
        bool, typer.Option("--positives-only", help="Only --positive was recorded. It implies --on-answers.")
    ] = False,
    metric: Annotated[str, typer.Option(help="accuracy, auc, average_precision, macro_f1 or log_loss.")] = "accuracy",
    share: Annotated[float, typer.Option(help="The share of the labelled nodes that each fold is shown.")] = 0.5,
    folds: Annotated[int, typer.Option(help="How many disjoint test folds.")] = 10,
    level: Annotated[float, typer.Option(help="The chance allowed of claiming a difference that is not there.")] = 0.05,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a table with a row per fold.")] = None,
    scheduler: shared.Scheduler = None,
    seed: shared.Seed = 0,
    write: shared.Write = False,
    as_json: shared.AsJson = False,
) -> None:
    """Say whether one classifier is really better than another, on the labels or on an audit's answers."""
    from graphval.evaluation.compare import compare as run
    from graphval.report.evaluation import print_comparison

    where, options = task.task(), model.tuning()
    against_parameters = pairs("--against-parameter", against_parameter)
    check_outputs(out)
    with connection.connect() as db:
        audit = db.closed_audit(where) if on_answers or positives_only else None
        if on_answers and audit is None:
            raise InputError("--on-answers needs an answered audit of this task. `graphval audit start` makes one.")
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
            audit=audit,
            positives_only=positives_only,
            seed=seed,
            scheduler=scheduler,
            **options,
        )
        deliver_scores(result, print_comparison, out, db if write else None, as_json)
