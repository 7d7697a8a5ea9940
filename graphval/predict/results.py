"""What `classify` and `validate` return."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from graphval.audits.audit import Audit
from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import new_id
from graphval.base.notebook import card
from graphval.base.notices import warning_facts
from graphval.bounds.wording import headline
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import Class
from graphval.network.snapshot import Network
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.outputs import SHOWN, Output, Run
from graphval.predict.trained import Trained, examples_of, kinds_of, labels_of


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Classification:
    """Predictions for the working nodes. The keys of `to_dict`, which `--json` prints, are attributes."""

    kind: ClassVar[str] = "classify"

    run_id: str = field(default_factory=new_id)
    started_at: str
    classifier: str
    model: str | None  # what was fitted or chosen
    fitted_at: str | None = None  # None where graphval fitted nothing
    learned_forward: bool = False  # whether each example saw only what came before it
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
    scores_only: bool  # whether the scores only rank the nodes, and are no probabilities
    warnings: list[str]  # each is a Notice, which also has a `code`
    settings: dict[str, Any]
    network: Network
    _prediction: Prediction
    _flags: Mask | None
    _fitted: Fitted | None  # None if the links stayed in the database
    _accepted: Mask | None = None
    _sets: Mask | None = None
    _answers: Ints | None = None
    _calibrated: Floats | None = None

    def __post_init__(self) -> None:
        if self.fitted_at is None and self._fitted is not None:
            object.__setattr__(self, "fitted_at", self.started_at)

    @cached_property
    def _trained(self) -> Trained | None:
        """The model behind these predictions, as a value."""
        if (fitted := self._fitted) is None or fitted.reused is not None:
            return None if fitted is None else fitted.reused
        examples = fitted.view if fitted.examples is None else fitted.examples
        return Trained(
            model=fitted.model,
            fixed=(fitted.kept and self._prediction.fixed)
            or fitted.prediction(self.network.classes).fixed
            or fitted.model,
            classifier=self.classifier,
            classes=self.network.classes,
            kinds=kinds_of(self.network),
            settings=self.settings,
            fitted_at=self.started_at,
            fingerprint=self.fingerprint,
            labels=labels_of(self.network),
            examples=examples_of(examples),
            held_out=max(int(self.network.known.sum() - examples.labelled.sum()), 0),
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.run_id}: {headline(self.to_dict())}>"

    def _repr_html_(self) -> str:
        facts = self.to_dict()
        stated = facts if facts.get("guaranteed") else {}
        tables = {"Classes": self.classes, "Each class": stated.get("per_class"), "Groups": stated.get("groups")}
        return card(headline(facts), [facts.get("objection"), *self.warnings], tables | {"Limits": facts.get("limits")})

    def to_dict(self) -> dict[str, Any]:
        shown = (f.name for f in fields(self) if f.name not in ("network", "audit") and not f.name.startswith("_"))
        return {"kind": self.kind} | {name: getattr(self, name) for name in shown} | warning_facts(self.warnings)

    @property
    def warning_codes(self) -> list[str]:
        """The code of each warning, in their order."""
        return warning_facts(self.warnings)["warning_codes"]

    @cached_property
    def predictions(self) -> "pd.DataFrame":
        """A row per working node, indexed by key."""
        index = pd.Index(self.network.keys[self.network.working], name="key")
        table = pd.DataFrame(outputs := self._outputs(SHOWN), index=index).infer_objects()
        # A gap must not turn whole numbers into fractions.
        gaps = (name for name in ("predicted", "answered") if name in table and table[name].dtype.kind == "f")
        return table.assign(**{name: pd.Series(outputs[name], index, object) for name in gaps})

    @cached_property
    def probabilities(self) -> "pd.DataFrame":
        """A row per working node, indexed by key, and a column per class."""
        if self._prediction.stated != "all":
            raise InputError("These predictions are another tool's, which gave no probability for each class.")
        working = self.network.working
        index, columns = pd.Index(self.network.keys[working], name="key"), pd.Index(self.network.classes, name="class")
        return pd.DataFrame(self._prediction.probabilities[working], index=index, columns=columns)

    def _outputs(self, outputs: Iterable[Output]) -> dict[str, Any]:
        """The values of those that this run has."""
        decided = self._flags, self._accepted, self._sets, self._answers, self._calibrated
        run = Run(self.network, self._prediction, *decided, self.to_dict(), self._fitted)
        return {each.name: each.values(run) for each in outputs if each.present(run)}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Validation(Classification):
    """Predictions, at most `max_errors` of which are wrong with probability 1 - `delta`, if `guaranteed`."""

    kind: ClassVar[str] = "validate"

    method: str
    method_reason: str
    delta: float
    statements: list[dict[str, Any]]  # name, value, of, and its share of delta
    max_errors: int
    max_error_rate: float
    estimated_error_rate: float | None
    guaranteed: bool
    basis: str | None  # what the guarantee rests on: assumed, declared or audit
    withdrawn: str | None = None  # why, if evidence from outside this run has taken its guarantee away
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
    limits_as_of: str | None = None  # with --grace: the night on which the limits held in full
    max_false_alarms: int | None = None
    max_misses: int | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    accepted: int | None = None
    max_accepted_errors: int | None = None
    max_sets_missing: int | None = None
    mean_set_size: float | None = None
    groups: list[dict[str, Any]] | None = None  # group, working, max_errors, sampled, estimated_error_rate, thin
    per_class: list[dict[str, Any]] | None = None  # class, predicted, and the four bounds that --positive gives
    confusion: list[dict[str, Any]] | None = None  # estimates: predicted, true, nodes
    max_missed_value: float | None = None
    total_value: float | None = None  # of all the nodes predicted, with --value
    reliability: list[dict[str, Any]] | None = None  # low, high, answers, stated, observed
    audit: Audit | None = None  # to pass to the next run
    _verdicts: list[Any] = field(default_factory=list)  # pairs of a key and a class, for a replay
    _earlier_answers: list[Any] = field(default_factory=list)  # the same
    _followed: Audit | None = None  # that audit, as it was before this run

    @property
    def exit_code(self) -> int:
        return 4 if not self.guaranteed else 0 if self.limits_met else 3
