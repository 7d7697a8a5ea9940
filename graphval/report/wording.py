"""The sentences that state a result, shared by the terminal, logs and the HTML page.

Each takes a result as its JSON object, so that a stored run reads as it did when it was made.
"""

from graphval.bounds.wording import (
    Facts as Facts,
    at_least as at_least,
    at_most as at_most,
    audit_of as audit_of,
    confidence as confidence,
    headline as headline,
    standout as standout,
)

REMEDIES = (
    "An audit gives a guarantee however the labels were chosen: run with --write, then `graphval audit draw`. "
    "If you know how they were chosen, declare it with --cohort, --working-probability or --scope."
)
LIMIT_NAMES = {
    "max_error": "Error rate",
    "max_false_alarms": "False alarms",
    "max_misses": "Misses",
    "min_precision": "Precision",
    "min_recall": "Recall",
}


def class_name(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def per_class(facts: Facts) -> str | None:
    if facts.get("positive") is None:
        return None
    name = class_name(facts["positive"])
    if facts.get("max_misses") is None:
        return f"{facts['flagged']:,} nodes are flagged as {name}."
    lead = "With the same confidence" if facts["guaranteed"] else "As estimates only"
    return (
        f"{lead}, at most {facts['max_false_alarms']:,} of the {facts['flagged']:,} nodes flagged as {name} are false "
        f"alarms, and at most {facts['max_misses']:,} are missed: precision is at least "
        f"{at_least(facts['min_precision'])} and recall at least {at_least(facts['min_recall'])}."
    )


def promise_over_runs(facts: Facts) -> str | None:
    settings = facts["settings"]
    if (runs := settings.get("spread_over", 1)) == 1 or not facts["guaranteed"]:
        return None
    which = "All runs that carry this audit" if audit_of(facts) else f"Any {runs:,} such runs, fixed in advance,"
    return f"{which} hold together with {confidence(settings['delta'])} confidence."


def vacuity(facts: Facts) -> str | None:
    if not facts.get("vacuous"):
        return None
    lead = "This bound is vacuous: it promises no more than guessing at random would."
    if facts["labels_needed"]:
        return (
            f"{lead} About {facts['labels_needed']:,} randomly chosen labels, where there are {facts['labelled']:,}, "
            "would bring the sampling error down to 10 points."
        )
    if audit_of(facts):
        return f"{lead} Draw a new, larger audit, and answer every row."
    if facts["working"] < 30:
        return f"{lead} With so few working nodes no number of other labels helps much: label these {facts['working']}."
    return f"{lead} More labels of the same kind would help little. Try another --classifier, or add a --feature."


def limit_value(name: str, value: float) -> str:
    if name in ("max_false_alarms", "max_misses"):
        return f"{value:,}"
    return at_most(value) if name.startswith("max") else at_least(value)


def limit_verdict(limit: Facts, guaranteed: bool) -> str:
    name, bound = limit["name"], "at most" if limit["name"].startswith("max") else "at least"
    verdict = "met" if limit["met"] else "NOT met" if guaranteed else "NOT shown to be met, as there is no guarantee"
    return (
        f"{LIMIT_NAMES[name]} {bound} {limit_value(name, limit['value'])}, against a limit of "
        f"{limit_value(name, limit['limit'])}: {verdict}."
    )


def derivation(facts: Facts) -> str:
    """Where the number comes from."""
    from graphval.predict.methods.choice import METHODS  # which listing runs need not wait for

    return METHODS[facts["method"]].explain(facts)


def audit_status(facts: Facts) -> str | None:
    """How far a carried figure has loosened, and when a new audit is due."""
    if not audit_of(facts):
        return None
    detail = facts["detail"]
    moved = "loosened" if detail["loosened"] >= 0 else "tightened"
    text = f"The bound has {moved} by {abs(detail['loosened']) * 100:.2f} points since {detail['drawn_at'][:10]}."
    if detail["audit_due"]:
        return f"{text} A new audit is due now."
    room = "the room below its limits" if facts["limits"] else "the audit's own margin"
    when = f"At this pace a new audit is due on {detail['audit_due_on']}." if detail["audit_due_on"] else ""
    return f"{text} That uses {detail['room_used']:.0%} of {room}. {when or 'A new audit is due at 100%.'}"


def check_summary(facts: Facts) -> str:
    check = facts["check"]
    if not check["objects"]:
        return f"No sign that the labels are not a random sample (p = {check['p_value']:.2g}). That is no proof."
    matters = "The audit's bound does not depend on that." if audit_of(facts) else "So there is no guarantee."
    return f"The labels do not look like a random sample (p = {check['p_value']:.2g}). {matters}"


def write_summary(written: Facts) -> str:
    """What a write-back did."""
    if not written["predictions_written"]:
        return "Recorded the run. A limit is not met, so the previous predictions stay. --write-anyway replaces them."
    text = f"Wrote {written['written']:,} predictions and the run."
    if written["missing"]:
        text += f" {written['missing']:,} nodes were deleted, or changed their key, after they were read."
    return text


def summary(facts: Facts) -> list[str]:
    """Everything that a log should say of a validation, a sentence or two to a line."""
    lines = [
        headline(facts),
        per_class(facts),
        facts["objection"] and f"{facts['objection']} {REMEDIES}",
        promise_over_runs(facts),
        vacuity(facts),
        audit_status(facts),
        *(limit_verdict(limit, facts["guaranteed"]) for limit in facts["limits"]),
        *(f"Note: {warning}" for warning in facts["warnings"]),
        write_summary(facts) if "predictions_written" in facts else "Nothing was written to the database.",
    ]
    return [line for line in lines if line]
