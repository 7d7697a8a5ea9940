"""The one road of a run: read, decide, commit. The command line, jobs and the library all take it.

Only what reads is imported at the top. The rest takes as long as a small read, so it is imported during the read.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from graphval.base.ids import moment
from graphval.base.overlap import meanwhile
from graphval.bounds.wording import withdrawn
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.settings import Predicting, Settings
from graphval.saved.runs import kept_runs
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import check_names
from graphval.store.read.crossing import require_unlinked
from graphval.store.read.snapshot import snapshot
from graphval.store.write.options import Writing
from graphval.workflows.standing import standing
from graphval.workflows.state import State
from graphval.workflows.state_store import read_state

if TYPE_CHECKING:
    from graphval.predict.results import Classification, Validation
    from graphval.predict.trained import Trained
    from graphval.workflows.deciding import Effects

R = TypeVar("R", bound="Classification")
Reported = tuple[R, dict[str, Any]]  # the result, and its JSON object with what was written and how it stands


@dataclass
class OpenTask:
    """A task during one run, with the lease if the run is to be stored."""

    connection: Connection
    task: Task
    writing: Writing
    lease: Lease | None
    needs_target: bool = True
    _state: State | None = None

    @property
    def state(self) -> State:
        """It is read when first needed, and after that replaced by whatever stores a change."""
        if self._state is None:
            self._state = read_state(self.connection, self.task)
            if self.lease:
                from graphval.workflows.storing import with_old_audits_moved

                self._state = replace(with_old_audits_moved(self.lease, self._state), hidden=self._state.hidden)
        return self._state

    @state.setter
    def state(self, state: State) -> None:
        self._state = state

    def read(self) -> Network:
        """Read the network and, meanwhile, the state."""

        def get_ready() -> None:
            import_module("graphval.workflows.storing")
            import_module("graphval.base.compiled").start_compiler()
            self.state  # noqa: B018

        with meanwhile(get_ready):
            network = snapshot(self.connection, self.task, needs_target=self.needs_target, links_wanted=False)
        if self.lease and network.working.any() and (network.known.any() or self.task.predictions):
            from graphval.store.write.runs import require_write_access

            require_write_access(self.lease, self.task)
        return network

    def stored_model(self, settings: Predicting) -> "Trained | None":
        from graphval.workflows.stored_models import reusable_model

        return reusable_model(self.connection, self.state, self.task, settings, self.writing.refit_every, moment())

    def validate(self, settings: Settings) -> Reported["Validation"]:
        network = self.read()
        from graphval.workflows.deciding import decide
        from graphval.workflows.doubting import corrected_doubts, remembered_doubts

        result, effects = decide(network, settings, self.writing, self.state, moment(), self.stored_model(settings))
        result.warnings.extend(corrected_doubts(remembered_doubts(self.task), network, result.to_dict()))
        return self.commit(result, effects)

    def commit(self, result: R, effects: "Effects | None" = None) -> Reported[R]:
        """Store the run, if that was asked for. An answer that arrived meanwhile may have undone its guarantee."""
        if self.lease is None:
            return result, result.to_dict()
        from graphval.workflows.deciding import Effects
        from graphval.workflows.storing import commit

        self.state, written = commit(self.lease, self.state, effects or Effects(result, self.writing, moment()))
        run = self.state.run(result.run_id)
        if "withdrawn" in run:
            result = replace(result, **withdrawn(result.to_dict(), run["withdrawn"]))
        return result, result.to_dict() | vars(written) | {"standing": vars(standing(self.state, run, moment()))}


@contextmanager
def open_task(connection: Connection, task: Task, writing: Writing, needs_target: bool = True) -> Iterator[OpenTask]:
    with ExitStack() as stack:
        lease = None
        if writing.write:
            # The lease comes before the read, so that an older snapshot never overwrites a newer one's results.
            kept_runs()
            check_names(connection, task, needs_target=needs_target)
            lease = stack.enter_context(Lease(connection, *task.identity))
        yield OpenTask(connection, task, writing, lease, needs_target)


def validate_task(connection: Connection, task: Task, settings: Settings, writing: Writing) -> Reported["Validation"]:
    with open_task(connection, task, writing) as opened:
        return opened.validate(settings)


def classify_task(
    connection: Connection, task: Task, settings: Predicting, train_on: Task | None, writing: Writing
) -> Reported["Classification"]:
    training = None
    if train_on is not None:
        check_names(connection, task, needs_target=False)
        training = snapshot(connection, train_on)
        require_unlinked(connection, train_on, task)
    with open_task(connection, task, writing, needs_target=training is None) as opened:
        network = opened.read()
        from graphval.predict.classify import run_classification

        stored = None if training else opened.stored_model(settings)
        return opened.commit(run_classification(network, settings, training, stored))
