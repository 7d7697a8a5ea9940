"""What a standing audit tells people."""

import math
from collections.abc import Sequence

from graphval.base.errors import some
from graphval.base.notices import Notice
from graphval.bounds.statements import CLASS_ALARMS, CLASS_MISSES, GROUP, family_of
from graphval.bounds.wording import Facts, at_most

_ENOUGH_ANSWERS = 30  # to foresee the others from
_ABOUT = {
    "max_false_alarms": "this --positive class",
    "max_misses": "this --positive class",
    "max_accepted_errors": "accepted predictions (--accept-at)",
    "max_missed_value": "missed value (--value)",
    CLASS_ALARMS: "--per-class, or for a class that has appeared since",
    CLASS_MISSES: "--per-class, or for a class that has appeared since",
}


def explanation(facts: Facts) -> str:
    counts = (
        f"{facts['new']:,} nodes are new, {facts['changed']:,} changed, {facts['left']:,} got a label or left the "
        f"scope, and {facts['deleted']:,} were deleted"
    )
    drawn = f"which put {facts['drawn_tonight']:,} more on the sheet"
    return (
        f"Audit {facts['audit_id']} puts each prediction that is made or changed on its sheet with a chance of "
        f"{_one_in(facts['chance'])} or more. It has asked {facts['size']:,} questions and has "
        f"{facts['size'] - facts['unanswered']:,} answers. Of those that the bound rests on, "
        f"{facts['errors_when_asked']:,} differed from the prediction when they were asked, and {facts['errors']:,} "
        f"differ from the one that stands. Since the last run that it followed, {counts}, "
        f"{drawn if facts['followed'] else 'and as this run draws nothing, each counts against the bound in full'}."
    )


def outlook(facts: Facts) -> str:
    said = []
    if waiting := facts["unanswered"]:
        gain = facts["max_error_rate_if_answered"]
        guess = (
            "the model's confidence is right" if facts["size"] - waiting < _ENOUGH_ANSWERS else "they are like the rest"
        )
        said.append(
            f"{waiting:,} {'row waits' if waiting == 1 else 'rows wait'} for an answer. Until then each counts against "
            f"the bound; once answered, it should be near {at_most(gain)}, if {guess}."
        )
    if (rows := facts["expected_tomorrow"]) is not None:
        said.append(f"Going by the last nights, the next run will add about {rows:,.0f} to the sheet.")
    else:
        said.append(f"Each later run adds about {_one_in(facts['chance'])} of its new predictions to the sheet.")
    if facts["least_misses"]:
        said.append(few_misses(facts))
    said += _age(facts)
    if facts["lapses_at"] and not facts["lapsed"]:
        said.append(f"The guarantee lapses on {facts['lapses_at'][:10]}.")
    return " ".join(said)


def _age(facts: Facts) -> list[str]:
    said, looks = [], facts["second_looks"]
    if days := facts["oldest_answer_days"]:
        said.append(f"The oldest answer that it rests on is {days:,} day{'s' * (days > 1)} old.")
    if looks["answered"]:
        said.append(
            f"{looks['agreed']:,} of {looks['answered']:,} second looks agreed with the first; a mistake that all "
            "reviewers share would not show."
        )
    if facts["allowance"] or looks["answered"]:
        said.append(f"The bound on errors includes {math.ceil(facts['allowance']):,} for unreported changes of class.")
    if facts["renews_at"]:
        said.append(f"It renews itself by {facts['renews_at'][:10]}.")
    return said


def assumption(drift: float | None, second_looks: int) -> str:
    if drift is not None:
        return f"the audit's answers are right and at most {100 * drift:.10g}% of the nodes change class on any day"
    if second_looks:
        return "the audit's answers are right and classes change no faster than its second looks show"
    return "the audit's answers are right and no node's true class has changed since"


def warnings(facts: Facts, off_the_flags: int) -> list[Notice]:
    said, audit = [], f"Audit {facts['audit_id']}"
    if off_the_flags:
        text = (
            f"{audit} bounds the errors through the flags, since it began with two declared classes and no --top. "
            f"{off_the_flags:,} predictions now differ from their flag, and count as wrong. A new audit would "
            "bound them."
        )
        said.append(Notice("off_the_flags", text))
    if facts["second_looks"]["unwatched"]:
        text = (
            f"{audit} has had no answer to a second look for two weeks, so changes of class are going unwatched. "
            "Answer its sheets with their `row_id` column: a property cannot. Or declare a --drift."
        )
        said.append(Notice("changes_unwatched", text))
    if facts["disagreements"]:
        text = (
            f"{facts['disagreements']:,} node(s) have answers that disagree, and count as the worse of the two. Answer "
            "the rows that wait, or settle each with `graphval audit answer`, adding --changed for a change of class."
        )
        said.append(Notice("disagreements", text))
    return said


def few_misses(facts: Facts) -> Notice:
    return Notice(
        "few_misses",
        f"At this size, misses cannot be bounded below about {facts['least_misses'] or 0:,}, even if none is found; "
        "`graphval audit extend` lowers that.",
    )


def lapsed(audit_id: str, days: float, at: str) -> str:
    return (
        f"Audit {audit_id} was started with --max-age {days:g}, so its guarantee lapsed on {at[:10]}. "
        "`graphval audit start` begins a new one."
    )


def unreserved(audit_id: str, names: Sequence[str]) -> list[Notice]:
    groups = [name.removeprefix(GROUP) for name in names if name.startswith(GROUP)]
    things = [*dict.fromkeys(_ABOUT[family] for family in map(family_of, names) if family in _ABOUT)]
    return [
        Notice(
            "not_reserved",
            f"Audit {audit_id} was not started for {thing}, so every node concerned counts against that figure. Its "
            "next renewal takes that up; `graphval audit renew` begins one now, and a new audit is quicker.",
        )
        for thing in things + [f"the group(s) {some(groups)}"] * bool(groups)
    ]


def _one_in(chance: float) -> str:
    return f"{at_most(min(chance, 1))}" if chance > 0.2 else f"one in {math.ceil(1 / chance):,}"
