"""The sentences that state a result, shared by the terminal, logs and the HTML page.

Each takes a result as its JSON object, so that a stored run reads as it did when it was made.
"""

import math

from graphval.bounds.wording import (
    Facts as Facts,
    at_least as at_least,
    at_most as at_most,
    audit_of as audit_of,
    basis_of as basis_of,
    confidence as confidence,
    headline as headline,
    standout as standout,
)

_TO_AUDIT = (
    "An audit gives a guarantee however the labels were chosen: run with --write, then "
    "`graphval audit start --run latest --size 400 --out sheet.csv`."
)
_TO_DECLARE = (
    "Nobody has said how they were picked, and no check can prove it. Declare it with --labels random or, if they came "
    "from leads, complaints or convenience, with --labels chosen."
)
_NO_ACCEPTING = (
    "Even the surest tenth errs too often for more labels to show it. Allow a higher rate, or improve the model.",
    "The audit does not show it. Answer any rows that wait, extend a standing audit, or allow a higher rate.",
)
STATEMENT_NAMES = {
    "max_errors": "errors",
    "max_false_alarms": "false alarms",
    "max_misses": "misses",
    "max_accepted_errors": "accepted predictions",
    "max_sets_missing": "sets of classes",
    "max_missed_value": "missed value",
}
LIMIT_NAMES = {
    "max_error": "Error rate",
    "max_false_alarms": "False alarms",
    "max_misses": "Misses",
    "min_precision": "Precision",
    "min_recall": "Recall",
}


def class_name(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def remedy(facts: Facts) -> str | None:
    """Why a validation is no guarantee, or only a conditional one, and what to do about that."""
    if facts["guaranteed"]:
        return _TO_DECLARE if basis_of(facts) == "assumed" else None
    if audit_of(facts) or facts.get("withdrawn"):
        return str(facts["objection"])
    designs = " If you know how they were sampled, declare it with --cohort, --working-probability or --scope."
    suspected = facts["check"]["objects"] and facts["settings"].get("labels") != "chosen"
    return f"{facts['objection']} {_TO_AUDIT}{designs * suspected}"


def audited(audit: Facts) -> str:
    """What an audit of a run has found."""
    if "errors" not in audit:
        return f"Audit {audit['audit_id']} has no answers yet."
    return (
        f"Audit {audit['audit_id']} found {audit['errors']:,} wrong in {audit['size'] - audit['unanswered']:,} answers."
    )


def division(facts: Facts) -> str | None:
    """How delta is divided, if there are several statements."""
    shares: dict[str, float] = {}
    for each in facts.get("statements", ()):
        name = STATEMENT_NAMES.get(each["name"], "the groups")
        shares[name] = shares.get(name, 0) + each["delta"]
    return ", ".join(f"{share:.2g} for {name}" for name, share in shares.items()) if len(shares) > 1 else None


def per_class(facts: Facts) -> str | None:
    if facts.get("positive") is None:
        return None
    name = class_name(facts["positive"])
    if (
        facts.get("max_misses") is None
        or facts.get("withdrawn")
        or (facts["max_errors"] == facts["working"] and not facts["guaranteed"])
    ):
        return f"{facts['flagged']:,} nodes are flagged as {name}."
    lead = "On the same condition" if basis_of(facts) == "assumed" else "With the same confidence"
    lead = lead if facts["guaranteed"] else "As estimates only"
    return (
        f"{lead}, at most {facts['max_false_alarms']:,} of the {facts['flagged']:,} nodes flagged as {name} are false "
        f"alarms, and at most {facts['max_misses']:,} are missed: precision is at least "
        f"{at_least(facts['min_precision'])} and recall at least {at_least(facts['min_recall'])}."
    )


def decisions(facts: Facts) -> list[str]:
    """What a guaranteed run or audit says about accepting, sets of classes, money and groups."""
    if not facts.get("guaranteed"):
        return []
    lines, needed = [], facts.get("detail", {}).get("needed_to_accept")
    if facts.get("accepted"):
        lines.append(
            f"{facts['accepted']:,} predictions can be accepted unseen: at most {facts['max_accepted_errors']:,} of "
            f"them ({at_most(facts['max_accepted_errors'] / facts['accepted'])}) are wrong."
        )
    elif facts.get("accepted") == 0:
        more = "answers" if audit_of(facts) else "random labels"
        advice = (
            f"About {needed:,} {more} in all would accept some." if needed else _NO_ACCEPTING[bool(audit_of(facts))]
        )
        lines.append(f"No prediction can be accepted unseen at that rate. {advice}")
    if facts.get("mean_set_size") is not None:
        lines.append(
            f"The sets hold {facts['mean_set_size']:.2f} classes on average, and at most {facts['max_sets_missing']:,} "
            f"of them ({at_most(facts['max_sets_missing'] / facts['working'])}) miss the true one."
        )
    if facts.get("max_missed_value") is not None:
        lines.append(f"The misses are worth at most {math.ceil(facts['max_missed_value']):,} in all.")
    if thin := sum(bool(row.get("thin")) for row in facts.get("groups") or ()):
        lines.append(f"In {thin:,} of the {len(facts['groups']):,} groups the sample is too thin to say much.")
    return lines


def promise_over_runs(facts: Facts) -> str | None:
    settings = facts["settings"]
    if (runs := settings.get("spread_over", 1)) == 1 or not facts["guaranteed"]:
        return None
    which = "All runs that carry this audit" if audit_of(facts) else f"Any {runs:,} such runs, fixed in advance,"
    return f"{which} hold together with {confidence(settings['delta'])} confidence."


def vacuity(facts: Facts) -> str | None:
    if not facts.get("vacuous") or not facts["guaranteed"]:
        return None
    lead = "This bound says nothing: it promises no more than guessing at random would."
    if facts["labels_needed"]:
        return (
            f"{lead} About {facts['labels_needed']:,} randomly chosen labels, where there are {facts['labelled']:,}, "
            "would bring the sampling error down to 10 points."
        )
    if audit_of(facts):
        return f"{lead} Answer every row of the audit. If all are answered, it needs to be larger."
    if facts["working"] < 30:
        return f"{lead} With so few unlabelled nodes no other labels help much: label these {facts['working']}."
    if facts["labelled"] < 100:
        return f"{lead} A useful bound would need labels on most of a network this small."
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
    if not audit_of(facts) or not facts["guaranteed"]:
        return None
    detail = facts["detail"]
    if "outlook" in detail:
        return str(detail["outlook"])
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
    if written["cleared"]:
        text += f" Removed earlier predictions from {written['cleared']:,} other nodes."
    if written["missing"]:
        text += f" {written['missing']:,} nodes were deleted, or changed their key, after they were read."
    return text


def summary(facts: Facts) -> list[str]:
    """Everything that a log should say of a validation, a sentence or two to a line."""
    lines = [
        headline(facts),
        per_class(facts),
        *decisions(facts),
        remedy(facts),
        promise_over_runs(facts),
        vacuity(facts),
        audit_status(facts),
        *(limit_verdict(limit, facts["guaranteed"]) for limit in facts["limits"]),
        *(f"Note: {warning}" for warning in facts["warnings"]),
        facts.get("sheet") and "{rows:,} new row(s) to answer are in {file}".format_map(facts["sheet"]),
        write_summary(facts) if "predictions_written" in facts else "Nothing was written to the database.",
    ]
    return [line for line in lines if line]
