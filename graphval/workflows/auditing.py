"""The `audit` commands, with their refusals and gates."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.audits.answers import Answer
from graphval.audits.audit import Audit
from graphval.audits.fixed import FixedAudit
from graphval.audits.frozen import Frozen
from graphval.audits.receiving import Received
from graphval.base.errors import InputError
from graphval.base.ids import moment, new_id
from graphval.base.notices import Notice, notices_in, warning_facts
from graphval.base.progress import log
from graphval.bounds.limits import Limits
from graphval.files.writing import write_table
from graphval.network.task import Identity, Task
from graphval.predict.classify import classify
from graphval.saved import runs as saved_runs
from graphval.store import records
from graphval.store.answers import read_answers
from graphval.store.connection import Connection
from graphval.store.lease import Lease, LeaseHeldError
from graphval.store.names import check_names, require_properties
from graphval.store.read.audited import stored_answers
from graphval.store.read.snapshot import snapshot_nodes
from graphval.store.review import read_verdicts
from graphval.workflows.drawing import freeze
from graphval.workflows.history import audit_facts
from graphval.workflows.sheets import require_new_sheet, unissued, write_sheet
from graphval.workflows.state import State, identity_of, task_of_audit
from graphval.workflows.state_store import read_state, update
from graphval.workflows.storing import follow_up, mark_sample, mirror
from graphval.workflows.tries import audits_warnings


def open_stored(connection: Connection, audit_id: str) -> tuple[State, Audit]:
    """The audit with this id, or the `latest`, and the state of its task."""
    record = records.find_one(connection, records.AUDIT, audit_id)
    state = read_state(connection, identity_of(record), [record["id"]])
    return state, state.audit(record["id"])


def stored_predictions(connection: Connection, task: Task) -> Frozen:
    """What another tool left on the working nodes of a task that has --predictions."""
    check_names(connection, task)
    network, _ = snapshot_nodes(connection, task)
    if not network.known.any():
        log.warning("Warning: no node has `%s`, so all count as predicted, any training nodes too.", task.target)
    result = classify(network)
    for warning in result.warnings:
        log.warning("Warning: %s", warning)
    return replace(freeze(result), run_id=None, property=task.predictions)


def write_audit(connection: Connection, audit: Audit, sheet: Path | None = None) -> dict[str, Any]:
    """Store `audit`, and withdraw what it undoes. Returns its JSON object.

    Its new rows are saved as `sheet` first, so that an audit which nobody can answer displaces no other.
    """
    task, audit_id = task_of_audit(audit), audit.audit_id
    with Lease(connection, *task.identity) as lease:
        before = read_state(lease, task.identity, [audit_id])
        joined = before.joining(audit).audit(audit_id)
        issued = {} if sheet is None else {"issued": len(joined.rows)}
        with _kept_if_stored(sheet):
            if sheet is not None and len(rows := unissued(before, joined)):
                write_sheet(connection, joined, rows, sheet)
            state = update(lease, before, lambda state: state.joining(audit).noting(audit_id, **issued))
        if run_id := audit.frozen.run_id:
            mirror(lambda: saved_runs.pin(run_id))
        withdrawals = follow_up(lease, before, state)
        mark_sample(lease, state.audit(audit_id))
    notices = []
    if (replaced := before.current_audit_id(task)) not in (None, audit_id) and state.current_audit_id(task) == audit_id:
        text = (
            f"This audit takes over from {replaced}, for `{task.identity.target}` of :{task.node_label}. Later runs "
            "rest on it alone, so their bounds say little until its sheet is answered. The earlier answers are kept."
        )
        notices.append(Notice("takes_over", text))
    return _reported(state, audit_id, withdrawals, notices)


def begin(
    connection: Connection, draw: Callable[[Frozen], Audit], frozen: Frozen, show: Sequence[str], out: Path
) -> dict[str, Any]:
    """Audit the `frozen` predictions, and save the sheet as `out`."""
    if show and frozen.task:
        frozen = replace(frozen, task=replace(frozen.task, show=show))
        assert frozen.task is not None
        require_properties(connection, frozen.task.node_label, [("--show", name) for name in show])
    return write_audit(connection, draw(frozen), out)


def extend(connection: Connection, audit_id: str, size: int, out: Path | None) -> dict[str, Any]:
    if out is not None:
        require_new_sheet(out)
    return write_audit(connection, open_stored(connection, audit_id)[1].extend(size), out)


def renew(connection: Connection, audit_id: str) -> dict[str, Any]:
    return write_audit(connection, open_stored(connection, audit_id)[1].renew())


def answer(
    connection: Connection,
    audit_id: str,
    answers: Any,
    answers_property: str | None,
    limits: Limits,
    *,
    positive: Any = None,
    **reading: Any,
) -> dict[str, Any]:
    """Add answers to a stored audit, and hold its bounds against `limits`. It needs no lease."""
    if (answers is None) == (answers_property is None):
        raise InputError("Give either --answers, the filled-in sheet, or --answers-property.")
    before, stored = open_stored(connection, audit_id)
    audit_id, reading = stored.audit_id, {"source": answers_property, "now": moment()} | reading
    if answers_property is not None:
        answers = stored_answers(connection, task_of_audit(stored), stored, answers_property)
    if positive is not None and not isinstance(stored, FixedAudit):
        raise InputError("A standing audit keeps the class that it was started with. Leave --positive out.")
    taken: list[Received] = []

    def with_answers(state: State) -> State:
        audit = state.audit(audit_id)
        taken.append(audit.receive(answers, **reading))
        audit = audit.with_received(taken[-1])
        audit = audit.asking(positive) if isinstance(audit, FixedAudit) else audit
        if not audit.log:
            raise InputError(f"None of the {len(audit.asked):,} nodes has an answer yet, so the audit stays as it was.")
        limits.require_class(audit.positive if positive is None else positive)
        return state.with_audit(audit)

    state, withdrawals = store_answers(connection, before, audit_id, with_answers)
    audit, received = state.audit(audit_id), taken[-1]
    facts = _reported(state, audit_id, withdrawals, received.notices)
    lines = audit.log[len(audit.log) - len(received.lines) :]
    return facts | {
        "added": len(audit.row_answers) - len(stored.row_answers),
        "corrected": [line._asdict() for line in lines if line.corrects is not None],
        "changed_class": sum(line.changed for line in lines),
        "unsure": received.unsure,
        "limits": limits.judge(facts, facts["guaranteed"]),
    }


def store_answers(
    connection: Connection, before: State, audit_id: str, step: Callable[[State], State]
) -> tuple[State, list[str]]:
    """Take a step that adds answers, even while a run holds the task. Also returns what that withdrew."""
    state = update(connection, before, step)
    withdrawals = follow_up(connection, before, state)
    with suppress(LeaseHeldError), Lease(connection, *state.identity) as lease:  # or that run marks them
        mark_sample(lease, state.audit(audit_id))
    return state, withdrawals


def reconsider(connection: Connection, task: Identity, audit_id: str) -> list[str]:
    """Store the effects of answers that were only appended. Returns a sentence on what they withdrew."""
    return store_answers(connection, read_state(connection, task, [audit_id]), audit_id, lambda state: state)[1]


def save_sheet(connection: Connection, audit_id: str, out: Path, show: Sequence[str] = ()) -> dict[str, Any]:
    """The rows that are still unanswered."""
    state, audit = open_stored(connection, audit_id)
    task = replace(task_of_audit(audit), show=show)
    require_properties(connection, task.node_label, [("--show", name) for name in show])
    write_sheet(connection, audit, audit.open_rows, out, task.show)
    return audit_facts(state, audit.audit_id) | {"file": str(out)}


def keep_answers(connection: Connection, task: Identity, scope: str | None, folder: Path) -> tuple[str, ...]:
    """Save the log of each of the task's audits, and the reviewers' verdicts, before they are cleared."""
    saved = []
    if verdicts := read_verdicts(connection, task):
        folder.mkdir(parents=True, exist_ok=True)
        write_table(pd.DataFrame(verdicts, dtype=object), path := folder / f"verdicts-{new_id()}.csv")
        saved.append(str(path))
    found = records.find(connection, records.AUDIT, **task._asdict())
    if not (ids := [record["id"] for record in found if not scope or record["task"]["scope"] == scope]):
        return tuple(saved)
    state = read_state(connection, task, ids)
    for audit_id in ids:
        audit = state.opened.get(audit_id)  # if its draws cannot be read, its answers may still be there
        if lines := audit.log if audit else [line for _, line in read_answers(connection, audit_id)]:
            folder.mkdir(parents=True, exist_ok=True)
            if not (path := folder / f"answers-{audit_id}-{len(lines)}.csv").exists():
                write_table(pd.DataFrame(lines, columns=Answer._fields, dtype=object), path)
            saved.append(str(path))
    return tuple(saved)


def _reported(state: State, audit_id: str, withdrawals: list[str], notices: Sequence[Notice] = ()) -> dict[str, Any]:
    facts, several = audit_facts(state, audit_id), audits_warnings(state, task_of_audit(state.audit(audit_id)))
    return (
        facts
        | state.identity._asdict()
        | {"withdrawals": withdrawals}
        | warning_facts([*notices, *notices_in(facts), *several])
    )


@contextmanager
def _kept_if_stored(sheet: Path | None) -> Iterator[None]:
    """`audit sheet` can save it again, should the audit have been stored after all."""
    try:
        yield
    except BaseException:
        if sheet is not None:
            with suppress(OSError):
                sheet.unlink()
        raise
