"""One pass over a task's nodes before writing: where they are, which hold something, and which need no change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints, Mask
from graphval.network.task import Task
from graphval.store.connection import Connection, in_batches
from graphval.store.queries import query
from graphval.store.read.nodes import count_nodes
from graphval.store.write.nodes import NO_MARKS, Marks

_VALUES_PER_QUERY = 800_000
_NOTHING, _CONSTANTS_MATCH = 0, 2


@dataclass(frozen=True)
class Held:
    ids: Ints  # each key's internal id, or -1 where no one node has the key
    same: Mask  # for each key, whether its node holds all its values already
    others: Ints  # the internal ids of every other node that holds any of the properties or node labels


def read_held(
    connection: Connection,
    task: Task,
    keys: Array,
    properties: Collection[str],
    columns: Mapping[str, Array],
    constants: Mapping[str, Any],
    marks: Marks = NO_MARKS,
) -> Held:
    """Compare the nodes with what `set_at` would write. Without `columns`, none counts as the same."""
    labels = sorted({*marks.old, *marks.names})
    names = {"properties": list(properties), "compared": list(columns), "constant": constants, "marks": labels}
    text = query("write/held", label=task.node_label, key=task.key, **names)
    parameters = {f"p{number}": value for number, value in enumerate(constants.values())}
    parts = 2 + count_nodes(connection, task.node_label) * (len(columns) + 3) // _VALUES_PER_QUERY // 2 * 2
    index = pd.Index(keys)
    index.get_indexer(index[:1])  # builds its table before the threads share it

    def read(part: slice) -> tuple[Ints, Ints, Mask, Mask]:
        (row,) = connection.read(text, parts=parts, part=part.start, marks=labels, **parameters)
        found, states = row["keys"], np.array(row["states"], dtype=np.int8)
        if not set(map(type, found)) <= {int, str}:
            found = [value if type(value) in (int, str, float) else None for value in found]
        at = index.get_indexer(pd.Index(found, dtype=object).infer_objects())
        same = (at >= 0) & (states == _CONSTANTS_MATCH)
        for stored, column in zip(row["columns"], columns.values(), strict=True):
            same &= _equal(stored, column[at].tolist())
        if "marks" in row:
            wanted = [[]] * len(at) if marks.codes is None else [[marks.names[code]] for code in marks.codes[at]]
            same &= _equal(row["marks"], wanted)
        return np.array(row["ids"], dtype=np.int64), at, states != _NOTHING, same

    ids, at, holding, same = map(np.concatenate, zip(*in_batches(read, parts, 1, "Finding nodes"), strict=True))
    alone = (at >= 0) & (np.bincount(at + 1)[at + 1] == 1)
    held = Held(np.full(len(keys), -1), np.zeros(len(keys), dtype=bool), ids[holding & ~(same & alone)])
    held.ids[at[alone]], held.same[at[alone]] = ids[alone], same[alone]
    return held


def _equal(stored: list[Any], wanted: list[Any]) -> Mask:
    """Python takes True for 1, so types count too. A property that is absent was read as NaN."""
    return np.array(
        [(a == b and type(a) is type(b)) or (b is None and a != a) for a, b in zip(stored, wanted, strict=True)],
        dtype=bool,
    )
