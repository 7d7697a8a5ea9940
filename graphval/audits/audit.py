"""What every audit is: frozen predictions, a random sample of nodes, and the answers that people gave about them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from graphval.audits.answers import Answer, Given, read_answers
from graphval.audits.frozen import Frozen
from graphval.audits.steady import Before, held_still
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import now
from graphval.bounds.losses import Flagging
from graphval.bounds.statements import Statement
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import UNKNOWN, Class, Classes, like, merged
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network
from graphval.network.task import as_tuple


@dataclass(frozen=True, kw_only=True, eq=False)
class Tonight:
    """A later run, for an audit to bound. The arrays cover all of the network's nodes."""

    network: Network
    prediction: Prediction
    flagging: Flagging | None
    flags: Mask | None
    accepted: Mask | None = None  # those that a standing audit is to bound
    accept_at: float | None = None
    sets: float | None = None
    run_id: str
    delta: float  # as `Audit.delta_for` gave it
    stored: bool = True  # a run that will not be stored may draw nothing


@dataclass(frozen=True, kw_only=True, eq=False)
class Followed:
    audit: "Audit"  # the one to go on from
    statements: list[Statement]
    detail: dict[str, Any]
    accepted: Mask | None = None  # if the audit has chosen them
    sets: Mask | None = None
    estimated_error_rate: float | None = None  # of tonight's predictions
    warnings: list[str] = field(default_factory=list)
    objection: str | None = None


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
    def asked(self) -> Array:
        """The key of every node that has been drawn, once each, in the order of the sheet."""

    @property
    def steps(self) -> tuple[str, ...]:
        """An id for each time that it has drawn since it began."""
        return ()

    @abstractmethod
    def chances(self) -> Floats:
        """For each node asked about, the chance that it had of that."""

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
    def follow(self, tonight: Tonight) -> Followed: ...

    def steady(
        self, network: Network, prediction: Prediction, flagging: Flagging | None, flags: Mask | None, margin: float
    ) -> tuple[Prediction, Mask | None]:
        """The predictions and flags to deliver, which are held still unless they improve by `margin`."""
        before = self._before(network) if margin else None
        return held_still(before, network, prediction, flagging, flags, margin) if before else (prediction, flags)

    @abstractmethod
    def _before(self, network: Network) -> Before | None: ...

    def delta_for(self, asked: float) -> float:
        """The delta of a run that rests on this audit and asks for `asked`."""
        return self.delta

    def extend(self, size: int) -> Self:
        raise InputError(
            f"Audit {self.audit_id} is a fixed one, whose size cannot change once it is drawn. `graphval audit start` "
            "makes a standing audit, which can be extended."
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name) or name not in (facts := self.to_dict()):
            raise AttributeError(f"An audit has no `{name}`. A fixed audit's bounds exist once it has answers.")
        return facts[name]

    def __repr__(self) -> str:
        return f"<Audit {self.audit_id}: {len(self.asked):,} of {len(self.frozen.keys):,} predictions, {self.status}>"

    @cached_property
    def answers(self) -> dict[str | int, Class]:
        """The answer that stands for each key."""
        return {line.key: line.answer for line in self.log}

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
        return np.where(network.working & (self.answered(network.keys, network.classes) >= 0), weights[:-1], 0)

    @property
    def waiting(self) -> Array:
        """The keys that were asked about and have no answer."""
        return np.compress([key not in self.answers for key in self.asked.tolist()], self.asked)

    @property
    def sheet(self) -> "pd.DataFrame":
        """The keys to label, with an empty `answer`. It does not show the predictions."""
        return pd.DataFrame({"key": self.waiting, "answer": ""})

    def answer(
        self,
        answers: Given,
        *,
        classes: Any = (),
        encoding: str | None = None,
        source: str | None = None,
        reread: bool = False,
    ) -> Self:
        """This audit with more answers: a filled-in sheet or its file, or classes by key. None is ever dropped.

        One that differs from the answer that stood is logged as a correction. `classes` adds classes that the
        predictions did not know. With `reread`, what this source has said before is passed over, so that an old
        sheet cannot undo a correction.
        """
        frozen = self.frozen
        known = merged(frozen.classes, frozen.rest_names, like(as_tuple(classes), frozen.classes))
        given = read_answers(answers, self.asked, known, encoding)
        if (rest := frozen.rest) is not None:
            frozen = replace(frozen, rest_names=tuple(name for name in known if name not in frozen.classes))
            given = {key: (rest if name in frozen.rest_names else name, by) for key, (name, by) in given.items()}
            known = frozen.classes
        source = source or (Path(answers).name if isinstance(answers, str | Path) else None)
        said, at = {line.key: line.answer for line in self.log if line.source == source}, now()
        lines = [
            Answer(key, answer, at, by, source, None if stood == answer else stood)
            for key, (answer, by) in given.items()
            for stood in [self.answers.get(key)]
            if said.get(key) != answer or (stood != answer and not reread)
        ]
        return replace(replace(self, frozen=frozen).knowing(known), log=(*self.log, *lines))

    def joined(self, stored: Self) -> Self:
        """Whichever of two copies of an audit has drawn more, with the answers of both."""
        first, last = sorted((stored, self), key=lambda audit: len(audit.steps))
        if last.steps[: len(first.steps)] != first.steps:
            raise InputError(
                f"Audit {self.audit_id} has gone on in the database since this copy of it was read, and following two "
                "runs from one night voids its bound. Read it again, and repeat the run."
            )
        logged = {line[:-1] for line in stored.log}
        lines = tuple(
            line._replace(corrects=stood)
            if (stood := stored.answers.get(line.key)) not in (None, line.answer)
            else line
            for line in self.log
            if line[:-1] not in logged
        )
        return replace(last.knowing(merged(self.frozen.classes, stored.frozen.classes)), log=stored.log + lines)

    def knowing(self, classes: Classes) -> Self:
        """The same audit, with a longer list of classes."""
        return replace(self, frozen=self.frozen.knowing(classes))

    def to_dict(self) -> dict[str, Any]:
        frozen = self.frozen
        return {name: getattr(self, name) for name in ("audit_id", "drawn_at", "delta", "spread_over", "positive")} | {
            "seed": str(self.seed),
            "status": self.status,
            "run_id": frozen.run_id,
            "predictions": frozen.property,
            "working": len(frozen.keys),
            "classes": list(frozen.classes),
            "size": len(self.asked),
            "unanswered": len(self.waiting),
            "corrections": sum(line.corrects is not None for line in self.log),
            "answered_by": sorted({line.by for line in self.log if line.by}),
        }
