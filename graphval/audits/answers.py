"""An audit's log of answers, which only ever grows, and what it says now about each row."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from graphval.base.ids import day_of
from graphval.network.classes import Class

Key: TypeAlias = str | int
RowKey: TypeAlias = tuple[Key, int]  # a node, and which of its rows is meant: 0 for the first


class Answer(NamedTuple):
    """One line of the log."""

    key: Key
    answer: Class | None  # as it was typed. None is "can't tell", which also takes back the answer that stood.
    at: str
    by: str | None = None
    source: str | None = None  # the sheet or the property
    corrects: Class | None = None  # the answer that stood before, if this line says that it was wrong
    turn: int = 0  # which of the node's rows it answers
    changed: bool = False  # the class has changed, and the earlier answer was right at its time
    disputes: bool = False  # another person answered otherwise, and neither counts until someone settles it
    note: str | None = None

    @property
    def identity(self) -> "Answer":
        """The line without what is worked out from the lines before it."""
        return self._replace(corrects=None)


class RowAnswer(NamedTuple):
    """What the log says about one row."""

    answer: Class  # the node's class when the row was answered
    day: float
    by: str | None
    changed_to: Class | None = None  # its class since, if a change was reported
    rival: Class | None = None  # what someone else said instead, while that is unsettled

    @property
    def latest(self) -> Class:
        return self.answer if self.changed_to is None else self.changed_to


def add_lines(
    before: Mapping[RowKey, RowAnswer], lines: Iterable[Answer], meaning: Callable[[Class | None], Class | None]
) -> tuple[dict[RowKey, RowAnswer], list[Answer]]:
    """What each row says after these lines; and the lines, each with the answer that it corrects."""
    rows, logged = dict(before), []
    for line in lines:
        row = line.key, line.turn
        stood, said = rows.get(row), meaning(line.answer)
        after = _after(stood, said, line)
        if after is None:
            rows.pop(row, None)
        else:
            rows[row] = after
        overruled = stood is not None and stood.rival is None and after != stood and not line.changed
        logged.append(line._replace(corrects=stood.latest if stood and overruled else None))
    return rows, logged


def _after(stood: RowAnswer | None, said: Class | None, line: Answer) -> RowAnswer | None:
    if said is None:
        return stood._replace(changed_to=None) if stood and stood.changed_to is not None else None
    if stood is None:
        return RowAnswer(said, day_of(line.at), line.by)
    if line.changed:
        return stood._replace(changed_to=said, rival=None)
    if line.disputes:
        return stood._replace(rival=said)
    if stood.changed_to is not None:  # the old sheet, read again, does not undo the change
        return stood if said == stood.answer else stood._replace(changed_to=said)
    return stood if (said, None) == (stood.answer, stood.rival) else RowAnswer(said, stood.day, line.by)
