"""Setting and removing graphval's own properties on a task's nodes, in idempotent batches."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graphval.base.arrays import Array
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


_NO_MARKS = Marks()


def set_properties(
    lease: Lease,
    task: Task,
    keys: Array,
    columns: Mapping[str, Array],
    constants: Mapping[str, Any] | None = None,
    *,
    marks: Marks = _NO_MARKS,
    description: str,
) -> int:
    """Write to the nodes with these keys, and return how many were found. None removes a property."""
    constants = constants or {}
    _require_ours([*columns, *constants, *marks.old, *marks.names])
    ids = locate(lease.connection, task.node_label, task.key, keys)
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

    def write(part: slice) -> int:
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
        return int(row["written"])

    return sum(in_batches(write, len(order), max(100, _VALUES_PER_BATCH // (len(columns) + 4)), description))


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
) -> int:
    """Take these off the nodes, except those predicted by a `kept` run, or off those of `only` some runs.

    With `scope`, the nodes outside it are spared. Returns how many nodes had any.
    """
    _require_ours([*properties, *marks])
    names = {
        "label": node_label,
        "run": property_name(target, "run"),
        "properties": sorted(properties),
        "marks": sorted(marks),
        "scope": scope,
    }
    which = {"runs": list(kept if only is None else only), "listed": only is not None}
    find, remove = query("write/find_written", **names), query("write/remove", **names)
    cleared = 0
    while True:
        ids = lease.connection.read(find, **which, most=_NODES_PER_SWEEP)[0]["ids"]

        def clear(part: slice, ids: list[int] = ids) -> None:
            lease.write(remove, ids=ids[part], **which)

        in_batches(clear, len(ids), 5_000, "Clearing earlier results")
        cleared += len(ids)
        if len(ids) < _NODES_PER_SWEEP:
            return cleared


def remove_provisional(lease: Lease, task: Task) -> None:
    """Remove the task's provisional classes, and then the records of them."""
    remove_properties(lease, task.node_label, task.target, [provisional_property(task)])
    lease.write(query("aggregates/forget"), node_label=task.node_label, target=task.target)


def _require_ours(names: list[str]) -> None:
    # Some names come from run records, which users can edit.
    if foreign := [name for name in names if not name.startswith(WRITTEN_PREFIX)]:
        raise ValueError(f"graphval changes only names that start with {WRITTEN_PREFIX}, not {foreign[0]!r}")
