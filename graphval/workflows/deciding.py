"""The middle of a run's road: from a network and the task's state to a result, and what storing it changes.

Nothing here reads a database, a clock or a file.
"""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

import numpy as np

from graphval.base.errors import UnreadableAuditError
from graphval.base.ids import now as time_text
from graphval.base.notices import Notice
from graphval.bounds.wording import audit_of
from graphval.network.classes import as_text
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.context import Context
from graphval.predict.moves import RECENT, Observed, Profile, what_moved
from graphval.predict.results import Classification, Validation
from graphval.predict.settings import Settings
from graphval.predict.trained import Trained
from graphval.predict.validate import run_validation
from graphval.store.queries import quote
from graphval.store.records import Record, new_record
from graphval.store.write.nodes import property_name
from graphval.store.write.options import Writing
from graphval.store.write.runs import Storable, Written, task_of
from graphval.workflows.standing import why_disproved, why_lost, without_guarantee
from graphval.workflows.state import State
from graphval.workflows.tries import tries_warnings


@dataclass(frozen=True)
class Effects:
    """What storing a run does to the task's state, in two steps with the writing of the nodes between them.

    Each step is taken on the state as it is by then, since answers may arrive at any time.
    """

    result: Storable
    writing: Writing
    now: datetime
    profile: Profile | None = None  # of the nodes, for later runs to compare theirs with
    pieces: Record = field(default_factory=dict)  # what the record says of the run's stored model and changes

    def begin(self, state: State) -> State:
        """Add the run's record together with what its audit drew for it, so that no coin is ever tossed twice.

        If the predictions are to be written, the record says `writing`. Otherwise the run is complete.
        """
        result, task = self.result, task_of(self.result)
        record = {"id": result.run_id, "started_at": time_text(self.now)} | new_record(task, result.to_dict())
        record |= self.pieces | ({"scope": task.scope} if task.scope else {})
        state = state.with_run(record | {"status": "writing"} | ({"profile": self.profile} if self.profile else {}))
        if isinstance(result, Validation):
            state = _with_audit_of(result, state)
        run = state.run(result.run_id)
        if isinstance(result, Validation) and any(each["id"] == audit_of(run["result"]) for each in state.audits):
            run = run | {"rests_on": audit_of(run["result"])}
        if run.get("guaranteed") and (loss := why_lost(state, run["task"], run["result"], self.now)):
            run = without_guarantee(run, loss)
        if not isinstance(result, Classification):
            return state.with_run(self._completed(run, self.now))
        if not (getattr(self.writing, "write_anyway", False) or run.get("limits_met", True)):
            return self.finish(state.with_run(run), Written(predictions_written=False), self.now)
        kept = bool(self.writing.keep_outside_scope and task.scope)
        return state.with_run(run | {"node_labels": self.node_labels(), "keep_outside_scope": kept})

    def finish(self, state: State, written: Written, at: datetime) -> State:
        """Mark the run as complete. Writing the nodes may have added warnings."""
        run = state.run(self.result.run_id)
        warnings = {name: value for name, value in self.result.to_dict().items() if name.startswith("warning")}
        run = run | vars(written) | {"result": run["result"] | warnings | vars(written)}
        return state.with_run(self._completed(run, at))

    def _completed(self, run: Record, at: datetime) -> Record:
        return run | {"status": "complete", "finished_at": time_text(at)}

    def node_labels(self) -> list[str]:
        """Those that --add-labels writes."""
        result = self.result
        classes = result.network.classes if isinstance(result, Classification) and self.writing.add_labels else ()
        names = [property_name(task_of(result).identity.target, as_text(value)) for value in classes]
        for name in names:  # one that Neo4j cannot use must fail before it is recorded
            quote(name)
        return names


def decide(
    network: Network, settings: Settings, writing: Writing, state: State, now: datetime, stored: Trained | None = None
) -> tuple[Validation, Effects]:
    """Validate a task's network in the light of its audits. The effects are for `commit`, if the run is stored."""
    assert network.task is not None
    task, labelled = network.task, np.bincount(network.codes[network.labelled], minlength=len(network.classes))
    counts = [
        {"class": name, "labelled": count} for name, count in zip(network.classes, labelled.tolist(), strict=True)
    ]
    proposed = {"settings": settings.record(), "fingerprint": network.fingerprint, "classes": counts}
    context = Context(
        now=now, draws=writing.write, stored=stored, objection=why_disproved(state, asdict(task), proposed)
    )
    try:
        if state.hidden:
            raise UnreadableAuditError(state.hidden)
        context = replace(
            context, audit=state.current_audit(task), verdicts=state.verdicts, earlier_answers=state.earlier_answers
        )
    except UnreadableAuditError as error:
        settings, context = replace(settings, method="auto"), replace(context, objection=str(error))
    result = run_validation(network, settings, context)
    result.warnings.extend([*tries_warnings(state, task, result.to_dict()), *_other_keys(state, task)])
    observed = Observed(result.network, result._prediction.codes)
    result.warnings.extend(what_moved(observed, _recent_profiles(state, task, result.positive)))
    return result, Effects(result, writing, now, observed.profile())


def _recent_profiles(state: State, task: Task, positive: object) -> list[Profile]:
    """Newest first, and none from before a move that has been named already, or another class of interest."""
    profiles = []
    for run in [run for run in state.runs_of(task) if "profile" in run][:RECENT]:
        if run["result"]["positive"] != positive:
            break
        profiles.append(run["profile"])
        if "world_moved" in run["result"]["warning_codes"]:
            break
    return profiles


def _with_audit_of(result: Validation, state: State) -> State:
    """With the audit as the run left it, and with whether the run found labels to conflict with its answers."""
    audit = result.audit
    if audit is None or audit.frozen.task is None:
        return state
    state = state.joining(audit)
    if audit_of(result.to_dict()) != audit.audit_id:
        return state
    suspended = result.objection if result.detail.get("suspended") else None
    trusted = result.settings.get("trust_answers") == audit.audit_id
    return state.noting(audit.audit_id, suspended=suspended, trusted=trusted or None)


def _other_keys(state: State, task: Task) -> list[Notice]:
    if state.current_audit_id(task):
        return []
    return [
        Notice(
            "audit_has_other_key",
            f"Audit {audit['id']} knows these nodes by `{audit['key']}`, so this run, with --key {task.key}, does not "
            "rest on it.",
        )
        for audit in state.audits
        if audit["task"]["scope"] == task.scope and audit["key"] != task.key and "run_id" in audit
    ][:1]
