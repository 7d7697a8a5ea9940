"""Reading a task's nodes, and finding them again by key with or without an index."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import neo4j.time
import neo4j.vector
import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory
from graphval.network.task import Task
from graphval.store.connection import Connection, Row, in_batches
from graphval.store.queries import query

_IDS_PER_QUERY = 500_000
_VALUES_PER_QUERY = 200_000
_BYTES_PER_VALUE = 60


def count_nodes(connection: Connection, label: str) -> int:
    return int(connection.read(query("snapshot/count_nodes", label=label))[0]["count"])


def joined(rows: Iterable[Row], name: str, dtype: Any = np.int64) -> Array:
    """One array from a list in each row."""
    return np.fromiter(chain.from_iterable(row[name] for row in rows), dtype=dtype)


def all_ids(connection: Connection, label: str) -> Ints:
    return np.sort(joined(_in_parts(connection, "snapshot/all_ids", label), "ids"))


def read_table(connection: Connection, task: Task, properties: Sequence[str]) -> "pd.DataFrame":
    """The properties of the task's nodes, indexed by internal id. Wherever the class is, it is the target."""
    ids, reader = all_ids(connection, task.node_label), NodeReader(connection, task, properties)

    def read(part: slice) -> Row:
        return reader.read(ids[part].tolist())

    # Vectors and token lists make a node many values wide, so a first look sets the size of a batch.
    first = read(slice(200))
    values = sum(len(v) if isinstance(v, list) else 1 for column in first["columns"] for v in map(_native, column))
    width = max(1, values // max(1, len(first["ids"])))
    require_memory(len(ids) * width * _BYTES_PER_VALUE, f"Reading {len(ids):,} nodes", "Give fewer features.")
    return reader.table(in_batches(read, len(ids), max(100, min(25_000, _VALUES_PER_QUERY // width)), "Reading nodes"))


class NodeReader:
    def __init__(self, connection: Connection, task: Task, properties: Sequence[str]) -> None:
        self._connection, self._task = connection, task
        self._marked = not task._has_target_property and task.target in properties
        self._stored = [name for name in dict.fromkeys(properties) if not (self._marked and name == task.target)]
        classes = {"by_labels": self._marked and task.class_label, "class_link": self._marked and task._class_link}
        self._text = query("snapshot/nodes", label=task.node_label, **classes)

    def read(self, ids: list[int]) -> Row:
        labels = list(self._task.class_label)
        return self._connection.read(self._text, ids=ids, properties=self._stored, class_labels=labels)[0]

    def table(self, rows: Sequence[Row]) -> "pd.DataFrame":
        task, stored = self._task, self._stored
        columns = [list(chain.from_iterable(row["columns"][at] for row in rows)) for at in range(len(stored))]
        table = {name: as_series(column) for name, column in zip(stored, columns, strict=True)}
        if self._marked:
            marks = [marks for row in rows for marks in row["marks"]]
            several = task.class_link and any(len(set(each)) > 1 for each in marks)
            table[task.target] = pd.Series(marks, dtype=object) if several else _one_each(marks, table[task.key])
        return pd.DataFrame(table).set_axis(joined(rows, "ids"))


def locate(connection: Connection, label: str, key: str, keys: Array) -> Ints:
    """Each key's internal id at this moment, or -1 where no one node has the key."""
    rows = _in_parts(connection, "snapshot/ids", label, key)
    found = list(chain.from_iterable(row["keys"] for row in rows))
    if not set(map(type, found)) <= {int, str}:
        found = [value if type(value) in (int, str, float) else None for value in found]
    ids = pd.Series(joined(rows, "ids"), index=pd.Index(found, dtype=object).infer_objects())
    ids = ids[~ids.index.duplicated(keep=False)]
    located: Ints = ids.reindex(keys, fill_value=-1).to_numpy(np.int64)
    return located


def values_by_key(connection: Connection, task: Task, keys: Array, name: str) -> "pd.Series":
    """One property of the nodes with these keys, with None where there is none."""
    table = read_table(connection, task, [task.key, name])
    table = table[table[task.key].map(type).isin([int, str, float])].drop_duplicates(task.key, keep=False)
    values = pd.Series(table[name].to_numpy(), index=pd.Index(table[task.key].to_numpy(), dtype=object), name=name)
    values = values.astype(object).reindex(keys.astype(object))
    return values.where(values.notna(), None)


class Positions:
    """From internal ids to positions in a network."""

    def __init__(self, ids: Ints) -> None:
        """`ids` holds each node's internal id, or -1."""
        self._ids = ids
        largest = int(ids.max(initial=0))
        self._table: Ints | None = None
        if largest < 16 * len(ids) + 1000:  # otherwise the task is a small part of a large database
            self._table = np.full(largest + 2, -1, dtype=np.int32)
            self._table[ids] = np.arange(len(ids))
            self._table[-1] = -1
        else:
            self._order = np.argsort(ids).astype(np.int32)

    def __call__(self, ids: Ints) -> Ints:
        """The position of each id, or -1 for a node outside the network."""
        if self._table is not None:
            return self._table.take(ids, mode="clip")
        nearest = self._order.take(np.searchsorted(self._ids, ids, sorter=self._order), mode="clip")
        return np.where(self._ids[nearest] == ids, nearest, -1)


def _in_parts(connection: Connection, file: str, label: str, key: str | None = None) -> list[Row]:
    text = query(file, label=label, key=key)
    parts = 1 + count_nodes(connection, label) // _IDS_PER_QUERY
    return in_batches(lambda at: connection.read(text, parts=parts, part=at.start)[0], parts, 1, "Finding nodes")


def as_series(values: list[Any]) -> "pd.Series":
    if not set(map(type, values)) <= {str, int, float, bool, list, type(None)}:
        values = [_native(value) for value in values]
    return pd.Series(values, dtype=object)


def _native(value: Any) -> Any:
    if type(value).__name__ == "BrokenHydrationObject":  # what the driver gives for a value that it could not read
        raise InputError(
            f"A property that the task reads holds a date or a time that Python cannot: {value.error}. Years must be "
            "from 1 to 9999. Correct it, or leave that property out."
        )
    if isinstance(value, neo4j.time.Date | neo4j.time.DateTime | neo4j.vector.Vector):
        return value.to_native()
    return value


def _one_each(labels: list[list[str]], keys: "pd.Series") -> "pd.Series":
    if several := [key for key, names in zip(keys, labels, strict=True) if len(set(names)) > 1]:
        raise InputError(
            f"{len(several):,} nodes have more than one --class-label, such as {some(several, 3)}. Keep one each."
        )
    return pd.Series([names[0] if names else None for names in labels], dtype=object)
