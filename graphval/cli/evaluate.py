"""`graphval evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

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

_PROTOCOLS = (
    "balanced (default), k-fold, random, overlapping, fixed-train, temporal, between, or the leaky "
    "unlabel-test-all and unlabel-test-heldout. Repeatable."
)
_USES = "For between: what this network's shown classes are for. inference (default), training or validation."


def _protocol(text: str, *flags: str, **settings: Any) -> Any:
    return in_panel("Protocol", text, *flags, **settings)


def evaluate(
    task: TaskOptions,
    connection: ConnectionOptions,
    model: ModelOptions,
    classifier: ClassifierName = "auto",
    positive: Positive = None,
    protocol: Annotated[list[str] | None, _protocol(_PROTOCOLS)] = None,
    share: Annotated[list[float] | None, _protocol("A share labelled. Repeatable. Default: 0.1 to 0.9.")] = None,
    trials: Annotated[int, _protocol("Trials at each share, which is also the number of folds. Default: 10.")] = 10,
    period: Annotated[str, _protocol("For temporal: year (default), month, '2 weeks' and so on.")] = "year",
    train_on: Annotated[Path | None, _protocol("For between: the task to train on.", metavar="TASK.toml")] = None,
    use_shown: Annotated[str, _protocol(_USES)] = "inference",
    candidate: Annotated[list[str] | None, _protocol("A classifier that validation may choose. Repeatable.")] = None,
    split: Annotated[
        list[str] | None, _protocol("A node property that holds your own split. Repeatable.", metavar="PROPERTY")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a table with a row per trial.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves as PNG, SVG or PDF.")] = None,
    metric: Annotated[str, typer.Option(help="To plot: auc, accuracy, average_precision, macro_f1, log_loss.")] = "auc",
    scheduler: Scheduler = None,
    seed: Seed = 0,
    write: Write = False,
    as_json: AsJson = False,
) -> None:
    """Score a classifier by hiding known classes, and account for what each protocol leaks."""
    import pandas as pd

    from graphval.evaluation.evaluate import evaluate as run
    from graphval.evaluation.figure import check_figure
    from graphval.files.writing import check_writable, write_table
    from graphval.network.task_file import read_task
    from graphval.report.evaluation import print_evaluation
    from graphval.store.read.crossing import require_unlinked

    test_task, training_task, options = task.task(), read_task(train_on) if train_on else None, model.keywords()
    if out:
        check_writable(out)
    if plot:
        check_figure(plot, metric)
    with connection.connect() as db:
        if training_task:
            require_unlinked(db._connection, training_task, test_task)
        network = db.snapshot(test_task)
        roles = {name: db.node_values(test_task, network, name).to_numpy(object) for name in split or ()}
        result = run(
            network,
            classifier,
            protocol=protocol,
            shares=share,
            trials=trials,
            positive=positive,
            period=period,
            train_on=db.snapshot(training_task) if training_task else None,
            use_shown=use_shown,
            candidates=candidate or (),
            split=pd.DataFrame(roles, index=pd.Index(network.keys, name="key")) if roles else None,
            seed=seed,
            scheduler=scheduler,
            **options,
        )
        if as_json:
            print(json.dumps(result.to_dict(), allow_nan=False))
        else:
            print_evaluation(result)
        if out:
            write_table(result.trials, out)
        if plot:
            result.plot(plot, metric)
        if write:
            db.write(result)
            if not as_json:
                print(f"Stored as run {result.run_id}.")
