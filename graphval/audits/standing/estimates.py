"""Figures that guarantee nothing: the likely error rate, what answers would gain, and what tomorrow will cost."""

import math
from typing import Any

import numpy as np

from graphval.audits.standing.bound import tightest
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import BLENDS
from graphval.audits.standing.reading import BY_CLASS, Reading
from graphval.base.arrays import Floats, Ints
from graphval.bounds.statements import Statement

_NIGHTS_AVERAGED = 7
_PRIOR_ROWS = 5  # the guesses count as this many answers


def progress(reading: Reading, errors: Statement, rise: Floats | float = 0) -> dict[str, Any]:
    """How the audit stands, when its bound is `errors`. `rise` is what a run that drew nothing has added to that."""
    plan, ledger, answered = reading.plan, reading.ledger, reading.answers >= 0
    asked, nights, likely = reading.held.of(reading.places), ~ledger.is_pass, _likely_terms(ledger, reading.answers)

    def error_rate(totals: Floats) -> float:
        parts = ("max_errors",) if plan.negative is None else BY_CLASS
        return (
            min(sum(max(float(totals[plan.names.index(name)]), 0) for name in parts), float(errors.value)) / errors.of
        )

    rows = ledger.expected * ledger.standing_rates[-1, 0] / ledger.standing_rates[:, 0]  # as at today's rate
    recent, estimable = rows[nights][-_NIGHTS_AVERAGED:], answered.sum() > len(answered) / 2 and not np.any(rise)
    share = dict(zip(plan.names, plan.shares, strict=True)).get("max_misses")
    bounds = reading.bounds if answered.all() else tightest(plan, ledger, likely)
    return {
        "size": len(answered),
        "unanswered": int((~answered).sum()),
        "errors": int((asked.working & answered & (reading.answers != asked.predicted)).sum()),
        "nights": int(nights.sum()),
        "extensions": int(ledger.is_pass.sum()) - 1,
        "chance": reading.chance,
        "estimated_error_rate": error_rate(_likely_totals(ledger, likely)) if estimable else None,
        "max_error_rate_if_answered": error_rate(bounds[-1] + rise),
        "expected_tomorrow": round(float(recent.mean()), 1) if len(recent) else None,
        "least_misses": share and round(-math.log(share) * (1 / reading.chance - 1)),
    }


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
