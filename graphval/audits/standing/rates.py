"""The rates of a pass, such that it puts about a given number of rows on the sheet. No answer is read."""

import numpy as np

from graphval.audits.standing.plan import Plan
from graphval.audits.standing.tossing import Changes
from graphval.audits.standing.tracked import MISSED_VALUE, TrackedNodes
from graphval.base.arrays import Floats, Mask


def rates_for(plan: Plan, tracked: TrackedNodes, changes: Changes, fresh: Mask, size: int) -> Floats:
    """For each statement, a term's chance for each unit of its reach. Only `fresh` nodes would be new rows.

    Flagged nodes count `flagged_weight` times, and a value in multiples of the typical one. Every node has at least
    the plain rate, which is the floor under small values.
    """
    relative = {"max_false_alarms": plan.flagged_weight}
    if MISSED_VALUE in plan.names:
        relative[MISSED_VALUE] = 1 / _typical(tracked.values[~tracked.flags], size / len(tracked.keys))
    weights = np.array([relative.get(name, 1.0) for name in plan.names])
    tiny = 2.0**-100  # so that no chance is cut off at 1
    return np.asarray(weights * _scale(changes.chances(weights * tiny)[fresh] / tiny, size))


def _typical(values: Floats, share: float) -> float:
    """The mean, were the values that are sure to be drawn no larger than it takes. So a huge one cannot move it."""
    wanted = share * len(values)
    paying = values[values > 0]
    return share / _scale(paying, min(wanted, len(paying) / 2)) if len(paying) else 1.0


def _scale(weights: Floats, size: float) -> float:
    """The least r at which the chances min(r * weight, 1) add up to `size`, or to all that they can."""
    weights, counts = np.unique(weights[weights > 0], return_counts=True)
    if size >= counts.sum():
        return float(np.nextafter(1 / weights.min(initial=1), np.inf))
    logs = np.log(weights)

    def over(log_rate: float) -> float:
        return float(counts @ np.exp(np.minimum(logs + log_rate, 0)) - size)

    from scipy.optimize import brentq

    return float(np.exp(brentq(over, np.log(size / counts.sum()) - logs[-1] - 1, 1 - logs[0], xtol=1e-9)))
