"""An audit's statements: for each, the lowest figure of the periods that bound it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphval.audits.answers import Key, RowAnswer, RowKey
from graphval.audits.rows import Rows, Verdict
from graphval.audits.standing.looks import Looks, Watch, watch
from graphval.audits.standing.period import Period
from graphval.audits.standing.reading import PeriodBounds
from graphval.base.arrays import Mask
from graphval.bounds.statements import Statement


@dataclass(frozen=True, kw_only=True, eq=False)
class Figures:
    """All of an audit's periods, read with one set of answers."""

    periods: Sequence[Period]
    rows: Rows
    looks: Looks
    said: Mapping[RowKey, RowAnswer]
    verdicts: Mapping[Key, Verdict]
    drift: float | None
    scale: float = 1.0  # of the audit's delta, if a run asks for less

    @cached_property
    def _read(self) -> dict[int, PeriodBounds]:
        return {}

    @cached_property
    def _watched(self) -> dict[float, Watch]:
        return {}

    def of(self, period: Period) -> PeriodBounds:
        if period.number not in self._read:
            read = PeriodBounds.of(period, self.rows, self.said, self.verdicts)
            self._read[period.number] = replace(read, scale=self.scale)
        return self._read[period.number]

    def watch(self, day: float) -> Watch:
        if day not in self._watched:
            self._watched[day] = watch(self.looks, self.periods, self.rows, self.said, day)
        return self._watched[day]

    def bounding(self, step_id: str | None = None) -> list[tuple[Period, int]]:
        """The periods that bounded every prediction at a step, each with its own number for it. Default: the last."""
        if step_id is None:
            return [(each, len(each.steps.ids) - 1) for each in self.periods if each.tracked and each.complete]
        steps = ((each, np.flatnonzero(each.steps.complete & (each.steps.ids == step_id))) for each in self.periods)
        return [(period, int(found[-1])) for period, found in steps if len(found)]

    def statements(self, step_id: str | None = None, hoped: Mask | None = None) -> list[Statement]:
        """`hoped` marks the rows to count at their best if they have no answer, which guarantees nothing."""
        lowest: dict[str, Statement] = {}
        for period, step in self.bounding(step_id):
            read = self.of(period) if hoped is None else replace(self.of(period), hoped=hoped[period.rows])
            for each in read.statements(step, self.watch(float(period.steps.days[step])).rates, self.drift):
                other = lowest.get(each.name, replace(each, delta=0.0))
                lowest[each.name] = replace(min(each, other, key=lambda one: one.value), delta=each.delta + other.delta)
        return list(lowest.values())
