"""Second looks, and the allowance for changes of class that nobody reports. Method: docs/appendix/standing-audit.md."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from graphval.audits.answers import RowAnswer, RowKey
from graphval.audits.rows import TIE_BREAK, Rows
from graphval.audits.standing.history import TOP_COUNTS
from graphval.audits.standing.period import Period
from graphval.audits.standing.tracked import MISSED_VALUE
from graphval.base.arrays import Array, Columns, Floats, Ints, Mask
from graphval.network.classes import Class

WINDOW = 182  # days of looks that the rate is taken over
ROWS_PER_LOOK = 200  # of the first sheet, for each look a day
YOUNGEST = 0.9  # days: a look at an answer of today would tell nothing about change


@dataclass(frozen=True, kw_only=True, eq=False)
class Looks(Columns):
    """A row for each second look."""

    row: Ints
    period: Ints  # the position of the period that drew the node
    node: Ints  # its position among that period's drawn nodes
    weight: Floats  # one over its chance of having been drawn
    old: Array  # the answer looked at. A change or a correction that is reported later never replaces it.
    since: Floats  # the day of that answer

    @classmethod
    def of(cls, listed: Sequence[tuple[int, int, int, float, Class, float]] = ()) -> Self:
        kinds = {"row": int, "period": int, "node": int, "weight": float, "old": object, "since": float}
        return cls(
            **{name: np.array([each[at] for each in listed], kind) for at, (name, kind) in enumerate(kinds.items())}
        )


def choose_looks(
    count: int, periods: Sequence[Period], rows: Rows, said: Mapping[RowKey, RowAnswer], present: Array, day: float
) -> tuple[Array, Looks]:
    """The `count` nodes whose answers are oldest, of those in `present`. One that has been labelled gets one more."""
    candidates = {}
    for at, period in enumerate(periods):
        if period.tracked is None or not count:
            continue
        last = period.trail.last_predicted(len(period.drawn))
        left, stays = days_left(period).tolist(), np.flatnonzero(last.working & np.isin(period.drawn, present))
        for node, key in zip(stays.tolist(), period.drawn[stays].tolist(), strict=True):
            latest = said.get(rows.listed[rows.of_node[key][-1]])
            if latest and latest.rival is None and latest.day < min(left[node], day - YOUNGEST):
                candidates[key] = (at, node, 1 / float(last.seen[node]), latest.answer, latest.day)
    oldest = sorted(candidates, key=lambda key: candidates[key][-1])[:count]
    looks = Looks.of([(len(rows) + number, *candidates[key]) for number, key in enumerate(oldest)])
    return np.array(oldest, dtype=rows.keys.dtype), looks


def days_left(period: Period) -> Floats:
    """For each drawn node, the day on which it left the predictions; or infinity."""
    trail = period.trail
    last = trail.last_rows(len(period.drawn), np.ones(len(trail.node), dtype=bool))
    return np.where(trail.states.working[last] & (last >= 0), np.inf, period.steps.days[trail.step[last]])


@dataclass(frozen=True)
class Watch:
    """What the second looks of the last half year have shown."""

    answered: int
    agreed: int
    latest: float | None  # the day of the last answer to one
    rates: dict[str, float]  # by statement: how far its loss rises for a node in a day


def watch(looks: Looks, periods: Sequence[Period], rows: Rows, said: Mapping[RowKey, RowAnswer], day: float) -> Watch:
    days, settled = np.full(len(looks.row), -np.inf), looks.old.copy()
    for at, row in enumerate(looks.row.tolist()):
        key, turn = rows.listed[row]
        if (second := said.get((key, turn))) is not None:
            third = said.get((key, turn + 1))
            settles = third is not None and rows.kinds[rows.of_node[key][turn + 1]] == TIE_BREAK
            days[at], settled[at] = second.day, (third if third and settles else second).answer
    recent: Mask = days > day - WINDOW
    rises, exposures = Counter[str](), Counter[str]()
    for at in np.unique(looks.period[recent]):
        period, own = periods[at], np.flatnonzero(recent & (looks.period == at))
        until = np.minimum(days[own], days_left(period)[looks.node[own]])
        exposure = float(looks.weight[own] @ np.maximum(until - looks.since[own], 0))
        risen = np.zeros(len(period.plan.names))
        for look in own[settled[own] != looks.old[own]]:
            between = looks.since[look], days[look]
            risen += looks.weight[look] * _rise(period, looks.node[look], between, looks.old[look], settled[look])
        rises.update(dict(zip(period.plan.names, risen.tolist(), strict=True)))
        exposures.update(dict.fromkeys(period.plan.names, exposure))
    return Watch(
        answered=int(recent.sum()),
        agreed=int((recent & (settled == looks.old)).sum()),
        latest=float(days.max()) if recent.any() else None,
        rates={name: rises[name] / exposure for name, exposure in exposures.items() if exposure > 0},
    )


def _rise(period: Period, node: int, between: tuple[float, float], old: Class, new: Class) -> Floats:
    """By statement, the most that the loss goes up from `old` to `new` under any prediction held `between` two days."""
    trail, classes = period.trail, period.plan.classes
    own = np.flatnonzero(trail.node == node)
    first, last = np.searchsorted(period.steps.days[trail.step[own]], between, side="right")
    held = trail.states.of(own[max(first - 1, 0) : max(last, 1)])
    before, after = (np.full(len(held.keys), classes.index(each)) for each in (old, new))
    return np.array([(loss.given(after) - loss.given(before)).max(initial=0) for loss in period.plan.losses(held)])


def declared_allowance(period: Period, step: int, name: str, drift: float | None) -> float:
    """The most that changes can have added, if at most the share `drift` of the nodes changes on any day."""
    steps = period.steps
    a_day = (drift or 0) * int(steps.most_nodes[step])
    if name == MISSED_VALUE and a_day:
        a_day = float(steps.top_values[step, np.searchsorted(TOP_COUNTS, math.ceil(a_day))])
    return float(a_day * math.ceil(steps.days[step] - steps.days[0] - 1e-6))
