"""APOC's CSV export, which holds nodes and links in one table."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.arrays import Mask
from graphval.files.headers import is_blank
from graphval.files.tables import Cells

# The columns of nodes come before `_start`, and those of links after it.
_ROLES = {"_id": "_id:ID", "_labels": "_labels:LABEL", "_start": ":START_ID", "_end": ":END_ID", "_type": ":TYPE"}


def is_apoc(names: list[str]) -> bool:
    return [name for name in map(_bare, names) if name in _ROLES] == list(_ROLES)


def split_apoc(cells: Cells) -> tuple[Cells, Cells] | None:
    """The table of nodes and that of links, if `cells` is such an export and has nodes."""
    if cells.lines is None or not cells.names or not is_apoc(cells.names):
        return None
    names, lines, bare = cells.names, cells.lines, [_bare(name) for name in cells.names]
    is_node, start = np.array(pc.not_equal(cells.columns[bare.index("_id")], ""), bool), bare.index("_start")

    def part(positions: range, rows: Mask) -> Cells:
        columns = {at: cells.columns[at].filter(pa.array(rows)) for at in positions}
        columns = {at: column for at, column in columns.items() if bare[at] in _ROLES or not is_blank(column)}
        written = [_ROLES.get(bare[at], names[at]) for at in columns]
        return replace(cells, form="APOC's CSV", names=written, columns=list(columns.values()), lines=lines[rows])

    return (part(range(start), is_node), part(range(start, len(names)), ~is_node)) if is_node.any() else None


def _bare(name: str) -> str:
    return name.partition(":")[0].strip()
