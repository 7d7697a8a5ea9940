"""One task's desk: it hands each reviewer the next node of a list, and stores what they say."""

import json
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from graphval.audits.answers import Key
from graphval.audits.audit import Audit
from graphval.base.errors import GraphvalError, InputError
from graphval.base.ids import now
from graphval.base.progress import log
from graphval.network.classes import Class, Classes, as_text, find_class
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.read.details import DetailReader, Details
from graphval.store.review import Verdict, add_verdict, claim, read_verdicts, standing_verdicts
from graphval.workflows.auditing import reconsider
from graphval.workflows.review.audits import OpenAudits, Question, choices_of
from graphval.workflows.review.disagreements import Disagreement, disagreements
from graphval.workflows.review.lists import Listed, Lists
from graphval.workflows.scoring import Scorer

LISTS = ("audit", "queue", "next", "doubts")
_OFFERED = 200  # at once, which is more than there are reviewers
_UNDONE = "undo"
_QUIET_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class Turn:
    """What a reviewer is shown. For an audit's row, nothing in it comes from a model or from an earlier answer."""

    left: int
    can_undo: bool = False
    pending: bool = False  # the list is still being worked out
    item: str | None = None  # None if there is nothing to answer
    key: Key | None = None
    classes: Classes = ()
    details: Details | None = None  # None if the node has been deleted
    opinion: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Offer:
    """What is open for one person on one list."""

    keys: dict[str, Key]  # by item, in their turn
    questions: dict[str, Question]  # by item, on an audit's list
    audits: list[Audit]
    hidden: set[Key]  # the nodes that an audit is asking about
    can_undo: bool


