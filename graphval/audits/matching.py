"""What people wrote, matched to an audit's rows and classes without guessing. A bad row is named and passed over."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from graphval.audits.answers import RowAnswer, RowKey
from graphval.audits.rows import DRAWN, Rows, audit_tag, row_id
from graphval.base.arrays import Array
from graphval.base.errors import InputError, some, suggest
from graphval.base.notices import Notice
from graphval.files.opening import WORKBOOKS, format_of
from graphval.files.tables import read_table
from graphval.files.writing import unprotect
from graphval.network.classes import Class, Classes, as_text, plain

Given: TypeAlias = "str | Path | Mapping[Any, Any] | pd.Series | pd.DataFrame"

_WHO = ("by", "answered_by", "answered by", "who", "auditor", "reviewer", "investigator", "analyst", "checked by")
_NOTE = ("note", "notes", "comment", "comments", "remark", "remarks")
_UNSURE = re.compile(r"\?+|can(['\u2019]?t|not) tell", re.IGNORECASE)
_MOST_NAMED = 10


class PropertyValues(dict[object, object]):
    """Answers read from a property. They may be old, so they never answer a second look."""


class Entry(NamedTuple):
    row: int  # its position among the audit's rows
    answer: Class | None  # None for "can't tell"
    by: str | None
    note: str | None


class _Cells(NamedTuple):
    key: Any
    answer: Any
    row_id: Any = None
    by: Any = None
    note: Any = None


@dataclass
class Matched:
    entries: list[Entry] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)  # rows that someone should mend
    not_asked: list[Any] = field(default_factory=list)  # the keys of rows that the audit does not have
    gone_back: bool = False  # whether this very audit once issued some of those
    ignored: list[str] = field(default_factory=list)  # columns

    def notices(self) -> list[Notice]:
        said = [Notice("bad_row", text) for text in self.mistakes[:_MOST_NAMED]]
        if len(self.mistakes) > _MOST_NAMED:
            said.append(Notice("bad_row", f"{len(self.mistakes) - _MOST_NAMED:,} more rows were passed over likewise."))
        if self.gone_back:
            text = (
                f"This audit once asked about {some(self.not_asked)}, but has no such row now. So the database has "
                "gone back, as after a restore from a backup. Every other answer was taken. Keep the sheet."
            )
            said.append(Notice("database_went_back", text))
        elif self.not_asked:
            text = (
                f"There are answers for {some(self.not_asked)}, which this audit did not ask about. The sheet may be "
                "another audit's, a spreadsheet may have rewritten the keys, or the database may have gone back, as "
                "after a restore from a backup."
            )
            said.append(Notice("not_asked", text))
        if self.ignored:
            text = f"The column(s) {some(self.ignored)} were ignored. Call one `by` for who answered, or `note`."
            said.append(Notice("ignored_columns", text))
        return said


@dataclass(frozen=True, kw_only=True)
class Matcher:
    audit_id: str
    rows: Rows
    said: Mapping[RowKey, RowAnswer]
    classes: Classes
    unknown: Collection[str]  # the task's values that mean no class
    shown: Collection[str]  # columns that graphval put on the sheet for people to read
    changed: bool  # whether the answers report changes, and so go to the latest row that has an answer

    def match(self, given: Given, encoding: str | None) -> Matched:
        matched, found = Matched(), dict[int, Entry]()
        cells = [each for each in self._cells(given, encoding, matched) if not _is_blank(each.answer)]
        in_file = isinstance(given, str | Path)
        asked = self.rows.keys[self.rows.turns == 0]
        keys = _Values(written_keys(asked).tolist() if in_file else asked.tolist())
        classes, nodes = _Values(self.classes, fold_case=True), asked.tolist()
        if isinstance(given, str | Path) and format_of(Path(given)) not in (*WORKBOOKS, ".parquet"):
            keys.doubt_unless_among(each.key for each in cells)
            classes.doubt_unless_among(each.answer for each in cells)
        contradicted = set()
        for each in cells:
            try:
                if not _is_blank(each.row_id):
                    row = self._by_id.get(str(each.row_id).strip().lower())
                else:
                    row = None if (node := keys.find(each.key)) is None else self._row_for(nodes[node], given)
                if row is None:
                    matched.not_asked.append(each.key)
                    matched.gone_back |= self._issued(each, given)
                    continue
                if self.changed:
                    row = self._row_for(self.rows.listed[row][0], given)
                entry = Entry(row, self._class_of(each, classes), _text(each.by), _text(each.note))
            except InputError as error:
                matched.mistakes.append(error.args[0])
                continue
            if found.setdefault(row, entry).answer != entry.answer and row not in contradicted:
                contradicted.add(row)
                matched.mistakes.append(f"`{each.key}` has two different answers, so neither was taken. Keep one.")
        matched.entries = [entry for row, entry in found.items() if row not in contradicted]
        return matched

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {row_id(self.audit_id, row): position for position, row in enumerate(self.rows.listed)}

    def _row_for(self, key: Any, given: Given) -> int:
        """Which of a node's rows an answer is for, where it has no id. An old sheet must not answer a new row."""
        own = self.rows.of_node[key]
        answered = [row for row in own if self.rows.listed[row] in self.said]
        if self.changed and answered:
            return answered[-1]
        if isinstance(given, str | Path):
            return own[0]
        if isinstance(given, PropertyValues):
            return [row for row in own if self.rows.kinds[row] == DRAWN][-1]
        return own[-1]

    def _issued(self, cells: _Cells, given: Given) -> bool:
        if not _is_blank(cells.row_id):
            return str(cells.row_id).strip().lower().startswith(f"{audit_tag(self.audit_id)}-")
        return isinstance(given, str | Path) and Path(given).name.startswith(f"{self.audit_id}-for-")

    def _class_of(self, cells: _Cells, classes: "_Values") -> Class | None:
        text = as_text(plain(cells.answer)).strip()
        if text in self.unknown:
            return None
        if (code := classes.find(cells.answer)) is not None:
            return self.classes[code]
        if _UNSURE.fullmatch(text) or text.casefold() in map(str.casefold, self.unknown):
            return None
        raise InputError(
            f"The answer for `{cells.key}` is `{cells.answer}`, which is not a class."
            f"{suggest(cells.answer, map(as_text, self.classes))} Correct it, write ? if you can't tell, or add a "
            "new class with --class."
        )

    def _cells(self, given: Given, encoding: str | None, matched: Matched) -> Iterator[_Cells]:
        if isinstance(given, str | Path):
            known = set(map(str, (*self.rows.of_node, *self.classes)))
            table = read_table(Path(given), ("key", "answer"), encoding=encoding, trim=False)
            # A known key or class is never mistaken for a protected formula.
            given = table.map(lambda cell: cell if cell in known and unprotect(cell) not in known else unprotect(cell))
        if not isinstance(given, pd.DataFrame):
            return (_Cells(key, answer) for key, answer in given.items())
        if not {"key", "answer"} <= set(given.columns):
            raise InputError("The answers need the columns `key` and `answer`, as the audit's sheet has them.")
        filled = [name for name in given.columns if name not in self.shown and not given[name].map(_is_blank).all()]
        used: list[Any] = ["key", "answer"]
        for names in (("row_id",), _WHO, _NOTE):
            used.append(next((name for name in filled if str(name).strip().casefold() in names), None))
        matched.ignored = [str(name) for name in filled if name not in used]
        columns = ([None] * len(given) if name is None else given[name].tolist() for name in used)
        return map(_Cells._make, zip(*columns, strict=True))


