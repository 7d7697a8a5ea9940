"""The records of runs and audits: `(:GraphvalRun)` and `(:GraphvalAudit)` nodes."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from graphval.base.errors import InputError, suggest
from graphval.base.formats import FORMAT
from graphval.network.task import Task, as_tuple
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.transaction import Reader

RUN, AUDIT = "GraphvalRun", "GraphvalAudit"

PREDICTING = ("classify", "validate")
REPORTED = (*PREDICTING, "evaluate", "compare")

Record = dict[str, Any]

_TIMES = ("started_at", "finished_at")
_JSON = ("task", "settings", "result", "disproof", "profile")  # stored as JSON text, since a property holds no map


def new_record(task: Task, facts: Mapping[str, Any]) -> Record:
    """A result's plain values as properties of their own, for Cypher, and the whole of it as JSON."""
    plain = {name: value for name, value in facts.items() if isinstance(value, str | float | int)}
    plain = {name: value for name, value in plain.items() if not isinstance(value, int) or abs(value) < 2**63}
    names = {"format": FORMAT, **task.identity._asdict(), "key": task.key}
    return plain | names | {"task": asdict(task), "settings": facts.get("settings", {}), "result": dict(facts)}


def save(write: Callable[..., object], kind: str, identifier: str, record: Record) -> None:
    """Create the record or add to it, through a `write` such as a lease's. None removes a property."""
    times = {name: record[name] for name in _TIMES if name in record}
    properties = {
        name: json.dumps(v) if name in _JSON and v is not None else v
        for name, v in record.items()
        if name not in _TIMES
    }
    write(query("runs/save", kind=kind, times=times), id=identifier, properties=properties, times=times)


def find(reader: Reader, kind: str, most: int = 100_000, /, **where: object) -> list[Record]:
    """The newest records with these properties. A tuple allows several values, and None any.

    They are as they were last stored. To learn whether their figures stand, use `workflows.standing`.
    """
    reader = reader.leader if isinstance(reader, Connection) else reader
    where = {name: list(as_tuple(value)) for name, value in where.items() if value is not None}
    return [_decoded(row["record"]) for row in reader.read(query("runs/find", kind=kind), where=where, most=most)]


def find_one(reader: Reader, kind: str, identifier: str, /, **latest: object) -> Record:
    """The record with this id or, for `latest`, the newest one with those properties."""
    found = find(reader, kind, 1, **(latest if identifier == "latest" else {"id": identifier}))
    if not found:
        what, how = (
            ("run", "Runs are stored by --write") if kind == RUN else ("audit", "`graphval audit start` makes one")
        )
        known = [record["id"] for record in find(reader, kind, 200)]
        raise InputError(f"The database has no {what} `{identifier}`.{suggest(identifier, known)} {how}.")
    return found[0]


def _decoded(stored: Record) -> Record:
    if stored.get("format", FORMAT) > FORMAT:
        raise InputError(f"The record {stored['id']} was written by a newer graphval. Upgrade to read it.")
    times = {name: stored[name].to_native().isoformat(timespec="milliseconds") for name in _TIMES if name in stored}
    return stored | times | {name: json.loads(stored[name]) for name in _JSON if name in stored}
