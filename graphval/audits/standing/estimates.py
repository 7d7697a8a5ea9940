"""Figures that guarantee nothing: the likely total, and what the missing answers are likely to be."""

import numpy as np

from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import BLENDS
from graphval.base.arrays import Floats, Ints

_PRIOR_ROWS = 5  # the guesses count as this many answers


def likely_terms(ledger: Ledger, answers: Ints) -> Floats:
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


def likely_totals(ledger: Ledger, d: Floats) -> Floats:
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
