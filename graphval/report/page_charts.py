"""Where things go in the page's charts, as percentages, so that a chart fits any width and its text keeps its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from matplotlib.ticker import MaxNLocator

from graphval.bounds.limits import LIMITED
from graphval.report import page_verdict, statements, wording, worth
from graphval.report.wording import Facts

_SAME = {"max_false_alarms": "min_precision", "max_misses": "min_recall"}  # a count is as weak as its rate


@dataclass(frozen=True, kw_only=True)
class Figure:
    """One bounded figure of a run, beside its limit if it has one."""

    name: str  # of its limit
    title: str
    text: str
    state: str
    limit: Facts | None
    empty: bool  # true of any predictions at all
    length: float
    limit_at: float | None


@dataclass(frozen=True, kw_only=True)
class Point:
    x: float
    y: float
    figure: Figure
    run: Facts


@dataclass(frozen=True, kw_only=True)
class Trend:
    points: list[Point]
    since: str
    joins: list[tuple[Point, Point]]  # only between neighbouring guarantees
    ticks: list[tuple[float, str]]
    limit_y: float | None


def figure(run: Facts, name: str) -> Figure:
    value = run[LIMITED[name]]
    limit = next((each for each in run["limits"] if each["name"] == name), None)
    worst = {"max_error": 1, "max_false_alarms": run["flagged"], "max_misses": run["working"] - (run["flagged"] or 0)}
    empty = value == worst.get(name, 0)
    state = page_verdict.state(run)
    if state != "estimate":
        if limit and not limit["met"]:
            state = "over"
        elif empty or (name == "max_error" and run["vacuous"]):
            state = "vacuous"
        elif wording.basis_of(run) == "assumed":
            state = "assumed"
        else:
            state = "weak" if _SAME.get(name, name) in worth.weaknesses(run) else "met" if limit else "guaranteed"
    full = worst.get(name, 1) if limit is None or name.startswith("min") else 1.25 * max(value, limit["limit"])
    return Figure(
        name=name,
        title=wording.LIMIT_NAMES[name],
        text=wording.limit_value(name, value),
        state=state,
        limit=limit,
        empty=empty,
        length=percent(value, full),
        limit_at=percent(limit["limit"], full) if limit else None,
    )


def trend(runs: Sequence[Facts], name: str) -> Trend:
    """A rate over `runs`, against the last one's limit. Runs about another positive class are left out.

    A run that was withdrawn, or has no figure, leaves a gap.
    """
    if name != "max_error":
        runs = [run for run in runs if run["positive"] == runs[-1]["positive"] and run[LIMITED[name]] is not None]
    drawn = {place: run for place, run in enumerate(runs) if statements.has_figures(run)}
    values, figures = [run[LIMITED[name]] for run in drawn.values()], [figure(run, name) for run in drawn.values()]
    limit = figures[-1].limit["limit"] if figures[-1].limit else None
    highest = min(1.05 * max(*values, limit or 0, 0.001), 1)
    ticks = MaxNLocator(nbins=5, steps=[1, 2, 5, 10]).tick_values(0, highest)
    top = float(ticks[-1])
    points = {
        place: Point(x=percent(place + 0.5, len(runs)), y=percent(top - value, top), figure=shown, run=run)
        for (place, run), value, shown in zip(drawn.items(), values, figures, strict=True)
    }
    joined = [(a, b) for a, b in pairwise(range(len(runs))) if runs[a]["guaranteed"] and runs[b]["guaranteed"]]
    return Trend(
        points=list(points.values()),
        since=runs[0]["started_at"][:10],
        joins=[(points[a], points[b]) for a, b in joined],
        ticks=[(percent(top - float(tick), top), f"{100 * tick:.4g}%") for tick in ticks],
        limit_y=None if limit is None else percent(top - limit, top),
    )


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0
