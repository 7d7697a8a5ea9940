"""The sentences of a report's first page. It is for someone who signs it, so they name no option and no statistic."""

import math
from collections.abc import Sequence

from graphval.bounds.wording import Facts, at_most, audit_of, basis_of, class_name, confidence
from graphval.report import page_verdict, worth

_WEAKNESSES = {
    "min_recall": "Most cases may be missed.",
    "min_precision": "Most flags may be false alarms.",
    "max_error": "This does not show that the predictions beat always giving the commonest class.",
}


def cautions(facts: Facts) -> list[str]:
    """What the reader must know beside the verdict."""
    lines = [_WEAKNESSES[name] for name in worth.weaknesses(facts)]
    if facts.get("guaranteed") and facts["vacuous"]:
        lines.insert(0, "That promises no more than guessing at random would.")
    if facts.get("guaranteed") and not facts["limits_met"]:
        lines.insert(0, f"That falls short of the limit set on {page_verdict.missed_limits(facts)}.")
    if facts.get("limits_as_of"):
        lines.append(
            f"Its limits were last met in full on {facts['limits_as_of'][:10]}. Newer checks are still to come."
        )
    if facts.get("predictions_written") is False:
        lines.append("These predictions were not put to use: the earlier ones stay.")
    elif not facts.get("standing", {"in_graph": True})["in_graph"]:
        lines.append("The database now holds other predictions than these.")
    return lines


def grounds(facts: Facts) -> str:
    """What the guarantee rests on, or why there is none."""
    if facts["kind"] != "validate":
        return "The predictions were made, and not checked."
    if not facts["guaranteed"]:
        return f"{_why_not(facts)} The appendix says what to do."
    holds = f"The guarantee holds with {confidence(facts['delta'])} confidence, provided that {facts['assumption']}."
    if audit_of(facts):
        detail = facts["detail"]
        checked = f"People have checked {detail['size'] - detail['unanswered']:,} nodes, picked at random."
        waiting = f" Another {detail['unanswered']:,} wait, and count as wrong until checked."
        return f"{checked}{waiting * bool(detail['unanswered'])} {holds}"
    unsaid = " Nobody has confirmed that they were." * (basis_of(facts) == "assumed")
    return f"The true class of {facts['labelled']:,} labelled nodes is known. {holds}{unsaid}"


def _why_not(facts: Facts) -> str:
    if facts.get("withdrawn"):
        return "Later evidence took the guarantee away."
    if not audit_of(facts):
        return "The labelled nodes cannot be taken for a random sample, so people must check some that are."
    if facts["detail"].get("suspended"):
        return "The audit's answers and the stored labels disagree, so the guarantee is suspended."
    return "The audit no longer covers these predictions."


def money(facts: Facts) -> str | None:
    """The ceiling on missed value, against the value of all the nodes predicted. Older runs did not record that."""
    if not facts.get("guaranteed") or facts.get("max_missed_value") is None:
        return None
    most, total = facts["max_missed_value"], facts.get("total_value")
    text = f"Cases of {class_name(facts['positive'])} that were not flagged are worth at most {math.ceil(most):,}"
    if not total:
        return f"{text}."
    return f"{text}. That is {at_most(min(most / total, 1))} of the {total:,.0f} that all these nodes are worth."


def change(facts: Facts, earlier: Sequence[Facts]) -> str | None:
    """How the ceiling on the error rate compares with that of the last guaranteed run before this one."""
    before = next((run for run in reversed(earlier) if run["guaranteed"]), None)
    if before is None or not facts["guaranteed"]:
        return None
    then, now = at_most(before["max_error_rate"]), at_most(facts["max_error_rate"])
    if then == now:
        return f"The ceiling is {now}, as it was on {before['started_at'][:10]}."
    moved = "risen" if facts["max_error_rate"] > before["max_error_rate"] else "fallen"
    return f"The ceiling has {moved} from {then} on {before['started_at'][:10]} to {now}."
