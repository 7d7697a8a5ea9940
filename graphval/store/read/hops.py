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
from graphval.store.read.nodes import as_series

_LINKS_PER_QUERY = 100_000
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
        """With `place`, these are direct links: it gives the position of each far end, or -1 to leave the link out."""
        task, passing = self.task, place is None
        names = {
            "weight": task.weight if weighted else None,
            "link_time": task.link_time if task._dated else None,
            "time": task.time if task._dated and passing else None,
            "values": property is not None,
        }
        text = query("snapshot/links", **step._asdict(), **names, passing=passing, loops=bool(property or not passing))
        order = ids.argsort().astype(np.int32)

        def read(part: slice) -> dict[str, Array]:
            (row,) = self.connection.read(text, ids=ids[order[part]].tolist(), property=property, scale=1 << _ID_BITS)
            links = np.fromiter(row["links"], np.int64, len(row["links"]))
            far = links & ((1 << _ID_BITS) - 1)
            columns = {"near": order[part][links >> _ID_BITS], "far": far if passing else place(far)}
            columns |= {"weights": np.array(row["weights"], dtype=np.float64)} if "weights" in row else {}
            columns |= {name: as_series(row[name]).to_numpy() for name in row.keys() - {"links", "weights"}}
            return {name: column[columns["far"] >= 0] for name, column in columns.items()}

        if expected is None:
            expected = self.connection.read(query("snapshot/count_type", type=step.type))[0]["count"]
        parts = in_batches(read, len(ids), batch_size(len(ids), expected), f"Reading :{step.type}") or [read(slice(0))]
        whole = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

        def series(column: str, name: str | None) -> Any:
            return pd.Series(whole[column], name=name, dtype=object) if column in whole else None

        far_times = to_times(series("far_times", task.time)) if "far_times" in whole else None
        times = link_times(series("times", task.link_time), far_times)
        return Found(whole["near"], whole["far"], whole.get("weights"), times, series("values", property))
