"""Starting a standing audit: the plan, and the first pass over every prediction."""

import math
import secrets
from dataclasses import replace

import numpy as np

from graphval.audits.frozen import Frozen
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.held import MISSED_VALUE, first_held
from graphval.audits.standing.options import Starting
from graphval.audits.standing.plan import FRACTIONS, TRUSTS, Plan, weights_for
from graphval.audits.standing.rates import rates_for
from graphval.audits.standing.tossing import Changes, coins, toss, whole_pass
from graphval.base.arrays import Floats, Mask
from graphval.base.errors import InputError
from graphval.base.ids import new_id, now
from graphval.bounds.accepting import surest
from graphval.bounds.statements import divide
from graphval.network.classes import Class, find_class

_FLAGGED_SHARE = 1 / 40  # of the first sheet, at the least


def start_from(frozen: Frozen, starting: Starting) -> StandingAudit:
    size, positive, delta = starting.size or 0, frozen.positive, starting.delta / starting.spread_over
    if size > len(frozen.keys):
        raise InputError(f"--size is {size:,}, but there are only {len(frozen.keys):,} predictions. Ask for fewer.")
    if starting.positive is not None:
        positive = frozen.classes[find_class(starting.positive, frozen.classes, "--positive")]
    if starting.accept_at is not None and frozen.accepted is None:
        frozen = replace(frozen, accepted=_most_confident(frozen, starting.accept_at))
    seed = secrets.randbits(128) if starting.seed is None else int(starting.seed)

    plan = _plan(frozen, positive, delta, starting.flagged_weight)
    held = first_held(frozen, plan.names, positive)
    changes = whole_pass(plan, held)
    rates = rates_for(plan, held, changes, held.working, size)
    plan = replace(plan, weights=_weights(plan, changes, rates))
    ledger, asked, chances = toss(changes, rates, held.keys[:0], coins(held.keys, seed, 0), is_pass=True)
    return StandingAudit(
        audit_id=new_id(),
        drawn_at=now(),
        seed=seed,
        delta=delta,
        spread_over=starting.spread_over,
        positive=positive,
        frozen=frozen,
        max_age=None if starting.max_age is None else float(starting.max_age),
        drawn=asked,
        step_ids=[],
        plan=vars(plan),
        held=vars(replace(held, seen=chances.astype(np.float32))),
        ledger=vars(ledger),
    )


def _plan(frozen: Frozen, positive: Class | None, delta: float, flagged_weight: float | None) -> Plan:
    """The weights are even for now."""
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


def _flagged_weight(flags: Mask) -> float:
    """Up to twice the chance, or more where flags are rare. It is modest, since each flag that moves costs rows."""
    odds = float((~flags).sum() / flags.sum()) if flags.any() else 4
    return max(1, min(2, math.sqrt(odds)), odds * _FLAGGED_SHARE / (1 - _FLAGGED_SHARE))


def _weights(plan: Plan, changes: Changes, rates: Floats) -> Floats:
    terms = changes.terms
    guess, chance = terms.expected(changes.belief), changes.chances(rates)[terms.node]
    variance, nodes = (
        np.bincount(terms.statement, each * (1 / chance - 1), len(rates)).astype(np.float64)
        for each in ((terms.most - guess) * (guess - terms.least), (terms.most - terms.least) ** 2)
    )
    return weights_for(variance, nodes, rates, plan.shares)


def _most_confident(frozen: Frozen, rate: float) -> Mask:
    if frozen.confidence is None:
        raise InputError("--accept-at needs the confidence of each prediction, which only a run of graphval has.")
    return surest(frozen.confidence, np.ones(len(frozen.keys), dtype=bool), rate)
