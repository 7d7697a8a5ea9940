"""From a ledger and the answers to statements."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphval.audits.standing.bound import tightest
from graphval.audits.standing.held import MISSED_VALUE, Held
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import Plan
from graphval.base.arrays import Floats, Ints
from graphval.bounds.statements import GROUP, Statement

_ROUNDING = 1e-6  # more than floating point can have lost
BY_CLASS = ("max_false_alarms", "max_misses")


@dataclass(frozen=True, eq=False)
class Reading:
    """An audit's ledger, read with the answers so far."""

    plan: Plan
    ledger: Ledger
    held: Held
    places: Ints  # for each node asked about, its position in `held`, or -1
    answers: Ints  # and its answer, or -1

    @cached_property
    def bounds(self) -> Floats:
        """[step, statement]"""
        return tightest(self.plan, self.ledger, self.ledger.terms.given(self.answers))

    def statements(self, most: Floats) -> list[Statement]:
        """The bounds `most` on the predictions held, kept within what the answers allow."""
        plan, held, places, found = self.plan, self.held, self.places, {}
        for name, share, bound, whole in zip(plan.names, plan.shares, most, plan.losses(held), strict=True):
            asked, nodes = whole.of(places), int(whole.loss.among.sum())
            cleared = asked.loss.among & ~asked.loss.possible(self.answers)
            free = whole.loss.among.copy()
            free[places[cleared]] = False
            bound = max(min(bound, float(np.sum(free * whole.weight))), asked.given(self.answers).sum())
            value = _rounded_up(bound) if name == MISSED_VALUE else math.floor(bound + _ROUNDING)
            found[name] = Statement(name=name, value=value, of=nodes, delta=float(share))
        if plan.negative is not None:
            errors = min(sum(found[name].value for name in BY_CLASS) + self.off_the_flags(), len(held.keys))
            found = {"max_errors": Statement(name="max_errors", value=errors, of=len(held.keys), delta=0.0)} | found
        return [each for each in found.values() if each.of or not each.name.startswith(GROUP)]

    def off_the_flags(self) -> int:
        """Where errors follow from the flags: how many predictions are not the class that their flag stands for."""
        if self.plan.positive is None or self.plan.negative is None:
            return 0
        return int((self.held.predicted != np.where(self.held.flags, self.plan.positive, self.plan.negative)).sum())

    @property
    def chance(self) -> float:
        """The least chance of a new prediction."""
        plain = self.plan.names.index("max_errors" if self.plan.negative is None else "max_misses")
        return min(float(self.ledger.standing_rates[-1, plain]), 1)


def _rounded_up(value: float) -> float:
    """To six significant figures."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 5) if value > 1e-300 else 0
    return float(f"{math.ceil(value / unit) * unit:.6g}") if unit else 0.0
