"""All that a standing audit has drawn: its periods, its rows and its second looks; and how a night adds to them."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.following import Predictions
from graphval.audits.rows import DRAWN, SECOND_LOOK, TIE_BREAK, Rows
from graphval.audits.standing.looks import ROWS_PER_LOOK, Looks, choose_looks
from graphval.audits.standing.period import Period, begin_period
from graphval.audits.standing.planning import as_frozen
from graphval.audits.standing.schedule import Schedule
from graphval.audits.standing.tossing import coins
from graphval.base.arrays import Array, Columns, Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import day_of
from graphval.network.classes import Class

_MOST_DAYS_OF_LOOKS = 14  # that may wait for an answer at once


@dataclass(frozen=True, kw_only=True, eq=False)
class AuditSteps(Columns):
    """A row for the start, and for each run followed, each extension and each renewal by hand."""

    ids: Array
    days: Floats
    is_run: Mask
    setups: Array  # a digest of the run's settings
    moved: Ints  # how many predictions or flags it changed

    @classmethod
    def one(cls, step_id: str, day: float, is_run: bool, setup: str | None = None, moved: int = 0) -> Self:
        ids, setups = (np.array([text], dtype=object) for text in (step_id, setup))
        return cls(ids=ids, days=np.array([day]), is_run=np.array([is_run]), setups=setups, moved=np.array([moved]))


@dataclass(frozen=True, kw_only=True, eq=False)
class Draws:
    periods: list[Period]
    rows: Rows
    looks: Looks
    steps: AuditSteps
    schedule: Schedule
    size: int  # about how many rows each period's nodes put on the sheet as they join
    flagged_weight: float | None  # if the user set it
    second_looks: int  # a day
    chained: bool  # whether the coins depend on each step's digest, which those of format 2 did not

    @property
    def live(self) -> list[Period]:
        return [period for period in self.periods if period.tracked is not None]

    @property
    def leading(self) -> Period:
        """The period in force: the newest that every node has joined."""
        return [period for period in self.periods if period.complete][-1]

    @property
    def first_live_step(self) -> int:
        return int(np.searchsorted(self.steps.days, self.live[0].steps.days[0]))

    @property
    def last_run(self) -> str:
        return str(self.steps.ids[self.steps.is_run][-1])

    @property
    def digests(self) -> dict[str, str]:
        return {str(period.number): period.steps.digests[-1] for period in self.live if period.steps.digests[-1]}

    @property
    def flagged_class(self) -> Class | None:
        """The class that the latest run flagged, if a period bounds that."""
        for period in self.live:
            plan = period.plan
            if plan.positive is not None and period.steps.asked_for[-1, plan.names.index("max_misses")]:
                return plan.classes[plan.positive]
        return None

    def follow(self, tonight: Predictions, audit: Audit, stored: bool) -> tuple[Self, dict[str, int]]:
        """The draws after a run, and how many nodes it changed. Unless it is `stored`, it asks nothing."""
        day, network = max(day_of(tonight.now), float(self.steps.days[-1])), tonight.network
        after = self._beginning(tonight, audit, day) if stored else self
        guesses = network.codes
        if not after.periods[-1].complete:  # an old answer is trusted no more, but it is a good guess
            guesses = np.where(network.known, network.codes, audit.answered(network.keys, network.classes))
        leading, periods, counts = after.leading, [], dict[str, int]()
        complete_since = leading.steps.days[leading.steps.complete][0]
        replaced = stored and not after.periods[-1].complete and day >= after.periods[-1].joined_by
        for period in after.periods:
            if period.number < leading.number and day > complete_since + self.schedule.overlap:
                period = replace(period, tracked=None)
            if period.tracked is not None and (stored or period.complete):
                draws = stored and period.number >= leading.number + replaced
                known = network.codes if period.complete else guesses
                period, night = period.follow(tonight, known, audit.seed, self.chained, draws)
                counts = night.counts if period.number == leading.number else counts
            periods.append(period)
        step = AuditSteps.one(tonight.run_id, day, True, tonight.setup, counts.pop("moved"))
        after = replace(after, periods=periods, steps=self.steps.then(step))._with_rows(audit)
        if stored and self.second_looks:
            after = after._looking_again(audit, network.keys, day)
        return after._shuffled(self.rows, audit.seed), counts

    def extend(self, size: int, step_id: str, day: float, audit: Audit) -> Self:
        """The period in force draws more at once. So does the next, from the nodes that have joined it."""
        day, periods = max(day, float(self.steps.days[-1])), list(self.periods)
        for at in range(self.leading.number, len(periods)):
            joined = len(periods[at].live.keys) / len(self.leading.live.keys)
            if more := min(round(size * joined), int(periods[at].not_asked.sum())):
                periods[at] = periods[at].extend(more, step_id, day, audit.seed, self.chained)
        steps = self.steps.then(AuditSteps.one(step_id, day, False))
        return replace(self, periods=periods, steps=steps, size=self.size + size)._with_rows(audit)

    def renewed(self, step_id: str, day: float) -> Self:
        day = max(day, float(self.steps.days[-1]))
        if not self.periods[-1].complete or self.schedule.calls_for_a_period(day):
            raise InputError("The audit is renewing already: each run asks about some nodes afresh. Let it finish.")
        looks = self.second_looks if self.schedule.every else usual_looks(self.size)
        steps = self.steps.then(AuditSteps.one(step_id, day, False))
        return replace(self, schedule=self.schedule.renewed(day), steps=steps, second_looks=looks, chained=True)

    def _beginning(self, tonight: Predictions, audit: Audit, day: float) -> Self:
        """With a new period, if one is called for."""
        if not self.schedule.calls_for_a_period(day) or not self.periods[-1].complete:
            return self
        frozen = as_frozen(tonight)
        period = begin_period(
            frozen,
            frozen.positive,
            number=len(self.periods),
            size=min(self.size, len(frozen.keys)),
            delta=audit.delta * self.schedule.share,
            flagged_weight=self.flagged_weight,
            seed=audit.seed,
            day=day,
            joined_by=self.schedule.due or day,
        )
        periods = [*self.periods, period.with_classes(audit.frozen.classes)]
        return replace(self, periods=periods, schedule=self.schedule.after_a_beginning(day))

    def _with_rows(self, audit: Audit) -> Self:
        """With a row for each node that a period has just drawn. Where one is still open, that one serves."""
        rows, periods = self.rows, []
        for period in self.periods:
            if len(fresh := period.drawn[len(period.rows) :]):
                last = [rows.of_node.get(key, [None])[-1] for key in fresh.tolist()]
                needed = [row is None or rows.listed[row] in audit.row_answers for row in last]
                rows = rows.asking(fresh[needed], DRAWN, len(self.steps.ids) - 1)
                period = replace(period, rows=np.r_[period.rows, [rows.of_node[key][-1] for key in fresh.tolist()]])
            periods.append(period)
        return replace(self, periods=periods, rows=rows)

    def _looking_again(self, audit: Audit, present: Array, day: float) -> Self:
        """With a third look where two differ, and with the second looks for the days since the last run."""
        rows, said, step = self.rows, audit.row_answers, len(self.steps.ids) - 1
        differing = [key for key, verdict in audit.verdicts.items() if verdict.rival is not None]
        unasked = [key for key in differing if rows.listed[rows.of_node[key][-1]] in said]
        rows = rows.asking(np.array(unasked, dtype=rows.keys.dtype), TIE_BREAK, step)
        days = math.floor(day) - math.floor(self.steps.days[self.steps.is_run][-2])
        recent = self.looks.row[rows.steps[self.looks.row] >= self.first_live_step].tolist()
        room = _MOST_DAYS_OF_LOOKS * self.second_looks - sum(rows.listed[row] not in said for row in recent)
        keys, looks = choose_looks(max(min(days * self.second_looks, room), 0), self.periods, rows, said, present, day)
        return replace(self, rows=rows.asking(keys, SECOND_LOOK, step), looks=self.looks.then(looks))

    def _shuffled(self, before: Rows, seed: int) -> Self:
        """With the rows since `before` in random order, so that no place on a sheet gives a second look away."""
        rows, first = self.rows, len(before)
        if len(rows) == first or (len(self.periods) == 1 and not rows.kinds[first:].any()):
            return self
        order = np.r_[np.arange(first), first + np.argsort(coins(rows.keys[first:], seed, 0, first, "0")[:, 1])]
        moved_to, new = np.argsort(order), order[first:]
        return replace(
            self,
            rows=before.followed_by(
                Rows(keys=rows.keys[new], turns=rows.turns[new], kinds=rows.kinds[new], steps=rows.steps[new])
            ),
            periods=[replace(period, rows=moved_to[period.rows]) for period in self.periods],
            looks=replace(self.looks, row=moved_to[self.looks.row]),
        )


def usual_looks(size: int) -> int:
    return max(1, round(size / ROWS_PER_LOOK))
