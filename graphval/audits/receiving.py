"""Which answers are news. Jobs read the same sheets and properties again every night, and that must undo nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from graphval.audits.answers import Answer, RowAnswer, RowKey
from graphval.base.notices import Notice
from graphval.network.classes import Class, Classes


@dataclass(frozen=True)
class Received:
    """What one sheet or property adds to an audit."""

    lines: list[Answer]
    classes: Classes  # that --class has added
    notices: list[Notice]
    unsure: int  # rows that say "can't tell"
    whole: bool  # false if it has rows that someone should mend


def new_lines(
    log: Sequence[Answer],
    said: Mapping[RowKey, RowAnswer],
    given: Iterable[Answer],
    meaning: Callable[[Class | None], Class | None],
    reread: bool,
) -> list[Answer]:
    earlier: dict[RowKey, list[Answer]] = {}
    for line in log:
        earlier.setdefault((line.key, line.turn), []).append(line)
    lines = []
    for line in given:
        before, stood = earlier.get((line.key, line.turn), []), said.get((line.key, line.turn))
        answer, from_here = meaning(line.answer), [meaning(old.answer) for old in before if old.source == line.source]
        if stood is None:
            repeated = reread and from_here[-1:] == [answer]  # and taken back since
            lines += [line] * (answer is not None and not repeated)
        elif answer is None:  # only the source of an answer can take it back
            lines += [line] * (from_here[-1:] == [stood.latest])
        elif not reread:
            known = answer == stood.latest and stood.rival is None and from_here[-1:] == [answer]
            lines += [line] * (not known or (line.changed and stood.changed_to is None))
        elif from_here:
            lines += [line] * (from_here[-1] != answer)
        elif all(meaning(old.answer) != answer for old in before):  # else it is a copy of a sheet, or one that moved
            lines.append(line._replace(disputes=bool(line.by and stood.by and line.by != stood.by)))
        elif line.by and answer == stood.latest and stood.rival is None:  # another person agrees
            lines += [line] * all(old.by != line.by for old in before)
    return lines