class Desk:
    """It keeps only copies of what the database has, and is safe to share between threads."""

    def __init__(self, connection: Connection, task: Task, trusted: Collection[str] = ()) -> None:
        self.connection, self.task, self._trusted = connection, task, trusted
        self._audits, self._lists = OpenAudits(connection, task), Lists(connection, task)
        self._lock, self._timers = threading.RLock(), dict[str, threading.Timer]()
        self._readers: dict[tuple[str, ...], DetailReader] = {}

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.connection, self.task, self._trusted)

    def turn(self, name: str, person: str, others: Collection[str]) -> Turn:
        """The next node of a list for this person, which nobody else gets meanwhile. `others` are the reviewers."""
        listed = None if name == "audit" else self._lists.get(name)
        if name != "audit" and listed is None:
            return Turn(left=0, pending=True)
        offer = self._offer(name, listed, person, others)
        while (item := claim(self.connection, self.task.identity, person, list(offer.keys)[:_OFFERED])) is not None:
            # Someone may have answered it, and so let go of it, since it was offered.
            if item in (offer := self._offer(name, listed, person, others)).keys:
                break
        turn = Turn(left=len(offer.keys), can_undo=offer.can_undo)
        if item is None:
            return turn
        audits, key = offer.audits, offer.keys[item]
        shown = self.task.show or next((audit.frozen.task.show for audit in audits if audit.frozen.task), ())
        details = self._reader(tuple(shown)).read(key, list(offer.keys.values())[: 10 * _OFFERED])
        turn = replace(turn, item=item, key=key, details=details)
        if listed is None:
            return replace(turn, classes=choices_of(offer.questions[item].audit))
        classes = choices_of(audits[0]) if audits else listed.classes
        return replace(turn, classes=classes, opinion=self._opinion(name, listed, key, details, offer.hidden))

    def answer(self, name: str, item: str, typed: str | None, person: str, note: str | None) -> None:
        """Store an answer, or None for "can't tell". It is in the database when this returns."""
        if name == "audit":
            with self._lock:
                self._audits.refresh()
                question = self._audits.question(item)
                self._audits.answer(question, _class_named(typed, choices_of(question.audit)), person, note)
            self._reconsider_soon(question.audit.audit_id)
            return
        with self._lock:
            audits, key = self._audits.refresh(), _key_of(item)
        classes = choices_of(audits[0]) if audits else (self._lists.get(name) or Listed()).classes
        verdict = Verdict(key, _class_named(typed, classes), now(), person, name, note)
        add_verdict(self.connection, self.task.identity, verdict)

    def undo(self, name: str, person: str) -> None:
        """Take back this person's last answer on a list, and give them its node again."""
        with self._lock:
            self._audits.refresh()
            if name == "audit" and (question := self._audits.last_answer(person)):
                self._audits.undo(question, person)
                self._reconsider_soon(question.audit.audit_id)
                item = question.item
            elif verdict := _last_verdict(read_verdicts(self.connection, self.task.identity), person, name):
                add_verdict(
                    self.connection, self.task.identity, Verdict(verdict.key, None, now(), person, _UNDONE, None)
                )
                item = _item(verdict.key)
            else:
                return
            claim(self.connection, self.task.identity, person, [item], first=True)

    def disagreements(self) -> list[Disagreement]:
        with self._lock:
            return [each for audit in self._audits.refresh() for each in disagreements(audit)]

    def settle(self, item: str, ruling: str, owner: str) -> None:
        with self._lock:
            for each in [each for each in self.disagreements() if each.item == item][:1]:
                self._audits.append(each.audit, *each.settled(ruling, owner))
                self._reconsider_soon(each.audit.audit_id)

    def close(self) -> None:
        """Store the effects of the last answers now. After a kill, whoever reads the task next does."""
        for audit_id, timer in list(self._timers.items()):
            timer.cancel()
            self._reconsider(audit_id)

    def _offer(self, name: str, listed: Listed | None, person: str, others: Collection[str]) -> _Offer:
        with self._lock:
            audits, verdicts = self._audits.refresh(), read_verdicts(self.connection, self.task.identity)
            questions = {}
            if listed is None:
                seen = {each.key for each in verdicts if each.by == person}
                questions = self._audits.questions_for(person, set(others) - {person}, seen)
                keys = {item: question.row[0] for item, question in questions.items()}
                can_undo = self._audits.last_answer(person) is not None
            else:
                keys = {_item(key): key for key in self._open(listed, verdicts, person)}
                can_undo = _last_verdict(verdicts, person, name) is not None
            return _Offer(keys, questions, audits, self._audits.waiting_keys(), can_undo)

    def _open(self, listed: Listed, verdicts: list[Verdict], person: str) -> list[Key]:
        """A node that an audit is asking about is on no other list, where its prediction would be seen."""
        own = {each.key: each for each in verdicts if each.by == person}
        done = {*standing_verdicts(verdicts), *(key for key, each in own.items() if each.source != _UNDONE)}
        asked = {key for audit in self._audits.refresh() for key in audit.rows.of_node}
        return [key for key in listed.nodes if key not in done and key not in asked]

    def _opinion(
        self, name: str, listed: Listed, key: Key, details: Details | None, hidden: set[Key]
    ) -> dict[str, str]:
        opinion = dict(listed.nodes[key])
        if name == "queue" and details is not None:
            with suppress(InputError):  # there may be no stored model
                opinion["Reasons"] = self.scorer.score([key], with_reasons=True)[0].get("reasons", "")
            linked = [each.key for each in details.neighbours if each.key in listed.nodes and each.key not in hidden]
            if listed.flagged and linked:
                opinion["Its case"] = f"linked to {len(linked)} other flagged: {', '.join(map(as_text, linked[:12]))}"
        return opinion

    def _reader(self, show: tuple[str, ...]) -> DetailReader:
        if show not in self._readers:
            self._readers[show] = DetailReader(self.connection, replace(self.task, show=show))
        return self._readers[show]

    def _reconsider_soon(self, audit_id: str) -> None:
        """Working out an audit's figures takes too long to make a reviewer wait, so it is done once they pause."""
        with self._lock:
            if earlier := self._timers.get(audit_id):
                earlier.cancel()
            self._timers[audit_id] = timer = threading.Timer(_QUIET_SECONDS, self._reconsider, [audit_id])
            timer.daemon = True
            timer.start()

    def _reconsider(self, audit_id: str) -> None:
        self._timers.pop(audit_id, None)
        try:
            for done in reconsider(self.connection, self.task.identity, audit_id):
                log.warning("Warning: %s", done)
        except GraphvalError as error:
            log.warning("Warning: the answers are stored, and the next run will count them. %s", error)


def _item(key: Key) -> str:
    return json.dumps(key)


def _key_of(item: str) -> Key:
    with suppress(ValueError):
        if type(key := json.loads(item)) is str or (type(key) is int and abs(key) < 2**63):
            return key
    raise InputError("That is no node of this list, so the answer was not stored.")


def _class_named(typed: str | None, classes: Classes) -> Class | None:
    return None if typed is None else classes[find_class(typed, classes, "The answer")]


def _last_verdict(verdicts: list[Verdict], person: str, name: str) -> Verdict | None:
    last = next((each for each in reversed(verdicts) if each.by == person), None)
    return last if last and last.source == name else None
