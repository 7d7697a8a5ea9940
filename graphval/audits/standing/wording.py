"""What a standing audit tells people."""

import math
from collections.abc import Sequence

from graphval.base.errors import some
from graphval.bounds.statements import GROUP
from graphval.bounds.wording import Facts, at_most

_ENOUGH_ANSWERS = 30  # to foresee the others from
_ABOUT = {
    "max_false_alarms": "this --positive class",
    "max_misses": "this --positive class",
    "max_accepted_errors": "accepted predictions (--accept-at)",
    "max_missed_value": "missed value (--value)",
}


def explanation(facts: Facts) -> str:
    counts = (
        f"{facts['new']:,} nodes are new, {facts['changed']:,} changed, {facts['left']:,} got a label or left the "
        f"scope, and {facts['deleted']:,} were deleted"
    )
    drawn = f"which put {facts['drawn_tonight']:,} more on the sheet"
    return (
        f"Audit {facts['audit_id']} puts each prediction that is made or changed on its sheet with a chance of "
        f"{_one_in(facts['chance'])} or more. It has asked about {facts['size']:,} nodes and has "
        f"{facts['size'] - facts['unanswered']:,} answers, of which {facts['errors']:,} differ from the prediction "
        f"that stands. Since the last run that it followed, {counts}, "
        f"{drawn if facts['followed'] else 'and as this run draws nothing, each counts against the bound in full'}."
    )


def outlook(facts: Facts) -> str:
    said = []
    if waiting := facts["unanswered"]:
        gain = facts["max_error_rate_if_answered"]
        guess = ", if the model's confidence is right" * (facts["size"] - waiting < _ENOUGH_ANSWERS)
        said.append(
            f"{waiting:,} {'row waits' if waiting == 1 else 'rows wait'} for an answer. Until then each counts against "
            f"the bound; once answered, it should be near {at_most(gain)}{guess}."
        )
    if (rows := facts["expected_tomorrow"]) is not None:
        said.append(f"Going by the last nights, the next run will add about {rows:,.0f} to the sheet.")
    else:
        said.append(f"Each later run adds about {_one_in(facts['chance'])} of its new predictions to the sheet.")
    if facts["least_misses"]:
        said.append(few_misses(facts))
    if facts["lapses_at"] and not facts["lapsed"]:
        said.append(f"The guarantee lapses on {facts['lapses_at'][:10]}.")
    return " ".join(said)


def few_misses(facts: Facts) -> str:
    return (
        f"At this size, misses cannot be bounded below about {facts['least_misses']:,}, even if none is found; "
        "`graphval audit extend` lowers that."
    )


def lapsed(audit_id: str, days: float, at: str) -> str:
    return (
        f"Audit {audit_id} was started with --max-age {days:g}, so its guarantee lapsed on {at[:10]}. "
        "`graphval audit start` begins a new one."
    )


def unreserved(audit_id: str, names: Sequence[str]) -> list[str]:
    groups = [name.removeprefix(GROUP) for name in names if name.startswith(GROUP)]
    things = [*dict.fromkeys(_ABOUT[name] for name in names if name in _ABOUT)]
    return [
        f"Audit {audit_id} was not started for {thing}, so every node concerned counts against that figure. To bound "
        "it, start a new audit from this run."
        for thing in things + [f"the group(s) {some(groups)}"] * bool(groups)
    ]


def off_the_flags(audit_id: str, count: int) -> str:
    return (
        f"Audit {audit_id} bounds the errors through the flags, since it began with two declared classes and no --top. "
        f"{count:,} predictions now differ from their flag, and count as wrong. A new audit would bound them."
    )


def _one_in(chance: float) -> str:
    return f"{at_most(min(chance, 1))}" if chance > 0.2 else f"one in {math.ceil(1 / chance):,}"
