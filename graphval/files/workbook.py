"""The sheets of an Excel workbook, with each cell as the text that a person would have typed."""

import datetime
import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import openpyxl

from graphval.base.errors import InputError
from graphval.base.memory import require_memory
from graphval.files.layout import Row
from graphval.files.opening import check_expansion, read_bytes

MAX_CELLS = 50_000_000  # empty ones included
_MEMORY_PER_BYTE = 4
# Excel stores each formula's result beside it, and the libraries that write workbooks do not.
_NO_RESULT = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[Row] = field(default_factory=list)  # those that hold anything, without their last empty cells
    fractions: set[int] = field(default_factory=set)  # the columns with numbers that are written here with a point


def read_sheets(path: Path) -> list[Sheet]:
    """The visible sheets that hold anything, in their order."""
    content = read_bytes(path)
    try:
        _check_archive(path, content)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = [_read_sheet(path, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except InputError:
        raise
    except Exception as error:  # openpyxl meets a malformed file with errors of any type
        raise InputError(
            f"Cannot read {path} as an Excel workbook: {str(error).rstrip('.')}. Save it again as .xlsx with no "
            "password, or as CSV UTF-8."
        ) from error
    return [sheet for sheet in sheets if sheet.rows]


def _check_archive(path: Path, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_expansion(path, len(content), size)
        require_memory(size * _MEMORY_PER_BYTE, f"Reading {path}", "Save it as CSV UTF-8.")
        for xml in (archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels"))):
            if b"<!ENTITY" in xml.replace(b"\0", b""):
                raise ValueError("it declares XML entities, which could expand without limit")
            if formula := _NO_RESULT.search(xml):
                raise InputError(
                    f"{path}: the formula in cell {formula[1].decode()} has never been worked out. Open the workbook "
                    "in a spreadsheet and save it, or write values in place of formulas."
                )


def _read_sheet(path: Path, source: Any) -> Sheet:
    source.reset_dimensions()  # some programs state a wrong size
    sheet, width = Sheet(source.title), 0
    for number, cells in enumerate(source.iter_rows(), start=1):
        texts = [_as_text(cell) for cell in cells]
        while texts and not texts[-1].strip():
            texts.pop()
        if texts:
            sheet.rows.append((number, texts))
            sheet.fractions.update(at for at, cell in enumerate(cells) if isinstance(cell.value, float))
        width = max(width, len(cells))
        if number * max(width, 1) > MAX_CELLS:
            raise InputError(f"{path} has a sheet of over {MAX_CELLS:,} cells, which is the limit. Save it as CSV.")
    return sheet


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:  # past that, Excel has lost digits
        value = int(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):  # a code that is shown as 02134
        return str(value).zfill(len(cell.number_format))
    return str(value)
