"""From a ledger and the answers to statements."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphval.audits.standing.bound import tightest
from graphval.audits.standing.estimates import likely_terms, likely_totals
from graphval.audits.standing.held import MISSED_VALUE, Held
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.plan import Plan
from graphval.base.arrays import Floats, Ints
from graphval.bounds.statements import Statement

_ROUNDING = 1e-6  # more than floating point can have lost
_BY_CLASS = ("max_false_alarms", "max_misses")


@dataclass(frozen=True, eq=False)
class Reading:
    """An audit's ledger, read with the answers so far."""

    plan: Plan
    ledger: Ledger
    answers: Ints  # for each node asked about, or -1

    @cached_property
    def bounds(self) -> Floats:
        """[step, statement]"""
        return tightest(self.plan, self.ledger, self.ledger.terms.given(self.answers))

    def statements(self, held: Held, places: Ints, most: Floats) -> list[Statement]:
        """The bounds `most` on `held`, kept within what the answers allow. `places` finds the asked nodes there."""
        plan, found = self.plan, {}
        for name, share, bound, whole in zip(plan.names, plan.shares, most, plan.losses(held), strict=True):
            asked, nodes = whole.of(places), int(whole.loss.among.sum())
            cleared = asked.loss.among & ~asked.loss.possible(self.answers)
            free = whole.loss.among.copy()
            free[places[cleared]] = False
            bound = max(min(bound, float(np.sum(free * whole.weight))), asked.given(self.answers).sum())
            value = _rounded_up(bound) if name == MISSED_VALUE else math.floor(bound + _ROUNDING)
            found[name] = Statement(name=name, value=value, of=nodes, delta=float(share))
        if plan.negative is not None:
            errors = min(sum(found[name].value for name in _BY_CLASS) + self.off_the_flags(held), len(held.keys))
            found = {"max_errors": Statement(name="max_errors", value=errors, of=len(held.keys), delta=0.0)} | found
        return list(found.values())

    def off_the_flags(self, held: Held) -> int:
        """Where errors follow from the flags: how many predictions are not the class that their flag stands for."""
        if self.plan.positive is None or self.plan.negative is None:
            return 0
        return int((held.predicted != np.where(held.flags, self.plan.positive, self.plan.negative)).sum())

    def likely_errors(self) -> float | None:
        """None until half of the rows are answered."""
        if not self.answers.size or np.mean(self.answers >= 0) < 0.5:
            return None
        return self._errors(likely_totals(self.ledger, self._likely))

    def errors_if_answered(self, rise: Floats) -> float:
        """About what the bound will be once the waiting rows are answered."""
        return self._errors(self._likely_bounds[-1] + rise)

    @cached_property
    def _likely_bounds(self) -> Floats:
        return tightest(self.plan, self.ledger, self._likely) if (self.answers < 0).any() else self.bounds

    @cached_property
    def _likely(self) -> Floats:
        return likely_terms(self.ledger, self.answers)

    def _errors(self, totals: Floats) -> float:
        parts = ("max_errors",) if self.plan.negative is None else _BY_CLASS
        return sum(max(float(totals[self.plan.names.index(name)]), 0) for name in parts)


def _rounded_up(value: float) -> float:
    """To six significant figures."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 5) if value > 1e-300 else 0
    return float(f"{math.ceil(value / unit) * unit:.6g}") if unit else 0.0
