"""The sentences that state a result, shared by the terminal, logs and the HTML page.

Each takes a result as its JSON object, so that a stored run reads as it did when it was made.
"""

import re

from graphval.bounds.wording import (
    Facts as Facts,
    at_least as at_least,
    at_most as at_most,
    audit_of as audit_of,
    basis_of as basis_of,
    class_name as class_name,
    confidence as confidence,
    headline as headline,
    standout as standout,
)
from graphval.report.statements import decisions as decisions, per_class as per_class
from graphval.report.worth import weaknesses

_TO_AUDIT = (
    "An audit gives a guarantee however the labels were chosen: run with --write, then "
    "`graphval audit start --run latest --size 400 --out sheet.csv`."
)
_TO_DECLARE = (
    "Nobody has said how they were picked, and no check can prove it. Declare it with --labels random or, if they came "
    "from leads, complaints or convenience, with --labels chosen."
)
_FAILED_BY = {
    "waiting rows": " Rows that wait for an answer fail it: it could be met once they are answered.",
    "answers": " The answers so far fail it, whatever the waiting rows say. It needs a better model or more rows.",
}
LIMIT_NAMES = {
    "max_error": "Error rate",
    "max_false_alarms": "False alarms",
    "max_misses": "Misses",
    "min_precision": "Precision",
    "min_recall": "Recall",
}


def plain(text: str) -> str:
    """A sentence that was stored with a run, in the reader's words."""
    return re.sub(r"\bworking (nodes?)\b", r"unlabelled \1", text)


def remedy(facts: Facts) -> str | None:
    """Why a validation is no guarantee, or only a conditional one, and what to do about that."""
    if facts["guaranteed"]:
        return _TO_DECLARE if basis_of(facts) == "assumed" else None
    objection = str(facts["objection"]).partition(" What stands out is ")[0]  # `check_detail` has the statistic
    if audit_of(facts) or facts.get("withdrawn"):
        return objection
    designs = " If you know how they were sampled, declare it with --cohort, --working-probability or --scope."
    chosen = facts["settings"].get("labels") == "chosen" or facts["settings"].get("positives_only")
    suspected = facts["check"]["objects"] and not chosen and facts["method"] != "none"
    return f"{objection} {_TO_AUDIT}{designs * suspected}"


def audited(audit: Facts) -> str:
    """What an audit of a run has found. A standing one may have moved on to later runs' predictions."""
    answers = audit["size"] - audit.get("unanswered", audit["size"])
    if "errors" not in audit or not answers:
        return f"Audit {audit['audit_id']} has no answers yet."
    by = f" Answered by {', '.join(audit['answered_by'])}." if audit.get("answered_by") else ""
    if audit["status"] == "standing":
        return (
            f"Standing audit {audit['audit_id']} began on this run. Of its {answers:,} answers, "
            f"{audit.get('errors_when_asked', audit['errors']):,} differed from the prediction at the time.{by}"
        )
    return f"Audit {audit['audit_id']} found {audit['errors']:,} wrong in {answers:,} answers.{by}"


def answered_by(facts: Facts) -> str | None:
    """Who answered the audit that a run rests on. A sheet need not name anyone for every row."""
    if not audit_of(facts):
        return None
    return ", ".join(facts["detail"].get("answered_by", ())) or "not recorded; a column `by` in the sheet would say"


def promise_over_runs(facts: Facts) -> str | None:
    settings = facts["settings"]
    if (runs := settings.get("spread_over", 1)) == 1 or not facts["guaranteed"]:
        return None
    if audit_of(facts):
        sure = confidence(facts["delta"])
        return f"Runs with these options that rest on this audit hold together with {sure} confidence."
    return (
        f"On the same condition, {runs:,} such runs, counted in advance and not picked from more, hold together with "
        f"{confidence(settings['delta'])} confidence."
    )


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


