"""From one period's ledger and the answers to its statements, for any of its steps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from graphval.audits.answers import Key, RowAnswer, RowKey
from graphval.audits.rows import Rows, Verdict
from graphval.audits.standing.bound import tightest
from graphval.audits.standing.looks import declared_allowance
from graphval.audits.standing.period import Period
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.terms import Weighed
from graphval.audits.standing.tracked import MISSED_VALUE
from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.statements import GROUP, Statement

_ROUNDING = 1e-6  # more than floating point can have lost
BY_CLASS = ("max_false_alarms", "max_misses")


@dataclass(frozen=True, kw_only=True, eq=False)
class PeriodBounds:
    """A period, read with the answers so far. The arrays follow its drawn nodes, and hold classes or -1.

    Every term is read at the class that the node had when it was drawn. A later change of class is a sure term on top.
    """

    period: Period
    when_drawn: Ints
    now: Ints
    rival: Ints  # another class that the node may have now; or the same as `now`
    scale: float = 1.0  # of the period's delta, if a run asks for less
    hoped: Mask | None = None  # the unanswered nodes to count at their best, and not at their worst

    @classmethod
    def of(cls, period: Period, rows: Rows, said: Mapping[RowKey, RowAnswer], verdicts: Mapping[Key, Verdict]) -> Self:
        """An answer to a later row stands in for one that never came. An answer to an earlier row does not."""
        code = {value: at for at, value in enumerate(period.plan.classes)}
        found = np.full((3, len(period.drawn)), -1)
        for node, row in enumerate(period.rows.tolist()):
            key, first = rows.listed[row]
            for turn in range(first, len(rows.of_node[key])):
                if (given := said.get((key, turn))) is not None and given.rival is None:
                    verdict = verdicts[key]
                    now = code[verdict.answer]
                    found[:, node] = code[given.answer], now, code.get(verdict.rival, now)  # type: ignore[arg-type]
                    break
        return cls(period=period, when_drawn=found[0], now=found[1], rival=found[2])

    @property
    def plan(self) -> Plan:
        return (
            self.period.plan
            if self.scale == 1
            else replace(self.period.plan, shares=self.period.plan.shares * self.scale)
        )

    @cached_property
    def bounds(self) -> Floats:
        """[step, statement]"""
        terms = self.period.ledger.terms
        d = terms.given(self.when_drawn)
        if self.hoped is not None:
            d = np.where((self.hoped & (self.when_drawn < 0))[terms.node], terms.least, d)
        return tightest(self.plan, self.period.ledger, d)

    def statements(
        self, step: int, rates: Mapping[str, float], drift: float | None, bounds: Floats | None = None
    ) -> list[Statement]:
        """What the run of that step asked for, with an allowance from the watched `rates` or the declared `drift`."""
        period, plan, steps = self.period, self.plan, self.period.steps
        losses = plan.losses(period.trail.at(step, len(period.drawn)))
        most, allowances, found = {}, {}, {}
        for at, name in enumerate(plan.names):
            bound = (self.bounds if bounds is None else bounds)[step, at]
            most[name] = self._within_answers(bound, losses[at], steps.totals[step, at])
            allowances[name] = rates.get(name, 0) * steps.node_days[step]

        def stated(name: str, of: int, total: float, delta: float) -> Statement:
            allowance = float(max(allowances[name], declared_allowance(period, step, name, drift)))
            value = min(most[name] + allowance, total)
            value = _rounded_up(value) if name == MISSED_VALUE else math.floor(value + _ROUNDING)
            return Statement(name=name, value=value, of=of, delta=delta, allowance=min(round(allowance, 2), value))

        if plan.negative is not None:
            most["max_errors"] = (
                sum(math.floor(most[name] + _ROUNDING) for name in BY_CLASS) + steps.off_the_flags[step]
            )
            allowances["max_errors"] = sum(allowances[name] for name in BY_CLASS)
            found["max_errors"] = stated("max_errors", int(steps.nodes[step]), steps.nodes[step], 0.0)
        for at, name in enumerate(plan.names):
            if steps.asked_for[step, at] and (steps.sizes[step, at] or not name.startswith(GROUP)):
                found[name] = stated(name, int(steps.sizes[step, at]), steps.totals[step, at], float(plan.shares[at]))
        return list(found.values())

    def _within_answers(self, bound: float, asked: Weighed, total: float) -> float:
        """`bound` with the changes of class that are known, and no further from the answers than they allow."""
        loss = np.maximum(asked.given(self.now), asked.given(self.rival))
        settled = self.now >= 0 if self.hoped is None else (self.now >= 0) | self.hoped
        cleared = np.sum((asked.loss.among & settled & (loss == 0)) * asked.weight)
        bound += loss.sum() - asked.given(self.when_drawn).sum()
        return float(max(min(bound, total - cleared), loss.sum()))

    @property
    def chance(self) -> float:
        """The least chance of a new prediction."""
        plain = self.plan.names.index("max_errors" if self.plan.negative is None else "max_misses")
        return min(float(self.period.ledger.standing_rates[-1, plain]), 1)


def _rounded_up(value: float) -> float:
    """To six significant figures."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 5) if value > 1e-300 else 0
    return float(f"{math.ceil(value / unit) * unit:.6g}") if unit else 0.0
