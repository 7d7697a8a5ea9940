"""All that the bound needs of the past: each term that was drawn, and only sums of the others."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from graphval.audits.standing.terms import Terms
from graphval.base.arrays import Floats, Ints, Mask


@dataclass(frozen=True, kw_only=True, eq=False)
class Ledger:
    """A step is the first pass, a night or an extension. A pass tosses every loss, and a night only the changes."""

    # A row for each step, and then a column for each statement.
    is_pass: Mask
    expected: Floats  # new rows on the sheet
    rates: Floats
    guessed: Floats  # [step, statement, source]: the sum of the guesses
    undrawn: Floats  # the sum of the largest values of the terms that were not drawn

    # A row for each term that was drawn.
    step: Ints
    chance: Floats
    guess: Floats  # [term, source]
    node: Ints  # its position among the nodes asked about
    statement: Ints
    codes: Ints
    values: Floats

    @property
    def terms(self) -> Terms:
        return Terms(self.node, self.statement, self.codes, self.values)

    @property
    def standing_rates(self) -> Floats:
        """After each step, the rates of all the passes so far, added up. The next night is tossed at these."""
        return np.cumsum(self.rates * self.is_pass[:, None], axis=0)

    def then(self, later: Self) -> Self:
        added = vars(later) | {"step": later.step + len(self.is_pass)}
        columns: dict[str, Any] = {name: np.concatenate([old, added[name]]) for name, old in vars(self).items()}
        return type(self)(**columns)

    def sums(self, per_term: Floats) -> Floats:
        """[step, statement]"""
        cells = self.step * self.rates.shape[1] + self.statement
        return np.bincount(cells, per_term, self.rates.size).reshape(self.rates.shape).astype(np.float64)
