"""Figures that guarantee nothing: the likely error rate, what answers would gain, and what tomorrow will cost."""

import math
from typing import Any

import numpy as np

from graphval.audits.standing.bound import tightest
from graphval.audits.standing.draws import Draws
from graphval.audits.standing.figures import Figures
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import BLENDS
from graphval.audits.standing.reading import BY_CLASS, PeriodBounds
from graphval.base.arrays import Floats, Ints
from graphval.base.ids import time_of
from graphval.bounds.statements import Statement

_NIGHTS_AVERAGED = 7
_PRIOR_ROWS = 5  # the guesses count as this many answers
_UNWATCHED_AFTER = 14  # days with no answer to a second look


def estimates(read: PeriodBounds) -> dict[str, float]:
    """Each statement's likely total, from all the terms. So it stays right when the errors found are acted on."""
    if np.count_nonzero(read.when_drawn >= 0) <= len(read.when_drawn) / 2:
        return {}
    period, ledger = read.period, read.period.ledger
    totals = _likely_totals(ledger, _likely_terms(ledger, read.when_drawn))
    losses = read.plan.losses(period.trail.at(len(ledger.is_pass), len(period.drawn)))
    totals += [(loss.given(read.now) - loss.given(read.when_drawn)).sum() for loss in losses]
    found = dict(zip(read.plan.names, np.clip(totals, 0, period.steps.totals[-1]).tolist(), strict=True))
    return found if read.plan.negative is None else found | {"max_errors": sum(found[name] for name in BY_CLASS)}


def progress(draws: Draws, figures: Figures, errors: Statement) -> dict[str, Any]:
    """How the audit stands, when its bound is `errors`."""
    period, day = draws.leading, float(draws.steps.days[-1])
    read, count = figures.of(period), len(period.drawn)
    asked, first, answered = period.live.of(period.places), period.trail.when_drawn(count), read.now >= 0
    likely, if_answered = estimates(read).get("max_errors"), errors.value
    if not answered.all():
        bounds = tightest(read.plan, period.ledger, _likely_terms(period.ledger, read.when_drawn))
        if_answered = min(
            read.statements(len(bounds) - 1, figures.watch(day).rates, figures.drift, bounds)[0].value, errors.value
        )
    relied_on = [figures.verdicts[key].day for key in period.drawn[asked.working & answered].tolist()]
    return {
        "as_of": time_of(day),
        "errors": int((asked.working & answered & (read.now != asked.predicted)).sum()),
        "errors_when_asked": int((first.working & answered & (read.when_drawn != first.predicted)).sum()),
        "nights": int(draws.steps.is_run.sum()) - 1,
        "extensions": sum(int(each.ledger.is_pass.sum()) - 1 for each in draws.periods),
        "renewals": period.number,
        "chance": read.chance,
        "estimated_error_rate": None if likely is None else min(likely, errors.value) / errors.of,
        "max_error_rate_if_answered": if_answered / errors.of,
        "expected_tomorrow": _rows_a_day(draws),
        "least_misses": _least_misses(read),
        "allowance": errors.allowance,
        "oldest_answer_days": max(math.floor(day - min(relied_on)), 0) if relied_on else None,
        "second_looks": _second_looks(draws, figures, day),
    }


def _second_looks(draws: Draws, figures: Figures, day: float) -> dict[str, Any]:
    watched = figures.watch(day)
    first_asked = float(draws.steps.days[draws.rows.steps[draws.looks.row[0]]]) if len(draws.looks.row) else day
    silent = day - (watched.latest or first_asked) > _UNWATCHED_AFTER
    return {"a_day": draws.second_looks, "answered": watched.answered, "agreed": watched.agreed, "unwatched": silent}


def _rows_a_day(draws: Draws) -> float | None:
    """For changes, as on the last nights and at today's rate; for second looks; and for the next period."""
    period = draws.leading
    ledger, usual = period.ledger, np.r_[False, period.steps.complete[:-1]] & ~period.ledger.is_pass
    if not usual.any():
        return None
    changes = (ledger.expected * ledger.standing_rates[-1, 0] / ledger.standing_rates[:, 0])[usual]
    joining = not draws.periods[-1].complete or draws.schedule.calls_for_a_period(draws.steps.days[-1] + 1)
    rows = changes[-_NIGHTS_AVERAGED:].mean() + draws.second_looks + joining * draws.size / draws.schedule.building
    return round(float(rows), 1)


def _least_misses(read: PeriodBounds) -> int | None:
    """The bound on the misses, were no answer to show one."""
    plan, ledger = read.plan, read.period.ledger
    if plan.positive is None or not read.period.steps.asked_for[-1, at := plan.names.index("max_misses")]:
        return None
    other = np.full(len(read.now), len(plan.classes) if plan.negative is None else plan.negative)
    bound = tightest(plan, ledger, ledger.terms.given(other))[-1, at]
    return math.floor(max(min(bound, read.period.steps.sizes[-1, at] - len(read.now)), 0))


def _likely_terms(ledger: Ledger, answers: Ints) -> Floats:
    """Each drawn term, if the unanswered ones are as often at their largest as their statement's answered ones."""
    terms = ledger.terms
    d, waiting, least, most = terms.given(answers), answers[terms.node] < 0, terms.least, terms.most
    high, guessed = (d - least) / (most - least), (ledger.guess[:, :2].sum(axis=1) - least) / (most - least)
    for statement in np.unique(terms.statement[waiting]):
        own = terms.statement == statement
        rows, seen = np.flatnonzero(own & waiting), high[own & ~waiting]
        share = (seen.sum() + _PRIOR_ROWS * guessed[rows].mean()) / (len(seen) + _PRIOR_ROWS)
        at_most = np.diff(np.round(share * np.arange(len(rows) + 1))) > 0
        d[rows] = np.where(at_most, most[rows], least[rows])
    return d


def _likely_totals(ledger: Ledger, d: Floats) -> Floats:
    """For each statement, the guesses plus the drawn terms' surprises, each divided by its chance.

    It takes the blend of guesses that leaves the smallest surprises.
    """
    totals, spreads = [], []
    for trust in BLENDS:
        surprises = (d - ledger.guess @ trust) / ledger.chance
        steps = ledger.guessed @ trust + ledger.sums(surprises)
        totals.append((ledger.rates * steps).sum(axis=0) / ledger.standing_rates[-1])
        spreads.append(ledger.sums(surprises**2).sum(axis=0))
    return np.asarray(np.choose(np.argmin(spreads, axis=0), totals))
