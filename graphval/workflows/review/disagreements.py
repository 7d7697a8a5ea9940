"""Where reviewers disagree, how an owner settles that, and how often each agrees with the others."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from graphval.audits.answers import Answer, RowKey
from graphval.audits.audit import Audit
from graphval.audits.rows import TIE_BREAK, row_id
from graphval.base.errors import InputError
from graphval.base.ids import now
from graphval.workflows.review.audits import SETTLED, UNDONE

RULINGS = ("first", "second", "changed")


@dataclass(frozen=True)
class Disagreement:
    """Two answers about one node: to the same row, or to a row and its second look."""

    audit: Audit
    first: Answer
    second: Answer

    @property
    def item(self) -> str:
        return row_id(self.audit.audit_id, (self.second.key, self.second.turn))

    def settled(self, ruling: str, owner: str) -> list[Answer]:
        """The lines to add, if the `first` or the `second` answer is right, or both were and the class `changed`."""
        if ruling not in RULINGS or (ruling == "changed" and self.audit.status != "standing"):
            raise InputError("Say which answer is right. Only a standing audit can take a change of class.")
        right, wrong = (self.first, self.second) if ruling == "first" else (self.second, self.first)
        turn = self.second.turn if ruling == "changed" else wrong.turn
        lines = [Answer(right.key, right.answer, now(), owner, SETTLED, turn=turn, changed=ruling == "changed")]
        rows = self.audit.rows
        for at in rows.of_node[right.key]:  # a third row that was to settle it needs nobody now
            if rows.kinds[at] == TIE_BREAK and rows.listed[at] not in self.audit.row_answers:
                lines.append(lines[0]._replace(turn=rows.listed[at][1], changed=False))
        return lines


def disagreements(audit: Audit) -> Iterator[Disagreement]:
    said, meaning = audit.row_answers, audit.frozen.meaning
    lines = {(line.key, line.turn, meaning(line.answer)): line for line in audit.log}
    for row, each in said.items():
        if each.rival is not None:
            yield Disagreement(audit, lines[*row, each.latest], lines[*row, each.rival])
    for key in (key for key, verdict in audit.verdicts.items() if verdict.rival is not None):
        rows: list[RowKey] = [audit.rows.listed[at] for at in audit.rows.of_node[key]]
        *_, first, second = [row for row in rows if row in said and said[row].rival is None]
        yield Disagreement(audit, lines[*first, said[first].latest], lines[*second, said[second].answer])


def agreement(audit: Audit) -> list[dict[str, Any]]:
    """For each person: their answers, those that another person's can be compared with, and how many agreed."""
    last = {(line.key, line.turn, line.by): line for line in audit.log if line.source != SETTLED and not line.changed}
    answers, unsure, compared, agreed = (Counter[str | None]() for _ in range(4))
    by_node: dict[object, list[Answer]] = {}
    for line in last.values():
        if audit.frozen.meaning(line.answer) is not None:
            answers[line.by] += 1
            by_node.setdefault(line.key, []).append(line)
        elif line.source != UNDONE:
            unsure[line.by] += 1
    for one, other in (pair for lines in by_node.values() for pair in pairwise(lines) if pair[0].by != pair[1].by):
        for person in (one.by, other.by):
            compared[person] += 1
            agreed[person] += audit.frozen.meaning(one.answer) == audit.frozen.meaning(other.answer)
    return [
        {"by": by, "answers": answers[by], "unsure": unsure[by], "compared": compared[by], "agreed": agreed[by]}
        for by, _ in (answers + unsure).most_common()
    ]
