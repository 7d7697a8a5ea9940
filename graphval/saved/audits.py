"""Audits as saved documents. Their field names are the format: changing one needs a migration."""

from dataclasses import asdict, fields, is_dataclass
from typing import Any

from graphval.audits.answers import Answer
from graphval.audits.audit import Audit
from graphval.audits.fixed import FixedAudit
from graphval.audits.frozen import Frozen
from graphval.audits.rows import Rows
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.draws import AuditSteps, Draws
from graphval.audits.standing.history import Steps, Trail
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.looks import Looks
from graphval.audits.standing.period import Period
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.schedule import Schedule
from graphval.audits.standing.tracked import TrackedNodes
from graphval.network.attributes import Attribute
from graphval.network.task import Task
from graphval.saved import older_audits

Document = dict[str, Any]

_KINDS: dict[str, type[Audit]] = {"fixed": FixedAudit, "standing": StandingAudit}
# The parts of a standing audit's draws. Their fields are plain values, arrays, other parts, or lists of those.
_PARTS: dict[str, Any] = {
    "draws": Draws,
    "audit steps": AuditSteps,
    "rows": Rows,
    "looks": Looks,
    "schedule": Schedule,
    "period": Period,
    "plan": Plan,
    "ledger": Ledger,
    "steps": Steps,
    "trail": Trail,
    "tracked": TrackedNodes,
}


def to_document(audit: Audit) -> Document:
    frozen, groups = audit.frozen, audit.frozen.groups
    return _fields(audit) | {
        "kind": next(name for name, kind in _KINDS.items() if type(audit) is kind),
        "frozen": _fields(frozen) | {"task": frozen.task and asdict(frozen.task), "groups": groups and vars(groups)},
        **({"draws": _taken_apart(audit.draws)} if isinstance(audit, StandingAudit) else {}),
    }


def from_document(saved: Document) -> Audit:
    saved = saved if "kind" in saved else older_audits.from_format_1(saved)
    frozen, kind = saved["frozen"], _KINDS[saved["kind"]]
    groups, per_class = frozen.get("groups"), frozen.get("per_class")
    parts = {name: tuple(frozen.get(name, ())) for name in ("classes", "rest_names", "unknown")} | {
        "per_class": None if per_class is None else tuple(per_class),
        "task": frozen["task"] and Task(**frozen["task"]),
        "groups": groups and Attribute("category", groups["values"], tuple(groups["names"])),
    }
    saved = saved | {"frozen": Frozen(**frozen | parts), "log": tuple(Answer(*line) for line in saved["log"])}
    if kind is StandingAudit:
        saved["draws"] = _put_together(saved["draws"]) if "draws" in saved else older_audits.draws_of_format_2(saved)
    return kind(**{each.name: saved[each.name] for each in fields(kind) if each.name in saved})


def _taken_apart(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_taken_apart, value))
    if not is_dataclass(value):
        return value
    part = next(name for name, kind in _PARTS.items() if type(value) is kind)
    return {"part": part} | {name: _taken_apart(each) for name, each in _fields(value).items()}


def _put_together(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_put_together, value))
    if not isinstance(value, dict):
        return value
    return _PARTS[value["part"]](**{name: _put_together(each) for name, each in value.items() if name != "part"})


def _fields(thing: Any) -> Document:
    return {each.name: getattr(thing, each.name) for each in fields(thing)}
