"""A table of edges, read and checked."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, some
from graphval.files.apoc import is_apoc
from graphval.files.headers import find_ends, find_role, headed, heading, is_blank
from graphval.files.numbers import all_match
from graphval.files.opening import format_of
from graphval.files.sources import (
    Reading,
    Source,
    cells_of,
    first_row,
    given_names,
    keys_of,
    properties_of,
    without_own_header,
)
from graphval.files.tables import Cells


@dataclass(frozen=True, kw_only=True)
class EdgeTable:
    cells: Cells  # where the rows came from; its columns are released
    end_columns: tuple[str, str]
    ends: tuple[Any, Any]  # each row's source and target, as dictionary arrays of text
    spaces: tuple[str | None, str | None]  # neo4j-admin's groups of ids
    by_id: bool  # whether the ends are neo4j-admin's ids, which need not be the keys
    types: Any  # each row's relationship type, if the table gives them and the user does not
    properties: dict[str, Any]


def edge_cells(source: Source, reading: Reading, node_keys: Any) -> Cells:
    """`node_keys`, if there is a table of nodes, help to tell a first row of data from a header."""
    wanted = reading.source_column, reading.target_column

    def is_header(row: list[str]) -> bool:
        if reading.edge_columns:
            return [name.strip() for name in row] == list(reading.edge_columns)
        if is_apoc(row):
            return True
        ends = find_ends(*wanted, list(map(heading, row)))
        # Nodes may well be called u and v.
        return ends is not None and (any(wanted) or not all(_is_among(row[end].strip(), node_keys) for end in ends))

    return cells_of(source, "edges", is_header, reading.encoding)


def read_edge_table(cells: Cells, reading: Reading, node_keys: Any, *, needs_types: bool) -> EdgeTable:
    wanted = reading.source_column, reading.target_column
    if reading.edge_columns:
        cells = replace(without_own_header(cells), names=given_names(cells, reading.edge_columns, "--edge-columns"))
    elif cells.names is None and not any(wanted):
        cells = _with_usual_names(cells, node_keys)
    headings = headed(cells, first_row(cells))
    at = find_ends(*wanted, headings) if cells.names else None
    if at is None:
        raise InputError(
            f"{cells.origin} has no columns `{wanted[0] or 'source'}` and `{wanted[1] or 'target'}`; it starts with "
            f"{some(first_row(cells))}. If those are names, choose the ends with --source-column and --target-column. "
            "If they are a link, name the columns with --edge-columns, such as source,target,weight."
        )
    near, far = (headings[position] for position in at)
    names = near.name, far.name
    ends = [
        pc.dictionary_encode(keys_of(cells, column.values, column.name)).combine_chunks()
        if len(column.values)
        else pa.array([], pa.large_string()).dictionary_encode()  # before version 25, Arrow cannot combine no chunks
        for column in (near, far)
    ]
    if cells.separator is not None and all(
        _is_among(name, end.dictionary) for name, end in zip(names, ends, strict=True)
    ):
        row = pc.index(pc.and_(*(pc.equal(end, name) for name, end in zip(names, ends, strict=True))), True).as_py()
        if row >= 0:
            raise InputError(f"{cells.place(row)} repeats the header. Remove it.")
    typed = find_role("type", headings) if needs_types else None
    others = [column for position, column in enumerate(headings) if position not in (*at, typed)]
    return EdgeTable(
        cells=replace(cells, columns=[]),
        end_columns=names,
        ends=(ends[0], ends[1]),
        spaces=(near.space, far.space),
        by_id=near.role == "start_id" and far.role == "end_id",
        types=None if typed is None else keys_of(cells, headings[typed].values, ":TYPE"),
        properties=properties_of(cells, others, reading),
    )


def _with_usual_names(cells: Cells, node_keys: Any) -> Cells:
    """A table with no known header: its first two columns are the ends, unless its first row is in doubt."""
    columns = list(cells.columns)
    while len(columns) > 2 and is_blank(columns[-1]):
        columns.pop()
    if len(columns) < 2:
        return cells
    first, ends = first_row(cells)[:2], ["source", "target"]
    rest = [pc.utf8_trim_whitespace(column[1:]) for column in columns[:2]]
    pools = [node_keys] if node_keys is not None else rest
    if any(re.fullmatch("-?[0-9]+", end) or any(_is_among(end, pool) for pool in pools) for end in first):
        extra = ["weight"] if len(columns) == 3 else [f"column_{n + 1}" for n in range(2, len(columns))]
        note = "No header: the first two columns are the ends. Give other names with --edge-columns."
        if format_of(Path(cells.origin)) == ".cites":
            ends.reverse()
            note = "No header: as in LINQS's files, the second column cites the first."
        return replace(cells, names=[*ends, *extra], columns=columns, notes=(*cells.notes, note))
    if len(columns) == 2 and len(rest[0]) and all(all_match(column, "[0-9]+") for column in rest):
        assert cells.lines is not None
        note = f"{cells.place(0)} is taken as the header: {some(first)}."
        return replace(
            cells, names=["source", "target"], columns=rest, lines=cells.lines[1:], notes=(*cells.notes, note)
        )
    return cells


def _is_among(key: str, keys: Any) -> bool:
    return keys is not None and bool(pc.index(keys, key).as_py() >= 0)
