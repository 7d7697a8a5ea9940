"""Warnings that a program can tell apart: each has a code as well as its text."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

UNCODED = "note"  # the code of plain text, such as a warning that an older release stored


class Notice(str):
    """A warning. It is its own text, and its `code`, such as `never_predicted`, stays when the wording changes."""

    code: str

    def __new__(cls, code: str, text: str) -> Self:
        notice = super().__new__(cls, text)
        notice.code = code
        return notice

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


def as_notices(warnings: Iterable[str], code: str = UNCODED) -> list[Notice]:
    """The warnings, with `code` given to those that are plain text."""
    return [each if isinstance(each, Notice) else Notice(code, each) for each in warnings]


def warning_facts(warnings: Iterable[str]) -> dict[str, list[str]]:
    """The two JSON keys: `warnings` holds the texts, and `warning_codes` their codes in the same order."""
    notices = as_notices(warnings)
    return {"warnings": list(notices), "warning_codes": [each.code for each in notices]}


def notices_in(facts: Mapping[str, Any]) -> list[Notice]:
    """The warnings of a JSON object, with their codes again."""
    texts, codes = facts.get("warnings", ()), facts.get("warning_codes", ())
    if len(codes) != len(texts):  # formats 1 and 2 stored no codes
        return as_notices(texts)
    return [Notice(code, text) for code, text in zip(codes, texts, strict=True)]
