"""Whether a figure stands. Every command, gate, page and property shows what `standing` says."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from graphval.bounds.wording import Facts, audit_of, withdrawn
from graphval.store.records import PREDICTING, Record
from graphval.workflows.state import State, corrections_borne

Status = Literal["guaranteed", "withdrawn", "suspended", "lapsed", "unfinished", "unanswered", "none"]
Loss = tuple[Status, str]  # how a guarantee was lost, and why

_UNFINISHED = "The run's write-back is under way or was interrupted. Running again repairs it."


@dataclass(frozen=True)
class Standing:
    """Whether the figures of a run or an audit are a guarantee now, and which predictions they speak of."""

    status: Status  # `none` if there never was a guarantee
    reason: str | None  # why it is not guaranteed
    run_id: str | None  # the run whose predictions the figures speak of
    in_graph: bool  # whether the nodes hold those predictions
    graph_run_id: str | None  # the run that last wrote to those nodes


def standing(state: State, record: Record, now: datetime) -> Standing:
    """The standing of one of the state's run or audit records."""
    is_audit = "audit_id" in record
    status, reason = _of_audit(state, record, now) if is_audit else _of_run(state, record, now)
    run_id = record["result"].get("follows", record.get("run_id")) if is_audit else record["id"]
    last = run_in_graph(state, record["task"]["scope"])
    whole = last is not None and last["id"] == run_id and last["status"] == "complete" and "replaced_by" not in last
    return Standing(status, reason, run_id, whole, None if last is None else last.get("replaced_by", last["id"]))


def run_in_graph(state: State, scope: str | None) -> Record | None:
    """The last run that began to write to the nodes of `scope`. It may be unfinished, or about another scope."""
    writers = [
        run
        for run in state.runs
        if run.get("kind") in PREDICTING
        and (run["status"] != "complete" or run.get("predictions_written"))
        and (run["task"]["scope"] == scope or not run.get("keep_outside_scope"))
    ]
    return max(writers, key=lambda run: (run.get("number", 0), run["started_at"]), default=None)


def settled(state: State, now: datetime) -> State:
    """The state with each record saying how it stands, for those who read the records by Cypher."""
    for audit in state.audits:
        status, reason = _of_audit(state, audit, now)
        if audit.get("standing") != status:
            lost = {} if status in ("guaranteed", "unanswered") else {"guaranteed": False, "objection": reason}
            state = state.with_audit_record(audit | lost | {"standing": status, "result": audit["result"] | lost})
    for run in state.runs:
        if run.get("guaranteed") and (loss := why_lost(state, run["task"], run["result"], now)):
            state = state.with_run(without_guarantee(run, loss))
    return state


def without_guarantee(run: Record, loss: Loss) -> Record:
    """A run's record once it has lost its guarantee. Its nodes are still to be stripped of what it promised."""
    changes = withdrawn(run["result"], loss[1])
    plain = {name: value for name, value in changes.items() if name != "limits"}
    record = run | plain | {"result": run["result"] | changes, "lost_as": loss[0], "to_strip": True}
    return {name: value for name, value in record.items() if value is not None}


def why_lost(state: State, task: Facts, run: Facts, now: datetime) -> Loss | None:
    """Why the task's audits leave a run without its guarantee. `run` is its result, which need not be stored yet."""
    rests_on = audit_of(run)
    if disproved := why_disproved(state, task, run):
        return "withdrawn", disproved
    audit = next((each for each in state.audits if each["id"] == rests_on), None)
    if audit is None:
        return None
    if audit.get("corrections", 0) > corrections_borne(run):
        again = "Run the task again for a new guarantee."
        return "withdrawn", f"Answers of audit {rests_on} were corrected after this run. {again}"
    if audit.get("suspended") and run["settings"].get("trust_answers") != rests_on:
        return "suspended", audit["suspended"]
    return _lapse(audit, now)


def why_disproved(state: State, task: Facts, run: Facts) -> str | None:
    """Why an audit has disproved what a run rests on: the labels or an earlier audit.

    Another --key names the same nodes and labels, so it changes nothing.
    """
    for audit in (*state.audits, *state.label_disproofs):
        found = audit.get("disproof")
        if found and found["rested_on"] == audit_of(run) and audit["task"]["scope"] == task["scope"]:
            declared = found["rested_on"] is None and run["settings"].get("declared_after") == audit["id"]
            if not declared or _has_disproved_labels(state, audit, task, run):
                return str(found["reason"])
    return None


def _has_disproved_labels(state: State, audit: Record, task: Facts, run: Facts) -> bool:
    """Whether a run has the very labels that `audit` disproved. Under another key, only counts can tell."""
    if task["key"] == audit["task"]["key"]:
        return bool(run["fingerprint"] == audit["disproof"]["fingerprint"])
    audited = (each["result"] for each in state.runs if each["id"] == audit.get("run_id"))
    return all(_labelled(each) == _labelled(run) for each in audited)


def _labelled(run: Facts) -> dict[Any, int]:
    return {row["class"]: row["labelled"] for row in run["classes"] if row["labelled"]}


def _of_run(state: State, run: Record, now: datetime) -> tuple[Status, str | None]:
    result = run["result"]
    if run["status"] != "complete":
        return "unfinished", _UNFINISHED
    if result.get("guaranteed"):
        return why_lost(state, run["task"], result, now) or ("guaranteed", None)
    if result.get("withdrawn"):
        return run.get("lost_as", "withdrawn"), result["withdrawn"]
    detail = result.get("detail", {})
    status: Status = "suspended" if detail.get("suspended") else "lapsed" if detail.get("lapsed") else "none"
    return status, result.get("objection")


def _of_audit(state: State, audit: Record, now: datetime) -> tuple[Status, str | None]:
    if audit["status"] == "open":
        return "unanswered", f"Audit {audit['id']} has no answers yet."
    for later in state.audits:
        if later.get("disproof", {}).get("rested_on") == audit["id"]:
            return "withdrawn", later["disproof"]["reason"]
    if audit.get("suspended"):
        return "suspended", audit["suspended"]
    if lapse := _lapse(audit, now):
        return lapse
    if not audit["result"].get("guaranteed"):
        return audit.get("standing", "none"), audit["result"].get("objection")
    return "guaranteed", None


def _lapse(audit: Record, now: datetime) -> Loss | None:
    if (at := audit["result"].get("lapses_at")) is None or now < datetime.fromisoformat(at):
        return None
    return "lapsed", (
        f"Audit {audit['id']} passed its --max-age on {at[:10]}, so its answers are too old to rest on. Start a new "
        "audit with `graphval audit start`."
    )
