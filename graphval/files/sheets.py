"""Writing a sheet for people to fill in, so that Excel neither damages it nor lets them mistype an answer."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.base.errors import InputError
from graphval.files.keeping import require_replaceable
from graphval.files.opening import format_of
from graphval.files.writing import check_writable, draft_of, write_table

_MOST_ROWS = 1_048_575  # that Excel holds under a header
_LONGEST_CELL = 32_767
_EXACT_BELOW = 1e15  # Excel keeps 15 digits of a number
_TEXT = "@"


def check_sheet(path: Path) -> None:
    """Refuse now what `write_sheet_file` would refuse after the work."""
    if format_of(path) != ".xlsx":
        check_writable(path)
        return
    with draft_of(path):
        require_replaceable(path)


def write_sheet_file(frame: "pd.DataFrame", choices: Sequence[str], path: Path) -> None:
    """Write `frame` as a workbook whose column `answer` offers `choices`, or as a table that Excel reads as UTF-8."""
    if format_of(path) != ".xlsx":
        plain = all(str(cell).isascii() for name in frame for cell in (name, *frame[name]))
        write_table(frame, path, encoding="utf-8" if plain else "utf-8-sig")
        return
    if len(frame) > _MOST_ROWS:
        raise InputError(f"{len(frame):,} rows are more than Excel's {_MOST_ROWS:,}. End the sheet's name in .csv.")
    with draft_of(path) as draft:
        require_replaceable(path)
        _workbook(frame, choices).save(draft)


def _workbook(frame: "pd.DataFrame", choices: Sequence[str]) -> Any:
    from openpyxl import Workbook  # which is slow to import
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, listed = book.worksheets[0], book.create_sheet("classes")
    sheet.title, sheet.freeze_panes, listed.sheet_state = "answers", "A2", "hidden"
    for column, name in enumerate(frame, start=1):
        values = [name, *frame[name].tolist()]
        for row, value in enumerate(values, start=1):
            _fill(sheet.cell(row, column), value)
        sheet.cell(1, column).font = Font(bold=True)
        widest = max(len(str(value)) for value in values[:200])
        sheet.column_dimensions[get_column_letter(column)].width = min(max(widest + 3, 14), 45)
    for row, choice in enumerate(choices, start=1):
        _fill(listed.cell(row, 1), choice)
    # A warning and not a refusal, since an answer may be a class that nobody has seen yet.
    menu = DataValidation(
        type="list", formula1=f"classes!$A$1:$A${len(choices)}", errorStyle="warning", showErrorMessage=True
    )
    letter = get_column_letter(list(frame).index("answer") + 1)
    menu.add(f"{letter}2:{letter}{max(len(frame), 1) + 1}")
    sheet.add_data_validation(menu)
    return book


def _fill(cell: Any, value: Any) -> None:
    """A number that Excel holds exactly stays one. All else is text, never a formula, and so is what is typed there."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if type(value) in (int, float) and math.isfinite(value) and abs(value) < _EXACT_BELOW:
        cell.value = value
        return
    cell.number_format = _TEXT
    if text := "" if value is None else ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value))[:_LONGEST_CELL]:
        cell.value = text
        cell.data_type = "s"
