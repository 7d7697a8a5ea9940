"""`graphval evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.cli import options as shared
from graphval.cli.options import in_panel
from graphval.cli.output import check_outputs, deliver_scores
from graphval.cli.task_options import TaskOptions
from graphval.predict.settings import Tuning

_PROTOCOLS = (
    "balanced (default), k-fold, random, overlapping, fixed-train, temporal, between, or the leaky "
    "unlabel-test-all and unlabel-test-heldout. Repeatable."
)
_USES = "For between: what this network's shown classes are for. inference (default), training or validation."


def _protocol(text: str, *flags: str, **settings: Any) -> Any:
    return in_panel("Protocol", text, *flags, **settings)


def evaluate(
    task: TaskOptions,
    connection: shared.ConnectionOptions,
    model: Tuning,
    classifier: shared.ClassifierName = "auto",
    positive: shared.Positive = None,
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
    scheduler: shared.Scheduler = None,
    seed: shared.Seed = 0,
    write: shared.Write = False,
    as_json: shared.AsJson = False,
) -> None:
    """Score a classifier by hiding known classes, and account for what each protocol leaks."""
    import pandas as pd

    from graphval.evaluation.evaluate import evaluate as run
    from graphval.evaluation.figure import check_figure
    from graphval.network.task_file import read_task
    from graphval.report.evaluation import print_evaluation
    from graphval.store.read.crossing import require_unlinked
    from graphval.workflows.database import Database

    test_task, training_task, options = task.task(), read_task(train_on) if train_on else None, model.tuning()
    check_outputs(out)
    if plot:
        check_figure(plot, metric)
    with connection.open() as opened:
        db = Database(opened)
        if training_task:
            require_unlinked(opened, training_task, test_task)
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
        deliver_scores(result, print_evaluation, out, db if write else None, as_json)
    if plot:
        result.plot(plot, metric)
