"""Planning a period from the predictions that it begins with. No answer is read."""

from dataclasses import replace

import numpy as np

from graphval.audits.following import Predictions
from graphval.audits.frozen import Frozen
from graphval.audits.standing.plan import FRACTIONS, TRUSTS, Plan, weights_for
from graphval.audits.standing.tossing import Changes
from graphval.audits.standing.tracked import MISSED_VALUE
from graphval.base.arrays import Floats, Mask
from graphval.base.memory import require_memory
from graphval.bounds.accepting import surest
from graphval.bounds.statements import divide
from graphval.network.classes import Class

_USUAL_WEIGHT = 10
_LEAST_FLAGGED, _MOST_FLAGGED = 1 / 40, 1 / 3  # as shares of the first sheet
_BYTES_PER_TERM = 200


def plan_for(frozen: Frozen, positive: Class | None, delta: float, flagged_weight: float | None) -> Plan:
    """Choose the statements and each one's share of delta. The bets start with equal weights."""
    terms = len(frozen.keys) * (4 + len(frozen.per_class or ()))
    require_memory(terms * _BYTES_PER_TERM, "Planning the audit", "Leave out --per-class, or narrow the --scope.")
    valued = [MISSED_VALUE] * (positive is not None and frozen.values is not None)
    follow = frozen.errors_follow(positive)
    shares = {
        name: share for name, share in divide(delta, [*frozen.losses(positive), *valued], follow).items() if share
    }
    code, flags = None if positive is None else frozen.classes.index(positive), frozen.flags(positive)
    return Plan(
        names=list(shares),
        shares=np.array(list(shares.values())),
        classes=list(frozen.classes),
        positive=code,
        negative=1 - code if follow and code is not None else None,
        flagged_weight=float(flagged_weight or (1 if flags is None else _flagged_weight(flags))),
        fractions=FRACTIONS,
        trusts=TRUSTS,
        weights=np.full((len(shares), len(FRACTIONS)), 1 / len(FRACTIONS)),
    )


def with_bets(plan: Plan, changes: Changes, rates: Floats) -> Plan:
    """With most weight on the bets that suit the variance of a pass over these `changes`."""
    terms = changes.terms
    guess, chance = terms.expected(changes.belief), changes.chances(rates)[terms.node]
    variance, nodes = (
        np.bincount(terms.statement, each * (1 / chance - 1), len(rates)).astype(np.float64)
        for each in ((terms.most - guess) * (guess - terms.least), (terms.most - terms.least) ** 2)
    )
    return replace(plan, weights=weights_for(variance, nodes, rates, plan.shares))


def as_frozen(tonight: Predictions) -> Frozen:
    """A later run's predictions, to plan the next period from."""
    network, prediction, flagging = tonight.network, tonight.prediction, tonight.flagging
    working, accepted = network.working, tonight.accepted
    if accepted is None and tonight.accept_at is not None:
        accepted = surest(prediction.confidence, working, tonight.accept_at)
    return Frozen(
        keys=network.keys[working],
        classes=network.classes,
        declared=network.declared,
        predicted=prediction.codes[working],
        confidence=prediction.confidence[working],
        positive=tonight.positive,
        probability=prediction.probabilities[working, flagging.code] if flagging else None,
        top=tonight.flags[working] if flagging and flagging.top and tonight.flags is not None else None,
        accepted=None if accepted is None else accepted[working],
        groups=network.groups and network.groups.of(working),
        values=None if network.values is None else network.values[working],
        per_class=network.classes if tonight.per_class else None,
    )


def _flagged_weight(flags: Mask) -> float:
    """A rare class's precision needs many flagged rows. But each flag that moves costs rows, so flags get only some."""
    odds = float((~flags).sum() / flags.sum()) if flags.any() else 2 * _USUAL_WEIGHT
    least, most = (odds * share / (1 - share) for share in (_LEAST_FLAGGED, _MOST_FLAGGED))
    return max(1, least, min(_USUAL_WEIGHT, most))
