"""Reading what --aggregate names: as statistics that Cypher computes or, where their times matter, as rows."""

from collections.abc import Iterator

import numpy as np

from graphval.base.arrays import Ints
from graphval.base.memory import require_memory
from graphval.network.aggregates import OF_NUMBERS, OF_TEXT, Rows, Side, Statistics, mixed_types
from graphval.network.patterns import Step
from graphval.network.task import Task
from graphval.store.connection import Connection, Row, in_batches
from graphval.store.queries import query
from graphval.store.read.hops import HopReader, batch_size, count_links

_BYTES_PER_ROW = 200


def read_statistics(connection: Connection, task: Task, ids: Ints) -> dict[Side, Statistics]:
    return {side: _statistics(connection, ids, side.property, step, n) for side, step, n in _sides(connection, task)}


def read_rows(connection: Connection, task: Task, ids: Ints) -> dict[Side, Rows]:
    rows = {}
    for side, step, count in _sides(connection, task):
        require_memory(count * _BYTES_PER_ROW, f"Reading {count:,} :{step.type}", "Leave out --time and --as-of.")
        found = HopReader(connection, task).read(ids, step, expected=count, property=side.property)
        assert found.values is not None
        rows[side] = Rows.read(found.near, found.values, found.times)
    return rows


def _sides(connection: Connection, task: Task) -> Iterator[tuple[Side, Step, int]]:
    """Each aggregate in each direction that has relationships, with how many."""
    for kind, label, name in task._aggregates:
        for direction, count in count_links(connection, task.node_label, kind).items():
            if count:
                yield Side(name, direction, f"{kind}_{label}" if label else kind), Step(kind, direction, label), count


def _statistics(connection: Connection, ids: Ints, name: str, step: Step, links: int) -> Statistics:
    text, order = query("snapshot/statistics", **step._asdict()), ids.argsort()
    found = {what: np.full(len(ids), np.nan) for what in OF_NUMBERS}
    found |= {what: np.zeros(len(ids)) for what in ("count", "sum", "distinct")}

    def read(part: slice) -> Row:
        (row,) = connection.read(text, ids=ids[order[part]].tolist(), property=name)
        for what, values in row.pop("statistics").items():
            found[what][order[part][row["places"]]] = values
        return row

    size = batch_size(len(ids), links)
    kinds = {kind for row in in_batches(read, len(ids), size, f"Aggregating :{step.type}") for kind in row["kinds"]}
    if len(kinds) > 1 or "other" in kinds:
        raise mixed_types(name)
    return {what: found[what] for what in (OF_TEXT if "text" in kinds else OF_NUMBERS)}
