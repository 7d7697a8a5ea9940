"""One run from database to database, as `classify`, `validate` and each task of a job make it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TypeVar

from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.classify import classify
from graphval.predict.results import Classification, Validation
from graphval.predict.settings import Predicting, Settings
from graphval.predict.validate import validate_with
from graphval.saved.runs import kept_runs
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names
from graphval.store.read.crossing import require_unlinked
from graphval.store.read.snapshot import snapshot
from graphval.store.write.runs import require_write_access, write_run
from graphval.workflows.auditing import latest_closed
from graphval.workflows.history import tries_warning

R = TypeVar("R", bound=Classification)
Reported = tuple[R, dict[str, Any]]  # the result, and its JSON object with what was written


def validate_task(connection: Connection, task: Task, settings: Settings, **writing: bool) -> Reported[Validation]:
    def compute(network: Network) -> Validation:
        result = validate_with(network, replace(settings, audit=latest_closed(connection, task)))
        if warning := tries_warning(connection, result.to_dict()):
            result.warnings.append(warning)
        return result

    return _run(connection, task, compute, **writing)


def classify_task(
    connection: Connection, task: Task, settings: Predicting, train_on: Task | None, **writing: bool
) -> Reported[Classification]:
    training = None
    if train_on is not None:
        check_names(connection, task, needs_target=False)
        training = snapshot(connection, train_on)
        require_unlinked(connection, train_on, task)
    return _run(
        connection,
        task,
        lambda network: classify(network, train_on=training, **vars(settings)),
        training is None,
        **writing,
    )


def _run(
    connection: Connection,
    task: Task,
    compute: Callable[[Network], R],
    needs_target: bool = True,
    *,
    write: bool = False,
    **how: bool,
) -> Reported[R]:
    with ExitStack() as stack:
        lease = None
        if write:
            # The lease comes before the read, so that an older snapshot never overwrites a newer one's results.
            kept_runs()
            check_names(connection, task, needs_target=needs_target)
            lease = stack.enter_context(Lease(connection, *task.identity))
        network = snapshot(connection, task, needs_target=needs_target)
        if lease and network.known.any() and network.working.any():
            require_write_access(lease, task)
        result = compute(network)
        return result, result.to_dict() | (vars(write_run(lease, result, **how)) if lease else {})
