"""Reading a task's state once, and storing a change to it in one transaction."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import neo4j

from graphval.base.errors import UnreadableAuditError
from graphval.base.ids import moment
from graphval.bounds.wording import audit_of
from graphval.network.classes import Class
from graphval.network.task import WRITTEN_PREFIX, Identity, Task
from graphval.store import records
from graphval.store.answers import latest_answers
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.records import AUDIT, PREDICTING, RUN, Record
from graphval.store.review import read_verdicts, standing_verdicts
from graphval.store.transaction import Reader, Transaction
from graphval.workflows.standing import settled
from graphval.workflows.state import State, StoredDraws, same_nodes

if TYPE_CHECKING:
    from graphval.workflows.audit_store import PackedDraws

Step = Callable[[State], State]

_COUNTED_BY_CYPHER = ("revision", "logged")
_HIDDEN = (
    "{found}, of which no record can be seen. Audits may have disproved this task's guarantees, so none is given. If "
    "this user may not see the Graphval node labels, grant MATCH on them. If the records were deleted, restore them, "
    "or start afresh with `graphval runs clear`."
)


def read_state(
    reader: Reader, task: Task | Identity, opening: Collection[str] = (), known: State | None = None
) -> State:
    """The task's runs and audits as they stand now.

    It opens the audits in `opening`, those with answers that no figure counts yet, and for a `Task` the one that its
    runs rest on. Draws that the earlier state `known` has opened are not read again.
    """
    reader = reader.leader if isinstance(reader, Connection) else reader
    identity = task.identity if isinstance(task, Task) else task
    runs = tuple(map(_todays_run, records.find(reader, RUN, **identity._asdict())))
    audits = tuple(_todays_audit(audit, runs) for audit in records.find(reader, AUDIT, **identity._asdict()))
    state = State(identity=identity, runs=runs, audits=audits)
    state = replace(state, label_disproofs=_label_disproofs(reader, state, task), hidden=_hidden(reader, state, task))
    behind = [audit["id"] for audit in audits if audit.get("logged", 0) != audit.get("judged", 0)]
    current = state.current_audit_id(task) if isinstance(task, Task) else None
    state = _opening(reader, state, {*opening, *behind, current}, known and (known.stored or known))
    if current and isinstance(task, Task):
        earlier = latest_answers(reader, [each["id"] for each in state.audits_of(task) if each["id"] != current])
        state = replace(state, verdicts=standing_verdicts(read_verdicts(reader, identity)), earlier_answers=earlier)
    for audit_id in behind:
        if audit_id in state.opened:
            state = state.with_audit(state.opened[audit_id])
    return settled(state, moment())


def answers_of(reader: Reader, task: Task) -> dict[str | int, Class]:
    """Each node's last answer in any of the task's audits, without opening their draws."""
    audits = records.find(reader, AUDIT, **task.identity._asdict())
    return latest_answers(reader, [each["id"] for each in audits if same_nodes(each, task.key, task.scope)])


def update(through: Connection | Lease, state: State, step: Step = lambda state: state) -> State:
    """Take `step`, and store all that follows from it in one transaction. Returns the state that is then stored.

    The transaction locks the task's audits, as every answer does. If they have changed since `state` was read, it
    reads them again and takes the step on that. So `step` may be called more than once, and must change nothing.
    """
    planned = settled(step(state), moment())
    packed = _packed(planned)
    if isinstance(through, Lease):  # large draws go first, in transactions of their own; only one writer may do that
        for audit_id, draws in packed.items():
            _put_pieces(through, audit_id, draws)

    def work(open_transaction: neo4j.Transaction) -> State:
        locked = Transaction(open_transaction)
        revisions = {
            row["id"]: row["revision"] for row in locked.write(query("audits/lock"), **state.identity._asdict())
        }
        if revisions == {audit["id"]: audit.get("revision", 0) + 1 for audit in (state.stored or state).audits}:
            return _save(locked, planned, packed, revisions)
        fresh = replace(
            read_state(locked, state.identity, state.opened, state),
            hidden=state.hidden,
            verdicts=state.verdicts,
            earlier_answers=state.earlier_answers,
        )
        again = settled(step(fresh), moment())
        return _save(locked, again, _packed(again), revisions)

    after = through.transact(work)
    if isinstance(through, Lease) and packed:
        from graphval.store import pieces

        pieces.drop(through, list(packed), keep={digest for draws in packed.values() for digest in draws.pieces})
    return after


def _opening(reader: Reader, state: State, wanted: Collection[str | None], known: State | None) -> State:
    for record in state.audits:
        if (audit_id := record["id"]) in wanted:
            from graphval.workflows.audit_store import open_audit  # which a list of runs need not wait for

            try:
                audit, draws = open_audit(reader, record, state, known)
                state = replace(state, opened={**state.opened, audit_id: audit}, draws={**state.draws, audit_id: draws})
            except UnreadableAuditError as error:
                state = replace(state, unreadable={**state.unreadable, audit_id: str(error)})
    return state


def _changed_audits(state: State) -> list[str]:
    """The opened audits whose figures were worked out afresh."""
    stored = state.stored or state
    before = {audit["id"]: audit for audit in stored.audits}
    return [
        audit_id
        for audit_id, audit in state.opened.items()
        if audit is not stored.opened.get(audit_id) or state.audit_record(audit_id) is not before[audit_id]
    ]


def _packed(state: State) -> dict[str, "PackedDraws"]:
    if not (changed := _changed_audits(state)):
        return {}
    from graphval.workflows.audit_store import pack

    return {each: draws for each in changed if (draws := pack(state.opened[each], state.stored or state))}


def _put_pieces(lease: Lease, audit_id: str, draws: "PackedDraws") -> None:
    from graphval.store import pieces

    pieces.put(lease, audit_id, draws.pieces)


def _save(locked: Transaction, state: State, packed: dict[str, "PackedDraws"], revisions: dict[str, int]) -> State:
    from graphval.workflows.audit_store import save_audit

    stored, changed, draws = state.stored or state, _changed_audits(state), dict(state.draws)
    for audit_id in changed:
        had = len(stored.opened[audit_id].log) if audit_id in stored.opened else 0
        count = state.audit_record(audit_id).get("logged", 0) + len(state.opened[audit_id].log) - had
        state = state.noting(audit_id, logged=count, judged=count)
    for kind, before, after in ((AUDIT, stored.audits, state.audits), (RUN, stored.runs, state.runs)):
        was = {record["id"]: record for record in before}
        for record in after:
            if changes := _difference(was.get(record["id"], {}), record):
                records.save(locked.write, kind, record["id"], changes)
    for audit_id in changed:
        save_audit(locked, state.opened[audit_id], packed.get(audit_id), stored)
        if audit_id in packed:
            draws[audit_id] = StoredDraws(data=packed[audit_id].data, answers_inside=0)
    audits = tuple(audit | {"revision": revisions.get(audit["id"], 0)} for audit in state.audits)
    return replace(state, audits=audits, draws=draws, stored=None)


def _difference(before: Record, after: Record) -> Record:
    """The properties to set. A record of an older format is written whole, since reading it filled some in."""
    if before is after:
        return {}
    whole = before.get("format") != after["format"]
    names = (before.keys() | after.keys()) - set(_COUNTED_BY_CYPHER)
    return {name: after.get(name) for name in names if whole or before.get(name) != after.get(name)}


def _label_disproofs(reader: Reader, state: State, task: Task | Identity) -> tuple[Record, ...]:
    """Another tool's predictions are bounded from the same labels, so a disproof of those counts for them too."""
    target = task.target if isinstance(task, Task) else next((run["task"]["target"] for run in state.runs), None)
    if target in (None, state.identity.target):
        return ()
    found = records.find(reader, AUDIT, node_label=state.identity.node_label, target=target)
    return tuple(audit for audit in found if "disproof" in audit and audit["disproof"]["rested_on"] is None)


