"""The least that the first predictions can hold. Proof: docs/standing-audit.md#disproving-a-run."""

import math

import numpy as np

from graphval.audits.frozen import Frozen
from graphval.audits.standing.bound import cost, reaching
from graphval.audits.standing.reading import Reading
from graphval.base.arrays import Floats
from graphval.network.classes import Class, recode

_FRACTIONS = 2.0 ** np.arange(-6, 2)


def floors(first: Reading, frozen: Frozen, positive: Class | None, level: float) -> dict[str, int]:
    """By statement, for a reading of the frozen predictions.

    Those for a class are compared both with the run's and with the audit's own, so the two must be about one class.
    """
    ledger = first.ledger
    nodes, rows = np.unique(ledger.node[ledger.step == 0], return_index=True)
    truth, chances = recode(first.answers[nodes], first.plan.classes, frozen.classes), ledger.chance[rows]
    rates = dict(zip(first.plan.names, ledger.rates[0], strict=True))
    return {
        name: at_least(
            chances[loss.of(first.places[nodes]).known(truth)], rates.get(name) or rates["max_misses"], level
        )
        for name, loss in frozen.losses(positive if positive == frozen.positive else None).items()
    }


def at_least(chances: Floats, rate: float, level: float) -> int:
    """`chances` are those of the nodes that the first pass drew and whose answers show that they count.

    It is the bound on minus the total, with no guess. More answers only raise it, so it may be asked for at any time.
    """
    stakes = min(rate, 1) * _FRACTIONS
    paid = cost(-stakes, chances[:, None]).sum(axis=0) + math.log(len(stakes) / level)
    return max(math.ceil(-float(reaching(stakes, paid)) - 1e-6), len(chances))
