"""What an audit is given of a later run, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.ids import moment
from graphval.bounds.losses import Flagging, Loss, class_codes, losses_of
from graphval.bounds.statements import Statement
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import Class
from graphval.network.snapshot import Network

A = TypeVar("A", covariant=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictions:
    """A later run, for an audit to bound. The arrays cover all of the network's nodes."""

    network: Network
    prediction: Prediction
    flagging: Flagging | None
    flags: Mask | None
    accepted: Mask | None = None  # those that a standing audit is to bound
    accept_at: float | None = None
    sets: float | None = None
    per_class: bool = False
    run_id: str
    delta: float  # as `Audit.delta_for` gave it
    now: datetime = field(default_factory=moment)
    drift: float | None = None
    setup: str | None = None  # a digest of the settings that made the predictions
    stored: bool = True  # a run that will not be stored may draw nothing
    coins: Mapping[str, str] = field(default_factory=dict)  # to replay a run: the digests that it recorded

    @property
    def positive(self) -> Class | None:
        return self.network.classes[self.flagging.code] if self.flagging else None

    def losses(self) -> dict[str, Loss]:
        """What the run asks to have bounded."""
        network, code = self.network, self.flagging.code if self.flagging else None
        each = class_codes(network.classes, network.classes) if self.per_class else None
        return losses_of(network.working, self.prediction.codes, self.flags, code, self.accepted, network.groups, each)


@dataclass(frozen=True, kw_only=True, eq=False)
class Followed(Generic[A]):
    audit: A  # the one to go on from
    statements: list[Statement]
    detail: dict[str, Any]
    accepted: Mask | None = None  # if the audit has chosen them
    sets: Mask | None = None
    estimated_error_rate: float | None = None  # of tonight's predictions
    estimates: Mapping[str, float] = field(default_factory=dict)  # by statement, its likely total
    warnings: list[str] = field(default_factory=list)
    objection: str | None = None


class Sampled(NamedTuple):
    """The nodes of an audit's sample, those that have since left the predictions too. Classes are the audit's."""

    keys: Array
    weights: Floats  # one over each node's chance of having been drawn
    predicted: Ints  # when it was asked about, so before its answer could teach the model
    scores: Floats | None  # for the positive class, as last predicted
