"""What an audit's answers show about other things: the guarantee of the run that it froze, and the stored labels."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc

from graphval.audits.answers import Answer
from graphval.audits.audit import Audit
from graphval.base.errors import InputError
from graphval.network.classes import UNKNOWN, merged, recode, values_of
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

    def undoes(self, rests_on: str | None, declared_after: str | None, fingerprint: str) -> bool:
        """Labels that were declared afresh are spared, unless they are the very ones that were disproved."""
        afresh = rests_on is None and declared_after == self.audit_id and fingerprint != self.fingerprint
        return rests_on == self.rested_on and not afresh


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
    contradicted: int  # answers that a stored label disagrees with
    objection: str | None  # if that is too much for the audit's bound to be believed


def conflict(audit: Audit, network: Network) -> Conflict:
    """Either side may be the wrong one, so a conflict suspends the guarantee and disproves nothing."""
    if audit.frozen.classes and type(audit.frozen.classes[0]) is not type(network.classes[0]):
        raise InputError(f"The classes have changed type since audit {audit.audit_id}. Start a new audit.")
    audit = audit.knowing(classes := merged(audit.frozen.classes, network.classes))
    stored, answered = recode(network.codes, network.classes, classes), audit.answered(network.keys, classes)
    both = (stored != UNKNOWN) & (answered != UNKNOWN)
    differing = np.flatnonzero(both & (stored != answered))
    most, count = {each.name: each.value for each in audit.most()}, len(differing)

    where = network._positions(audit.frozen.keys)
    truth = audit.answered(audit.frozen.keys, classes)
    truth = np.where((where >= 0) & (stored[where] != UNKNOWN), stored[where], truth)
    for name, loss in audit.frozen.losses(audit.positive).items():
        if name in _COUNTED and (known := int(loss.known(truth).sum())) > most.get(name, len(truth)):
            objection = f"By the stored labels, {known:,} {_COUNTED[name]} have come to light, and audit "
            return Conflict(count, f"{objection}{audit.audit_id} allowed {most[name]:,}.")
    if count:
        labels = zip(network.keys[differing].tolist(), values_of(stored[differing], classes), strict=True)
        believing = replace(audit, log=(*audit.log, *(Answer(key, label, "") for key, label in labels)))
        if bdtrc(count - 1, int(both.sum()), TOLERATED) < LEVEL or _beyond(believing, most):
            objection = f"Stored labels contradict {count:,} of the {both.sum():,} answers of audit {audit.audit_id}"
            return Conflict(count, f"{objection} that they can be compared with.")
    return Conflict(count, None)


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
