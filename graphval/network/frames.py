"""From tables to a network: the one place where nodes are checked and ordered, whatever their source."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints, frozen
from graphval.base.errors import InputError, suggest
from graphval.network.attributes import read_attribute
from graphval.network.class_lists import encode_target
from graphval.network.classes import UNKNOWN, as_text
from graphval.network.design import read_design, read_groups, read_values
from graphval.network.keys import sort_keys
from graphval.network.supplied import with_supplied
from graphval.network.task import Task, idle_options
from graphval.network.times import end_of, require_like, to_times


def read_nodes(
    nodes: "pd.DataFrame", task: Task, kinds: Mapping[str, str] | None = None
) -> tuple[dict[str, Any], Ints]:
    """A network's fields other than its links, and the row of `nodes` that each of its nodes came from.

    `kinds` gives each feature's kind, where `nodes` are too few to tell it by.
    """
    keys, order, time = in_key_order(nodes, task)
    notes, end = idle_options(task), None if task.as_of is None else end_of(task.as_of)
    if end is not None and time is not None:
        require_like(str(task.as_of), time, "--time")
        notes += _existing_notes(time, end, task)
        keys, order, time = (each[time < end] for each in (keys, order, time))

    def column(name: str | None) -> Any:
        return None if name is None else column_of(nodes, name, "nodes").iloc[order].reset_index(drop=True)

    target, label_time = column(task.target), None if task.label_time is None else to_times(column(task.label_time))
    if end is not None:
        require_like(str(task.as_of), label_time, "--label-time")
        notes += _label_notes(target, label_time, task)
        target = target if label_time is None else target.astype(object).where(label_time < end)
    class_list, codes, lists = encode_target(target, task.unknown, task.classes or task.class_label)
    if label_time is not None:
        label_time = None if time is None else frozen(np.where(codes != UNKNOWN, label_time, np.datetime64("NaT")))
    values = None if task.value is None else read_values(column(task.value), keys)
    parts = {
        "keys": frozen(keys),
        "classes": class_list,
        "codes": frozen(codes),
        "lists": lists,
        "declared": bool(task.classes) or len(task.class_label) > 1,
        "design": read_design(codes != UNKNOWN, *map(column, (task.cohort, task.working_probability, task.scope))),
        "attributes": {name: read_attribute(column(name), (kinds or {}).get(name)) for name in sorted(task.feature)},
        "time": None if time is None else frozen(time),
        "label_time": label_time,
        "groups": None if task.by is None else read_groups(column(task.by)),
        "values": values,
        "unknown": tuple(map(as_text, task.unknown)),
        "notes": tuple(notes),
    }
    return with_supplied(parts, column, task), order


def in_key_order(nodes: "pd.DataFrame", task: Task) -> tuple[Array, Ints, Array | None]:
    """Every node's key, row and time, in key order."""
    keys, order = sort_keys(column_of(nodes, task.key, "nodes"))
    return keys, order, None if task.time is None else to_times(column_of(nodes, task.time, "nodes"))[order]


def _existing_notes(time: Array, end: np.datetime64, task: Task) -> list[str]:
    if not (time < end).any():
        first = "" if np.isnat(time).all() else f" The first `{task.time}` is read as {np.nanmin(time)}."
        raise InputError(f"No node existed as of {task.as_of}, which is read as {end - 1}.{first} Check --as-of.")
    undated = np.isnat(time).sum()
    return [f"{undated:,} nodes have no `{task.time}`, and --as-of leaves them out."] if undated else []


def _label_notes(target: "pd.Series", label_time: Array | None, task: Task) -> list[str]:
    if label_time is None:
        return ["--as-of shows today's classes. If some became known later, say when with --label-time."]
    undated = (np.isnat(label_time) & target.notna() & ~target.astype(str).isin(["", *map(str, task.unknown)])).sum()
    return [f"{undated:,} nodes have a class but no `{task.label_time}`, and --as-of hides it."] if undated else []


def column_of(table: "pd.DataFrame", name: str, what: str) -> "pd.Series":
    if name not in table.columns:
        raise InputError(f"The {what} table has no column `{name}`.{suggest(name, table.columns)}")
    return table[name]
