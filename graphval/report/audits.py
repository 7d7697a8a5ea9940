"""Audits in the terminal."""

from pathlib import Path

from graphval.report import wording
from graphval.report.terminal import say, show_pairs, show_per_class, show_statements, show_table, show_warnings
from graphval.report.wording import Facts


def show_drawn(facts: Facts, sheet: Path | None) -> None:
    say(
        f"Audit {facts['audit_id']} asks about {facts['size']:,} nodes; {facts['unanswered']:,} have no answer yet.",
        "bold",
    )
    if sheet is None:
        say(f"The next job saves the new rows. To get them now: graphval audit sheet {facts['audit_id']} --out SHEET")
    elif facts["unanswered"]:
        say(f"In {sheet}, fill in `answer` with each node's true class, without looking at the predictions. Then run:")
        say(f"  graphval audit answer {facts['audit_id']} --answers {sheet}")
    show_warnings(facts.get("warnings", ()))


def show_renewed(facts: Facts) -> None:
    say(f"Audit {facts['audit_id']} will have renewed itself by {facts['renews_at'][:10]}.", "bold")
    say("Until then each stored run puts a few more rows on the sheet. The present bound holds meanwhile.")
    show_warnings(facts["warnings"])


def show_audit(facts: Facts) -> None:
    """An audit that has just been given answers."""
    say(wording.headline(facts), "bold")
    say(facts.get("objection"), "yellow")
    say(wording.not_in_graph(facts), "yellow")
    show_statements(facts)
    show_per_class(facts)
    for done in facts["withdrawals"]:
        say(done, "red")
    source = f"run {facts['run_id']}" if facts["run_id"] else f"the property {facts['predictions']}"
    corrected = [
        f"{line['key']} from {wording.class_name(line['corrects'])} to {wording.class_name(line['answer'])}"
        for line in facts["corrected"]
    ]
    unanswered = f"{facts['unanswered']:,}, which count as wrong. `graphval audit sheet` saves them."
    estimate = facts.get("estimated_error_rate")
    show_pairs(
        [
            ("Audit", f"{facts['audit_id']}, {facts['status']}, begun on the predictions of {source}"),
            ("Task", f":{facts['node_label']} {facts['target']}"),
            ("About", f"the predictions of run {facts['standing']['run_id']}" if facts["standing"]["run_id"] else None),
            ("Sample", f"{facts['size']:,} nodes" + (", stratified" if facts.get("stratified") else "")),
            ("Answers", f"{facts['added']:,} new, and {facts['size'] - facts['unanswered']:,} in all"),
            ("Corrected", f"{len(corrected):,}: {'; '.join(corrected[:5])}" if corrected else None),
            ("Changed", f"{facts['changed_class']:,} node(s) have a new class" if facts["changed_class"] else None),
            ("Can't tell", f"{facts['unsure']:,}, which stay unanswered" if facts["unsure"] else None),
            ("By", ", ".join(facts["answered_by"]) or None),
            (
                "Wrong",
                f"{facts.get('errors_when_asked', facts['errors']):,} of the sample, as predicted when it was drawn",
            ),
            ("Unanswered", unanswered if facts["unanswered"] else None),
            ("Estimate", None if estimate is None else f"about {estimate:.1%} wrong"),
            (
                "Next",
                "Later runs of this task rest on this audit, unless a newer one takes over."
                if facts["guaranteed"]
                else None,
            ),
        ]
    )
    show_warnings(facts["warnings"])


def show_audits(facts: Facts) -> None:
    if not facts["audits"]:
        say("There are no stored audits. `graphval audit start` makes one.")
    rows = [
        {
            "audit": audit["audit_id"],
            "status": audit["status"],
            "its_figures": audit["standing"]["status"],
            "task": f":{audit['node_label']} {audit['target']}" + (f" in {audit['scope']}" if audit["scope"] else ""),
            "asked": audit["size"],
            "unanswered": audit.get("unanswered", audit["size"]),
            "errors_up_to": wording.at_most(audit["max_error_rate"]) if audit.get("guaranteed") else None,
            "confidence": wording.confidence(audit["delta"]),
        }
        for audit in facts["audits"]
    ]
    show_table(rows, most=len(rows))
    notes = (
        text
        for audit in facts["audits"]
        for text in (audit["disproves"], None if audit["status"] == "open" else audit["standing"]["reason"])
    )
    elsewhere = (
        f"Audit {each['audit_id']}: {text}" for each in facts["audits"][:1] if (text := wording.not_in_graph(each))
    )
    show_warnings([*dict.fromkeys(filter(None, notes)), *elsewhere])
