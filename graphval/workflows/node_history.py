"""`history`: what graphval said about one node over time, and what people said."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from graphval.base.errors import InputError
from graphval.network.keys import key_hashes, spellings
from graphval.network.task import Task
from graphval.store import pieces
from graphval.store.connection import Connection
from graphval.store.records import PREDICTING, Record
from graphval.store.review import read_verdicts
from graphval.store.write.first_scores import read_first_score
from graphval.workflows.changes import NOT_PREDICTED, changes_of
from graphval.workflows.review.audits import SETTLED, UNDONE
from graphval.workflows.state_store import read_state


def node_history(connection: Connection, task: Task, key: str | int) -> dict[str, Any]:
    """The events, oldest first. With no `scope` in the task, those of all its scopes."""
    state = read_state(connection, task.identity)
    state = read_state(connection, task.identity, [audit["id"] for audit in state.audits], state)
    runs = [run for run in reversed(state.runs) if run.get("kind") in PREDICTING]
    if not runs:
        raise InputError("The task has no stored run. Run `classify` or `validate` with --write.")
    keys, events, notes = spellings(key), list[dict[str, Any]](), list(state.unreadable.values())
    for scope, name in dict.fromkeys((run["task"]["scope"], run["key"]) for run in runs):
        if task.scope in (None, scope):
            own = [run for run in runs if (run["task"]["scope"], run["key"]) == (scope, name) and "changes" in run]
            events += _predictions(connection, sorted(own, key=lambda run: run["changes_number"]), keys, notes)
    for audit in state.opened.values():
        events += [
            {"at": line.at, "event": "answered", "class": line.answer, "by": line.by, "note": line.note}
            | {"audit_id": audit.audit_id, "changed": line.changed}
            | {"settled": line.source == SETTLED, "undone": line.source == UNDONE}
            for line in audit.log
            if line.key in keys
        ]
    events += [
        {"at": each.at, "event": "answered", "class": each.answer, "by": each.by, "note": each.note}
        | {"audit_id": None, "list": each.source, "changed": False}
        for each in read_verdicts(connection, task.identity)
        if each.key in keys
    ]
    events += read_first_score(connection, Task(**runs[-1]["task"]), keys)
    if older := sum("changes" not in run for run in runs):
        notes.append(f"{older:,} run(s) of an older release kept no record of each node.")
    return {"key": key, "events": sorted(events, key=lambda event: event["at"]), "notes": notes}


def _predictions(connection: Connection, runs: list[Record], keys: list[Any], notes: list[str]) -> Iterator[Record]:
    """An event for each run that said something new, and for each that put something new in force."""
    hashes = np.concatenate(
        [key_hashes(np.array([key], dtype=object if isinstance(key, str) else None)) for key in keys]
    )
    said = last = in_force = (None, False)
    for run in runs:
        try:
            changes = changes_of(connection, run)
        except pieces.MissingPieceError:
            notes.append(f"The record of run {run['id']} is damaged, so its changes are missing here.")
            continue
        said = said if run["changes_since"] else (None, False)
        for state in changes.states[np.isin(changes.hashes, hashes, kind="sort")].tolist()[:1]:
            known = state not in (NOT_PREDICTED, -2)
            said = (changes.classes[state >> 1], bool(state & 1)) if known else (None, False)
        written = bool(run.get("predictions_written")) or run["status"] != "complete"
        if said != last or (written and said != in_force):
            yield {
                "at": run["started_at"],
                "event": "no longer predicted" if said[0] is None else "predicted",
                "class": said[0],
                "flagged": said[1] if run["result"].get("positive") is not None else None,
                "run_id": run["id"],
                "in_force": written if run["status"] == "complete" else None,  # None: its writing was interrupted
            }
        last, in_force = said, said if written else in_force
