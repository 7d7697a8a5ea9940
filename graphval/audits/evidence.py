"""What an audit's answers show about other things: the guarantee of the run that it froze, and the stored labels."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from scipy.special import bdtrc

from graphval.audits.answers import Answer, Key
from graphval.audits.audit import Audit
from graphval.base.arrays import Ints
from graphval.base.errors import InputError, some
from graphval.base.ids import now as time_text
from graphval.network.classes import UNKNOWN, merged, recode, values_of
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network

LEVEL = 0.01  # the chance of disproving a true guarantee, or of objecting to labels that are good enough
TOLERATED = 0.1  # the share of the answers that stored labels may contradict
_COUNTED = {"max_errors": "errors", "max_false_alarms": "false alarms", "max_misses": "misses"}


@dataclass(frozen=True)
class Disproof:
    """An audit has shown a guarantee to be false, and so cast doubt on all that rest on the same thing."""

    reason: str
    audit_id: str
    rested_on: str | None  # an earlier audit, or None for the labels
    fingerprint: str  # of the disproved run's network

    def undoes_labels(self, declared_after: str | None, fingerprint: str) -> bool:
        """Labels that were declared afresh are spared, unless they are the very ones that were disproved."""
        return self.rested_on is None and (declared_after != self.audit_id or fingerprint == self.fingerprint)


def disproof(audit: Audit) -> Disproof | None:
    """What the answers show, if it is that the guarantee of the audited run is false."""
    if not (run := audit.frozen.promised) or not audit.log:
        return None
    promised = {each["name"]: each["value"] for each in run["statements"]}
    if not (found := _beyond(audit, promised)):
        return None
    name, least = found
    reason = (
        f"Audit {audit.audit_id} disproved the guarantee of run {audit.frozen.run_id}: that allowed {promised[name]:,} "
        f"{_COUNTED.get(name, 'errors in a part of the predictions')}, and the answers show at least {least:,}, by a "
        f"test at the {LEVEL:.0%} level."
    )
    if run["audit_id"] is None:
        reason += (
            " So the labels are not trusted as a random sample. Once you have replaced them with one, add "
            f"--declared-after {audit.audit_id}."
        )
    return Disproof(reason, audit.audit_id, run["audit_id"], run["fingerprint"])


@dataclass(frozen=True)
class Conflict:
    contradicted: list[Key]  # the nodes whose stored label disagrees with their answer
    objection: str | None  # if that is too much for the audit's bound to be believed


def conflict(audit: Audit, network: Network, now: datetime) -> Conflict:
    """Either side may be the wrong one, so a conflict suspends the guarantee and disproves nothing."""
    if audit.frozen.classes and type(audit.frozen.classes[0]) is not type(network.classes[0]):
        raise InputError(f"The classes have changed type since audit {audit.audit_id}. Start a new audit.")
    meant = [audit.frozen.meaning(value) for value in network.classes]
    audit = audit.with_classes(classes := merged(audit.frozen.classes, (each for each in meant if each is not None)))
    stored, answered = recode(network.codes, meant, classes), audit.answered(network.keys, classes)  # type: ignore[arg-type]
    if not audit.bounds_its_first_run:
        answered[positions_of(network.keys, audit.sampled().keys) < 0] = UNKNOWN
    both = (stored != UNKNOWN) & (answered != UNKNOWN)
    differing = np.flatnonzero(both & (stored != answered))
    keys, excused = network.keys[differing].tolist(), audit.possible_changes(network.keys[differing], now)
    too_many = (
        f"Stored labels contradict {len(keys):,} of the {both.sum():,} answers of audit {audit.audit_id} that they "
        f"can be compared with, such as {some(keys, 3)}."
    )
    if audit.bounds_its_first_run:
        most = {each.name: each.value + excused for each in audit.most()}
        if shown := _shown_by_labels(audit, network, stored, most):
            return Conflict(keys, shown)
        labels = dict(zip(keys, values_of(stored[differing], classes), strict=True))
        lines = [Answer(key, labels[key], time_text(now)) for key in keys[excused:]]
        if lines and _beyond(audit.with_answers(lines), most):
            return Conflict(keys, too_many)
    unlikely = len(keys) > excused and bdtrc(len(keys) - excused - 1, int(both.sum()), TOLERATED) < LEVEL
    return Conflict(keys, too_many if unlikely else None)


def _shown_by_labels(audit: Audit, network: Network, stored: Ints, most: dict[str, int]) -> str | None:
    """Whether labels and answers together show more losses among the frozen predictions than were allowed."""
    frozen, where = audit.frozen, network._positions(audit.frozen.keys)
    truth = np.where(
        (where >= 0) & (stored[where] != UNKNOWN), stored[where], audit.answered(frozen.keys, frozen.classes)
    )
    for name, loss in frozen.losses(audit.positive).items():
        if name in _COUNTED and (known := int(loss.known(truth).sum())) > most.get(name, len(truth)):
            return (
                f"By the stored labels, {known:,} {_COUNTED[name]} have come to light, and audit {audit.audit_id} "
                f"allowed {most[name]:,}."
            )
    return None


def biased_labels(audit: Audit, network: Network) -> int:
    """How many labelled nodes came from `audit`, if that makes the labels something other than a random sample."""
    where = network._positions(audit.asked)
    where = where[where >= 0]
    plain = audit.status != "standing" and not audit.stratified and network.design.kind == "uniform"
    return 0 if plain and not network.working[where].any() else int(network.labelled[where].sum())


def _beyond(audit: Audit, bounds: dict[str, int]) -> tuple[str, int] | None:
    """The first of `bounds` that the answers refute, with the least that they show. The tests share the level."""
    least = audit.least(LEVEL / len(bounds))
    return next(((name, least[name]) for name in bounds if least.get(name, 0) > bounds[name]), None)
