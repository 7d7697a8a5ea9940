"""What auditors wrote: read from a sheet or a table, and matched to the nodes asked about without guessing."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from graphval.base.arrays import Array
from graphval.base.errors import InputError, suggest
from graphval.files.tables import read_table
from graphval.files.writing import unprotect
from graphval.network.classes import Class, Classes, as_text, plain

Given: TypeAlias = "str | Path | Mapping[Any, Any] | pd.Series | pd.DataFrame"

_WHO = ("by", "answered_by", "answered by", "who", "auditor", "reviewer")


class Answer(NamedTuple):
    """One line of an audit's log, which only ever grows."""

    key: str | int
    answer: Class
    at: str
    by: str | None = None
    source: str | None = None  # the sheet or the property
    corrects: Class | None = None  # the answer that stood before


def read_answers(
    given: Given, asked: Array, classes: Classes, encoding: str | None = None
) -> dict[str | int, tuple[Class, str | None]]:
    """Each answer that is filled in, with who gave it if that is said, by key."""
    wanted = asked.tolist()
    shown = written_keys(asked).tolist() if isinstance(given, str | Path) else wanted
    keys, names = _Matcher(shown), _Matcher(classes, fold_case=True)
    found: dict[str | int, tuple[Class, str | None]] = {}
    for key, answer, who in _rows(given, set(map(str, (*wanted, *classes))), encoding):
        if _is_blank(answer):
            continue
        if (node := keys.find(key)) is None:
            raise InputError(
                f"There is an answer for `{key}`, which this audit did not ask about. Check that the sheet is this "
                "audit's, and that a spreadsheet has not rewritten the keys (import that column as text)."
            )
        if (code := names.find(answer)) is None:
            raise InputError(
                f"The answer for `{key}` is `{answer}`, which is not a class.{suggest(answer, map(as_text, classes))} "
                "Correct it, leave it empty, or add a new class with --class."
            )
        row = classes[code], None if _is_blank(who) else str(who).strip()
        if found.setdefault(wanted[node], row)[0] != row[0]:
            raise InputError(f"`{key}` has two different answers. Keep one.")
    return found


def written_keys(keys: Array) -> Array:
    """The keys as a sheet shows them. Text that a whole-number key also spells is quoted, to tell the two apart."""
    if keys.dtype != object or not (numbers := {str(key) for key in keys if not isinstance(key, str)}):
        return keys
    return np.array([f'"{key}"' if key in numbers else key for key in keys], dtype=object)


def _rows(given: Given, known: Collection[str], encoding: str | None) -> Iterator[tuple[Any, Any, Any]]:
    if isinstance(given, str | Path):
        table = read_table(Path(given), ("key", "answer"), encoding=encoding, trim=False)
        # A known key or class is never mistaken for a protected formula.
        given = table.map(lambda cell: cell if cell in known and unprotect(cell) not in known else unprotect(cell))
    if not isinstance(given, pd.DataFrame):
        return ((key, answer, None) for key, answer in given.items())
    if not {"key", "answer"} <= set(given.columns):
        raise InputError("The answers need the columns `key` and `answer`, as the audit's sheet has them.")
    who = [given[name] for name in given.columns if str(name).strip().casefold() in _WHO] or [[None] * len(given)]
    return zip(given["key"].tolist(), given["answer"].tolist(), who[0], strict=True)


def _is_blank(cell: Any) -> bool:
    return cell is None or cell is pd.NA or cell != cell or not str(cell).strip()


class _Matcher:
    """Finds a value by its text or, where only one fits, by what a spreadsheet or a typist makes of it."""

    def __init__(self, values: Iterable[object], fold_case: bool = False) -> None:
        self._fold_case = fold_case
        self._found: list[dict[object, int | None]] = [{}, {}, {}]
        for position, value in enumerate(values):
            for found, form in zip(self._found, self._forms(value), strict=True):
                found[form] = None if form in found else position

    def find(self, value: object) -> int | None:
        for found, form in zip(self._found, self._forms(value), strict=True):
            if form in found:
                return found[form]
        return None

    def _forms(self, value: object) -> tuple[object, str, str]:
        value = plain(value)
        loose = re.sub(r"^0*(\d+)(\.0+)?$", r"\1", as_text(value).strip())  # 007 and 7.0 are both 7
        return (type(value), value), as_text(value), loose.casefold() if self._fold_case else loose
