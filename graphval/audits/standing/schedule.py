"""When an audit's periods begin and end, and how they share delta. Times are days since 1970."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

YEAR = 364
USUAL_DAYS = 91
_BUILDING, _OVERLAP = 28, 14


@dataclass(frozen=True, kw_only=True)
class Schedule:
    every: float | None = None  # None for one period that never ends
    due: float | None = None  # when the next period is to be in force
    # For each renewal by hand: its day, and how many times the audit's delta it added to the year's.
    by_hand: list[list[float]] = field(default_factory=list)

    @classmethod
    def starting(cls, every: float | None, day: float) -> Self:
        return cls(every=every, due=None if every is None else day + every)

    @property
    def share(self) -> float:
        """Each period's part of delta. Periods overlap, so a year touches one more than fit into it."""
        return 1.0 if self.every is None else 1 / (math.ceil(YEAR / self.every) + 1)

    @property
    def building(self) -> float:
        """The days in which nodes join the next period."""
        return min(_BUILDING, (self.every or USUAL_DAYS) / 3)

    @property
    def overlap(self) -> float:
        """The days for which a period lasts once the next is in force."""
        return min(_OVERLAP, (self.every or USUAL_DAYS) / 6)

    def calls_for_a_period(self, day: float) -> bool:
        return self.due is not None and day >= self.due - self.building

    def after_a_beginning(self, day: float) -> Self:
        """Nights may have been skipped for so long that whole periods are passed over."""
        assert self.due is not None and self.every is not None
        return replace(self, due=self.due + self.every * (1 + (day - self.due + self.building) // self.every))

    def renewed(self, day: float) -> Self:
        """With the next period begun at the next run. A period that never renewed has spent a whole delta."""
        added, every = self.share, self.every or USUAL_DAYS
        return replace(self, every=every, due=day + self.building, by_hand=[*self.by_hand, [day, added]])

    def deltas_in_the_year(self, began: float, day: float) -> float:
        """How many times its delta the audit spends on the year that `day` is in."""
        year = began + YEAR * max((day - began) // YEAR, 0)
        return 1 + sum(added for at, added in self.by_hand if at + self.building + self.overlap >= year)
