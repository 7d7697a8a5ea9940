"""A task's open audit rows, for people who answer them one at a time and all at once."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from graphval.audits.answers import Answer, Key, RowKey
from graphval.audits.audit import Audit
from graphval.audits.rows import row_id
from graphval.base.errors import InputError
from graphval.base.ids import now
from graphval.network.classes import Class, Classes, merged
from graphval.network.task import Task
from graphval.store.answers import append_answers, read_answers
from graphval.store.connection import Connection, Row
from graphval.store.queries import query
from graphval.workflows.state_store import read_state

ANSWERED, UNDONE, SETTLED = "the review page", "an undo on the review page", "an owner's ruling"


class Question(NamedTuple):
    audit: Audit
    row: RowKey

    @property
    def item(self) -> str:
        return row_id(self.audit.audit_id, self.row)


@dataclass(frozen=True)
class _Copy:
    audit: Audit
    logged: int  # how many of the audit's answer records it has
    ids: dict[str, RowKey]  # in the order in which to offer them


class OpenAudits:
    """A copy of the audits that take answers, which catches up with the database before each use. Not for threads."""

    def __init__(self, connection: Connection, task: Task) -> None:
        self._connection, self._task = connection, task
        self._copies: dict[str, _Copy] = {}
        self._sizes: list[tuple[str, int]] | None = None

    def refresh(self) -> list[Audit]:
        found = self._connection.read(query("review/audits"), **self._task.identity._asdict())
        logged = {row["id"]: row["logged"] for row in found}
        if _sizes(found) != self._sizes or any(logged[name] < copy.logged for name, copy in self._copies.items()):
            self._open(found)
        for name, copy in self._copies.items():
            if logged.get(name, 0) > copy.logged:
                added = [line for _, line in read_answers(self._connection, name, copy.logged)]
                self._copies[name] = replace(
                    copy, audit=copy.audit.with_answers(added), logged=copy.logged + len(added)
                )
        return [copy.audit for copy in self._copies.values()]

    def waiting_keys(self) -> set[Key]:
        return {key for copy in self._copies.values() for key in copy.audit.waiting.tolist()}

    def questions_for(self, person: str, others: Collection[str], seen: Collection[Key]) -> dict[str, Question]:
        """The open rows by item, without those that this person could not tell.

        A node that they have answered or `seen` elsewhere is left to any of the `others` who has not answered it.
        """
        found = {}
        for copy in self._copies.values():
            audit, said = copy.audit, copy.audit.row_answers
            last = {(line.key, line.turn, line.by): line for line in audit.log}
            knowing: dict[Key, set[str | None]] = {}
            for line in last.values():
                if line.source != UNDONE:
                    knowing.setdefault(line.key, set()).add(line.by)
            for item, row in copy.ids.items():
                if row in said or ((own := last.get((*row, person))) and own.source != UNDONE):
                    continue
                knows = knowing.get(row[0], set())
                if not ((person in knows or row[0] in seen) and set(others) - knows):
                    found[item] = Question(audit, row)
        return found

    def question(self, item: str) -> Question:
        for copy in self._copies.values():
            if item in copy.ids:
                return Question(copy.audit, copy.ids[item])
        raise InputError("That row is of an audit that no longer takes answers, so the answer was not stored.")

    def answer(self, question: Question, answer: Class | None, person: str, note: str | None) -> None:
        """If someone else has answered otherwise meanwhile, neither counts until an owner settles it."""
        (key, turn), audit = question.row, question.audit
        stood, own = audit.row_answers.get(question.row), self._last_of(person, audit, question.row)
        theirs = stood is not None and stood.by != person
        if (own and own.source == ANSWERED and own.answer == answer) or (theirs and answer is None):
            return  # it was sent twice; or it would take back another person's answer
        disputes = theirs and stood is not None and audit.frozen.meaning(answer) != stood.latest
        if theirs and not disputes and stood is not None and stood.rival is not None:
            return  # only an owner settles
        self.append(audit, Answer(key, answer, now(), person, ANSWERED, turn=turn, disputes=disputes, note=note))

    def last_answer(self, person: str) -> Question | None:
        """The row that this person answered last on the page, if that can be undone."""
        lines = [
            (line, copy.audit)
            for copy in self._copies.values()
            for line in copy.audit.log
            if line.by == person and line.source in (ANSWERED, UNDONE)
        ]
        if not lines or (found := max(reversed(lines), key=lambda each: each[0].at))[0].source == UNDONE:
            return None
        line, audit = found
        stood = audit.row_answers.get(row := (line.key, line.turn))
        own = stood is None or (stood.by == person and stood.rival is None and stood.changed_to is None)
        return Question(audit, row) if own and line.at[:10] >= now()[:10] else None

    def undo(self, question: Question, person: str) -> None:
        self.append(question.audit, Answer(question.row[0], None, now(), person, UNDONE, turn=question.row[1]))

    def append(self, audit: Audit, *lines: Answer) -> None:
        append_answers(self._connection, audit.audit_id, lines)

    def _last_of(self, person: str, audit: Audit, row: RowKey) -> Answer | None:
        return next((line for line in reversed(audit.log) if (line.key, line.turn, line.by) == (*row, person)), None)

    def _open(self, found: list[Row]) -> None:
        """The audit that runs rest on, and a newer one that has no answers yet."""
        state = read_state(self._connection, self._task)
        newest = [audit["id"] for audit in state.audits_of(self._task)[:1]]
        state = read_state(self._connection, self._task, newest, state)
        self._copies = {}
        for name in dict.fromkeys(filter(None, [state.current_audit_id(self._task), *newest])):
            audit = state.audit(name)
            # Second looks are the last rows of their day, which their place must not give away.
            rows = sorted(
                zip(
                    audit.rows.steps.tolist(),
                    (row_id(name, row) for row in audit.rows.listed),
                    audit.rows.listed,
                    strict=True,
                )
            )
            self._copies[name] = _Copy(
                audit, state.audit_record(name).get("logged", 0), {item: row for _, item, row in rows}
            )
        self._sizes = _sizes(found)


def choices_of(audit: Audit) -> Classes:
    """With positives only, the other class goes by the name that people have given it."""
    frozen = audit.frozen
    if frozen.rest is None or not frozen.rest_names:
        return frozen.classes
    return merged(set(frozen.classes) - {frozen.rest}, frozen.rest_names)


def _sizes(found: list[Row]) -> list[tuple[str, int]]:
    return [(row["id"], row["size"]) for row in found]
