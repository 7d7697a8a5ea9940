"""The errors that users are meant to read, each with the exit code that the command line gives it."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real

from graphval.base.spelling import for_reader

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class GraphvalError(Exception):
    """Base of graphval's errors. The message names the cause and the fix."""

    exit_code = 1

    def __str__(self) -> str:
        return for_reader(super().__str__())


class InputError(GraphvalError, ValueError):
    """A bad option, task or data. Nothing was written."""

    exit_code = 2


class KeywordError(InputError, TypeError):
    """A public function was given a keyword argument that it does not have."""


class DatabaseError(GraphvalError):
    """The database is unreachable or refused us, or another run holds the task."""

    exit_code = 5


class UnreadableAuditError(GraphvalError):
    """A task has an audit that cannot be read, so nothing can be guaranteed."""

    exit_code = 4


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence, with a leading space, that offers the nearest known name or else lists some."""
    by_folded = {str(candidate).casefold(): candidate for candidate in known}
    near = get_close_matches(str(name).casefold(), by_folded, n=1)
    if near:
        return f" Did you mean `{by_folded[near[0]]}`?"
    return f" Known: {some(sorted(map(str, by_folded.values())), 12)}." if by_folded else ""


def some(values: Iterable[object], most: int = 5) -> str:
    """The first few values, for a message."""
    listed = list(values)
    shown = ", ".join(f"`{str(value)[:80]}`" for value in listed[:most])
    return shown + (f" and {len(listed) - most:,} more" if len(listed) > most else "")


def require_choice(option: str, value: object, choices: Iterable[object]) -> None:
    """Refuse a value of `option` that is not one of `choices`."""
    allowed = list(choices)
    if value not in allowed:
        raise InputError(f"{option} cannot be `{value}`. Use one of {some(allowed, 30)}.")


def require_between(option: str, value: object, low: float, high: float, closed: bool = False) -> None:
    """Refuse a value of `option` that is not a number between `low` and `high`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else float("nan")
    if not (low <= number <= high if closed else low < number < high):
        hint = f", such as {number / 100:g} for {number:g}%" if high == 1 and 1 < number < 100 else ""
        raise InputError(f"{option} is {value}. Give a number between {low:g} and {high:g}{hint}.")


def require_count(option: str, value: object, least: int) -> int:
    """`value` of `option`, if it is a whole number of at least `least`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{option} is {value}. Give a whole number of at least {least}.")
    return int(value)


def printable(text: str) -> str:
    """`text` with line breaks, escape codes and direction marks spelled out, so that a name cannot forge a line."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def describe(error: Exception) -> str:
    if isinstance(error, GraphvalError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error}. Set GRAPHVAL_DEBUG=1 to see where."


def exit_code(error: Exception) -> int:
    return error.exit_code if isinstance(error, GraphvalError) else 1
