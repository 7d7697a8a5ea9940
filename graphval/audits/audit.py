"""What every audit is: frozen predictions, a random sample of nodes, and the answers that people gave about them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from graphval.audits.answers import Answer, Key, RowAnswer, RowKey, add_lines
from graphval.audits.following import Followed, Predictions, Sampled
from graphval.audits.frozen import Frozen
from graphval.audits.matching import Given, Matcher, column_for
from graphval.audits.receiving import Received, new_lines
from graphval.audits.rows import Rows, Verdict, row_id
from graphval.audits.steady import Before, held_still
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.errors import InputError, some
from graphval.base.ids import now as time_text
from graphval.base.notebook import card
from graphval.base.progress import log
from graphval.bounds.losses import Flagging
from graphval.bounds.statements import Statement
from graphval.bounds.wording import headline
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import UNKNOWN, Class, Classes, as_text, like, merged
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network
from graphval.network.task import as_tuple


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit(ABC):
    """It never changes: each method returns the audit to go on from. The keys of `to_dict` are attributes."""

    audit_id: str
    drawn_at: str
    seed: int
    delta: float  # its own share, if several audits share one
    spread_over: int = 1
    positive: Class | None  # as it was named at the draw
    frozen: Frozen
    log: tuple[Answer, ...] = ()

    @property
    @abstractmethod
    def status(self) -> str:
        """`open` or `closed` for a fixed audit, and `standing` for a standing one."""

    @property
    @abstractmethod
    def rows(self) -> Rows:
        """Every question that it has asked."""

    @property
    def asked(self) -> Array:
        """The key of every node that has been asked about, once each, in the order of the sheet."""
        keys: Array = self.rows.keys[self.rows.turns == 0]
        return keys

    @property
    def steps(self) -> tuple[str, ...]:
        """An id for each time that it has drawn since it began."""
        return ()

    @abstractmethod
    def chances(self) -> Floats:
        """For each node asked about, the chance that it had of that."""

    @abstractmethod
    def sampled(self) -> Sampled:
        """The sample that its figures rest on now."""

    def likely_totals(self) -> dict[str, float]:
        """Estimates for the predictions that it followed last, by statement, with their `working` and `flagged`."""
        return {}

    @property
    def bounds_its_first_run(self) -> bool:
        """Whether its figures still rest on the sample of the frozen predictions."""
        return True

    def possible_changes(self, keys: Array, now: datetime) -> int:
        """How many of these nodes, whose labels differ from their answers, may just have changed class."""
        return 0

    def accepted_before(self, network: Network) -> Mask | None:
        """If the audit follows one set of accepted nodes from night to night, that set."""
        return None

    @abstractmethod
    def most(self) -> list[Statement]:
        """The bounds on the frozen predictions."""

    @abstractmethod
    def least(self, level: float) -> dict[str, int]:
        """By statement, a count that the frozen predictions fall below with chance at most `level`, however often
        this is asked while answers arrive.
        """

    @abstractmethod
    def follow(self, tonight: Predictions) -> Followed[Self]:
        """Bound a later run's predictions."""

    def upholds(self, run: Mapping[str, Any]) -> bool:
        """Whether the figures of a run that rests on this audit still hold, now that answers have been corrected."""
        return False

    def steady(
        self, network: Network, prediction: Prediction, flagging: Flagging | None, flags: Mask | None, margin: float
    ) -> tuple[Prediction, Mask | None]:
        """The predictions and flags to deliver, which are held still unless they improve by `margin`."""
        before = self._before(network) if margin else None
        return held_still(before, network, prediction, flagging, flags, margin) if before else (prediction, flags)

    @abstractmethod
    def _before(self, network: Network) -> Before | None: ...

    def assumption_with(self, drift: float | None) -> str:
        """The end of the sentence "..., provided that", for a run that declares this --drift."""
        if drift is not None:
            raise InputError("--drift needs a standing audit, and this task's is a fixed one. Leave it out.")
        return "the audit's answers are right and no node's true class has changed since"

    def lapse(self, now: datetime) -> str | None:
        """Why the audit is too old to rest on by then, if it is."""
        return None

    @abstractmethod
    def delta_for(self, asked: float, now: datetime) -> float:
        """The delta of a run that rests on this audit and asks for `asked`."""

    def extend(self, size: int, *, now: datetime | None = None) -> Self:
        raise InputError(
            f"Audit {self.audit_id} is a fixed one, whose size cannot change once it is drawn. `graphval audit start` "
            "makes a standing audit, which can be extended."
        )

    def renew(self, *, now: datetime | None = None) -> Self:
        raise InputError(f"Audit {self.audit_id} is a fixed one. `graphval audit start` makes one that renews itself.")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name) or name not in (facts := self.to_dict()):
            raise AttributeError(f"An audit has no `{name}`. A fixed audit's bounds exist once it has answers.")
        return facts[name]

    def __repr__(self) -> str:
        return f"<Audit {self.audit_id}: {len(self.asked):,} of {len(self.frozen.keys):,} predictions, {self.status}>"

    def _repr_html_(self) -> str:
        facts = self.to_dict()
        lead = headline(facts) if self.log else f"Audit {self.audit_id} has no answers yet."
        progress = f"It has asked {facts['size']:,} questions, and {facts['unanswered']:,} wait for an answer."
        return card(
            lead, [progress, facts.get("outlook"), *facts.get("warnings", ())], {"Each class": facts.get("per_class")}
        )

    @cached_property
    def row_answers(self) -> dict[RowKey, RowAnswer]:
        return add_lines({}, self.log, self.frozen.meaning)[0]

    @cached_property
    def verdicts(self) -> dict[Key, Verdict]:
        return self.rows.verdicts(self.row_answers)

    @cached_property
    def answers(self) -> dict[Key, Class]:
        """The answer that stands for each key."""
        return {key: verdict.answer for key, verdict in self.verdicts.items()}

    def answered(self, keys: Array, classes: Classes) -> Ints:
        """Each key's answer as a position in `classes`, or -1."""
        position = {value: code for code, value in enumerate(classes)}
        codes = np.full(len(keys) + 1, UNKNOWN, dtype=np.int32)  # the last is for keys that are not among these
        where = positions_of(pd.Index(list(self.answers), dtype=object).infer_objects(), keys)
        codes[where] = [position.get(answer, UNKNOWN) for answer in self.answers.values()]
        return codes[:-1]

    def weights(self, network: Network) -> Floats:
        """For each working node with an answer, how many nodes it stands for; and 0 for the others."""
        weights, chances = np.zeros(len(network) + 1), self.chances()  # the last is for nodes that are gone
        weights[network._positions(self.asked)] = np.divide(1, chances, out=np.zeros_like(chances), where=chances > 0)
        return np.where(network.working & (self.answered(network.keys, self.frozen.classes) >= 0), weights[:-1], 0)

    @cached_property
    def open_rows(self) -> Ints:
        """The positions of the rows that wait for an answer."""
        said = self.row_answers
        return np.flatnonzero([row not in said or said[row].rival is not None for row in self.rows.listed])

    @property
    def waiting(self) -> Array:
        """The keys of the rows that wait for an answer."""
        return self.rows.keys[self.open_rows]

    @property
    def sheet(self) -> "pd.DataFrame":
        """The rows to answer: `key`, an empty `answer`, and `row_id`. It does not show the predictions."""
        return self.sheet_of(self.open_rows)

    def sheet_of(self, rows: Ints) -> "pd.DataFrame":
        ids = [row_id(self.audit_id, self.rows.listed[row]) for row in rows]
        return pd.DataFrame({"key": self.rows.keys[rows], "answer": "", "row_id": pd.Series(ids, dtype=object)})

    def answer(
        self,
        answers: Given,
        *,
        classes: Class | Sequence[Class] = (),
        encoding: str | None = None,
        source: str | None = None,
        reread: bool = False,
        changed: bool = False,
        now: datetime | None = None,
    ) -> Self:
        """This audit with more answers. None is ever dropped, and a bad row is passed over with a warning.

        Args:
            answers: A filled-in sheet or its file, or classes by key. "?" and "can't tell" are no answer.
            classes: Classes that the predictions did not know, and that answers may name.
            encoding: The file's encoding, if it is not UTF-8.
            source: Where the answers came from, for the log. Default: the file.
            reread: Pass over what has been said before, so that an old sheet cannot undo a correction.
            changed: These nodes' classes have changed. Otherwise an answer that differs corrects the earlier one.
            now: When the answers were given. Default: the clock's time.
        """
        how = {"classes": classes, "encoding": encoding, "source": source, "reread": reread, "changed": changed}
        received = self.receive(answers, now=now, **how)  # type: ignore[arg-type]
        for notice in received.notices:
            log.warning("Warning: %s", notice)
        return self.with_received(received)

    def receive(
        self,
        answers: Given,
        *,
        classes: Any = (),
        encoding: str | None = None,
        source: str | None = None,
        reread: bool = False,
        changed: bool = False,
        now: datetime | None = None,
        shown: Sequence[str] = (),
    ) -> Received:
        """The lines that `answer` would add, and what there is to say of the rest. `shown` columns are passed over."""
        frozen, added = self.frozen, like(as_tuple(classes), self.frozen.classes)
        if barred := [value for value in added if frozen.meaning(value) is None]:
            raise InputError(f"{some(barred)} means no class in this task, so --class cannot add it. Leave it out.")
        if changed and self.status != "standing":
            raise InputError("A fixed audit cannot take changes of class. `graphval audit start` makes one that can.")
        typed = (line.answer for line in self.log if line.answer is not None)
        matcher = Matcher(
            audit_id=self.audit_id,
            rows=self.rows,
            said=self.row_answers,
            classes=merged(frozen.classes, frozen.rest_names, added, typed),
            unknown=frozen.no_class,
            shown=[column_for(name) for name in (*shown, *(frozen.task.show if frozen.task else ()))],
            changed=changed,
        )
        matched = matcher.match(answers, encoding)
        if not matched.entries and not reread and (matched.mistakes or matched.not_asked):
            raise InputError(f"No answer was taken. {matched.notices()[0]}")
        source = source or (str(Path(answers).resolve()) if isinstance(answers, str | Path) else None)
        given = (
            Answer(key, entry.answer, time_text(now), entry.by, source, None, turn, changed, note=entry.note)
            for entry in matched.entries
            for key, turn in [self.rows.listed[entry.row]]
        )
        lines = new_lines(self.log, self.row_answers, given, frozen.meaning, reread)
        unsure = sum(entry.answer is None for entry in matched.entries)
        return Received(lines, tuple(added), matched.notices(), unsure, whole=not matched.mistakes)

    def with_received(self, received: Received) -> Self:
        return self._with_names(received.classes).with_answers(received.lines)

    def with_answers(self, lines: Iterable[Answer]) -> Self:
        """With these lines at the end of the log."""
        said, logged = add_lines(self.row_answers, lines, self.frozen.meaning)
        audit = self._with_names({line.answer for line in logged if line.answer is not None})
        audit = replace(audit, log=(*self.log, *logged))
        touched = dict.fromkeys(line.key for line in logged)
        kept = {key: verdict for key, verdict in self.verdicts.items() if key not in touched}
        vars(audit).update(row_answers=said, verdicts=kept | self.rows.verdicts(said, touched))
        return audit

    def _with_names(self, typed: Iterable[Class]) -> Self:
        """With the classes that answers have named. With positives only, they are all names for the rest."""
        frozen = self.frozen
        names = {name for name in typed if frozen.meaning(name) is not None} - {*frozen.classes, *frozen.rest_names}
        if names and frozen.rest is not None:
            return replace(self, frozen=replace(frozen, rest_names=merged(frozen.rest_names, names)))
        return self.with_classes(merged(frozen.classes, names)) if names else self

    def joined(self, stored: Self) -> Self:
        """Whichever of two copies of an audit has drawn more, with the answers of both."""
        first, last = sorted((self, stored), key=lambda audit: len(audit.steps))
        if last.steps[: len(first.steps)] != first.steps:
            raise InputError(
                f"Audit {self.audit_id} has gone on in the database since this copy of it was read, and following two "
                "runs from one night voids its bound. Read it again, and repeat the run."
            )
        logged = {line.identity for line in stored.log}
        both = replace(last.with_classes(merged(self.frozen.classes, stored.frozen.classes)), log=stored.log)
        both = both._with_names((*self.frozen.rest_names, *stored.frozen.rest_names))
        return both.with_answers(line for line in self.log if line.identity not in logged)

    def with_classes(self, classes: Classes) -> Self:
        """The same audit, with a longer list of classes."""
        return self if classes == self.frozen.classes else replace(self, frozen=self.frozen.with_classes(classes))

    def in_its_terms(self, network: Network) -> Network:
        """`network`, with its other class under the audit's name for it, if only one of them has positives only."""
        frozen, theirs = self.frozen, set(network.classes)
        ours = {frozen.positive, frozen.rest} if frozen.rest is not None else set(frozen.classes)
        if len(ours) != 2 or len(theirs) != 2 or len(ours & theirs) != 1:
            return network
        (shared,), (our_name,), (their_name,) = ours & theirs, ours - theirs, theirs - ours
        named_otherwise = set(frozen.rest_names) - {their_name}
        if (our_name == frozen.rest and not named_otherwise) or their_name == f"not_{as_text(shared)}":
            return replace(network, classes=tuple(our_name if c == their_name else c for c in network.classes))  # type: ignore[misc]
        return network

    def to_dict(self) -> dict[str, Any]:
        frozen = self.frozen
        return {name: getattr(self, name) for name in ("audit_id", "drawn_at", "delta", "spread_over", "positive")} | {
            "seed": str(self.seed),
            "status": self.status,
            "run_id": frozen.run_id,
            "follows": frozen.run_id,
            "predictions": frozen.property,
            "working": len(frozen.keys),
            "classes": list(frozen.classes),
            "size": len(self.rows),
            "unanswered": len(self.open_rows),
            **self.log_facts(),
        }

    def log_facts(self) -> dict[str, Any]:
        return {
            "corrections": sum(line.corrects is not None for line in self.log),
            "answered_by": sorted({line.by for line in self.log if line.by}),
            "answers_read": len(self.log),
        }
