"""Results as terminal text. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from graphval.report import wording
from graphval.report.wording import Facts

_MOST_ROWS = 30
_NAMES = ("class", "key", "cohort")


def console() -> Console:
    plain = Console(markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 120
    return plain


def say(text: str | None, style: str | None = None) -> None:
    """A paragraph on one line, so that logs can be searched."""
    if text:
        console().print(text, style=style, soft_wrap=True)


def show_pairs(pairs: Iterable[tuple[str, object]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in pairs:
        if value is not None:
            grid.add_row(name, str(value))
    show(grid)


def table_of(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(*(Column(head, overflow="fold") for head in heads), box=None, header_style="dim", pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table


def show_table(rows: Sequence[Facts], most: int = _MOST_ROWS) -> None:
    """Rows that have the same keys. Numbers go to the right."""
    if not rows:
        return
    table = table_of(
        [name.replace("_", " ") for name in rows[0]], ([*map(_cell, row, row.values())] for row in rows[:most])
    )
    for name, column in zip(rows[0], table.columns, strict=True):
        if any(type(row[name]) in (int, float) for row in rows) and name not in _NAMES:
            column.justify = "right"
    show(table)
    if len(rows) > most:
        say(f"and {len(rows) - most:,} more; --json has them all")


def show_result(facts: Facts) -> None:
    """A run of `classify` or `validate`."""
    validated = facts["kind"] == "validate"
    say(wording.headline(facts), "bold")
    say(wording.per_class(facts))
    if validated:
        say(facts["objection"] and f"{facts['objection']} {wording.REMEDIES}", "yellow")
        say(wording.promise_over_runs(facts))
        say(wording.vacuity(facts), "yellow")
        for limit in facts["limits"]:
            say(wording.limit_verdict(limit, facts["guaranteed"]), "green" if limit["met"] else "red")
    estimate = facts.get("estimated_error_rate")
    network = "{nodes:,} nodes and {links:,} links; {labelled:,} labelled and {working:,} working".format_map(facts)
    unreached = f"{facts['unreached']:,} working nodes, which no evidence reached; they stay in every count"
    show_pairs(
        [
            ("Network", network),
            ("Classifier", facts["classifier"] + (f": {facts['model']}" if facts["model"] else "")),
            ("Guessed", unreached if facts["unreached"] else None),
            ("Method", f"{facts['method']}, because {facts['method_reason']}" if validated else None),
            ("Bound", wording.derivation(facts) if validated else None),
            ("Audit", wording.audit_status(facts)),
            ("Estimate", None if estimate is None else f"about {estimate:.1%} wrong"),
            ("Check", wording.check_summary(facts) if validated else None),
            ("Run", f"{facts['run_id']}, seed {facts['seed']}, network {facts['fingerprint']}"),
        ]
    )
    show_table(facts["classes"])
    show_table(facts.get("cohorts", []))
    show_warnings(facts["warnings"])
    if "predictions_written" in facts:
        say("\n" + wording.write_summary(facts))


def show_audit(facts: Facts) -> None:
    """A closed audit."""
    say(wording.headline(facts), "bold")
    say(wording.per_class(facts))
    for limit in facts.get("limits", ()):
        say(wording.limit_verdict(limit, True), "green" if limit["met"] else "red")
    source = f"run {facts['run_id']}" if facts["run_id"] else f"the property {facts['predictions']}"
    unanswered = f"{facts['unanswered']:,}, which count as wrong. Answer them and close the audit again."
    show_pairs(
        [
            ("Audit", f"{facts['audit_id']}, of the predictions of {source}"),
            ("Sample", f"{facts['size']:,} nodes" + (", stratified" if facts["stratified"] else "")),
            ("Wrong", f"{facts['errors']:,}"),
            ("Unanswered", unanswered if facts["unanswered"] else None),
            ("Estimate", f"about {facts['estimated_error_rate']:.1%} wrong"),
            ("Next", "Later runs of this task carry this audit forward." if facts["run_id"] else None),
        ]
    )


def show_warnings(warnings: Sequence[str]) -> None:
    for position, warning in enumerate(warnings):
        say(("" if position else "\n") + f"Note: {warning}", "yellow")


def show(table: Table) -> None:
    out = console()
    with out.capture() as captured:
        out.print(table)
    print("\n" + "\n".join(line.rstrip() for line in captured.get().splitlines()))


def _cell(name: str, value: object) -> str:
    if name in _NAMES:
        return wording.class_name(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1%}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
