"""Starting a standing audit: the first period, and its pass over every prediction."""

import secrets
from dataclasses import replace

import numpy as np

from graphval.audits.frozen import Frozen
from graphval.audits.rows import Rows
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.draws import AuditSteps, Draws, usual_looks
from graphval.audits.standing.looks import Looks
from graphval.audits.standing.options import Starting
from graphval.audits.standing.period import begin_period
from graphval.audits.standing.schedule import Schedule
from graphval.base.arrays import Mask
from graphval.base.errors import InputError
from graphval.base.ids import day_of, new_id, now
from graphval.bounds.accepting import surest
from graphval.network.classes import find_class


def start_from(frozen: Frozen, starting: Starting) -> StandingAudit:
    size, positive, delta = starting.size or 0, frozen.positive, starting.delta / starting.spread_over
    if size > len(frozen.keys):
        raise InputError(f"--size is {size:,}, but there are only {len(frozen.keys):,} predictions. Ask for fewer.")
    if starting.positive is not None:
        positive = frozen.classes[find_class(starting.positive, frozen.classes, "--positive")]
    if starting.accept_at is not None and frozen.accepted is None:
        frozen = replace(frozen, accepted=_most_confident(frozen, starting.accept_at), accept_at=starting.accept_at)
    seed = secrets.randbits(128) if starting.seed is None else int(starting.seed)
    day = day_of(drawn_at := now(starting.now))
    schedule = Schedule.starting(None if starting.renew_every == "never" else float(starting.renew_every), day)
    first = begin_period(
        frozen,
        positive,
        number=0,
        size=size,
        delta=delta * schedule.share,
        flagged_weight=starting.flagged_weight,
        seed=seed,
        day=day,
        joined_by=day,
    )
    draws = Draws(
        periods=[first],
        rows=Rows.first(first.drawn),
        looks=Looks.of(),
        steps=AuditSteps.one(frozen.run_id or "", day, True, frozen.setup),
        schedule=schedule,
        size=size,
        flagged_weight=starting.flagged_weight,
        second_looks=usual_looks(size) if starting.second_looks is None else starting.second_looks,
        chained=True,
    )
    return StandingAudit(
        audit_id=new_id(),
        drawn_at=drawn_at,
        seed=seed,
        delta=delta,
        spread_over=starting.spread_over,
        positive=positive,
        frozen=frozen,
        max_age=None if starting.max_age is None else float(starting.max_age),
        draws=draws,
        accept_at=frozen.accept_at,
        drift=starting.drift,
    )


def _most_confident(frozen: Frozen, rate: float) -> Mask:
    if frozen.confidence is None:
        raise InputError("--accept-at needs the confidence of each prediction. Name its property with --confidence.")
    return surest(frozen.confidence, np.ones(len(frozen.keys), dtype=bool), rate)
