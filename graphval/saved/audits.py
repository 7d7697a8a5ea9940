"""Audits as saved documents. Their field names are the format: changing one needs a migration."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from graphval.audits.answers import Answer
from graphval.audits.audit import Audit
from graphval.audits.fixed import FixedAudit
from graphval.audits.frozen import Frozen
from graphval.audits.standing.audit import StandingAudit
from graphval.base.paths import home
from graphval.network.attributes import Attribute
from graphval.network.task import Task

Document = dict[str, Any]

# A kind's own fields must be plain values, arrays, or lists and dicts of those.
_KINDS: dict[str, type[Audit]] = {"fixed": FixedAudit, "standing": StandingAudit}


def to_document(audit: Audit) -> Document:
    frozen, groups = audit.frozen, audit.frozen.groups
    return _fields(audit) | {
        "kind": next(name for name, kind in _KINDS.items() if type(audit) is kind),
        "frozen": _fields(frozen) | {"task": frozen.task and asdict(frozen.task), "groups": groups and vars(groups)},
    }


def from_document(saved: Document) -> Audit:
    saved = saved if "kind" in saved else _from_format_1(saved)
    frozen, kind = saved["frozen"], _KINDS[saved["kind"]]
    groups = frozen.get("groups")
    parts = {
        "classes": tuple(frozen["classes"]),
        "rest_names": tuple(frozen.get("rest_names", ())),
        "task": frozen["task"] and Task(**frozen["task"]),
        "groups": groups and Attribute("category", groups["values"], tuple(groups["names"])),
    }
    saved = saved | {"frozen": Frozen(**frozen | parts), "log": tuple(Answer(*line) for line in saved["log"])}
    return kind(**{each.name: saved[each.name] for each in fields(kind) if each.name in saved})


def format_1_file(audit_id: str) -> Path:
    """Format 1 kept an audit here, and only its record in the database."""
    return home() / "audits" / f"{audit_id}.npz"


def _from_format_1(saved: Document) -> Document:
    codes, classes = saved["answers"], saved["classes"]
    answered = [] if codes is None else zip(saved["frozen"]["keys"][saved["asked"]].tolist(), codes, strict=True)
    return saved | {
        "kind": "fixed",
        "edition": 1,
        "frozen": saved["frozen"] | {"classes": classes, "task": saved["task"]},
        "drawn": saved["asked"],
        "closed": codes is not None,
        "log": [(key, classes[code], saved["drawn_at"]) for key, code in answered if code >= 0],
    }


def _fields(thing: Any) -> Document:
    return {each.name: getattr(thing, each.name) for each in fields(thing)}
