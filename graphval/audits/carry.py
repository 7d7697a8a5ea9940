"""Carrying a closed audit forward to later predictions, at no further delta."""

from dataclasses import dataclass, replace

import numpy as np

from graphval.audits.fixed import Audit
from graphval.base.arrays import Ints, Mask
from graphval.base.errors import InputError
from graphval.bounds.losses import losses_of
from graphval.bounds.statements import Statement
from graphval.network.classes import UNKNOWN, Class, merged, recode
from graphval.network.snapshot import Network


@dataclass(frozen=True, kw_only=True)
class CarriedBound:
    statements: list[Statement]
    audited: list[Statement]  # the audit's own, on the frozen predictions
    changed: int  # working nodes whose prediction differs from the frozen one
    new: int  # working nodes that had no frozen prediction
    resolved: int  # frozen predictions since found to be wrong, on nodes that are no longer working
    contradicted: int  # answers that the node's class now disagrees with
    refuted: bool  # more errors are known by now than the audit allowed


def carry_forward(
    audit: Audit, network: Network, predicted: Ints, delta: float, positive: Class | None, flags: Mask | None
) -> CarriedBound:
    """Bound `predicted` and `flags`, which cover all of `network`'s nodes, on its working nodes."""
    frozen = audit.frozen
    if frozen.classes and type(frozen.classes[0]) is not type(network.classes[0]):
        raise InputError(f"The classes have changed type since audit {audit.audit_id}. Draw a new audit.")
    classes = merged(frozen.classes, network.classes)
    audit = replace(
        audit, frozen=frozen.knowing(classes), _answers=recode(audit.truth()[audit.asked], frozen.classes, classes)
    )
    where = network._positions(frozen.keys)
    still_working = (where >= 0) & network.working[where]
    learned = np.where(where >= 0, recode(network.codes[where], network.classes, classes), UNKNOWN)
    truth = np.where(audit.truth() == UNKNOWN, learned, audit.truth())  # the audit's bound speaks of its own answers
    is_new = network.working
    is_new[where[still_working]] = False

    code = None if positive is None else classes.index(positive)
    before, audited = audit.frozen.losses(positive), audit.statements(delta, positive)
    now = losses_of(network.working, recode(predicted, network.classes, classes), flags, code)
    changed = {name: int(loss.of(where).beyond(before[name]).sum()) for name, loss in now.items()}
    known = {name: loss.known(truth) for name, loss in before.items()}
    left = {each.name: max(each.value - int((known[each.name] & ~still_working).sum()), 0) for each in audited}
    return CarriedBound(
        statements=[
            loss.statement(name, left[name] + changed[name] + (loss.among & is_new).sum(), each.delta)
            for each, (name, loss) in zip(audited, now.items(), strict=True)
        ],
        audited=audited,
        changed=changed["max_errors"],
        new=int(is_new.sum()),
        resolved=audited[0].value - left["max_errors"],
        contradicted=int(((learned != UNKNOWN) & (learned != truth)).sum()),
        refuted=any(known[each.name].sum() > each.value for each in audited),
    )


def answers_bias_labels(audit: Audit, network: Network) -> Mask:
    """Labelled nodes that came from `audit`, if that makes the labels something other than a random sample."""
    where = network._positions(audit.frozen.keys[audit.asked])
    asked = np.zeros(len(network), dtype=bool)
    asked[where[where >= 0]] = True
    whole = not (asked & network.working).any()
    if whole and not audit.stratified and network.design.kind == "uniform":
        asked[:] = False
    return asked & network.labelled
