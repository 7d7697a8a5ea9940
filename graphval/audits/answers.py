"""Matching what auditors wrote to the nodes that they were asked about, without guessing."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, suggest
from graphval.files.tables import read_table
from graphval.files.writing import unprotect
from graphval.network.classes import UNKNOWN, Classes, as_text, like, plain
from graphval.network.task import as_tuple


def read_answers(
    answers: "Mapping[Any, Any] | pd.Series | pd.DataFrame", asked: Array, classes: Classes, added: Any
) -> tuple[Classes, Ints]:
    """`classes` with the `added` ones after them, and each asked node's answer as a position in that list."""
    if isinstance(answers, pd.DataFrame):
        if not {"key", "answer"} <= set(answers.columns):
            raise InputError("The answers need the columns `key` and `answer`, as the audit's sheet has them.")
        answers = pd.Series(answers["answer"].to_numpy(object), index=answers["key"].to_numpy(object))
    classes = tuple(dict.fromkeys((*classes, *like(as_tuple(added), classes))))
    keys, names = _Matcher(asked.tolist()), _Matcher(classes, fold_case=True)
    codes = np.full(len(asked), UNKNOWN, dtype=np.int32)
    for key, answer in answers.items():
        if answer is None or answer is pd.NA or answer != answer or not str(answer).strip():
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
        if codes[node] not in (UNKNOWN, code):
            raise InputError(f"`{key}` has two different answers. Keep one.")
        codes[node] = code
    return classes, codes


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


def read_sheet(path: Path, known: Collection[str], encoding: str | None = None) -> "pd.Series":
    """Answers by key, as text. A `known` key or class is never mistaken for a protected formula."""
    table = read_table(path, ("key", "answer"), encoding=encoding, trim=False)

    def as_written(cell: str) -> str:
        return cell if cell in known and unprotect(cell) not in known else unprotect(cell)

    return pd.Series(
        table["answer"].map(as_written).to_numpy(object), index=table["key"].map(as_written).to_numpy(object)
    )
