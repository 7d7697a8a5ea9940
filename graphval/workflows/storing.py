"""Storing a run together with what it means for the task's audits and earlier guarantees."""

from dataclasses import asdict, replace

from graphval.base.progress import log
from graphval.bounds.wording import audit_of
from graphval.network.task import Task
from graphval.predict.results import Validation, withdrawn
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.write.options import Writing
from graphval.store.write.runs import Storable, Written, task_of, write_run
from graphval.store.write.withdrawal import withdraw
from graphval.workflows import audit_store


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
        settle(lease, task)
        audits = records.about(connection, records.AUDIT, asdict(task))
        if (
            isinstance(result, Validation)
            and result.guaranteed
            and (why := audit_store.undoing(audits, result.to_dict()))
        ):
            log.warning("Warning: the run is stored without its guarantee. %s", why)
            result = replace(result, **withdrawn(result.to_dict(), why))
        return store(lease, result, writing)


def settle(lease: Lease, task: Task) -> None:
    for done in audit_store.settle(lease, task):
        log.warning("Warning: %s", done)
