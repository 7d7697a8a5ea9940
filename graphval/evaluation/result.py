"""The result of an evaluation: a row per trial, and a summary per protocol and share."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphval.base.errors import InputError, require_choice
from graphval.base.notebook import card
from graphval.evaluation.figure import figure, save_figure
from graphval.evaluation.metrics import METRICS
from graphval.evaluation.runner import BASELINE, WITHOUT_INFERENCE, TestedNodes
from graphval.evaluation.within import LEAKY
from graphval.network.classes import Class, Classes, as_text, values_of
from graphval.network.snapshot import Network

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EVENNESS = ["least_tested", "most_tested", "unevenness"]
_NAMING = ("classifier", "protocol", "share")
_LEAKS = ["tested_and_trained", "hidden_neighbours_trained"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Evaluation:
    """In both tables an undefined metric is NaN, and `undefined` says why."""

    kind = "evaluate"

    run_id: str
    network: Network
    settings: dict[str, Any]
    classes: Classes
    positive: Class | None  # the class of AUC and average precision; None where they average over the classes
    trials: "pd.DataFrame"
    summary: "pd.DataFrame"  # means over the trials, and standard deviations in the columns that end in _sd
    undefined: list[dict[str, Any]]  # metric, reason, and in how many trials
    _tested: list[TestedNodes]  # for each row of `trials`
    _scored: Network  # `network`, joined with the one that was trained on if that is another

    @property
    def classifier(self) -> str:
        return str(self.settings["classifier"])

    @property
    def seed(self) -> int:
        return int(self.settings["seed"])

    @property
    def fingerprint(self) -> str:
        return self.network.fingerprint

    @property
    def leaky_protocols(self) -> list[str]:
        return list(self.summary.protocol[self.summary.leaky].unique())

    def __repr__(self) -> str:
        protocols = (name + " (leaky)" * (name in self.leaky_protocols) for name in self.settings["protocol"])
        return f"<Evaluation of {self.classifier} in {len(self.trials):,} trials: {', '.join(protocols)}>"

    def _repr_html_(self) -> str:
        shown = [name for name in (*_NAMING, "leaky", *METRICS, "baseline_accuracy") if name in self.summary]
        leaky = self.leaky_protocols and f"Do not rely on these, which leak: {', '.join(self.leaky_protocols)}."
        return card(
            f"Scores of {self.classifier}, which are no guarantee.", [leaky or None], {"Means": self.summary[shown]}
        )

    @cached_property
    def per_class(self) -> "pd.DataFrame":
        """Each class's mean `precision` and `recall`, for each row of `summary`."""
        named = self.summary[[name for name in _NAMING if name in self.summary]]
        parts = (
            named.assign(
                **{"class": value}
                | {what: self.summary[f"{what}[{as_text(value)}]"] for what in ("precision", "recall")}
            )
            for value in self.classes
        )
        return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A row for each test node of each trial, by key: its `true` class, and what was `predicted` without it."""
        network, parts = self._scored, []
        named = self.trials[[name for name in (*_NAMING, "trial") if name in self.trials]].to_dict("records")
        for names, tested in zip(named, self._tested, strict=True):
            nodes = np.flatnonzero(np.unpackbits(tested.packed))
            classes = {"true": network.codes[nodes], "predicted": tested.predicted}
            columns = names | {name: values_of(codes, network.classes) for name, codes in classes.items()}
            keys = self.network.keys[nodes - (len(network) - len(self.network))]
            parts.append(
                pd.DataFrame(
                    columns | {"confidence": tested.confidence.astype(float).round(3)}, pd.Index(keys, name="key")
                )
            )
        return pd.concat(parts).infer_objects()

    def to_dict(self) -> dict[str, Any]:
        names = ("run_id", "kind", "classifier", "seed", "fingerprint", "settings", "positive", "leaky_protocols")
        return {name: getattr(self, name) for name in names} | {
            "classes": list(self.classes),
            "summary": records(self.summary),
            "trials": records(self.trials),
            "undefined": self.undefined,
        }

    def plot(self, path: str | Path | None = None, metric: str = "auc") -> "Figure":
        """Draw `metric` over the share labelled, a panel per protocol. With `path`, also save it as PNG, SVG or PDF."""
        require_choice("--metric", metric, METRICS)
        drawing = figure(self.summary, "chosen by validation" if "chosen" in self.trials else self.classifier, metric)
        if path is not None:
            save_figure(drawing, Path(path), metric)
        return drawing


def side_by_side(evaluations: list[Evaluation]) -> Evaluation:
    """Evaluations of several classifiers on the same trials, as one."""
    if not evaluations:
        raise InputError("The list of classifiers is empty. Give at least one.")
    names = [each.classifier for each in evaluations]
    names = [f"{name} ({at + 1})" if names.count(name) > 1 else name for at, name in enumerate(names)]

    def joined(table: str) -> "pd.DataFrame":
        tables = {name: getattr(each, table) for name, each in zip(names, evaluations, strict=True)}
        return pd.concat(tables, names=["classifier"]).reset_index("classifier").reset_index(drop=True)

    return replace(
        evaluations[0],
        settings=evaluations[0].settings | {"classifier": ", ".join(names)},
        trials=joined("trials"),
        summary=joined("summary"),
        undefined=[
            row | {"classifier": name} for name, each in zip(names, evaluations, strict=True) for row in each.undefined
        ],
        _tested=[tested for each in evaluations for tested in each._tested],
    )


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """The rows as plain values, with None for NaN."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))


