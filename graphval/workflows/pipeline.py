"""One run from database to database, as `classify`, `validate` and each task of a job make it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

from graphval.base.errors import UnreadableAuditError
from graphval.base.progress import log
from graphval.bounds.wording import audit_of
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.classify import classify
from graphval.predict.results import Classification, Validation, withdrawn
from graphval.predict.settings import Predicting, Settings
from graphval.predict.validate import validate_with
from graphval.saved.runs import kept_runs
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names
from graphval.store.read.crossing import require_unlinked
from graphval.store.read.snapshot import snapshot
from graphval.store.write.options import Writing
from graphval.store.write.runs import Storable, Written, require_write_access, task_of, write_run
from graphval.store.write.withdrawal import withdraw
from graphval.workflows import audit_store
from graphval.workflows.history import tries_warnings

R = TypeVar("R", bound=Classification)
Reported = tuple[R, dict[str, Any]]  # the result, and its JSON object with what was written


def validate_task(connection: Connection, task: Task, settings: Settings, writing: Writing) -> Reported[Validation]:
    def compute(network: Network) -> Validation:
        known = replace(settings, _stored=writing.write)
        try:
            proposed = {"settings": settings.record(), "fingerprint": network.fingerprint}
            objection = audit_store.undoing(records.about(connection, records.AUDIT, asdict(task)), proposed)
            known = replace(known, audit=audit_store.current_audit(connection, task), _objection=objection)
        except UnreadableAuditError as error:
            known = replace(known, method="auto", _objection=str(error))
        result = validate_with(network, known)
        result.warnings.extend(tries_warnings(connection, asdict(task), result.to_dict()))
        return result

    return _run(connection, task, compute, writing)


def classify_task(
    connection: Connection, task: Task, settings: Predicting, train_on: Task | None, writing: Writing
) -> Reported[Classification]:
    training = None
    if train_on is not None:
        check_names(connection, task, needs_target=False)
        training = snapshot(connection, train_on)
        require_unlinked(connection, train_on, task)
    compute = partial(classify, train_on=training, **vars(settings))
    return _run(connection, task, compute, writing, needs_target=training is None)


def store(lease: Lease, result: Storable, writing: Writing) -> Written:
    """Store a run, and first what its audit drew for it, so that no coin is ever tossed twice."""
    task = task_of(result)
    if isinstance(result, Validation):
        if result.audit is not None and result.audit is not result._followed:
            audit_store.mark(lease, audit_store.save(lease, result.audit))
        if result.detail.get("suspended"):
            resting = records.about(lease.connection, records.RUN, asdict(task), guaranteed=True)
            same = [run for run in resting if audit_of(run["result"]) == result.detail["audit_id"]]
            withdraw(lease, task.identity, [(run, str(result.objection)) for run in same])
    return write_run(lease, result, writing)


def store_alone(connection: Connection, result: Storable, writing: Writing) -> Written:
    """Store a run that was made without a look at the task's audits, and so may be undone by one."""
    task = task_of(result)
    with Lease(connection, *task.identity) as lease:
        _settle(lease, task)
        audits = records.about(connection, records.AUDIT, asdict(task))
        if (
            isinstance(result, Validation)
            and result.guaranteed
            and (why := audit_store.undoing(audits, result.to_dict()))
        ):
            log.warning("Warning: the run is stored without its guarantee. %s", why)
            result = replace(result, **withdrawn(result.to_dict(), why))
        return store(lease, result, writing)


def _settle(lease: Lease, task: Task) -> None:
    for done in audit_store.settle(lease, task):
        log.warning("Warning: %s", done)


def _run(
    connection: Connection, task: Task, compute: Callable[[Network], R], writing: Writing, needs_target: bool = True
) -> Reported[R]:
    with ExitStack() as stack:
        lease = None
        if writing.write:
            # The lease comes before the read, so that an older snapshot never overwrites a newer one's results.
            kept_runs()
            check_names(connection, task, needs_target=needs_target)
            lease = stack.enter_context(Lease(connection, *task.identity))
            _settle(lease, task)
        network = snapshot(connection, task, needs_target=needs_target)
        if lease and network.known.any() and network.working.any():
            require_write_access(lease, task)
        result = compute(network)
        written = vars(store(lease, result, writing)) if lease else {}
        return result, result.to_dict() | written
