"""Figures that guarantee nothing: the likely total, and what the missing answers are likely to be."""

import numpy as np

from graphval.audits.standing.ledger import Ledger
from graphval.base.arrays import Floats, Ints

_PRIOR_ROWS = 5  # the guesses count as this many answers


def likely_terms(ledger: Ledger, answers: Ints) -> Floats:
    """Each drawn term, if the unanswered ones are as often at their largest as their statement's answered ones."""
    terms = ledger.terms
    d, waiting, least, most = terms.given(answers), answers[terms.node] < 0, terms.least, terms.most
    high, guessed = (d - least) / (most - least), (ledger.guess - least) / (most - least)
    for statement in np.unique(terms.statement[waiting]):
        own = terms.statement == statement
        rows, seen = np.flatnonzero(own & waiting), high[own & ~waiting]
        share = (seen.sum() + _PRIOR_ROWS * guessed[rows].mean()) / (len(seen) + _PRIOR_ROWS)
        at_most = np.diff(np.round(share * np.arange(len(rows) + 1))) > 0
        d[rows] = np.where(at_most, most[rows], least[rows])
    return d


def likely_totals(ledger: Ledger, d: Floats) -> Floats:
    """For each statement, the guesses plus the drawn terms' surprises, each divided by its chance.

    The model's guesses are taken whole or not at all, whichever leaves the smaller surprises.
    """
    totals, spreads = [], []
    for trust in (0, 1):
        surprises = (d - ledger.guess * np.where(ledger.from_label, 1, trust)) / ledger.chance
        steps = ledger.labelled + trust * ledger.guessed + ledger.sums(surprises)
        totals.append((ledger.rates * steps).sum(axis=0) / ledger.standing_rates[-1])
        spreads.append(ledger.sums(surprises**2).sum(axis=0))
    return np.asarray(np.where(spreads[0] <= spreads[1], totals[0], totals[1]))
