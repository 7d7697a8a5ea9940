"""The least that the first predictions can hold. Proof: docs/standing-audit.md#disproving-a-run."""

import math

import numpy as np

from graphval.audits.standing.bound import cost, reaching
from graphval.base.arrays import Floats

_FRACTIONS = 2.0 ** np.arange(-6, 2)


def at_least(chances: Floats, rate: float, level: float) -> int:
    """`chances` are those of the nodes that the first pass drew and whose answers show that they count.

    It is the bound on minus the total, with no guess. More answers only raise it, so it may be asked for at any time.
    """
    stakes = min(rate, 1) * _FRACTIONS
    paid = cost(-stakes, chances[:, None]).sum(axis=0) + math.log(len(stakes) / level)
    return max(math.ceil(-float(reaching(stakes, paid)) - 1e-6), len(chances))
