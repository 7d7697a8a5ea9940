"""One run from database to database, as `classify`, `validate` and each task of a job make it.

Only what reads is imported at the top. The rest takes as long as a small read, so it is imported during the read.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from graphval.base.errors import UnreadableAuditError
from graphval.base.overlap import meanwhile
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.settings import Predicting, Settings
from graphval.saved.runs import kept_runs
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names
from graphval.store.read.crossing import require_unlinked
from graphval.store.read.snapshot import snapshot
from graphval.store.write.options import Writing
from graphval.workflows.history import tries_warnings

if TYPE_CHECKING:
    from graphval.predict.results import Classification, Validation

R = TypeVar("R", bound="Classification")
Reported = tuple[R, dict[str, Any]]  # the result, and its JSON object with what was written


def validate_task(connection: Connection, task: Task, settings: Settings, writing: Writing) -> Reported["Validation"]:
    def compute(network: Network) -> "Validation":
        from graphval.predict.context import Context
        from graphval.predict.validate import run_validation
        from graphval.workflows import audit_store

        known = settings
        try:
            proposed = {"settings": settings.record(), "fingerprint": network.fingerprint}
            objection = audit_store.undoing(records.about(connection, records.AUDIT, asdict(task)), proposed)
            context = Context(audit=audit_store.current_audit(connection, task), objection=objection)
        except UnreadableAuditError as error:
            known, context = replace(known, method="auto"), Context(objection=str(error))
        result = run_validation(network, known, replace(context, draws=writing.write))
        result.warnings.extend(tries_warnings(connection, asdict(task), result.to_dict()))
        return result

    return _run(connection, task, compute, writing)


def classify_task(
    connection: Connection, task: Task, settings: Predicting, train_on: Task | None, writing: Writing
) -> Reported["Classification"]:
    training = None
    if train_on is not None:
        check_names(connection, task, needs_target=False)
        training = snapshot(connection, train_on)
        require_unlinked(connection, train_on, task)

    def compute(network: Network) -> "Classification":
        from graphval.predict.classify import classify

        return classify(network, train_on=training, **vars(settings))

    return _run(connection, task, compute, writing, needs_target=training is None)


def _get_ready() -> None:
    for name in ("predict.validate", "workflows.storing"):
        import_module(f"graphval.{name}")
    import_module("graphval.base.compiled").start_compiler()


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
        with meanwhile(_get_ready):
            network = snapshot(connection, task, needs_target=needs_target)
        from graphval.store.write.runs import require_write_access
        from graphval.workflows.storing import settle, store

        if lease:
            settle(lease, task)
            if network.known.any() and network.working.any():
                require_write_access(lease, task)
        result = compute(network)
        written = vars(store(lease, result, writing)) if lease else {}
        return result, result.to_dict() | written
