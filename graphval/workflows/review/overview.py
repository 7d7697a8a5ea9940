"""A task as its owner and their programs see it: how it stands, how it got there, and what waits."""

from typing import Any

from graphval.base.ids import moment
from graphval.base.notices import notices_in
from graphval.bounds.wording import Facts, headline
from graphval.network.task import Task
from graphval.predict.settings import setup_of
from graphval.report import wording
from graphval.store.connection import Connection
from graphval.store.records import PREDICTING, Record
from graphval.workflows.history import audit_facts, run_facts
from graphval.workflows.review.disagreements import agreement
from graphval.workflows.standing import run_in_graph, standing
from graphval.workflows.state import State
from graphval.workflows.state_store import read_state

_FIGURES = ("working", "flagged", "max_errors", "max_error_rate", "estimated_error_rate", "max_missed_value")
_MOST_NIGHTS = 400


def overview(connection: Connection, task: Task) -> dict[str, Any]:
    """The figures are those of the run whose predictions the graph holds, and are null unless they are guaranteed."""
    state = read_state(connection, task)
    runs = [run for run in state.runs_of(task) if run.get("kind") in PREDICTING]
    in_force = run_in_graph(state, task.scope)
    facts = run_facts(state, in_force["id"]) if in_force and in_force["task"]["scope"] == task.scope else None
    audit_id = next((audit["id"] for audit in state.audits_of(task)), None)
    audit = audit_facts(state, audit_id) if audit_id else None
    guaranteed = bool(facts and facts["standing"]["status"] == "guaranteed" and not state.hidden)
    return {
        "node_label": task.node_label,
        "target": task.target,
        "sentence": state.hidden or _sentence(facts),
        "guaranteed": guaranteed,
        "standing": facts and facts["standing"],
        "run_id": facts and facts["run_id"],
        "started_at": facts and facts["started_at"],
        **{
            name: facts.get(name) if facts and (guaranteed or not name.startswith("max")) else None for name in _FIGURES
        },
        "audit": audit
        and {name: audit.get(name) for name in ("audit_id", "size", "unanswered", "outlook", "standing")},
        "audit_sentence": headline(audit) if audit and "max_errors" in audit else None,
        "agreement": agreement(state.opened[audit_id]) if audit_id and audit_id in state.opened else [],
        "warnings": _warnings(runs, facts, audit),
        "nights": _nights(state, runs[:_MOST_NIGHTS][::-1]),
    }


def _sentence(facts: Facts | None) -> str:
    if facts is None:
        return "The graph holds no predictions for this task yet."
    return str(facts["standing"]["reason"]) if facts["status"] != "complete" else headline(facts)


def _warnings(runs: list[Record], facts: Facts | None, audit: Facts | None) -> list[str]:
    found = []
    if runs and runs[0]["status"] == "complete" and not runs[0].get("predictions_written"):
        last = runs[0]["result"]
        missed = (wording.limit_verdict(each, last["guaranteed"]) for each in last["limits"] if not each["met"])
        found.append(f"The last run, {runs[0]['id']}, did not replace the predictions. {' '.join(missed)}")
    if facts and facts["kind"] == "validate" and not facts["guaranteed"]:
        found.append(wording.remedy(facts) or "")
    # Answers may have settled some disagreements since the run, and the audit knows which are left.
    of_the_run = [each for each in notices_in(runs[0]["result"]) if each.code != "disagreements"] if runs else []
    found += [*of_the_run, *(audit.get("warnings", ()) if audit else ())]
    outlook = (audit or {}).get("outlook") or ""  # it has a place of its own
    return list(dict.fromkeys(wording.plain(text) for text in found if text not in outlook))


def _nights(state: State, runs: list[Record]) -> list[dict[str, Any]]:
    """Oldest first. A nightly fit is no change of model; another setup is, and so is a fit after nights without."""
    nights, now = [], moment()
    for before, run in zip([None, *runs], runs, strict=False):
        result, stands = run["result"], standing(state, run, now).status == "guaranteed"
        events = []
        if before is not None:
            setups = {setup_of(each["settings"], Task(**each["task"])) for each in (before, run)}
            refitted = before.get("model_run") not in (None, before["id"], run.get("model_run"))
            events += ["new model"] * (len(setups) > 1 or refitted)
            audits = [(each["result"].get("detail") or {}) for each in (before, run)]
            if audits[1].get("audit_id") not in (None, audits[0].get("audit_id")):
                events.append("new audit")
            elif (audits[0].get("renews_at") or "9") < (audits[1].get("renews_at") or "") and audits[0][
                "renews_at"
            ] <= run["started_at"]:
                events.append("audit renewed")
        figures = {name: result.get(name) if stands else None for name in _FIGURES[2:]}
        nights.append({"run_id": run["id"], "at": run["started_at"], "events": events, **figures})
    return nights
