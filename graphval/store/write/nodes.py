"""Setting and removing graphval's own properties on a task's nodes, in idempotent batches."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphval.base.arrays import Array, Ints
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import in_batches
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.read.nodes import locate

_VALUES_PER_BATCH = 40_000
_NODES_PER_SWEEP = 500_000


def property_name(target: str, what: str) -> str:
    return f"{WRITTEN_PREFIX}{target}_{what}"


def provisional_property(task: Task) -> str:
    # A lease covers one node label, and a node with two may be in two runs at once.
    return property_name(task.target, f"provisional_{task.node_label}")


@dataclass(frozen=True)
class Marks:
    """Node labels to take off, and to put on: each node gets the one of `names` at its position in `codes`."""

    old: Collection[str] = ()
    names: Sequence[str] = ()
    codes: Array | None = field(default=None, repr=False)


NO_MARKS = Marks()


def set_properties(lease: Lease, task: Task, keys: Array, columns: Mapping[str, Array], *, description: str) -> int:
    """Write to the nodes with these keys, and return how many were found. None removes a property."""
    ids = locate(lease.connection, task.node_label, task.key, keys)
    return len(set_at(lease, task, ids, keys, columns, {}, description=description))


def set_at(
    lease: Lease,
    task: Task,
    ids: Ints,
    keys: Array,
    columns: Mapping[str, Array],
    constants: Mapping[str, Any],
    marks: Marks = NO_MARKS,
    *,
    description: str,
) -> Ints:
    """Write to the nodes with these internal ids, of which -1 is none. Returns those that still had their key."""
    _require_ours([*columns, *constants, *marks.old, *marks.names])
    order = ids.argsort()
    order = order[ids[order] >= 0]  # in the store's own order, so that a batch touches few pages
    text = query(
        "write/nodes",
        label=task.node_label,
        key=task.key,
        varying=list(columns),
        constant=list(constants),
        marks=marks.names,
        unmarks=sorted(marks.old),
    )

    def write(part: slice) -> Ints:
        at = order[part]
        values = [*(column[at].tolist() for column in columns.values()), *constants.values()]
        (row,) = lease.write(
            text,
            ids=ids[at].tolist(),
            keys=keys[at].tolist(),
            marks=None if marks.codes is None else marks.codes[at].tolist(),
            mark_names={name: code for code, name in enumerate(marks.names)},
            **{f"p{number}": value for number, value in enumerate(values)},
        )
        return np.array(row["written"], dtype=np.int64)

    size = max(100, _VALUES_PER_BATCH // (len(columns) + 4))
    return np.concatenate([ids[:0], *in_batches(write, len(order), size, description)])


def remove_properties(
    lease: Lease,
    node_label: str,
    target: str,
    properties: Collection[str],
    marks: Collection[str] = (),
    kept: Collection[str] = (),
    *,
    only: Collection[str] | None = None,
    scope: str | None = None,
    among: Ints | None = None,
    heir: str | None = None,
) -> int:
    """Take these off the nodes, except those of a `kept` run or series, or off those of `only` some.

    The nodes outside `scope`, or not `among` these internal ids, are spared. The others then name the run `heir`,
    if there is one. Returns how many nodes had any.
    """
    _require_ours([*properties, *marks])
    names = {what: property_name(target, what) for what in ("run", "series")} | {
        "label": node_label,
        "properties": sorted(properties),
        "marks": sorted(marks),
        "scope": scope,
    }
    which = {"runs": list(kept if only is None else only), "listed": only is not None}
    find, remove = (
        query("write/find_written", **names, among=among is not None),
        query("write/remove", **names, heir=heir),
    )

    def sweep(candidates: list[int] | None) -> int:
        ids = lease.connection.read(find, **which, among=candidates, most=_NODES_PER_SWEEP)[0]["ids"]
        in_batches(
            lambda part: lease.write(remove, ids=ids[part], heir=heir, **which),
            len(ids),
            5_000,
            "Clearing earlier results",
        )
        return len(ids)

    if among is not None:
        return sum(sweep(among[at : at + _NODES_PER_SWEEP].tolist()) for at in range(0, len(among), _NODES_PER_SWEEP))
    cleared = 0
    while (swept := sweep(None)) == _NODES_PER_SWEEP:
        cleared += swept
    return cleared + swept


def remove_provisional(lease: Lease, task: Task) -> None:
    """Remove the task's provisional classes, and then the records of them."""
    remove_properties(lease, task.node_label, task.target, [provisional_property(task)])
    lease.write(query("aggregates/forget"), node_label=task.node_label, target=task.target)


def _require_ours(names: list[str]) -> None:
    # Some names come from run records, which users can edit.
    if foreign := [name for name in names if not name.startswith(WRITTEN_PREFIX)]:
        raise ValueError(f"graphval changes only names that start with {WRITTEN_PREFIX}, not {foreign[0]!r}")
