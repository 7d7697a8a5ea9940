"""Rows of delimited text, and where the table is among them: its separator and its header."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain, islice

from graphval.base.errors import InputError

MAX_CELL = 1_000_000  # characters
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
BLANK = ' \t\n"\xa0\x1a'  # with the separator, all that an empty row holds

Row = tuple[int, list[str]]  # the line on which it starts, and its cells
IsHeader = Callable[[list[str]], bool]

# `#python,#java` is a link between hashtags, so a comment's mark is followed by a space or another mark.
_COMMENT = re.compile(r"[#%](?: |[#%]|$)")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str
    first: Row  # the header, or else the first row that is as wide as most
    has_header: bool


def folded(name: str) -> str:
    """A column's name in the form in which names are compared."""
    return name.strip().casefold()


def is_comment(line: str) -> bool:
    return line[0] in "#%" and bool(_COMMENT.match(line))


def split_line(line: str, following: Iterable[str], separator: str, number: int) -> tuple[list[str], int]:
    """The cells of the row that starts with `line`, and how many lines it takes."""
    if '"' not in line:
        return line.split() if separator == " " else line.rstrip("\n").split(separator), 1
    text = chain([line.lstrip() if separator == " " else line], following)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        if '\\"' in line:
            raise InputError(f'line {number:,}, has a backslash before a quote. In a cell, write \\" as "".') from error
        raise InputError(
            f"line {number:,}, has a quote that is not closed where its cell ends, or a cell of more than "
            f"{MAX_CELL:,} characters. Put the whole cell in quotes, and double each quote inside it."
        ) from error


def find_layout(lines: list[str], is_header: IsHeader, comments: bool) -> Layout | None:
    """The layout of a file that opens with `lines`, or None if they hold nothing."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    samples = {
        separator: _sample(lines, separator, comments)[bool(hint) :]
        for separator in ([hint[1]] if hint else SEPARATORS)
    }
    ranked = sorted(samples, key=lambda separator: -_fit(samples[separator], separator))
    for separator in ranked:
        rows = samples[separator]
        if separator == " " and separator != ranked[0]:
            continue  # any title has words between spaces
        at = find_header(rows, is_header)
        if at is not None and (separator != " " or len(rows[at][1]) > 1):
            return Layout(separator, rows[at], has_header=True)
    rows = samples[ranked[0]]
    width = _usual_width(rows, len)
    return next((Layout(ranked[0], row, has_header=False) for row in rows if len(row[1]) == width), None)


def find_header(rows: list[Row], is_header: IsHeader) -> int | None:
    """The position of the header among the first `rows` of a table, if it has one."""
    found = [position for position, (_, cells) in enumerate(rows) if is_header(cells)]
    # A detail of an export, such as `Id,4711`, is narrower than the table below it.
    wide = (position for position in found if len(rows[position][1]) >= _usual_width(rows[position:], _filled))
    return next(wide, found[0]) if found else None


def _sample(lines: list[str], separator: str, comments: bool) -> list[Row]:
    rows, at = [], 0
    while at < len(lines):
        taken = 1
        if lines[at].strip(separator + BLANK) and not (comments and is_comment(lines[at])):
            try:
                cells, taken = split_line(lines[at], islice(lines, at + 1, None), separator, at + 1)
            except InputError:  # the wrong separator, a title with quotes, or a cell that the sample cuts short
                cells = [""]
            rows.append((at + 1, cells))
        at += taken
    return rows


def _fit(rows: list[Row], separator: str) -> float:
    """The share of rows that `separator` cuts into the same number of cells. Spaces are the last resort."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    share = max(widths.values(), default=0) / max(len(rows), 1)
    return share * 0.49 if separator == " " else share


def _usual_width(rows: list[Row], measure: Callable[[list[str]], int]) -> int:
    widths = Counter(measure(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _filled(cells: list[str]) -> int:
    return max((position + 1 for position, cell in enumerate(cells) if cell.strip()), default=0)
