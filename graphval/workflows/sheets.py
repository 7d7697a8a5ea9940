"""The sheets that people fill in: an audit's rows, with what the task shows of each node and never its prediction."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.audits.audit import Audit
from graphval.audits.matching import column_for, written_keys
from graphval.base.arrays import Ints
from graphval.base.errors import InputError
from graphval.files.sheets import check_sheet, write_sheet_file
from graphval.network.classes import as_text, merged
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.read.details import as_shown, read_properties
from graphval.workflows.state import State, task_of_audit

_KEYS_AT_ONCE = 100_000


def write_sheet(connection: Connection, audit: Audit, rows: Ints, out: Path, show: Sequence[str] = ()) -> None:
    """Save these rows of the audit. `show` names properties to list, in place of those of the audit's own task."""
    task, sheet = task_of_audit(audit), audit.sheet_of(rows)
    keys = audit.rows.keys[rows].tolist()
    for at, (name, values) in enumerate(_shown(connection, task, keys, show or task.show).items()):
        sheet.insert(1 + at, column_for(name), values)
    spelled = dict(zip(audit.asked.tolist(), written_keys(audit.asked).tolist(), strict=True))
    sheet = sheet.assign(key=[spelled[key] for key in keys], by="", note="")
    choices = [*map(as_text, merged(audit.frozen.classes, audit.frozen.rest_names)), "can't tell"]
    write_sheet_file(sheet[[*sheet.columns.drop("row_id"), "row_id"]], choices, out)


def with_shown(connection: Connection, task: Task, table: "pd.DataFrame") -> "pd.DataFrame":
    """A table of predictions with the task's --show properties as its first columns."""
    table = table.copy()
    for at, (name, values) in enumerate(_shown(connection, task, table.index.tolist(), task.show).items()):
        table.insert(at, f"node's {name}" if name in (*table.columns, table.index.name) else name, values)
    return table


def _shown(connection: Connection, task: Task, keys: list[Any], names: Sequence[str]) -> dict[str, list[Any]]:
    """A column for each property. One with nothing but numbers keeps them as numbers."""
    found: dict[str | int, list[Any]] = {}
    for start in range(0, len(keys) if names else 0, _KEYS_AT_ONCE):
        found |= read_properties(connection, task, keys[start : start + _KEYS_AT_ONCE], names)
    columns = {name: [found[key][at] if key in found else None for key in keys] for at, name in enumerate(names)}
    return {
        name: values if set(map(type, values)) <= {int, float} else list(map(as_shown, values))
        for name, values in columns.items()
    }


def unissued(state: State, audit: Audit) -> Ints:
    """The rows that wait for an answer, and that no sheet has had yet."""
    issued = next((each.get("issued", 0) for each in state.audits if each["id"] == audit.audit_id), 0)
    return audit.open_rows[audit.open_rows >= issued]


def require_new_sheet(out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists, and may hold someone's answers. Move it, or give another --out.")
    check_sheet(out)
