"""A floor under the first run's errors. Proof: docs/appendix/standing-audit.md#disproving-a-run."""

import math
from dataclasses import replace

import numpy as np

from graphval.audits.frozen import Frozen
from graphval.audits.standing.bound import cost, reaching
from graphval.audits.standing.history import Steps, Trail
from graphval.audits.standing.reading import PeriodBounds
from graphval.audits.standing.tracked import first_tracked
from graphval.base.arrays import Floats
from graphval.bounds.statements import Statement
from graphval.network.classes import Class, recode
from graphval.network.keys import positions_of

_FRACTIONS = 2.0 ** np.arange(-6, 2)


def first_bounds(first: PeriodBounds, frozen: Frozen, positive: Class | None) -> list[Statement]:
    """The first period's statements about the frozen predictions, with the classes as they were then."""
    period, then = first.period, first.when_drawn
    tracked = first_tracked(frozen, period.plan.names, positive)
    tracked = replace(tracked, predicted=recode(tracked.predicted, frozen.classes, period.plan.classes))
    nodes = np.arange(len(period.drawn))
    trail = Trail(node=nodes, step=np.zeros_like(nodes), states=tracked.of(positions_of(period.drawn, tracked.keys)))
    period = replace(period, trail=trail, steps=Steps.after(None, period.plan, tracked, step_id="", day=0))
    return replace(first, period=period, now=then, rival=then).statements(0, {}, None, first.bounds)


def floors(first: PeriodBounds, frozen: Frozen, positive: Class | None, level: float) -> dict[str, int]:
    """By statement, from the first period.

    Those for a class are compared both with the run's and with the audit's own, so the two must be about one class.
    """
    ledger, places = first.period.ledger, positions_of(first.period.drawn, frozen.keys)
    nodes, rows = np.unique(ledger.node[ledger.step == 0], return_index=True)
    truth, chances = recode(first.when_drawn[nodes], first.plan.classes, frozen.classes), ledger.chance[rows]
    rates = dict(zip(first.plan.names, ledger.rates[0], strict=True))
    return {
        name: at_least(chances[loss.of(places[nodes]).known(truth)], rates.get(name) or rates["max_misses"], level)
        for name, loss in frozen.losses(positive if positive == frozen.positive else None).items()
    }


def at_least(chances: Floats, rate: float, level: float) -> int:
    """`chances` are those of the nodes that the first pass drew and whose answers show that they count.

    It is the bound on minus the total, with no guess. More answers only raise it, so it may be asked for at any time.
    """
    stakes = min(rate, 1) * _FRACTIONS
    paid = cost(-stakes, chances[:, None]).sum(axis=0) + math.log(len(stakes) / level)
    return max(math.ceil(-float(reaching(stakes, paid)) - 1e-6), len(chances))