def _hidden(reader: Reader, state: State, task: Task | Identity) -> str | None:
    """Neo4j shows no trace of nodes that a user may not see, so look for what names a record that is not there."""
    visible = {audit["id"] for audit in (*state.audits, *state.label_disproofs)}
    for run in state.runs:
        if not run.get("left_over") and run.get("rests_on") not in (None, *visible):
            return _HIDDEN.format(found=f"Run {run['id']} rests on audit {run['rests_on']}")
    if isinstance(task, Task) and not state.audits:
        withdrawn = (run["id"] for run in state.runs if "withdrawn" in run and not run.get("left_over"))
        if not task.predictions and (run_id := next(withdrawn, None)):
            return _HIDDEN.format(found=f"Run {run_id} was withdrawn by an audit")
        if not state.runs and (named := _named_by_a_node(reader, task)):
            return _HIDDEN.format(found=f"Nodes hold results of `{named}`")
    return None


def _named_by_a_node(reader: Reader, task: Task) -> str | None:
    """A run, series or audit that a node names, unless it is one for another node label that the node also has."""
    target = task.identity.target
    names = {what: f"{WRITTEN_PREFIX}{target}_{what}" for what in ("run", "series", "audit")}
    if records.find(reader, RUN, 1, target=target, kind=PREDICTING):
        return None
    found = reader.read(query("runs/any_written", label=task.node_label, **names), names=list(names.values()))
    return str(found[0]["id"]) if found else None


def _todays_run(run: Record) -> Record:
    """Formats 1 and 2 did not say whether a run kept the predictions outside its scope."""
    if run.get("format", 1) > 2 or run.get("kind") not in PREDICTING:
        return run
    return run | {"keep_outside_scope": bool(run["task"]["scope"]) and not run.get("cleared")}


def _todays_audit(audit: Record, runs: tuple[Record, ...]) -> Record:
    """In formats 1 and 2, only an audit's runs said whether it was suspended, and which of them it followed last."""
    if audit["format"] > 2:
        return audit
    resting = [run["result"] for run in runs if audit_of(run.get("result", {})) == audit["id"]]
    follows = next((run["run_id"] for run in resting if run["detail"].get("followed")), audit.get("run_id"))
    suspended = {"suspended": resting[0]["objection"]} if resting and resting[0]["detail"].get("suspended") else {}
    return audit | suspended | {"result": audit["result"] | {"follows": follows}}
