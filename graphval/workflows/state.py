"""What the database knows about one task, as a value: its runs, its audits and their answers.

Nothing here reads or writes. `state_store` reads a state once, and stores the difference between two.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from graphval.base.errors import InputError, UnreadableAuditError
from graphval.base.ids import now
from graphval.bounds.wording import Facts, audit_of
from graphval.network.classes import Class
from graphval.network.task import Identity, Task
from graphval.store.records import Record, new_record

if TYPE_CHECKING:
    from graphval.audits.audit import Audit

# What an audit's record says besides the audit's own facts, and so keeps when those are worked out again.
_KEPT = ("finished_at", "issued", "sheets_read", "suspended", "trusted", "logged", "judged", "revision")


@dataclass(frozen=True, kw_only=True)
class StoredDraws:
    """An opened audit's `(:GraphvalState)` node."""

    data: bytes | None  # None in format 1, which kept the draws in a file
    answers_inside: int  # formats 1 and 2 kept the answers with the draws


@dataclass(frozen=True, kw_only=True)
class State:
    """The records are newest first, and cover all of the task's scopes and keys."""

    identity: Identity
    runs: tuple[Record, ...] = ()
    audits: tuple[Record, ...] = ()
    opened: Mapping[str, "Audit"] = field(default_factory=dict)  # by id: those audits that were read whole
    unreadable: Mapping[str, str] = field(default_factory=dict)  # by id: why an audit could not be opened
    label_disproofs: tuple[Record, ...] = ()  # for another tool's predictions: graphval's own audits of the target
    verdicts: Mapping[str | int, Class] = field(default_factory=dict)  # read only for a run that an audit lets use them
    earlier_answers: Mapping[str | int, Class] = field(default_factory=dict)  # of the audits before that one
    hidden: str | None = None  # why some records seem to be missing, or hidden from this user
    draws: Mapping[str, StoredDraws] = field(default_factory=dict)
    stored: "State | None" = None  # what the database holds, if this state has moved on from that

    def run(self, run_id: str) -> Record:
        return _with_id(self.runs, run_id, "run")

    def audit_record(self, audit_id: str) -> Record:
        return _with_id(self.audits, audit_id, "audit")

    def audit(self, audit_id: str) -> "Audit":
        """An audit that was opened when the state was read, with all its answers."""
        self.audit_record(audit_id)
        if audit_id in self.unreadable:
            raise UnreadableAuditError(self.unreadable[audit_id])
        return self.opened[audit_id]

    def runs_of(self, task: Task) -> list[Record]:
        """The runs that speak of the same nodes as `task`. For that its key and its scope count too."""
        return [run for run in self.runs if same_nodes(run, task.key, task.scope)]

    def audits_of(self, task: Task) -> list[Record]:
        """The audits of the task's runs. Older releases also audited a property, and no run follows those."""
        return [
            each
            for each in self.audits
            if same_nodes(each, task.key, task.scope) and ("run_id" in each or task.predictions)
        ]

    def current_audit_id(self, task: Task) -> str | None:
        """The audit that later runs rest on: the last one begun, never the best, that is closed or standing."""
        return next((each["id"] for each in self.audits_of(task) if each["status"] != "open"), None)

    def current_audit(self, task: Task) -> "Audit | None":
        audit_id = self.current_audit_id(task)
        return None if audit_id is None else self.audit(audit_id)

    def with_run(self, run: Record) -> "State":
        """With this record in place of the one that has its id. One that is new, or stored again, is the newest."""
        known = next((each for each in self.runs if each["id"] == run["id"]), {})
        last = max((each.get("number", 0) for each in self.runs), default=0)
        newest = not known or ("number" in known and "number" not in run)
        return self._changed(runs=_with_record(self.runs, run | {"number": last + 1} if newest else run))

    def with_audit_record(self, record: Record) -> "State":
        return self._changed(audits=_with_record(self.audits, record))

    def with_audit(self, audit: "Audit") -> "State":
        """With this audit, and its figures worked out afresh. It must have all that the state's own copy has."""
        from graphval.audits.evidence import disproof

        before = next((each for each in self.audits if each["id"] == audit.audit_id), {})
        facts, found = audit.to_dict(), disproof(audit)
        record = new_record(task_of_audit(audit), facts) | {"id": audit.audit_id, "started_at": audit.drawn_at}
        record |= {name: before[name] for name in ("node_label", "target") if name in before}
        record |= {"finished_at": now()} if audit.status == "closed" else {}
        record |= {name: before[name] for name in _KEPT if name in before}
        record |= {"disproof": vars(found)} if found else {}
        state = self.with_audit_record(record)._changed(opened={**self.opened, audit.audit_id: audit})
        for run in self.runs if facts["corrections"] else ():
            resting = run.get("guaranteed") and audit_of(run["result"]) == audit.audit_id
            if resting and corrections_borne(run["result"]) < facts["corrections"] and audit.upholds(run["result"]):
                detail = run["result"]["detail"] | {"corrections_checked": facts["corrections"]}
                state = state.with_run(run | {"result": run["result"] | {"detail": detail}})
        return state

    def joining(self, audit: "Audit") -> "State":
        """With a copy of an audit that may be behind the state's own, so that no answer or draw of either is lost."""
        known = any(each["id"] == audit.audit_id for each in self.audits)
        return self.with_audit(audit.joined(self.audit(audit.audit_id)) if known else audit)

    def noting(self, audit_id: str, **properties: object) -> "State":
        """With these properties on an audit's record. None removes one."""
        record = self.audit_record(audit_id) | properties
        return self.with_audit_record({name: value for name, value in record.items() if value is not None})

    def _changed(self, **changes: object) -> "State":
        return replace(self, stored=self.stored or self, **changes)  # type: ignore[arg-type]


def corrections_borne(run: Facts) -> int:
    """How many of its audit's corrections a run has counted, or has since been found to hold under."""
    return int(run["detail"].get("corrections_checked", run["detail"].get("corrections", 0)))


def same_nodes(record: Record, key: str, scope: str | None) -> bool:
    return bool(record["task"]["key"] == key and record["task"]["scope"] == scope)


def identity_of(record: Record) -> Identity:
    return Identity(record["node_label"], record["target"])


def task_of_audit(audit: "Audit") -> Task:
    if audit.frozen.task is None:
        raise InputError("This audit is about a network made from tables, so it has no place in the database.")
    return audit.frozen.task


def _with_id(found: tuple[Record, ...], identifier: str, what: str) -> Record:
    for record in found:
        if record["id"] == identifier:
            return record
    raise InputError(f"The database has no {what} `{identifier}` any more.")


def _with_record(found: tuple[Record, ...], record: Record) -> tuple[Record, ...]:
    others = [each for each in found if each["id"] != record["id"]]
    return tuple(sorted([record, *others], key=lambda each: (each["started_at"], each["id"]), reverse=True))
