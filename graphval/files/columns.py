"""The type of each column: worked out from text, or checked against what Neo4j can store."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, some
from graphval.base.progress import log
from graphval.files.layout import folded
from graphval.files.lists import WORDS, as_list
from graphval.files.numbers import (
    INTEGER,
    all_match,
    any_match,
    matches,
    plain_numbers,
    possible_marks,
    to_integers,
    to_numbers,
    written_with,
)
from graphval.files.tables import Cells
from graphval.files.values import storable, trimmed, type_of, with_gaps, without

TYPES = ("text", "integer", "number", "boolean", "tokens", "vector")

GAP = r"(?i:na|n/a|nan|null|\(null\)|none|\\N|\?|-|#N/A|#[A-Z/0]+[!?])"
_BOOLEAN = r"(?i:true|false)"
_WITH_UNIT = r"[-+]?[$€£¥] ?[0-9][0-9.,]*|[-+]?[0-9][0-9.,]*(?:[ \xa0]?[%$€£¥]|[ \xa0]\pL{1,4})"
_LOCAL_DATE = r"(?:[0-9]{1,2}[-/. ](?:[0-9]{1,2}|\pL{3})[-/. ][0-9]{4}|[0-9]{4}/[0-9]{1,2}/[0-9]{1,2})(?: .*)?"


def typed_columns(cells: Cells, columns: Mapping[str, Any], declared: Mapping[str, str], decimal: str | None) -> Any:
    """The properties in `columns`, by name, each of its `declared` type or else of the one that its cells have."""
    readers = {name: _Column(cells, name) for name in columns}
    texts = {
        name: trimmed(column)
        for name, column in columns.items()
        if cells.separator is not None or (name in cells.untyped and pa.types.is_string(column.type))
    }
    if decimal is None:  # a column such as 0.25 or 12,5 settles what 1.234 means in the others
        sure = [possible_marks(text[:10_000]) for name, text in texts.items() if declared.get(name) != "text"]
        evidence = set().union(*(marks for marks in sure if len(marks) == 1))
        decimal = evidence.pop() if len(evidence) == 1 else None
    marks = {name: "." if folded(name) in cells.pointed else decimal for name in texts}
    return {
        name: reader.from_text(texts[name].cast(pa.large_string()), declared.get(name), marks[name])
        if name in texts
        else reader.from_values(columns[name], declared.get(name))
        for name, reader in readers.items()
    }


@dataclass(frozen=True)
class _Column:
    cells: Cells
    name: str

    def from_text(self, text: Any, declared: str | None, decimal: str | None) -> Any:
        if declared == "text" or text.null_count == len(text):
            return text
        if declared in ("tokens", "vector", WORDS):
            return self._list(text, declared)
        if not declared and all_match(text, '(?s:".*")|null') and not all_match(text, "null"):
            what = "is read as Neo4j Browser exports it: without its quote marks, and with `null` as empty"
            self._warn(text.is_valid(), f"{what}. To keep them, {self._as('text')}.")
            return with_gaps(pc.utf8_slice_codeunits(without(text, pc.equal(text, "null")), 1, -1))
        if all_match(text, "(?s:'.*')"):
            self._warn(text.is_valid(), "is read without the single quotes around its values.")
            text = with_gaps(pc.utf8_slice_codeunits(text, 1, -1))
        if not declared and (plain := plain_numbers(text, point=decimal == ".")) is not None:
            return plain
        gaps = matches(text, GAP)
        rest = without(text, gaps)
        values = self._scalars(rest, declared, decimal) if rest.null_count < len(rest) or declared else None
        if values is None:
            values = as_list(rest)
        if values is None:
            self._warn_of_text(text)
            return text
        if count := pc.sum(gaps).as_py():
            words = some(pc.unique(text.filter(gaps)).to_pylist())
            self._warn(gaps, f"holds {words} in {count:,} cell(s), read as empty. To keep them, {self._as('text')}.")
        return values

    def from_values(self, column: Any, declared: str | None) -> Any:
        try:
            column = storable(column)
            if declared not in (None, type_of(column)):
                return self.from_text(column.cast(pa.large_string()), declared, ".")
        except (pa.ArrowException, TypeError) as error:
            raise InputError(
                f"{self.cells.origin}: `{self.name}` is of type {column.type}, which cannot be stored ({error}). "
                "Convert it, or leave it out."
            ) from error
        lists = as_list(column) if declared is None and type_of(column) == "text" else None
        return column if lists is None else lists

    def _scalars(self, text: Any, declared: str | None, decimal: str | None) -> Any:
        if declared == "boolean":
            self._require(text, f"{_BOOLEAN}|0|1", "true or false")
        if declared == "boolean" or (not declared and all_match(text, _BOOLEAN)):
            return text.cast(pa.bool_())
        if declared:
            text = pc.replace_substring_regex(text, r"^(?:\+|(-))?0*([0-9])", r"\1\2")
        integers = to_integers(text)
        if declared == "integer" and integers is None:
            self._require(text, "0|-?[1-9][0-9]{0,17}", "a 64-bit integer")
        if declared != "number" and all_match(text, f"{INTEGER}|[0-9]+[eE][0-9]+"):
            return integers  # None for codes, such as 12e4 or one too long for 64 bits
        marks = possible_marks(text)
        if declared and not marks:
            self._require(text, written_with(decimal or "."), "a number")
        if not marks:
            return None
        numbers = to_numbers(text, marks.pop() if len(marks) == 1 else decimal or self._only_reading(text))
        if not declared and not decimal and pa.types.is_integer(numbers.type):
            self._require(text, "[^ ]*", f"one number or a list: give --decimal, or {self._as('tokens')}", "may be")
        return numbers.cast(pa.float64(), safe=False) if declared else numbers

    def _only_reading(self, text: Any) -> str:
        """The decimal mark of a column that reads as numbers under both, if there is no doubt."""
        doubtful = "[^.,]*" if self.cells.separator == ";" else "[^,]*"
        self._require(text, doubtful, "a fraction or thousands: give --decimal . or --decimal ,", "may be")
        return "."

    def _list(self, text: Any, declared: str) -> Any:
        lists = as_list(text, declared)
        if declared == WORDS and not any_match(text, ";") and any_match(text, r"\|"):
            self._warn(text.is_valid(), f"is split only at `;`. To split it at `|`, {self._as('tokens')}.")
        if lists is None:
            raise InputError(f"{self.cells.origin}: `{self.name}` does not hold equally long lists of numbers.")
        return lists

    def _require(self, text: Any, pattern: str, what: str, verb: str = "is not") -> None:
        if (row := pc.index(matches(text, pattern), False).as_py()) >= 0:
            raise InputError(f"{self.cells.place(row)}: {some([text[row]])} in `{self.name}` {verb} {what}.")

    def _warn_of_text(self, text: Any) -> None:
        """Say why a column that a person would read as numbers or dates is stored as text."""
        numeric = matches(text, f"{written_with('.')}|{written_with(',')}|[0-9]+")
        if 0.5 <= pc.mean(numeric).as_py() < 1:
            odd = pc.invert(numeric)
            self._warn(odd, f"is mostly numbers, but is stored as text because of {some(text.filter(odd)[:3])}.")
        elif all_match(text, _WITH_UNIT):
            self._warn(text.is_valid(), "has a unit beside its numbers, so is stored as text. Remove the unit.")
        elif all_match(text, _LOCAL_DATE):
            self._warn(text.is_valid(), "is stored as text. To use it as a time, write dates as 2024-03-31.")

    def _warn(self, where: Any, what: str) -> None:
        log.warning("Warning: %s: `%s` %s", self.cells.place(pc.index(where, True).as_py()), self.name, what)

    def _as(self, kind: str) -> str:
        return f"give --column-type {self.name}={kind}"
