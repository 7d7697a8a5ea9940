"""What every method of bounding is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.evidence import biased_labels, disproof
from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import new_id
from graphval.bounds.assumption.check import Check, check_assumption
from graphval.bounds.assumption.giveaways import giveaways, is_named, objection_to
from graphval.bounds.losses import Flagging
from graphval.bounds.statements import Statement
from graphval.bounds.wording import Facts, standout
from graphval.classifiers.protocol import Classifier, Prediction
from graphval.network.classes import as_text
from graphval.network.snapshot import Network
from graphval.network.task import as_tuple
from graphval.predict.classify import flags_of
from graphval.predict.context import Context
from graphval.predict.settings import Settings
from graphval.predict.sources import Learning, Predicted, Source


@dataclass(frozen=True, eq=False)
class Problem:
    network: Network
    settings: Settings
    context: Context
    source: Source
    flagging: Flagging | None
    run_id: str = field(default_factory=new_id)

    @property
    def classifier(self) -> Classifier:
        """For the methods that must fit it themselves, with some labels hidden."""
        if not isinstance(self.source, Learning):
            raise InputError(
                "The holdout and the worst likely assignment fit a classifier with some labels hidden, and this run "
                "fits none. Leave out --method, and the options that belong to those two."
            )
        return self.source.classifier

    @property
    def subset_options(self) -> list[str]:
        settings = self.settings
        given: dict[str, object] = {
            "--positive": self.flagging,
            "--accept-at": settings.accept_at,
            "--sets": settings.sets,
        }
        given |= {"--by": self.network.groups, "--per-class": settings.per_class or None}
        return [flag for flag, value in given.items() if value is not None]

    def flags(self, prediction: Prediction) -> Mask | None:
        return flags_of(self.network, prediction, self.flagging, self.settings.seed)

    @cached_property
    def check(self) -> Check:
        return check_assumption(self.network, self.settings.seed, self.settings.sampler, self.context.format)

    @cached_property
    def giveaways(self) -> list[str]:
        """graphval's classifiers have no part in another tool's predictions, and older releases did not look."""
        if self.network.supplied is not None or self.context.format < 3:
            return []
        vouched = as_tuple(self.settings.not_a_leak)
        return [name for name in giveaways(self.network) if not any(is_named(name, each) for each in vouched)]


class Checked(NamedTuple):
    """The random sample behind a bound, for estimates. Classes are positions in the network's list, or -1."""

    nodes: Ints  # -1 for one that has been deleted
    weights: Floats  # how many nodes each stands for
    predicted: Ints  # without its class having been seen
    truth: Ints


@dataclass(frozen=True, kw_only=True, eq=False)
class Bounded:
    """Predictions, and the statements that hold for them."""

    statements: list[Statement]
    predicted: Predicted
    flags: Mask | None = None  # if they are not those that follow from the predictions
    accepted: Mask | None = None
    sets: Mask | None = None  # [node, class]
    checked: Checked | None = None
    said: Ints | None = None  # each node's class as people gave it, in any audit or as a verdict; or -1
    estimates: Mapping[str, float] | None = None  # likely totals by statement, if `checked` cannot give them
    audit: Audit | None = None  # if following it has changed it
    detail: dict[str, Any]  # the method's own counts
    estimated_error_rate: float | None = None
    warnings: list[str] = field(default_factory=list)
    objection: str | None = None  # why the statements are no guarantee
    check: Check | None = None  # if the method has added a test of its own to the problem's
    held_out: Mask | None = None
    written_off: frozenset[int] = frozenset()  # cohorts that count as all wrong

    @property
    def prediction(self) -> Prediction:
        return self.predicted.prediction


class Method(ABC):
    name: ClassVar[str]
    subsets: ClassVar[bool] = True  # whether it bounds parts of the predictions, such as the flagged ones
    rests_on_labels: ClassVar[bool] = True  # on their being a random sample

    def own_options(self, settings: Settings) -> list[str]:
        """The options given that no other method has. They select this one."""
        return []

    def tests_the_labels(self, problem: Problem) -> bool:
        """Whether the result should say if the labels look like a random sample."""
        return True

    def delta(self, problem: Problem) -> float:
        return problem.settings.delta / problem.settings.spread_over

    @abstractmethod
    def suits(self, problem: Problem) -> tuple[bool, str | None]:
        """Whether `auto` takes this method, and why or why not. It reads sizes and settings, and never a class."""

    @abstractmethod
    def basis(self, problem: Problem) -> str:
        """What a guarantee would rest on: `assumed`, `declared` or `audit`."""

    @abstractmethod
    def assumption(self, problem: Problem) -> str:
        """The end of the sentence "..., provided that"."""

    @abstractmethod
    def bound(self, problem: Problem) -> Bounded: ...

    @abstractmethod
    def explain(self, facts: Facts) -> str:
        """Where a result's number comes from."""


_ASSUMPTIONS = {
    "uniform": "the labelled nodes were chosen uniformly at random",
    "cohorts": "the labelled nodes were chosen at random within each cohort",
    "probabilities": "each node was left unlabelled independently, with its stated probability",
    "sampler": "the labelled nodes were chosen as the given sampler chooses them",
}
_SCOPE = ", and the scope and the classes known outside it were settled without regard to that choice"

ONLY_POSITIVES = "Only one class was recorded, so the labels say nothing about how many predictions are wrong."


class Sampled(Method):
    """A method that takes the labelled nodes to be a random sample."""

    def assumption(self, problem: Problem) -> str:
        design = problem.network.design
        return _ASSUMPTIONS["sampler" if problem.settings.sampler else design.kind] + _SCOPE * (not design.scope.all())

    def basis(self, problem: Problem) -> str:
        settings = problem.settings
        declared = settings.labels or settings.sampler or settings.declared_after
        return "declared" if declared or problem.network.design.kind != "uniform" else "assumed"

    def suspicion(self, check: Check) -> str:
        """What to say when the check objects."""
        return f"The labelled nodes do not look like a random sample. {standout(asdict(check))}"

    def objection(self, problem: Problem, check: Check | None = None) -> str | None:
        """Why the labels cannot be taken for a random sample."""
        network, settings, audit = problem.network, problem.settings, problem.context.audit
        if problem.context.objection is not None:
            return problem.context.objection
        if settings.positives_only:
            return ONLY_POSITIVES
        if settings.labels == "chosen":
            return "The labelled nodes were chosen, so a score on them says nothing about the others."
        if network._comes_later:
            return "The unlabelled nodes are later than the labelled ones, which so are no random sample of them."
        if len(shown := np.unique(network.codes[network.labelled])) == 1:
            return (
                f"Every labelled node has the one class `{as_text(network.classes[shown[0]])}`, as when only that "
                "class is recorded, so they say nothing about the others."
            )
        if (
            audit is not None
            and (found := disproof(audit))
            and found.undoes_labels(settings.declared_after, network.fingerprint)
        ):
            return found.reason
        if problem.giveaways:
            return objection_to(problem.giveaways)
        if (check := check or problem.check).objects:
            return self.suspicion(check)
        if audit is not None and (count := biased_labels(audit, network)):
            return (
                f"{count:,} labelled nodes come from audit {audit.audit_id}. Only a fixed audit that is unstratified, "
                "fully answered and under the uniform design leaves the labels a random sample. --method audit rests "
                "on the audit instead."
            )
        return None
