"""What is fixed when a period begins: its statements, their shares of delta, and the bets that bound each."""

from dataclasses import dataclass

import numpy as np

from graphval.audits.standing.terms import Weighed
from graphval.audits.standing.tracked import TrackedNodes
from graphval.base.arrays import Floats
from graphval.network.classes import Class


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    names: list[str]  # of the statements that are bounded directly
    shares: Floats
    classes: list[Class]  # in the order in which they were met, so that no code ever changes
    positive: int | None
    negative: int | None  # the other class, where the errors follow from the false alarms and the misses
    flagged_weight: float
    fractions: Floats  # for each bet, its stake as a share of the rate: under 1
    trusts: Floats  # [bet, source]: how much of each source's guess it takes
    weights: Floats  # [statement, bet]; each row sums to 1

    def losses(self, tracked: TrackedNodes) -> list[Weighed]:
        return tracked.losses(self.names, self.classes, self.positive, self.negative)


# A stored label is always taken. Else: no guess, for a model that is better than it says; the model's; and the middle
# of the range, for one that is worse. The last two columns add up to at most 1, which keeps each blend within reach.
BLENDS = np.array([[1, 0, 0], [1, 0.5, 0], [1, 1, 0], [1, 0.5, 0.5], [1, 0, 1]])
_LADDER = 0.9 / 1.7 ** np.arange(8)
FRACTIONS, TRUSTS = np.tile(_LADDER, len(BLENDS)), np.repeat(BLENDS, len(_LADDER), axis=0)
_AHEAD = 1.3  # the variance to plan for, in multiples of the first night's
_LEAST_VARIANCE = 0.02  # of a node's loss, since models are often surer than they should be
_WIDTH = 0.55  # of the weights, in the logarithm of the stake


def weights_for(variance: Floats, nodes: Floats, rates: Floats, shares: Floats) -> Floats:
    """Most weight goes near the best stake, sqrt(2 ln(1/delta) / variance), and some on all the others.

    `variance` is the first night's if the model's guesses are right, and `nodes` is what it would be at 1 a node.
    """
    planned = _AHEAD * np.maximum(variance, _LEAST_VARIANCE * nodes) + 1e-300
    best = np.clip(np.sqrt(2 * -np.log(shares) / planned) / rates, FRACTIONS.min(), FRACTIONS.max())
    weights: Floats = (1 + (np.log(FRACTIONS / best[:, None]) / _WIDTH) ** 2) ** -2
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
