"""The result of comparing two classifiers, and its verdict in words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from graphval.base.notebook import card
from graphval.evaluation.metrics import TITLES
from graphval.evaluation.result import records
from graphval.network.snapshot import Network

_KEYS = (
    *("run_id", "kind", "classifier", "against", "metric", "share", "level", "seed", "fingerprint", "settings"),
    *("score", "against_score", "baseline_score", "difference", "p_value", "significant", "better", "verdict"),
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Comparison:
    """`difference` is `score` less `against_score`, and `interval` holds it with confidence 1 - `level`."""

    kind = "compare"

    run_id: str
    network: Network
    settings: dict[str, Any]
    classifier: str
    against: str
    metric: str
    share: float
    level: float
    seed: int
    score: float
    against_score: float
    baseline_score: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    trials: "pd.DataFrame"  # a row per fold

    @property
    def fingerprint(self) -> str:
        return self.network.fingerprint

    @property
    def significant(self) -> bool:
        return self.p_value < self.level

    @property
    def better(self) -> str | None:
        """The name of the better classifier, or None if no difference was shown."""
        if not self.significant:
            return None
        return self.classifier if (self.difference > 0) != (self.metric == "log_loss") else self.against

    @property
    def verdict(self) -> str:
        names, (low, high) = [self.classifier, self.against], self.interval
        difference = self.difference
        if self.better == self.against:
            names, difference, low, high = names[::-1], -difference, -high, -low
        way = "lower" if difference < 0 else "higher"
        size = (
            f"the {TITLES[self.metric]} of {names[0]} is {abs(difference):.4f} {way} "
            f"(difference {low:+.4f} to {high:+.4f} at {100 * (1 - self.level):g}% confidence, p = {self.p_value:.2g})"
        )
        labelled = f"with {100 * self.share:g}% labelled"
        if "audit" in self.settings:
            labelled = f"on the {self.trials.tested.sum():,} answers of audit {self.settings['audit']}"
        if self.significant:
            return f"{names[0]} is better than {names[1]} {labelled}: {size}."
        return f"No difference is shown between {names[0]} and {names[1]} {labelled}: {size}, which could be chance."

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"

    def _repr_html_(self) -> str:
        return card(self.verdict, tables={"Trials": self.trials})

    def to_dict(self) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in _KEYS}
        return plain | {"interval": list(self.interval), "trials": records(self.trials)}
