"""Instant scores and one node's history, as people read them."""

from graphval.base.errors import some
from graphval.report.terminal import say, show_table, show_warnings
from graphval.report.wording import Facts, class_name

_SHOWN = ("key", "predicted", "confidence", "probability", "score", "flagged", "known_class", "answered", "reasons")
_IN_FORCE = {
    True: "put in force",
    False: "never in force: a limit was not met",
    None: "perhaps put in force: interrupted",
}


def show_scores(facts: Facts) -> None:
    found = [each for each in facts["scores"] if each["found"]]
    names = [name for name in _SHOWN if any(each.get(name) is not None for each in found)]
    show_table(
        [{name: str(each[name]) if name == "key" else each[name] for name in names} for each in found], most=1000
    )
    missing = [each["key"] for each in facts["scores"] if not each["found"]]
    guessed = [each["key"] for each in found if not each["reached"]]
    show_warnings(
        [f"No node has the key {some(missing)}."] * bool(missing)
        + [f"No evidence reached {some(guessed)}, so that class is a guess."] * bool(guessed)
    )
    say(f"\nBy the model of run {facts['run_id']}. {facts['note']}")


def history_rows(facts: Facts) -> list[dict[str, str]]:
    return [{"when (UTC)": event["at"][:16].replace("T", " "), **_told(event)} for event in facts["events"]]


def show_history(facts: Facts) -> None:
    if not facts["events"]:
        say(f"No stored run has predicted `{facts['key']}`, and nobody has answered for it.")
    show_table(history_rows(facts), most=10_000)
    show_warnings(facts["notes"])


def _told(event: Facts) -> dict[str, str]:
    name = "" if event["class"] is None else class_name(event["class"]) + ", flagged" * bool(event.get("flagged"))
    if event["event"] == "answered":
        verb = "changed to" if event["changed"] else "settled as" if event.get("settled") else "answered"
        what = "took back an answer" if event.get("undone") else f"{verb} {name or '?'}"
        where = f"audit {event['audit_id']}" if event["audit_id"] else event["list"]
        return {
            "what": what,
            "by": event["by"] or "a reviewer",
            "details": "; ".join(filter(None, [where, event["note"]])),
        }
    details = _IN_FORCE[event["in_force"]] if "in_force" in event else "its first instant score"
    return {"what": f"{event['event']} {name}".strip(), "by": f"run {event['run_id']}", "details": details}
