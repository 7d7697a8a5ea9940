"""Holding a run against its limits: with grace for rows that wait, and with the cause of a failure."""

from typing import Any

from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.grace import at_best, grace
from graphval.base.notices import Notice
from graphval.bounds.limits import Limits
from graphval.bounds.statements import Statement, figures
from graphval.predict.methods.method import Bounded, Problem


def judge(
    problem: Problem, bounded: Bounded, found: dict[str, Any], delta: float
) -> tuple[dict[str, Any], list[Notice]]:
    """A result's fields for its limits, and any note on them."""
    settings, audit, notes = problem.settings, bounded.audit, []
    limits, as_of = settings.judge(found, bounded.objection is None), None
    if not isinstance(audit, StandingAudit):
        idle = [f"--{name}" for name in ("grace", "drift") if getattr(settings, name) is not None]
        notes = [Notice("idle_option", f"{flag} has no effect without a standing audit.") for flag in idle]
    elif bounded.objection is None and bounded.detail["followed"] and not all(each["met"] for each in limits):
        read = audit.figures_at(delta, problem.context.now)
        given = grace(audit, read, settings.grace) if settings.grace else None
        if isinstance(given, str):
            notes.append(Notice("no_grace", f"This run gets no --grace, since {given}."))
        elif given is not None:
            spared = _met(settings, given.then) & _met(settings, given.at_best)
            spared -= {each["name"] for each in limits if each["met"]}
            limits = [each | {"met": True, "as_of": given.as_of} if each["name"] in spared else each for each in limits]
            as_of = given.as_of if spared else None
        within_reach = _met(settings, at_best(read))
        causes = {each["name"]: "waiting rows" if each["name"] in within_reach else "answers" for each in limits}
        limits = [each if each["met"] else each | {"failed_by": causes[each["name"]]} for each in limits]
    return {"limits": limits, "limits_met": all(each["met"] for each in limits), "limits_as_of": as_of}, notes


def _met(limits: Limits, statements: list[Statement]) -> set[str]:
    return {each["name"] for each in limits.judge(figures(statements, 1), True) if each["met"]}
