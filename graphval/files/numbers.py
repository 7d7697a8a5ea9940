"""Numbers in text, written with a decimal point or a decimal comma, and perhaps with their thousands apart."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# A leading zero or a lone plus makes a code, such as a postcode or a telephone number, and not a quantity.
INTEGER = r"(?:0|-?[1-9][0-9]*)"
_POWER = "[eE][-+]?[0-9]+"
PLAIN = rf"(?:{INTEGER}|[-+]?(?:(?:0|[1-9][0-9]*)?\.[0-9]+|[0-9]\.)(?:{_POWER})?|-0|{INTEGER}{_POWER})"
_SPACES = " \xa0\u202f'\u2019"


def matches(text: Any, pattern: str) -> Any:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def all_match(text: Any, pattern: str) -> bool:
    """Whether every cell that is not empty matches. Most columns that do not are known by their first cells."""
    return all(pc.all(matches(part, pattern), min_count=0).as_py() for part in (text[:100], text))


def any_match(text: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def plain_numbers(text: Any, *, point: bool) -> Any:
    """The commonest columns in one pass: integers, or if the decimal mark is a `point`, fractions. Else None."""
    if (integers := to_integers(text)) is not None:
        return integers
    fractions = point and any_match(text[:100], r"\.") and all_match(text, PLAIN)
    return text.cast(pa.float64()) if fractions else None


def written_with(mark: str) -> str:
    """The pattern of a number whose decimal mark is `mark`."""
    other = "," if mark == "." else "."
    grouped = rf"-?[1-9][0-9]{{0,2}}(?:[{other}{_SPACES}][0-9]{{3}})+(?:[{mark}][0-9]+)?"
    return "|".join([PLAIN.replace(r"\.", f"[{mark}]"), grouped, r"(?i:[-+]?inf(?:inity)?)"])


def possible_marks(text: Any) -> set[str]:
    """The decimal marks under which every cell is a number."""
    return {mark for mark in ".," if all_match(text, written_with(mark))}


def to_integers(text: Any) -> Any:
    """`text` as 64-bit integers if that loses nothing of how it was typed, and otherwise None."""
    try:
        return text.cast(pa.int64()) if all_match(text, INTEGER) else None
    except pa.ArrowInvalid:
        return None


def to_numbers(text: Any, mark: str) -> Any:
    other, bare = "," if mark == "." else ".", text
    if mark == "," or not all_match(text, PLAIN):
        bare = pc.replace_substring(pc.replace_substring_regex(text, f"[{other}{_SPACES}]", ""), mark, ".")
    integers = to_integers(bare)
    return bare.cast(pa.float64()) if integers is None else integers
