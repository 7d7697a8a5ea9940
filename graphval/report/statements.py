"""What a guarantee states beyond its count of errors, and each statement's share of delta."""

import math

from graphval.bounds.statements import CLASS_ALARMS, CLASS_MISSES, GROUP
from graphval.bounds.wording import Facts, at_least, at_most, audit_of, basis_of, class_name

_NO_ACCEPTING = (
    "Even the surest tenth errs too often for more labels to show it. Allow a higher rate, or improve the model.",
    "The audit does not show it. Answer any rows that wait, extend a standing audit, or allow a higher rate.",
)
# Each statement's name, and the nodes that it is about.
_STATEMENTS = {
    "max_errors": ("errors", "predictions"),
    "max_false_alarms": ("false alarms", "flagged"),
    "max_misses": ("misses", "not flagged"),
    "max_accepted_errors": ("errors among the accepted", "accepted"),
    "max_sets_missing": ("sets without the true class", "sets"),
    "max_missed_value": ("missed value", "not flagged"),
}


def per_class(facts: Facts) -> str | None:
    if facts.get("positive") is None:
        return None
    flagged = f"{facts['flagged']:,} nodes are flagged as {class_name(facts['positive'])}."
    if facts.get("max_misses") is None or not has_figures(facts):
        return flagged
    alarms, misses = facts["max_false_alarms"], facts["max_misses"]
    precision, recall = at_least(facts["min_precision"]), at_least(facts["min_recall"])
    if not facts["guaranteed"]:
        return (
            f"{flagged} As estimates only, up to {alarms:,} of them are false alarms, and up to {misses:,} cases go "
            f"unflagged: precision down to {precision}, and recall down to {recall}."
        )
    return (
        f"{flagged} {_likewise(facts)} at most {alarms:,} of them are false alarms, so at least {precision} of the "
        f"flags are right (precision), and at least {recall} of the cases are flagged (recall)."
    )


def has_figures(facts: Facts) -> bool:
    """Whether a validation has a bound, or at least an estimate, to show."""
    return not facts.get("withdrawn") and (facts["guaranteed"] or facts["max_errors"] < facts["working"])


def decisions(facts: Facts) -> list[str]:
    """What a guaranteed run or audit says about accepting, sets of classes, money and groups."""
    if not facts.get("guaranteed"):
        return []
    lines, needed, likewise = [], facts.get("detail", {}).get("needed_to_accept"), _likewise(facts)
    if facts.get("accepted"):
        lines.append(
            f"{facts['accepted']:,} predictions can be accepted unseen. {likewise} at most "
            f"{facts['max_accepted_errors']:,} of them ({at_most(facts['max_accepted_errors'] / facts['accepted'])}) "
            "are wrong."
        )
    elif facts.get("accepted") == 0:
        more = "answers" if audit_of(facts) else "random labels"
        advice = f"About {needed:,} {more} in all should do." if needed else _NO_ACCEPTING[bool(audit_of(facts))]
        lines.append(f"No prediction can be accepted unseen at that rate. {advice}")
    if facts.get("mean_set_size") is not None:
        lines.append(
            f"Each node has a set of classes, {facts['mean_set_size']:.2f} on average. {likewise} at most "
            f"{facts['max_sets_missing']:,} sets ({at_most(facts['max_sets_missing'] / facts['working'])}) miss the "
            "true one."
        )
    if facts.get("max_missed_value") is not None:
        lines.append(
            f"{likewise} the unflagged cases are worth at most {math.ceil(facts['max_missed_value']):,} in all."
        )
    if thin := sum(bool(row.get("thin")) for row in facts.get("groups") or ()):
        lines.append(f"In {thin:,} of the {len(facts['groups']):,} groups the sample is too thin to say much.")
    return lines


def shares(facts: Facts) -> list[dict[str, str]]:
    """A row for each statement of a guarantee, and one for all the groups. Format 1 recorded none."""
    listed = facts.get("statements", ()) if facts.get("guaranteed") else ()
    rows = []
    for each in listed:
        if each["name"] in _STATEMENTS:
            name, among = _STATEMENTS[each["name"]]
            if each["name"] == "max_accepted_errors" and not facts.get("accepted"):
                name, among = "errors among the candidates for accepting", "candidates"
            most, of = f"{math.ceil(each['value']):,}", f"{each['of']:,} {among}"
            rows.append({"name": name, "most": most, "of": of, "share": share(each["delta"])})
    if groups := [each["delta"] for each in listed if each["name"].startswith(GROUP)]:
        rows.append(
            {"name": "errors by group", "most": "", "of": f"{len(groups):,} groups", "share": share(sum(groups))}
        )
    if classes := [each["delta"] for each in listed if each["name"].startswith((CLASS_ALARMS, CLASS_MISSES))]:
        of = f"{len(classes) // 2:,} classes"
        rows.append({"name": "false alarms and misses by class", "most": "", "of": of, "share": share(sum(classes))})
    return rows


def group_shares(facts: Facts) -> dict[str, str]:
    groups = (each for each in facts["statements"] if each["name"].startswith(GROUP))
    return {each["name"].removeprefix(GROUP): share(each["delta"]) for each in groups}


def share(delta: float) -> str:
    """A chance of failing, rounded up to three figures."""
    if not delta:
        return "none"
    scale = 10.0 ** (2 - math.floor(math.log10(delta)))
    return f"{100 * math.ceil(round(delta * scale, 6)) / scale:.3g}%"


def division(facts: Facts) -> str | None:
    """How delta is divided, if there are several statements."""
    rows = shares(facts)
    return ", ".join(f"{row['share']} for {row['name']}" for row in rows) if len(rows) > 1 else None


def _likewise(facts: Facts) -> str:
    return "On the same condition," if basis_of(facts) == "assumed" else "Under the same guarantee,"
