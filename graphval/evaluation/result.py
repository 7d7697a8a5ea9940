"""The result of an evaluation: a row per trial, and a summary per protocol and share."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphval.evaluation.figure import save_figure
from graphval.evaluation.metrics import METRICS
from graphval.evaluation.runner import BASELINE, WITHOUT_INFERENCE
from graphval.evaluation.within import LEAKY
from graphval.network.classes import Class, Classes
from graphval.network.snapshot import Network

_EVENNESS = ["least_tested", "most_tested", "unevenness"]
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

    def to_dict(self) -> dict[str, Any]:
        names = ("run_id", "kind", "classifier", "seed", "fingerprint", "settings", "positive", "leaky_protocols")
        return {name: getattr(self, name) for name in names} | {
            "classes": list(self.classes),
            "summary": records(self.summary),
            "trials": records(self.trials),
            "undefined": self.undefined,
        }

    def plot(self, path: str | Path, metric: str = "auc") -> None:
        """Draw `metric` over the share labelled, a panel per protocol, as PNG, SVG or PDF."""
        name = "chosen by validation" if "chosen" in self.trials else self.classifier
        save_figure(self.summary, name, Path(path), metric)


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
