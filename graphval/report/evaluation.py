"""Evaluations and comparisons in the terminal. Every table fits 80 columns."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd
from rich.table import Table

from graphval.evaluation.comparison import Comparison
from graphval.evaluation.metrics import METRICS, TITLES
from graphval.evaluation.result import Evaluation
from graphval.evaluation.runner import BASELINE, WITHOUT_INFERENCE
from graphval.network.classes import as_text
from graphval.report.terminal import say, show, table_of

_MOST_CLASSES = 20
_MOST_NAMES = 4


def print_evaluation(result: Evaluation) -> None:
    about = "each class against the rest" if result.positive is None else f"class {as_text(result.positive)}"
    say(f"Evaluation of {result.classifier} on {result.network.labelled.sum():,} labelled nodes")
    say(f"Figures are means over trials. AUC and average precision: {about}.")
    for protocol, sweep in result.summary.groupby("protocol", sort=False):
        name = protocol + " (LEAKY)" * (protocol in result.leaky_protocols)
        trials = int(sweep.trials.iloc[0])
        say(f"\n{name}: {trials:,} trial{'s' * (trials > 1)} at each share labelled", "bold")
        if protocol in result.leaky_protocols:
            say("The fit saw classes that were later hidden. Do not rely on these figures.", "red")
        show(_scores(sweep))
        say(f"What {name} leaks:")
        show(_leaks(sweep))
        middle = sweep.iloc[(len(sweep) - 1) // 2]
        say(f"By class, under {name} with {_percent(middle.share)} labelled:")
        show(_by_class(result, middle))
    for note in _notes(result):
        say(note)


def print_comparison(result: Comparison) -> None:
    scores = [
        (result.classifier, result.score),
        (result.against, result.against_score),
        ("most common class", result.baseline_score),
    ]
    say(f"Network cross-validation: {len(result.trials)} folds of {result.trials.tested.sum():,} nodes in all")
    show(table_of(["classifier", TITLES[result.metric]], [[name, f"{score:.4f}"] for name, score in scores]))
    say(result.verdict, "bold")


def _scores(sweep: "pd.DataFrame") -> Table:
    others = [("no inference", WITHOUT_INFERENCE)] * (f"{WITHOUT_INFERENCE}auc" in sweep) + [("baseline", BASELINE)]
    rows = []
    for _, row in sweep.iterrows():
        rows.append([_percent(row.share), *(_number(row[metric], row[f"{metric}_sd"]) for metric in METRICS)])
        rows += [[f" {name}", *(_number(row[prefix + metric]) for metric in METRICS)] for name, prefix in others]
    table = table_of(["labelled", *(TITLES[metric].replace("average ", "average\n") for metric in METRICS)], rows)
    for number, line in enumerate(table.rows):
        line.style = "dim" if number % (len(others) + 1) else None
    return table


def _leaks(sweep: "pd.DataFrame") -> Table:
    heads = ["labelled", "tested\nper trial", "test nodes\ntrained on", "hidden neighbours\ntrained on"]
    rows = [
        [
            _percent(row.share),
            f"{row.tested:,.0f}",
            f"{row.tested_and_trained:.1%}",
            f"{row.hidden_neighbours_trained:.1%}",
            " to ".join(map(str, sorted({row.least_tested, row.most_tested}))),
        ]
        for row in sweep.itertuples()
    ]
    return table_of([*heads, "times each\nnode is tested"], rows)


def _by_class(result: Evaluation, row: "pd.Series") -> Table:
    columns = [(prefix, metric) for metric in ("precision", "recall") for prefix in ("", BASELINE)]
    rows = [
        [name, *(_number(row[f"{prefix}{metric}[{name}]"]) for prefix, metric in columns)]
        for name in map(as_text, result.classes[:_MOST_CLASSES])
    ]
    if (more := len(result.classes) - _MOST_CLASSES) > 0:
        rows.append([f"{more:,} more in --out"])
    return table_of(["class", "precision", "baseline", "recall", "baseline"], rows)


def _notes(result: Evaluation) -> Iterable[str]:
    trials = result.trials
    yield "The baseline predicts the most common class. ± is the standard deviation."
    if "chosen" in trials:
        choices = ", ".join(f"{name} in {count:,}" for name, count in trials.chosen.value_counts().items())
        yield f"Validation chose {choices} of {len(trials):,} trials."
    if unsettled := int((~trials.converged).sum()):
        yield f"Inference did not converge in {unsettled:,} of {len(trials):,} trials."
    by_reason = defaultdict(list)
    for entry in result.undefined:
        by_reason[entry["reason"]].append(f"{entry['metric']} in {entry['trials']:,}")
    for reason, metrics in by_reason.items():
        more = f", and {len(metrics) - _MOST_NAMES:,} more metrics" * (len(metrics) > _MOST_NAMES)
        yield (
            f"Undefined, and left out of the means, because {reason}: "
            f"{', '.join(metrics[:_MOST_NAMES])} of {len(trials):,} trials{more}."
        )


def _number(value: float, deviation: float | None = None) -> str:
    if pd.isna(value):
        return "undefined"
    return f"{value:.3f}" + ("" if pd.isna(deviation) else f" ±{deviation:.2f}")


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"
