"""`explain` and `next` as terminal text."""

from collections.abc import Sequence

from graphval.report.terminal import say, show, show_table, show_warnings, table_of
from graphval.report.wording import Facts, class_name


def show_explanation(facts: Facts) -> None:
    about, predicted = class_name(facts["about"]), class_name(facts["predicted"])
    verdict = f"is flagged as {about}" if facts["flagged"] else f"is predicted as {predicted}"
    if facts["flagged"] and about != predicted:
        verdict += f", though predicted as {predicted}"
    say(f"{facts['key']} {verdict}. Its score for {about} is {facts['score']:.3f}, in run {facts['run_id']}.", "bold")
    _show_reasons(f"for {about}", facts["reasons"])
    if len(facts["reasons"]) > 1:
        say(f"Without all {len(facts['reasons'])}, the score is {facts['without_reasons']:.3f}.")
    elif not facts["reasons"]:
        say("\nHiding any one feature or linked node that was tried does not lower the score.")
    _show_reasons(f"against {about}", facts["against"])
    _show_reasons("hidden together", facts["groups"])
    show_warnings(facts["notes"])
    if facts["browser_link"]:
        say(f"\nIn Neo4j Browser: {facts['browser_link']}")


def _show_reasons(title: str, reasons: Sequence[Facts]) -> None:
    if not reasons:
        return
    rows = [
        (each["text"], f"{each['without']:.3f}", f"{each['effect']:+.3f}", ", ".join(each["through"] or each["links"]))
        for each in reasons
    ]
    table = table_of((title, "score without", "effect", "linked by" if any(row[3] for row in rows) else ""), rows)
    table.columns[1].justify = table.columns[2].justify = "right"
    show(table)


def show_next(facts: Facts) -> None:
    say(f"Label these {len(facts['nodes']):,} of the {facts['working']:,} unlabelled nodes next, from the top.", "bold")
    rows = [row | {"predicted": class_name(row["predicted"])} if "predicted" in row else row for row in facts["nodes"]]
    show_table(rows, 10 if facts["sheet"] else len(rows))
    if facts["class_labels"]:
        say(f"\nRecord each class in Neo4j as a node label: {', '.join(':' + each for each in facts['class_labels'])}.")
    elif facts["class_link"]:
        say(f"\nRecord each class in Neo4j as a link: {facts['class_link']}. `graphval load --edges` can add those.")
    elif facts["sheet"]:
        say(f"\nFill in the column `{facts['target']}` of {facts['sheet']}. Rows may stay empty. Then load it:")
        say(f"  {facts['load_command']}")
    else:
        say("\n--out SHEET.csv saves them as a sheet to fill in and load.")
    say(
        "\nThese labels will be chosen, not random. They improve the predictions, but cannot measure them: from then "
        "on give `validate` --labels chosen, and get the guarantee from an audit (`graphval audit start`).",
        "yellow",
    )
    show_warnings(facts["warnings"])
