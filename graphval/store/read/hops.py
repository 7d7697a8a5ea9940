"""Reading the relationships of one type at many nodes, in batches."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints
from graphval.network.patterns import Step
from graphval.network.task import Task
from graphval.network.times import link_times, to_times
from graphval.store.connection import Connection, in_batches
from graphval.store.queries import query
from graphval.store.read.nodes import as_series, joined

_LINKS_PER_QUERY = 100_000
_MOST_IDS_PER_LINK = 1.5
_ID_BITS = 48  # of a packed link; the other 15 hold the source's place in its batch


class Found(NamedTuple):
    near: Ints  # places in the ids that were asked about
    far: Ints  # internal ids, or what `place` made of them
    weights: Floats | None
    times: Array | None
    values: "pd.Series | None"


def batch_size(nodes: int, links: int) -> int:
    return int(np.clip(_LINKS_PER_QUERY * nodes // max(links, 1), 100, 1 << (63 - _ID_BITS)))


def count_links(connection: Connection, label: str, kind: str) -> dict[str, int]:
    """How many relationships of the type go `out` of the nodes with the label, and how many come `in`."""
    (row,) = connection.read(query("snapshot/count_links", label=label, type=kind))
    return {"out": row["leaving"], "in": row["arriving"]}


def compact_ids(connection: Connection, wanted: int) -> int | None:
    """A number above every relationship's id, if most ids below it are among the `wanted` relationships.

    Going through the ids reads the store in order, which takes half the time of following each node's relationships.
    """
    count = connection.read(query("snapshot/count_type", type=None))[0]["count"]
    if count > _MOST_IDS_PER_LINK * wanted:
        return None
    most = int(_MOST_IDS_PER_LINK * wanted)
    (row,) = connection.read(query("snapshot/last_link"), count=count, most=(enough := 1 + most // 10))
    return row["last"] + 1 if row["beyond"] < enough and row["last"] < most else None


@dataclass(frozen=True)
class HopReader:
    connection: Connection
    task: Task

    def read(
        self,
        ids: Ints,
        step: Step,
        *,
        expected: int | None = None,
        place: Any = None,
        weighted: bool = False,
        property: str | None = None,
    ) -> Found:
        """With `place`, these are direct links: it gives the position of each end, or -1 to leave the link out."""
        task, passing = self.task, place is None
        names = {
            "weight": task.weight if weighted else None,
            "link_time": task.link_time if task._dated else None,
            "time": task.time if task._dated and passing else None,
            "values": property is not None,
        }
        if expected is None:
            expected = self.connection.read(query("snapshot/count_type", type=step.type))[0]["count"]
        by_id = None if passing else compact_ids(self.connection, expected)
        loops = bool(property or not passing)
        text = query("snapshot/links", **step._asdict(), **names, passing=passing, loops=loops, by_id=bool(by_id))
        order = ids.argsort().astype(np.int32)

        def read(part: slice) -> dict[str, Array]:
            batch = {"first": part.start, "last": part.stop - 1} if by_id else {"ids": ids[order[part]].tolist()}
            (row,) = self.connection.read(text, **batch, property=property, scale=1 << _ID_BITS)
            links = joined([row], "links")
            far = links & ((1 << _ID_BITS) - 1)
            near = place(joined([row], "sources")) if by_id else order[part][links >> _ID_BITS]
            columns = {"near": near, "far": far if passing else place(far)}
            columns |= {"weights": np.array(row["weights"], dtype=np.float64)} if "weights" in row else {}
            columns |= {name: as_series(row[name]).to_numpy() for name in row.keys() - {"sources", "links", "weights"}}
            kept = (near >= 0) & (columns["far"] >= 0)
            return {name: column[kept] for name, column in columns.items()}

        count, size = (by_id, _LINKS_PER_QUERY) if by_id else (len(ids), batch_size(len(ids), expected))
        parts = in_batches(read, count, size, f"Reading :{step.type}") or [read(slice(0))]
        whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

        def series(column: str, name: str | None) -> Any:
            return pd.Series(whole[column], name=name, dtype=object) if column in whole else None

        far_times = to_times(series("far_times", task.time)) if "far_times" in whole else None
        times = link_times(series("times", task.link_time), far_times)
        return Found(whole["near"], whole["far"], whole.get("weights"), times, series("values", property))
