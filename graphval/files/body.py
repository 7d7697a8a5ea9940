"""The rows of delimited text as columns, read by Arrow.

Arrow numbers no lines, and accepts a quote that is never closed. So it gets the lines that are plainly one row each as
they stand, and the others once `split_line` has checked them and they are written out again.
"""

import csv
import io
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphval.base.arrays import Ints, Mask
from graphval.base.errors import InputError, some
from graphval.files.layout import BLANK, MAX_CELL, Layout, Row, is_comment, split_line

MAX_COLUMNS = 20_000
MAX_LINE = 16 * MAX_CELL
_MOST_COUNTED = 100  # cells in one regular expression; counting more makes it slow


def lines_of(content: bytes) -> Any:
    """UTF-8 text as an array of lines, each with its line feed."""
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    content += b"" if content.endswith(b"\n") else b"\n"
    offsets = np.r_[0, np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n")) + 1].astype(np.int64)
    lines = pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))
    if np.diff(offsets).max() > MAX_LINE and pc.max(pc.utf8_length(lines)).as_py() > MAX_LINE:
        raise InputError(f"has a line of more than {MAX_LINE:,} characters, which is the limit. Shorten it.")
    return lines


def read_body(lines: Any, above: int, layout: Layout, pad: bool, comments: list[int] | None) -> tuple[Ints, list[Any]]:
    """The line on which each row starts, and the columns, of all but the first `above` lines."""
    width, separator = len(layout.first[1]), layout.separator if layout.separator.isascii() else ","
    if width > MAX_COLUMNS:
        raise InputError(f"has {width:,} columns, and the limit is {MAX_COLUMNS:,}. Put a vector in one cell.")
    plain = _plain(lines, layout.separator, width) if separator == layout.separator else np.zeros(len(lines), bool)
    plain[:above] = False
    mended, starts = io.StringIO(), array("i")
    writer, longest = csv.writer(mended, delimiter=separator, lineterminator="\n"), MAX_CELL
    for row in _other_rows(lines, plain, above, layout.separator, comments):
        if comments is not None and len(row[1]) != width and row[1][0].startswith(("#", "%")):
            comments.append(row[0])
            continue
        longest = max(longest, writer.writerow(_fitted(row, layout, pad)))
        starts.append(row[0])
    parts = [_parse(_text_of(lines, plain), separator, width, MAX_CELL, multiline=False)]
    parts.append(_parse(pa.py_buffer(mended.getvalue().encode()), separator, width, 4 * longest, multiline=True))
    table, numbers = pa.concat_tables(parts), np.r_[np.flatnonzero(plain) + 1, starts].astype(np.int32)
    if (numbers[1:] < numbers[:-1]).any():
        order = np.argsort(numbers, kind="stable")
        table, numbers = table.take(order), numbers[order]
    return numbers, table.columns


def _plain(lines: Any, separator: str, width: int) -> Mask:
    """Whether each line is a whole row of `width` cells, and is neither blank nor perhaps a comment."""
    mark = rf"\x{ord(separator):02x}"
    cell = r'(?:[^\pZ\pC"]+|"(?:[^"]|"")*")' if separator == " " else rf'(?:[^{mark}"\n]*|"(?:[^"]|"")*")'
    if width <= _MOST_COUNTED:
        whole = pc.match_substring_regex(lines, rf"^{cell}(?:{mark}{cell}){{{width - 1}}}\n$")
    else:
        cell = cell.replace('[^"]', f'[^"{mark}]')
        whole = pc.match_substring_regex(lines, rf"^{cell}(?:{mark}{cell})*\n$")
        whole = pc.and_(whole, pc.equal(pc.count_substring(lines, separator), width - 1))
    doubtful = pc.match_substring_regex(lines, rf"^(?:[#%\x{{feff}}]|[{mark}{BLANK}]*$)")
    short = pc.less_equal(pc.binary_length(lines), MAX_CELL)
    return np.array(pc.and_not(pc.and_(whole, short), doubtful))


def _other_rows(lines: Any, plain: Mask, above: int, separator: str, comments: list[int] | None) -> Iterator[Row]:
    """The rows that start on lines that are not `plain`. The lines that they run on into cease to be."""
    offsets, content = memoryview(lines.buffers()[1]).cast("B").cast("q"), memoryview(lines.buffers()[2])

    def line(at: int) -> str:
        return str(content[offsets[at] : offsets[at + 1]], "utf-8")

    after, count = above, len(lines)
    for at in np.flatnonzero(~plain).data:
        if at < after or not (text := line(at)).strip(separator + BLANK):
            continue
        if comments is not None and is_comment(text):
            comments.append(at + 1)
            continue
        cells, taken = split_line(text, map(line, range(at + 1, count)), separator, at + 1)
        if taken > 1:
            plain[at : (after := at + taken)] = False
        if (taken > 1 or len(text) > MAX_CELL) and max(map(len, cells)) > MAX_CELL:
            raise InputError(f"line {at + 1:,}, has a cell of more than {MAX_CELL:,} characters.")
        yield at + 1, cells


def _fitted(row: Row, layout: Layout, pad: bool) -> list[str]:
    """A row as wide as the table, if only empty cells make the difference."""
    (number, cells), (first, model) = row, layout.first
    if len(cells) == len(model):
        return cells
    spare = cells[len(model) :] or ([] if pad else model[len(cells) :])
    if any(cell.strip() for cell in spare):
        raise InputError(
            f"line {number:,}, has {len(cells):,} cell(s), but line {first:,} has {len(model):,}: {some(cells)}. Give "
            "every row as many, put quotes around a cell that holds the separator, and remove any notes."
        )
    return (cells + [""] * len(model))[: len(model)]


def _text_of(lines: Any, wanted: Mask) -> Any:
    """Some lines as one buffer, which is no copy if they are consecutive."""
    first, count = int(wanted.argmax()), int(wanted.sum())
    lines = lines[first : first + count] if wanted[first : first + count].all() else lines.filter(pa.array(wanted))
    offsets = np.frombuffer(lines.buffers()[1], np.int64)[lines.offset :]
    return lines.buffers()[2][offsets[0] : offsets[count]]


def _parse(text: Any, separator: str, width: int, longest: int, *, multiline: bool) -> Any:
    schema = pa.schema([(str(number), pa.large_string()) for number in range(width)])
    if not len(text):
        return schema.empty_table()
    return pyarrow.csv.read_csv(
        text,
        pyarrow.csv.ReadOptions(column_names=schema.names, block_size=max(2 * longest, 1000 * width)),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=multiline),
        pyarrow.csv.ConvertOptions(column_types=schema, check_utf8=False),
    )
