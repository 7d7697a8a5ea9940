"""The one place that reads tables, as people, Windows and spreadsheets save it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.arrays import Ints
from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory
from graphval.files.body import lines_of, read_body
from graphval.files.layout import MAX_CELL, SEPARATORS, IsHeader, find_header, find_layout, folded
from graphval.files.opening import SPREADSHEETS, WORKBOOKS, decode, format_of, read_bytes

_SAMPLE_LINES = 200
_WORKBOOK = "an Excel workbook"


@dataclass(frozen=True, kw_only=True)
class Cells:
    """A table as it stands in its source."""

    origin: str  # a file's name, for messages
    form: str  # such as "separated by commas"
    names: list[str] | None  # None if there is no header
    columns: list[Any]  # Arrow arrays
    lines: Ints | None = None  # where each row starts in a text file, or its number in a sheet
    separator: str | None = None  # None if the columns have types of their own
    untyped: Collection[str] = ()  # among such columns, those that are only text
    pointed: Collection[str] = ()  # folded names of the columns whose decimal mark is known to be a point
    notes: tuple[str, ...] = ()

    def place(self, row: int) -> str:
        if self.lines is None:
            return f"{self.origin}, row {row + 1:,}"
        return f"{self.origin}, {'row' if self.form == _WORKBOOK else 'line'} {self.lines[row]:,}"


def read_table(
    path: str | Path, columns: Sequence[str] = (), *, encoding: str | None = None, trim: bool = True
) -> "pd.DataFrame":
    """A CSV, TSV, Excel or Parquet file as text, indexed by line number. An empty cell is "".

    The header is the first row that has all of `columns`, whatever their case and surrounding space, and they
    come back spelled as given. `trim` takes the space from around each cell.
    """
    path, wanted = Path(path), {folded(name): name for name in columns}

    def is_header(cells: list[str]) -> bool:
        return set(wanted) <= set(map(folded, cells))

    cells = read_parquet(path) if format_of(path) == ".parquet" else read_cells(path, is_header, encoding, pad=True)
    if cells.names is None or not is_header(cells.names):
        found = cells.names or [column[0] for column in cells.columns]
        raise InputError(f"{path} has no header with the columns {some(columns)}. It starts with {some(found)}.")
    table: dict[str, Any] = {}
    for position, (written, column) in enumerate(zip(cells.names, cells.columns, strict=True)):
        name = wanted.get(folded(written), written.strip())
        if name in table and name in columns:
            raise InputError(f"{path} has two columns named `{name}`. Keep one.")
        text = column.cast(pa.large_string()).fill_null("") if not pa.types.is_nested(column.type) else None
        if text is not None:
            name = name if name and name not in table else f"column_{position + 1}"
            table[name] = (pc.utf8_trim_whitespace(text) if trim else text).to_pandas()
    frame = pd.DataFrame(table)
    return frame.set_axis(pd.Index(frame.index + 1 if cells.lines is None else cells.lines, name="line"))


def read_cells(path: Path, is_header: IsHeader, encoding: str | None, *, pad: bool, comments: bool = False) -> Cells:
    """The cells under the first row that `is_header`, or all of them. With `pad`, rows may stop short."""
    if format_of(path) in WORKBOOKS:
        return _read_workbook(path, is_header)
    if format_of(path) in SPREADSHEETS:
        raise InputError(f"{path} is a spreadsheet that graphval does not read. Save it as .xlsx or as CSV UTF-8.")
    content = decode(read_bytes(path), encoding, path).encode()
    if (nul := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, nul) + 1
        raise InputError(
            f"{path}, line {line:,}, holds a NUL character. Remove it, or if the file is UTF-16, give --encoding."
        )
    skipped: list[int] = []
    try:
        text = lines_of(content)
        del content
        layout = find_layout(_opening(text), is_header, comments)
        if layout is None:
            raise InputError("line 1, starts no table: the file is empty. Check that the export worked.")
        header = layout.first[0] if layout.has_header else 0
        above = header and header + "".join(layout.first[1]).count("\n")  # a name may hold a line break
        lines, columns = read_body(text, above, layout, pad, skipped if comments else None)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    notes = [f"The header is on line {header}; what is above it was skipped."] if header > 1 else []
    if skipped:
        notes.append(f"Skipped {len(skipped):,} comment line(s), the first on line {min(skipped):,}.")
    return Cells(
        origin=str(path),
        form=f"separated by {SEPARATORS.get(layout.separator, layout.separator)}" if len(columns) > 1 else "a list",
        names=layout.first[1] if layout.has_header else None,
        columns=columns,
        lines=lines,
        separator=layout.separator,
        notes=tuple(notes),
    )


def _read_workbook(path: Path, is_header: IsHeader) -> Cells:
    """The first sheet that has the header, or else the first sheet."""
    from graphval.files.workbook import read_sheets  # openpyxl is slow to import

    sheets = read_sheets(path)
    if not sheets:
        raise InputError(f"{path} is empty. Check that the export worked.")
    headers = ((sheet, find_header(sheet.rows[:_SAMPLE_LINES], is_header)) for sheet in sheets)
    sheet, at = next((found for found in headers if found[1] is not None), (sheets[0], None))
    rows, notes = sheet.rows[at or 0 :], []
    width = max(len(cells) for _, cells in rows)
    if others := [other.name for other in sheets if other is not sheet]:
        notes.append(f"Read the sheet `{sheet.name}`, and not {some(others)}.")
    if at:
        notes.append(f"The header is on row {rows[0][0]}; what is above it was skipped.")
    names = None if at is None else (rows.pop(0)[1] + [""] * width)[:width]
    columns = [[cells[column] if column < len(cells) else "" for _, cells in rows] for column in range(width)]
    return Cells(
        origin=str(path),
        form=_WORKBOOK,
        names=names,
        columns=[pa.chunked_array([column], pa.large_string()) for column in columns],
        lines=np.array([number for number, _ in rows], np.int32),
        separator=",",
        pointed={folded(name) for column, name in enumerate(names or ()) if column in sheet.fractions},
        notes=tuple(notes),
    )


def read_parquet(path: Path) -> Cells:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(read_bytes(path)), coerce_int96_timestamp_unit="us")
        about = file.metadata
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
        values = sum(group.column(number).num_values for group in groups for number in range(group.num_columns))
        needed = 24 * values + 2 * sum(group.total_byte_size for group in groups)
        require_memory(needed, f"Reading {path}", "Split it into several files.")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error
    for index in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index.get("name") and index["name"] not in table.column_names:
            numbers = np.arange(index["start"], index["stop"], index["step"])  # pandas stores only these of a range
            table = table.add_column(0, index["name"], [numbers]) if len(numbers) == len(table) else table
    table = table.drop_columns([name for name in table.column_names if name.startswith("__index_level_")])
    return Cells(origin=str(path), form="Parquet", names=table.column_names, columns=table.columns)


def _opening(lines: Any) -> list[str]:
    """Enough lines to find the table in, however long a preamble of comments is."""
    found, counted, size = [], 0, 0
    for line in map(str, lines[: 100 * _SAMPLE_LINES]):
        found.append(line)
        counted, size = counted + (line[0] not in "#%\n"), size + len(line)
        if counted == _SAMPLE_LINES or (counted > 20 and size > MAX_CELL):
            break
    return found
