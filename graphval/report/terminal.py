"""Results as terminal text. Users' text is never read as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table

from graphval.base.errors import printable
from graphval.report import wording, worth
from graphval.report.inputs import inputs
from graphval.report.page_verdict import state
from graphval.report.statements import division
from graphval.report.wording import Facts

_MOST_ROWS = 30
_NAMES = ("class", "key", "cohort", "group")


def console() -> Console:
    plain = Console(markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 120
    return plain


def say(text: str | None, style: str | None = None) -> None:
    """A paragraph on one line, so that logs can be searched."""
    if text:
        lines = text.removeprefix("\n")
        console().print("\n" * (lines != text) + printable(lines), style=style, soft_wrap=True)


def show_pairs(pairs: Iterable[tuple[str, object]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in pairs:
        if value is not None:
            grid.add_row(printable(name), printable(str(value)))
    show(grid)


def table_of(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(
        *(Column(head, overflow="fold", no_wrap=head in ("run", "audit")) for head in heads),
        box=None,
        header_style="dim",
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def show_table(rows: Sequence[Facts], most: int = _MOST_ROWS) -> None:
    """Rows that have the same keys. Numbers go to the right."""
    if not rows:
        return
    heads = ["unlabelled" if name == "working" else printable(name).replace("_", " ") for name in rows[0]]
    table = table_of(heads, ([*map(_cell, row, row.values())] for row in rows[:most]))
    for name, column in zip(rows[0], table.columns, strict=True):
        if any(type(row[name]) in (int, float) for row in rows) and name not in _NAMES:
            column.justify = "right"
    show(table)
    if len(rows) > most:
        say(f"and {len(rows) - most:,} more; --json has them all")


def show_result(facts: Facts) -> None:
    """A run of `classify` or `validate`: what it means first, and how it was reached last."""
    validated = facts["kind"] == "validate"
    say(wording.headline(facts), "bold")
    say(wording.not_in_graph(facts), "yellow")
    say(wording.remedy(facts) if validated else None, "yellow")
    show_statements(facts)
    if validated:
        say(wording.promise_over_runs(facts))
        say(wording.vacuity(facts), "yellow")
    say("The scores only rank the nodes: they are not chances." if facts.get("scores_only") else None)
    estimate = None if facts.get("withdrawn") else facts.get("estimated_error_rate")
    network = "{nodes:,} nodes and {links:,} links; {labelled:,} labelled and {working:,} unlabelled".format_map(facts)
    network += " in scope" * (facts["labelled"] + facts["working"] < facts["nodes"])
    unreached = f"{facts['unreached']:,} unlabelled nodes, which no evidence reached; they stay in every count"
    show_pairs(
        [
            ("Estimate", None if estimate is None else f"about {estimate:.1%} wrong, which is no promise"),
            ("Compare", " ".join(worth.doing_nothing(facts)) or None),
            ("Counts", " ".join(worth.why_counts_differ(facts)) or None),
            ("Network", network),
            *(inputs(facts["task"]).items() if facts.get("task") else ()),
            ("Guessed", unreached if facts["unreached"] else None),
            ("Audit", wording.audit_status(facts)),
            ("Answered by", wording.answered_by(facts)),
            ("Audited", " ".join(map(wording.audited, facts.get("audits", ()))) or None),
            ("Check", wording.check_summary(facts) if validated else None),
        ]
    )
    show_table(facts["classes"])
    show_per_class(facts)
    show_table(facts.get("cohorts", []))
    show_table([_group(row) for row in facts["groups"]] if facts.get("guaranteed") and facts.get("groups") else [])
    show_warnings(facts["warnings"])
    show_pairs(
        [
            ("In detail", ""),
            ("Classifier", facts["classifier"] + (f": {facts['model']}" if facts["model"] else "")),
            ("Method", f"{facts['method']}, because {wording.plain(facts['method_reason'])}" if validated else None),
            ("Bound", wording.derivation(facts) if validated and not facts.get("withdrawn") else None),
            ("Delta", division(facts)),
            ("Check", wording.check_detail(facts) if validated else None),
            ("Run", f"{facts['run_id']}, seed {facts['seed']}, network {facts['fingerprint']}"),
        ]
    )
    if "predictions_written" in facts:
        say("\n" + wording.write_summary(facts))


def show_statements(facts: Facts) -> None:
    """What a run or an audit states beside its errors, and how it stands to its limits."""
    say(wording.per_class(facts))
    for weakness in worth.weaknesses(facts).values():
        say(weakness, "yellow")
    for line in wording.decisions(facts):
        say(line)
    for limit in facts.get("limits", ()):
        style = "red" if not limit["met"] else "green" if state(facts) == "met" else None
        say(wording.limit_verdict(limit, facts["guaranteed"]), style)


def show_per_class(facts: Facts) -> None:
    rows = facts.get("per_class") if facts.get("guaranteed") else None
    show_table([_of_class(row) for row in rows or ()])


def show_warnings(warnings: Sequence[str]) -> None:
    for position, warning in enumerate(warnings):
        say(("" if position else "\n") + f"Note: {wording.plain(warning)}", "yellow")


def show(table: Table) -> None:
    out = console()
    with out.capture() as captured:
        out.print(table)
    print("\n" + "\n".join(line.rstrip() for line in captured.get().splitlines()))


def _group(row: Facts) -> Facts:
    return {
        "group": row["group"],
        "predictions": row["working"],
        "wrong_at_most": row["max_errors"],
        "rate_at_most": wording.at_most(row["max_errors"] / row["working"]),
        "estimate": row["estimated_error_rate"],
        "checked": row["sampled"],
        "too_thin": row["thin"],
    }


def _of_class(row: Facts) -> Facts:
    return {
        "class": row["class"],
        "predicted": row["predicted"],
        "false_alarms_at_most": row["max_false_alarms"],
        "misses_at_most": row["max_misses"],
        "precision_at_least": wording.at_least(row["min_precision"]),
        "recall_at_least": wording.at_least(row["min_recall"]),
        "too_thin": row["thin"],
    }


def _cell(name: str, value: object) -> str:
    if name in _NAMES:
        return wording.class_name(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.1%}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
