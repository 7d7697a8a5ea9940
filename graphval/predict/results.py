"""What `classify` and `validate` return."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Mask
from graphval.base.ids import new_id
from graphval.bounds.wording import headline
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import Class, as_text, values_of
from graphval.network.snapshot import Network

if TYPE_CHECKING:
    from graphval.audits.fixed import Audit

_NEIGHBOURS_NAMED = 3


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Classification:
    """Predictions for the working nodes. The keys of `to_dict`, which `--json` prints, are attributes."""

    kind: ClassVar[str] = "classify"

    run_id: str = field(default_factory=new_id)
    started_at: str
    classifier: str
    model: str | None  # what was fitted or chosen
    seed: int
    fingerprint: str
    nodes: int
    links: int
    labelled: int
    working: int
    unreached: int
    converged: bool
    classes: list[dict[str, Any]]  # class, labelled, predicted
    positive: Class | None
    flagged: int | None
    warnings: list[str]
    settings: dict[str, Any]
    network: Network
    _prediction: Prediction
    _flags: Mask | None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.run_id}: {headline(self.to_dict())}>"

    def to_dict(self) -> dict[str, Any]:
        shown = (f.name for f in fields(self) if f.name != "network" and not f.name.startswith("_"))
        return {"kind": self.kind} | {name: getattr(self, name) for name in shown}

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A row per working node, indexed by key."""
        network, prediction, working = self.network, self._prediction, self.network.working
        columns: dict[str, Any] = {
            "predicted": values_of(prediction.codes[working], network.classes),
            "confidence": self._confidence,
            "reached": prediction.reached[working],
        }
        if network.design.cohorts is not None:
            columns["cohort"] = values_of(network.design.cohorts[working], network.design.cohort_names)
        if self._flags is not None and self.positive is not None:
            code = network.classes.index(self.positive)
            columns["probability"] = self._probability
            columns["flagged"] = self._flags[working]
            columns["evidence"] = np.full(self.working, "", dtype=object)
            columns["evidence"][columns["flagged"]] = [
                _evidence(network, int(n), code) for n in np.flatnonzero(self._flags)
            ]
        return pd.DataFrame(columns, index=pd.Index(network.keys[working], name="key")).infer_objects()

    @property
    def _confidence(self) -> Floats:
        return _rounded(self._prediction.confidence[self.network.working])

    @property
    def _probability(self) -> Floats:
        code = self.network.classes.index(self.positive)
        return _rounded(self._prediction.probabilities[self.network.working, code])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(Classification):
    """Predictions, at most `max_errors` of which are wrong with probability 1 - `delta`, if `guaranteed`."""

    kind: ClassVar[str] = "validate"

    method: str
    method_reason: str
    delta: float
    max_errors: int
    max_error_rate: float
    estimated_error_rate: float | None
    guaranteed: bool
    assumption: str
    objection: str | None  # why there is no guarantee
    vacuous: bool
    labels_needed: int | None
    design: str
    cohorts: list[dict[str, Any]]
    check: dict[str, Any]
    detail: dict[str, Any]  # the method's own counts
    limits: list[dict[str, Any]]
    limits_met: bool
    max_false_alarms: int | None = None
    max_misses: int | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    _audit: "Audit | None" = None

    @property
    def exit_code(self) -> int:
        return 4 if not self.guaranteed else 0 if self.limits_met else 3


def _rounded(probabilities: Floats) -> Floats:
    return probabilities.astype(np.float64).round(6)


def _evidence(network: Network, node: int, code: int) -> str:
    """The labelled neighbours with the heaviest links, those of the positive class first."""
    matrix = network.links.matrix
    row = slice(matrix.indptr[node], matrix.indptr[node + 1])
    neighbours, weights = matrix.indices[row], matrix.data[row]
    codes = network.codes[neighbours]
    order = np.lexsort((-weights, codes != code))
    named = neighbours[order[codes[order] >= 0][:_NEIGHBOURS_NAMED]]
    return "; ".join(f"{network.keys[n]} ({as_text(network.classes[network.codes[n]])})" for n in named)
