"""Grace: a limit that was met before the latest rows were asked stays met while they wait for their answers."""

from dataclasses import dataclass

import numpy as np

from graphval.audits.rows import DRAWN
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.figures import Figures
from graphval.base.ids import time_of
from graphval.bounds.statements import Statement

_MOST_MOVED = 0.05


@dataclass(frozen=True)
class Grace:
    as_of: str
    then: list[Statement]  # of the latest night whose rows are answered, or older than the grace
    at_best: list[Statement]  # of tonight, if the younger rows all turn out well


def at_best(figures: Figures) -> list[Statement]:
    """Tonight's statements if every waiting row turns out well. They guarantee nothing."""
    return figures.statements(hoped=np.ones(len(figures.rows), dtype=bool))


def grace(audit: StandingAudit, figures: Figures, days: float) -> Grace | str:
    """The grace for the run that `audit` followed last, or why it gets none."""
    rows, steps = audit.rows, audit.draws.steps
    young = np.zeros(len(rows), dtype=bool)
    young[audit.open_rows] = True
    young &= (rows.kinds == DRAWN) & (steps.days[rows.steps] > steps.days[-1] - days)
    if not young.any():
        return f"no row that waits is younger than {days:g} days"
    if not len(earlier := np.flatnonzero(steps.is_run[: rows.steps[young].min()])):
        return "the first sheet is not answered yet"
    night = earlier[-1]
    if not (then := figures.statements(steps.ids[night])):
        return "the audit has no figures for an earlier night"
    if steps.setups[night] != steps.setups[-1]:
        return "its settings are not those of the last night whose rows are in"
    if steps.moved[night + 1 :].sum() > _MOST_MOVED * then[0].of:
        return f"it differs on over {_MOST_MOVED:.0%} of the predictions of the last night whose rows are in"
    return Grace(time_of(steps.days[night]), then, figures.statements(hoped=young))
