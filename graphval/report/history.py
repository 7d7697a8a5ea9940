"""Stored runs in the terminal."""

from graphval.report import wording
from graphval.report.page_verdict import OUTCOMES, state
from graphval.report.terminal import say, show_pairs, show_result, show_table, show_warnings
from graphval.report.wording import Facts


def show_runs(facts: Facts) -> None:
    if not facts["runs"]:
        say("There are no stored runs. `graphval validate --write` stores one.")
    rows = [
        {
            "run": run["id"],
            "kind": run["kind"],
            "task": f":{run['node_label']} {run['target']}",
            "classifier": run.get("classifier"),
            "method": run.get("method"),
            "errors_up_to": wording.at_most(run["max_error_rate"]) if _holds(run) else None,
            "outcome": _outcome(run),
            "in_graph": run["standing"]["in_graph"],
        }
        for run in facts["runs"]
    ]
    show_table(rows, most=len(rows))
    show_warnings(facts["warnings"])


def _outcome(run: Facts) -> str:
    status = run["standing"]["status"]
    return status if status in ("suspended", "lapsed") else OUTCOMES.get(state(run), "complete")


def _holds(run: Facts) -> bool:
    return bool(run.get("guaranteed")) and state(run) != "unfinished"


def show_run(facts: Facts) -> None:
    if facts["status"] != "complete":
        say("This run is unfinished: its write-back is under way or was interrupted. Running again repairs it.", "red")
    if facts["kind"] in ("classify", "validate"):
        show_result(facts)
        return
    show_pairs((name, value) for name, value in facts.items() if isinstance(value, str | int | float))
    columns = ("protocol", "leaky", "classifier", "share", "accuracy", "baseline_accuracy", "auc")
    rows = [{name: row[name] for name in columns if name in row} for row in facts.get("summary", ())]
    show_table(rows, most=len(rows))


def show_cleared(facts: Facts) -> None:
    say("Removed {runs:,} runs, {audits:,} audits, and graphval's properties from {nodes:,} nodes.".format_map(facts))
    for path in facts.get("answers", ()):
        say(f"The answers of an audit are kept in {path}")
