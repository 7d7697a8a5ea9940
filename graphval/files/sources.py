"""What `load` is given: a file or a DataFrame, and the options that say how to read it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, require_choice, some
from graphval.base.progress import log
from graphval.files.columns import GAP, TYPES, typed_columns
from graphval.files.headers import Heading
from graphval.files.layout import IsHeader, folded
from graphval.files.numbers import PLAIN, all_match, matches
from graphval.files.opening import format_of
from graphval.files.tables import Cells, read_cells, read_parquet
from graphval.files.values import storable, trimmed
from graphval.network.foreign import as_pandas

Source: TypeAlias = "str | Path | pd.DataFrame"

MAX_KEY = 2000  # characters, of up to four bytes each; Neo4j's indexes take 8 kB
_SPOILED = rf"{GAP}|[0-9]+[.,]0+|[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read the sources. The fields are named as the options of `graphval load`."""

    key: str = "id"
    source_column: str | None = None
    target_column: str | None = None
    node_columns: Sequence[str] | None = None
    edge_columns: Sequence[str] | None = None
    column_type: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    encoding: str | None = None
    link: Sequence[str] = ()  # the columns that --link names

    def __post_init__(self) -> None:
        for name, kind in self.column_type.items():
            require_choice(f"--column-type of `{name}`", kind, TYPES)
        if self.decimal is not None:
            require_choice("--decimal", self.decimal, ".,")

    def type_given(self, name: str) -> str | None:
        return next((kind for given, kind in self.column_type.items() if folded(given) == folded(name)), None)


def cells_of(source: Source, what: str, is_header: IsHeader, encoding: str | None) -> Cells:
    if not isinstance(source, str | os.PathLike):
        return from_frame(as_pandas(source, what), f"the {what} table", "a DataFrame")
    if format_of(Path(source)) in (".parquet", ".pq"):
        return read_parquet(Path(source))
    return read_cells(Path(source), is_header, encoding, pad=False, comments=True)


def from_frame(frame: "pd.DataFrame", origin: str, form: str) -> Cells:
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for name, column in frame.items():
        try:
            values = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError) as error:
            if not all(pd.api.types.is_scalar(value) for value in column):
                raise InputError(f"{origin}: `{name}` mixes types that cannot be stored together: {error}.") from error
            values = pa.array(column.astype(object).map(str, na_action="ignore"), from_pandas=True)
        columns.append(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
    return Cells(origin=origin, form=form, names=list(map(str, frame.columns)), columns=columns)


def given_names(cells: Cells, names: Sequence[str], option: str) -> list[str]:
    """The names that an option gives to the columns of a file with no header."""
    if cells.separator is None or len(names) != len(cells.columns):
        raise InputError(
            f"{option} gives {len(names)} name(s), and {cells.origin} has {len(cells.columns):,} column(s). It is for "
            "text files with no header, and names every column."
        )
    return list(names)


def without_own_header(cells: Cells) -> Cells:
    """An option may name the columns of a file that has other names for them: words above columns of numbers."""
    if cells.names is not None or cells.lines is None or len(cells.lines) < 3:
        return cells
    numbers = [column for column in map(trimmed, cells.columns) if column[1:].null_count < len(column) - 1]
    numbers = [column for column in numbers if all_match(column[1:], PLAIN)]
    if not numbers or not all(
        column[0].is_valid and all_match(column[:1], r"\pL[\pL _.-]+[0-9]?") for column in numbers
    ):
        return cells
    if any(all_match(column[:1], GAP) for column in numbers):
        return cells
    note = f"{cells.place(0)} is taken as a header, and left out: {some(first_row(cells))}."
    log.warning("Warning: %s", note)
    # Copies, since some versions of Arrow misread a slice of text.
    rest = [column.take(np.arange(1, len(column))) for column in cells.columns]
    return replace(cells, columns=rest, lines=cells.lines[1:], notes=(*cells.notes, note))


def first_row(cells: Cells) -> list[str]:
    return cells.names or [str(column[0]).strip() for column in cells.columns if len(column)]


def keys_of(cells: Cells, values: Any, name: str) -> Any:
    """A column of keys as text, which is the form in which nodes and the ends of links are matched."""
    if cells.separator is not None:
        text = trimmed(values)
        if len(text) and all_match(text, "'.+'"):
            text = pc.utf8_slice_codeunits(text, 1, -1)
    else:
        try:
            values = storable(values)
            text = (values.cast(pa.int64()) if pa.types.is_floating(values.type) else values).cast(pa.large_string())
        except (pa.ArrowException, TypeError) as error:
            raise InputError(f"{cells.origin}: `{name}` must hold strings or 64-bit integers: {error}.") from error
    if text.null_count:
        raise InputError(
            f"{cells.place(pc.index(text.is_null(), True).as_py())}: `{name}` is empty, as in {text.null_count:,} "
            "row(s) in all. Fill it in, and remove any rows of units, totals or notes."
        )
    if (row := pc.index(pc.greater(pc.utf8_length(text), MAX_KEY), True).as_py()) >= 0:
        raise InputError(
            f"{cells.place(row)}: {some([text[row]])} is over {MAX_KEY:,} characters, the limit for a key."
        )
    doubtful = cells.separator is not None and not pc.all(pc.ascii_is_decimal(text), min_count=0).as_py()
    if doubtful and (row := pc.index(matches(text, _SPOILED), True).as_py()) >= 0:
        log.warning(
            "Warning: %s: the key `%s` looks like a gap, or a number that pandas or a spreadsheet rewrote.",
            cells.place(row),
            text[row],
        )
    return text


def properties_of(cells: Cells, headings: Sequence[Heading], reading: Reading) -> dict[str, Any]:
    """The typed values of each column, by name."""
    declared = {column.name: kind for column in headings if (kind := reading.type_given(column.name) or column.type)}
    typed = typed_columns(cells, {column.name: column.values for column in headings}, declared, reading.decimal)
    # In one piece, because taking rows from several would join them for every batch.
    return {
        name: column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        for name, column in typed.items()
    }