def column_for(shown: str) -> str:
    """The heading of a property on a sheet, which must not be taken for one of the sheet's own columns."""
    taken = shown.strip().casefold() in ("key", "answer", "row_id", *_WHO, *_NOTE)
    return f"node's {shown}" if taken else shown


def written_keys(keys: Array) -> Array:
    """The keys as a sheet shows them. Text that a whole-number key also spells is quoted, to tell the two apart."""
    if keys.dtype != object or not (numbers := {str(key) for key in keys if not isinstance(key, str)}):
        return keys
    return np.array([f'"{key}"' if key in numbers else key for key in keys], dtype=object)


def _is_blank(cell: Any) -> bool:
    return cell is None or cell is pd.NA or cell != cell or not str(cell).strip()


def _text(cell: Any) -> str | None:
    return None if _is_blank(cell) else str(cell).strip()


def _as_number(text: str) -> str:
    """`text` as a spreadsheet saves it, if it takes it for a number: 007 and 7.0 are 7, and 1.10 is 1.1."""
    number = re.fullmatch(r"0*(\d+)(?:(\.\d*[1-9])0*|\.0+)?", text.strip())
    return number[1] + (number[2] or "") if number else text.strip()


class _Values:
    """Finds a value by its text or, where only one fits, by what a spreadsheet or a typist makes of it."""

    def __init__(self, values: Iterable[object], fold_case: bool = False) -> None:
        self._fold_case, self._texts = fold_case, list[str]()
        self._doubted: dict[str, str] = {}
        self._found: list[dict[object, int | None]] = [{}, {}, {}]
        for position, value in enumerate(values):
            self._texts.append(as_text(value))
            for found, form in zip(self._found, self._forms(value), strict=True):
                found[form] = None if form in found else position

    def doubt_unless_among(self, cells: Iterable[object]) -> None:
        """Where both 007 and 7 exist, a 7 could be either, unless an 007 in the same file shows that zeros survived."""
        rewritten = {text for text in self._texts if _as_number(text) != text.strip()}
        if not rewritten & set(map(str, cells)):
            plain_numbers = set(self._texts)
            self._doubted = {_as_number(text): text for text in rewritten if _as_number(text) in plain_numbers}

    def find(self, value: object) -> int | None:
        if (other := self._doubted.get(text := as_text(plain(value)).strip())) is not None:
            raise InputError(
                f'`{text}` may be what a spreadsheet made of `{other}`. Write it as "{text}" with the quotes, or use '
                "an .xlsx sheet, which keeps text as it is."
            )
        unquoted = [text[1:-1]] if len(text) > 2 and text[0] == text[-1] == '"' else []
        for spelling in (value, *unquoted):
            for found, form in zip(self._found, self._forms(spelling), strict=True):
                if form in found:
                    return found[form]
        return None

    def _forms(self, value: object) -> tuple[object, str, str]:
        value = plain(value)
        loose = _as_number(as_text(value))
        return (type(value), value), as_text(value), loose.casefold() if self._fold_case else loose
