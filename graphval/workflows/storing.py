"""The end of a run's road: storing its effects. The database comes first, and local files only mirror it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from graphval.audits.audit import Audit
from graphval.base.errors import InputError
from graphval.base.ids import moment
from graphval.base.overlap import meanwhile
from graphval.base.progress import log
from graphval.bounds.wording import withdrawn
from graphval.predict.results import Classification, Validation
from graphval.saved import runs as saved_runs
from graphval.store.connection import Connection
from graphval.store.lease import Lease, LeaseHeldError
from graphval.store.write.nodes import property_name, set_properties
from graphval.store.write.options import Writing
from graphval.store.write.runs import Storable, Written, task_of, write_predictions
from graphval.store.write.withdrawal import strip_withdrawn
from graphval.workflows.changes import put_changes
from graphval.workflows.deciding import Effects
from graphval.workflows.state import State, task_of_audit
from graphval.workflows.state_store import read_state, update
from graphval.workflows.stored_models import model_bytes, prune_models, put_model

_PATIENCE = 2.0  # seconds to wait for a lease whose holder may be about to leave without stripping the nodes


def commit(lease: Lease, state: State, effects: Effects) -> tuple[State, Written]:
    """Store a run: its record and its audit's draws, then its predictions, and last the mark that it is complete."""
    result, written = effects.result, Written(predictions_written=False)
    if isinstance(result, Classification):  # pieces count only once the record names them
        effects.node_labels()  # a name that Neo4j cannot use is refused before any piece is stored
        model = model_bytes(result)
        kept = put_changes(lease, state, task_of(result), result) | put_model(lease, state, result, model)
        effects = replace(effects, pieces=kept)
    before, state = state, update(lease, state, effects.begin)
    if isinstance(result, Classification):
        run, task, as_made = state.run(result.run_id), task_of(result), result
        if isinstance(result, Validation) and result.guaranteed and "withdrawn" in run:
            result = replace(result, **withdrawn(result.to_dict(), run["withdrawn"]))
        if run["status"] == "writing":
            strip_withdrawn(lease, state.identity)
        with meanwhile(lambda: mirror(lambda: saved_runs.save(as_made, task, model), "replayed or audited")):
            if run["status"] == "writing":
                written = write_predictions(lease, task, result, run["node_labels"], effects.writing)
        if run["status"] == "writing":
            state = update(lease, state, lambda state: effects.finish(state, written, moment()))
        mirror(lambda: saved_runs.prune(task))
        prune_models(lease, state)
    if isinstance(result, Validation) and result.audit is not None and result.audit is not result._followed:
        mark_sample(lease, state.opened.get(result.audit.audit_id))
    for done in follow_up(lease, before, state):
        log.warning("Warning: %s", done)
    return state, written


def store_alone(connection: Connection, result: Storable, writing: Writing) -> Written:
    """Store a run that was made without a look at the task's audits, and so may be undone by one."""
    task, audit = task_of(result), getattr(result, "audit", None)
    with Lease(connection, *task.identity) as lease:
        state = with_old_audits_moved(lease, read_state(connection, task.identity, [audit.audit_id] if audit else []))
        return commit(lease, state, Effects(result, writing, moment()))[1]


def with_old_audits_moved(lease: Lease, state: State) -> State:
    """Move audits of format 1 from their files into the database. One whose file is absent is refused when needed."""
    if not (old := [audit["id"] for audit in state.audits if audit["format"] == 1]):
        return state

    def rewritten(state: State) -> State:
        for audit_id in set(old) - state.unreadable.keys():
            state = state.with_audit(state.audit(audit_id))
        return state

    return update(lease, read_state(lease, state.identity, [*old, *state.opened], state), rewritten)


def follow_up(through: Connection | Lease, before: State, after: State) -> list[str]:
    """Bring the nodes and the local files in line with the records, and return a sentence on what was withdrawn.

    If another run holds the lease, that run strips the nodes before it ends.
    """
    had = {run["id"] for run in (before.stored or before).runs if "withdrawn" in run}
    lost = {run["id"]: run["withdrawn"] for run in after.runs if "withdrawn" in run and run["id"] not in had}
    if isinstance(through, Lease):
        strip_withdrawn(through, after.identity)
    elif any(run.get("to_strip") for run in after.runs):
        with suppress(LeaseHeldError), Lease(through, *after.identity, wait=_PATIENCE) as lease:
            strip_withdrawn(lease, after.identity)
    mirror(
        lambda: saved_runs.note_withdrawals({run["id"]: run["withdrawn"] for run in after.runs if "withdrawn" in run})
    )
    reasons = list(lost.values())
    return [f"Withdrew the guarantee of {reasons.count(why):,} stored run(s). {why}" for why in dict.fromkeys(reasons)]


def mirror(write: Callable[[], object], or_cannot_be: str | None = None) -> None:
    """Change the local files, or say that they are behind. The database is right either way."""
    try:
        write()
    except (OSError, InputError) as error:
        effect = f"it cannot be {or_cannot_be} from this machine" if or_cannot_be else "the local files are behind it"
        log.warning("Warning: the database has the result, but %s. %s", effect, error)


def mark_sample(lease: Lease, audit: Audit | None) -> None:
    """Put the audit's id on the nodes that it asks about. A standing audit takes it off those that are answered."""
    if audit is None or audit.status == "closed":
        return
    task, asked = task_of_audit(audit), audit.asked
    waiting = set(audit.waiting.tolist())
    marks = np.array([audit.audit_id if key in waiting else None for key in asked.tolist()], dtype=object)
    name = property_name(task.identity.target, "audit")
    set_properties(lease, task, asked, {name: marks}, description="Marking the sample")
