"""`doubts` as terminal text."""

from graphval.report.terminal import say, show, show_warnings, table_of
from graphval.report.wording import Facts, class_name

_SHOWN = 15


def show_doubts(facts: Facts) -> None:
    nodes, labelled = facts["nodes"], facts["labelled"]
    if not nodes:
        say(f"None of the {labelled:,} labels is less likely than another class.", "bold")
        return
    say(
        f"{len(nodes):,} of the {labelled:,} labels are less likely than another class. Check them from the top.",
        "bold",
    )
    rows = [
        (str(row["key"]), class_name(row["label"]), class_name(row["likelier"]), f"{row['doubt']:.3f}", row["reasons"])
        for row in nodes[:_SHOWN]
    ]
    show(table_of(("key", "label", "likelier", "doubt", "reasons"), rows))
    if facts["out"]:
        say(f"\nThe whole list is in {facts['out']}.")
    elif len(nodes) > _SHOWN:
        say(f"\n--out FILE.csv saves all {len(nodes):,}.")
    say("A label may be right where the model is wrong, and more often so further down the list.")
    show_warnings(facts["warnings"])
