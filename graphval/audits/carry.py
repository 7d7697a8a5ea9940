"""Carrying a closed audit forward to later predictions, at no further delta."""

from dataclasses import dataclass

import numpy as np

from graphval.audits.fixed import Audit
from graphval.base.arrays import Ints, Mask
from graphval.base.errors import InputError
from graphval.bounds.per_class import ClassBound
from graphval.network.classes import UNKNOWN, Class, merged, recode
from graphval.network.snapshot import Network


@dataclass(frozen=True, kw_only=True)
class CarriedBound:
    max_errors: int
    per_class: ClassBound | None
    audited_max_errors: int  # the audit's own bounds, on the frozen predictions
    audited_per_class: ClassBound | None
    changed: int  # working nodes whose prediction differs from the frozen one
    new: int  # working nodes that had no frozen prediction
    resolved: int  # frozen predictions since found to be wrong, on nodes that are no longer working
    contradicted: int  # answers that the node's class now disagrees with
    refuted: bool  # more errors are known by now than the audit allowed


def carry_forward(
    audit: Audit, network: Network, predicted: Ints, delta: float, positive: Class | None, flags: Mask | None
) -> CarriedBound:
    """Bound `predicted` and `flags`, which cover all of `network`'s nodes, on its working nodes."""
    frozen = audit._frozen
    if frozen.classes and type(frozen.classes[0]) is not type(network.classes[0]):
        raise InputError(f"The classes have changed type since audit {audit.audit_id}. Draw a new audit.")
    classes = merged(frozen.classes, network.classes)
    where = network._positions(frozen.keys)
    # From here on, arrays follow the frozen predictions.
    still_working = (where >= 0) & network.working[where]
    then = recode(frozen.predicted, frozen.classes, classes)
    current = recode(predicted[where], network.classes, classes)
    learned = np.where(where >= 0, recode(network.codes[where], network.classes, classes), UNKNOWN)
    answered = recode(audit._truth(), frozen.classes, classes)
    truth = np.where(answered == UNKNOWN, learned, answered)  # the audit's bound speaks of its own answers

    def remaining(bound: int, marked: Mask) -> tuple[int, bool]:
        """What is left of `bound` for the nodes still working, and whether known cases already exceed it."""
        marked = marked & (truth != UNKNOWN)
        return max(bound - int((marked & ~still_working).sum()), 0), int(marked.sum()) > bound

    most, per_class = audit._bounds(delta, positive)
    is_new = network.working
    is_new[where[still_working]] = False
    changed, new = int((still_working & (current != then)).sum()), int(is_new.sum())
    left, refuted = remaining(most, truth != then)
    carried = None
    if per_class is not None and positive is not None and flags is not None:
        before, now, real = frozen.flags(positive), flags[where], truth == classes.index(positive)
        alarms, too_many_alarms = remaining(per_class.max_false_alarms, before & ~real)
        misses, too_many_misses = remaining(per_class.max_misses, ~before & real)
        refuted = refuted or too_many_alarms or too_many_misses
        carried = ClassBound.capped(
            alarms + (still_working & now & ~before).sum() + (is_new & flags).sum(),
            misses + (still_working & before & ~now).sum() + (is_new & ~flags).sum(),
            flags[network.working],
        )
    return CarriedBound(
        max_errors=min(left + changed + new, int(network.working.sum())),
        per_class=carried,
        audited_max_errors=most,
        audited_per_class=per_class,
        changed=changed,
        new=new,
        resolved=most - left,
        contradicted=int(((learned != UNKNOWN) & (learned != truth)).sum()),
        refuted=refuted,
    )


def answers_bias_labels(audit: Audit, network: Network) -> Mask:
    """Labelled nodes that came from `audit`, if that makes the labels something other than a random sample."""
    where = network._positions(audit._frozen.keys[audit._asked])
    asked = np.zeros(len(network), dtype=bool)
    asked[where[where >= 0]] = True
    whole = not (asked & network.working).any()
    if whole and not audit.stratified and network.design.kind == "uniform":
        asked[:] = False
    return asked & network.labelled
