"""The records of runs and audits: `(:GraphvalRun)` and `(:GraphvalAudit)` nodes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from graphval.base.errors import InputError, suggest
from graphval.network.task import Task, as_tuple
from graphval.store.connection import Connection
from graphval.store.queries import query

FORMAT = 1
RUN, AUDIT = "GraphvalRun", "GraphvalAudit"

PREDICTING = ("classify", "validate")
REPORTED = (*PREDICTING, "evaluate", "compare")

Record = dict[str, Any]

_SAME_DATA = "This same data has been validated"
_TIMES = ("started_at", "finished_at")
_JSON = ("task", "settings", "result")  # stored as JSON text, since a property holds no map


def new_record(task: Task, facts: Mapping[str, Any]) -> Record:
    """A result's plain values as properties of their own, for Cypher, and the whole of it as JSON."""
    plain = {name: value for name, value in facts.items() if isinstance(value, str | float | bool) or _fits(value)}
    names = {"format": FORMAT, "node_label": task.node_label, "target": task.target, "key": task.key}
    return plain | names | {"task": asdict(task), "settings": facts.get("settings", {}), "result": dict(facts)}


def save(write: Callable[..., object], kind: str, identifier: str, record: Record) -> None:
    """Create the record or add to it, through a connection's or a lease's `write`."""
    times = {name: record[name] for name in _TIMES if name in record}
    properties = {name: json.dumps(v) if name in _JSON else v for name, v in record.items() if name not in _TIMES}
    write(query("runs/save", kind=kind, times=times), id=identifier, properties=properties, times=times)


def find(connection: Connection, kind: str, most: int = 100_000, /, **where: object) -> list[Record]:
    """The newest records with these properties. A tuple allows several values, and None any."""
    where = {name: list(as_tuple(value)) for name, value in where.items() if value is not None}
    return [_decoded(row["record"]) for row in connection.read(query("runs/find", kind=kind), where=where, most=most)]


def find_one(connection: Connection, kind: str, identifier: str, /, **latest: object) -> Record:
    """The record with this id or, for `latest`, the newest one with those properties."""
    found = find(connection, kind, 1, **(latest if identifier == "latest" else {"id": identifier}))
    if not found:
        what, how = (
            ("run", "Runs are stored by --write") if kind == RUN else ("audit", "`graphval audit draw` makes one")
        )
        known = [record["id"] for record in find(connection, kind, 200)]
        raise InputError(f"The database has no {what} `{identifier}`.{suggest(identifier, known)} {how}.")
    return found[0]


def current_facts(connection: Connection, run: Record) -> dict[str, Any]:
    """A run's JSON object with its task and status, and any warning that later runs have earned it."""
    facts: dict[str, Any] = run["result"] | {"status": run["status"], "task": run["task"]}
    if warning := selection_warning(connection, facts):
        facts["warnings"] = [*(text for text in facts["warnings"] if not text.startswith(_SAME_DATA)), warning]
    return facts


def history(connection: Connection, task: Mapping[str, Any], until: str, most: int = 90) -> list[dict[str, Any]]:
    """The task's complete validations that started before `until`, oldest first."""
    runs = find(
        connection, RUN, node_label=task["node_label"], target=task["target"], kind="validate", status="complete"
    )
    return [run["result"] for run in runs if run["started_at"] < until][:most][::-1]


def selection_warning(connection: Connection, facts: Mapping[str, Any]) -> str | None:
    """Say so if the same network has been validated in other ways, since picking the best voids the guarantee."""

    def way(result: Mapping[str, Any]) -> str:
        ignored = ("max_", "min_", "delta", "predict_with", "method", "positive", "classifier")
        settings = {name: value for name, value in result["settings"].items() if not name.startswith(ignored)}
        return json.dumps([result["classifier"], result["method"], settings], sort_keys=True)

    if facts["kind"] != "validate" or facts["method"] == "audit":
        return None  # an audit bounds any later predictions, however they were picked
    others = [record["result"] for record in find(connection, RUN, fingerprint=facts["fingerprint"], kind="validate")]
    ways = {way(result) for result in (facts, *others) if result["method"] != "audit"}
    if len(ways) == 1:
        return None
    return (
        f"{_SAME_DATA} in {len(ways)} ways (seeds, classifiers or settings). Picking the best of "
        f"them voids the guarantee. Keep the one chosen beforehand, give each a --delta of 1/{len(ways)} of the "
        "whole, or audit the winner."
    )


def _fits(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 2**63


def _decoded(stored: Record) -> Record:
    if stored.get("format", FORMAT) > FORMAT:
        raise InputError(f"The record {stored['id']} was written by a newer graphval. Upgrade to read it.")
    times = {name: stored[name].to_native().isoformat(timespec="milliseconds") for name in _TIMES if name in stored}
    return stored | times | {name: json.loads(stored[name]) for name in _JSON if name in stored}
