"""Stored runs and audits as they stand today, with what later runs and answers have shown about them."""

from collections.abc import Mapping
from typing import Any

from graphval.base.errors import InputError
from graphval.base.ids import moment
from graphval.base.notices import notices_in, warning_facts
from graphval.bounds.wording import Facts
from graphval.network.task import Identity, Task
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.records import AUDIT, PREDICTING, RUN, Record
from graphval.workflows.standing import standing
from graphval.workflows.state import State, identity_of
from graphval.workflows.state_store import read_state
from graphval.workflows.tries import is_about_tries, tries_warnings


class History:
    """The database's records, for commands that may span tasks. Each task's state is read once."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._states: dict[Identity, State] = {}

    def state_of(self, record: Record) -> State:
        if (identity := identity_of(record)) not in self._states:
            self._states[identity] = read_state(self._connection, identity)
        return self._states[identity]

    def runs(self, most: int = 100_000, **narrowed: str | None) -> list[Record]:
        """The newest runs' records. `narrowed` has any of node_label, target, predictions and scope."""
        return [self._today(run) for run in self._matching(RUN, narrowed)[:most]]

    def run(self, run_id: str, **latest: object) -> Record:
        """The record with this id or, for `latest`, the newest complete one with those properties."""
        return self._today(records.find_one(self._connection, RUN, run_id, status="complete", **latest))

    def predicting_run(self, run_id: str | None, naming: Mapping[str, str], written: bool = False) -> Record:
        """The run of `classify` or `validate` with this id, or else the task's latest, or its latest `written` one."""
        narrowed = {"predictions": "", **naming} if "target" in naming else naming  # a target alone is graphval's own
        found = [run for run in self._matching(RUN, narrowed) if run["kind"] in PREDICTING]
        if run_id in (None, "latest"):
            done = (run for run in found if run["status"] == "complete")
            if (latest := next((run for run in done if run.get("predictions_written") or not written), None)) is None:
                raise InputError("The task has no stored run. Run `classify` or `validate` with --write.")
            return self._today(latest)
        run = self.run(str(run_id))
        if run["kind"] not in PREDICTING:
            raise InputError(
                f"Run {run_id} made no predictions. `graphval runs list` shows those of classify and validate."
            )
        if all(each["id"] != run_id for each in found):
            scope = f" in --scope {run['task']['scope']}" if run["task"]["scope"] else ""
            raise InputError(
                f"Run {run_id} predicted `{run['target']}` of :{run['node_label']}{scope}, which is another task. Give "
                "--run or the task alone."
            )
        return run

    def audits(self, **narrowed: str | None) -> list[dict[str, Any]]:
        """The audits' JSON objects, newest first."""
        return [
            {name: record[name] for name in ("node_label", "target")}
            | {"scope": record["task"]["scope"], "disproves": record.get("disproof", {}).get("reason")}
            | audit_facts(state, record["id"])
            for found in self._matching(AUDIT, narrowed)
            for state in [self.state_of(found)]
            for record in [state.audit_record(found["id"])]
        ]

    def _today(self, found: Record) -> Record:
        state = self.state_of(found)
        run = state.run(found["id"])
        return run | {"standing": vars(standing(state, run, moment()))}

    def _matching(self, kind: str, narrowed: Mapping[str, str | None]) -> list[Record]:
        """A target also finds the tasks that bound another tool's predictions of it."""
        return [
            record
            for record in records.find(self._connection, kind, node_label=narrowed.get("node_label"))
            if all(
                value is None
                or value == (record["task"].get(name) or "")
                or (name == "target" and value == record[name])
                for name, value in narrowed.items()
            )
        ]


def list_runs(connection: Connection, most: int, **narrowed: str | None) -> dict[str, Any]:
    history = History(connection)
    runs = history.runs(most, **narrowed)
    by_network = {run["fingerprint"]: run for run in reversed(runs) if run["kind"] == "validate"}
    warnings = {
        text
        for run in by_network.values()
        for text in tries_warnings(history.state_of(run), Task(**run["task"]), run["result"])
    }
    listed = [{name: value for name, value in run.items() if name not in ("result", "profile")} for run in runs]
    return {"runs": listed, **warning_facts(sorted(warnings))}


def run_facts(state: State, run_id: str) -> dict[str, Any]:
    """A run's JSON object with its task and standing, its audits, and any warning that later runs have earned it."""
    run = state.run(run_id)
    facts: dict[str, Any] = {"started_at": run["started_at"], **run["result"]}
    facts |= {"status": run["status"], "task": run["task"], "standing": vars(standing(state, run, moment()))}
    if run["kind"] in PREDICTING:
        older = [each for each in notices_in(facts) if not is_about_tries(each)]
        facts |= warning_facts([*older, *tries_warnings(state, Task(**run["task"]), facts)])
        facts["audits"] = [audit_facts(state, audit["id"]) for audit in state.audits if audit.get("run_id") == run_id]
    return facts


def current_facts(connection: Connection, run_id: str, **latest: object) -> dict[str, Any]:
    """The same for a run that is named by its id, or as `latest`."""
    history = History(connection)
    run = history.run(run_id, **latest)
    return run_facts(history.state_of(run), run["id"])


def audit_facts(state: State, audit_id: str) -> dict[str, Any]:
    """An audit's JSON object with its standing."""
    record = state.audit_record(audit_id)
    return dict(record["result"]) | {"standing": vars(standing(state, record, moment()))}


def earlier_runs(state: State, facts: Facts, most: int = 90) -> list[dict[str, Any]]:
    """The task's complete validations that started before this run, oldest first."""
    runs = (run for run in state.runs_of(Task(**facts["task"])) if run["kind"] == "validate")
    earlier = [run["result"] for run in runs if run["status"] == "complete" and run["started_at"] < facts["started_at"]]
    return earlier[:most][::-1]