def tabulate(rows: list[dict[str, Any]]) -> tuple["pd.DataFrame", "pd.DataFrame", list[dict[str, Any]]]:
    """The trials, their summary and the undefined metrics, from the runner's rows."""
    reasons = Counter(pair for row in rows for pair in row["undefined"].items())
    undefined = [{"metric": metric, "reason": reason, "trials": count} for (metric, reason), count in reasons.items()]
    trials = pd.DataFrame([row | {"undefined": _own_reasons(row["undefined"])} for row in rows])
    if trials["name"].isna().all():
        trials = trials.drop(columns="name")
    leaked = (trials[_LEAKS] > 0).any(axis=1).groupby(trials.protocol).transform("any")
    trials.insert(1, "leaky", leaked | trials.protocol.isin(LEAKY))
    sweeps = trials.groupby(["protocol", "leaky", "share"], sort=False)
    return trials, pd.DataFrame([_summary(*sweep, trials=part) for sweep, part in sweeps]), undefined


def _own_reasons(reasons: dict[str, str]) -> str:
    others = (BASELINE, WITHOUT_INFERENCE)
    return "; ".join(f"{metric}: {reason}" for metric, reason in reasons.items() if not metric.startswith(others))


def _summary(protocol: str, leaky: bool, share: float, *, trials: "pd.DataFrame") -> dict[str, Any]:
    """Each mean is over the trials in which its metric is defined."""
    numbers = trials.drop(columns=["share", "trial", "leaky", *_EVENNESS]).select_dtypes(["number", "bool"])
    values = np.ma.masked_invalid(numbers.to_numpy(np.float64))
    # Periods differ widely in size, and a year of three nodes must not count as much as a year of thousands.
    weights = trials.tested.to_numpy(np.float64) if protocol == "temporal" else np.ones(len(trials))
    means: Any = np.ma.average(values, axis=0, weights=weights)
    counts = np.ma.masked_less(values.count(axis=0), 2)
    deviations: Any = np.ma.sqrt(np.ma.average((values - means) ** 2, axis=0, weights=weights) * counts / (counts - 1))
    spread = {prefix + metric for prefix in ("", BASELINE, WITHOUT_INFERENCE) for metric in METRICS}
    return {
        "protocol": protocol,
        "leaky": bool(leaky),
        "share": share,
        "trials": len(trials),
        **dict(zip(numbers, means.filled(np.nan), strict=True)),
        **trials[["trained", "shown", "tested"]].mean(),
        **{f"{name}_sd": sd for name, sd in zip(numbers, deviations.filled(np.nan), strict=True) if name in spread},
        **{name: trials[name].iloc[0] for name in _EVENNESS},
    }