def limit_set(limit: Facts) -> str:
    """The limit as it was given, since a rounded one could seem to be met."""
    if limit["name"] in ("max_false_alarms", "max_misses"):
        return f"{limit['limit']:,}"
    return f"{100 * limit['limit']:.10g}%"


def limit_verdict(limit: Facts, guaranteed: bool) -> str:
    name, bound = limit["name"], "at most" if limit["name"].startswith("max") else "at least"
    if not guaranteed:
        return f"{LIMIT_NAMES[name]}, limit {limit_set(limit)}: NOT shown to be met, as there is no guarantee."
    if limit["value"] is None:
        return f"{LIMIT_NAMES[name]}, limit {limit_set(limit)}: NOT shown, as the last run flagged no class."
    verdict = "met." if limit["met"] else f"NOT met.{_FAILED_BY.get(limit.get('failed_by', ''), '')}"
    if limit["met"] and limit.get("as_of"):
        verdict = f"met as of {limit['as_of'][:10]}, under --grace. Newer rows wait for an answer."
    stated = f"{LIMIT_NAMES[name]} {bound} {limit_value(name, limit['value'])}"
    return f"{stated}, against a limit of {limit_set(limit)}: {verdict}"


def not_in_graph(facts: Facts) -> str | None:
    """That the nodes hold other predictions than those which a stored run or audit speaks of, if they do."""
    standing = facts.get("standing")
    if not standing or standing["in_graph"] or standing["run_id"] is None or standing["status"] == "unfinished":
        return None
    lead, other = f"This is about the predictions of run {standing['run_id']}", standing["graph_run_id"]
    if other in (None, standing["run_id"]):
        return f"{lead}, which the graph does not hold."
    return f"{lead}. The graph holds those of run {other}, of which it says nothing."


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
    if facts["check"]["statistic"] == "not run":
        return "The labels were not tested for bias, since no figure here rests on their being a random sample."
    matters = " The audit's bound does not depend on that." if audit_of(facts) else ""
    if facts["check"]["objects"]:
        return f"The labels do not look like a random sample.{matters or ' So there is no guarantee.'}"
    return f"The check saw no sign of bias in the labels. That is no proof that they are a random sample.{matters}"


def check_detail(facts: Facts) -> str | None:
    check = facts["check"]
    if not check["redraws"]:
        return None
    test = f"p = {check['p_value']:.2g} against {check['redraws']:,} redrawn samples; {check['level']} or less objects."
    return f"{test} {plain(standout(check))}" if check["objects"] else test


def write_summary(written: Facts) -> str:
    """What a write-back did."""
    if not written["predictions_written"]:
        return "Recorded the run. A limit is not met, so the previous predictions stay. --write-anyway replaces them."
    text = f"Wrote {written['written']:,} predictions and the run."
    if written.get("unchanged"):
        text += f" {written['unchanged']:,} nodes held theirs already."
    if written["cleared"]:
        text += f" Removed earlier predictions from {written['cleared']:,} other nodes."
    if written["missing"]:
        text += f" {written['missing']:,} nodes were deleted, or changed their key, after they were read."
    return text


def summary(facts: Facts) -> list[str]:
    """Everything that a log should say of a validation, a sentence or two to a line."""
    lines = [
        headline(facts),
        not_in_graph(facts),
        per_class(facts),
        *decisions(facts),
        remedy(facts),
        promise_over_runs(facts),
        vacuity(facts),
        *weaknesses(facts).values(),
        audit_status(facts),
        *(limit_verdict(limit, facts["guaranteed"]) for limit in facts["limits"]),
        *(f"Note: {plain(warning)}" for warning in facts["warnings"]),
        check_detail(facts) if facts["check"]["objects"] and not audit_of(facts) else None,
        facts.get("sheet") and "{rows:,} new row(s) to answer are in {file}".format_map(facts["sheet"]),
        write_summary(facts) if "predictions_written" in facts else "Nothing was written to the database.",
    ]
    return [line for line in lines if line]
