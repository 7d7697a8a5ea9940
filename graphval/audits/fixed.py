"""Audits: people label a random sample of frozen predictions, which needs no assumption about the training labels."""

import secrets
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphval.audits.answers import read_answers, read_sheet
from graphval.audits.options import Drawing
from graphval.base.arrays import Array, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import new_id, now
from graphval.base.randomness import stream
from graphval.bounds.losses import Loss, losses_of
from graphval.bounds.statements import Statement, divide, figures
from graphval.bounds.strata import Sample, draw_from_strata
from graphval.bounds.tail import most_marked
from graphval.network.classes import UNKNOWN, Class, Classes, find_class, merged, recode
from graphval.network.task import Task


@dataclass(frozen=True, kw_only=True, eq=False)
class Frozen:
    """Predictions for working nodes, from a run or from another tool's `property`."""

    keys: Array
    classes: Classes
    predicted: Ints  # -1 where another tool gave none, which is always wrong
    positive: Class | None = None
    top: Mask | None = None  # the flags, where they are the top K and not the predicted class
    task: Task | None = None
    run_id: str | None = None
    property: str | None = None

    def losses(self, positive: Class | None) -> dict[str, Loss]:
        code = None if positive is None else self.classes.index(positive)
        flags = self.top if self.top is not None and positive == self.positive else self.predicted == code
        return losses_of(np.ones(len(self.keys), dtype=bool), self.predicted, flags, code)

    def knowing(self, classes: Classes) -> "Frozen":
        """The same predictions, as positions in a longer list of classes."""
        return replace(self, classes=classes, predicted=recode(self.predicted, self.classes, classes))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit:
    """A sample of frozen predictions and, once closed, its answers. The keys of `to_dict` are attributes."""

    audit_id: str
    drawn_at: str
    seed: int
    stratified: bool
    delta: float
    positive: Class | None
    frozen: Frozen
    asked: Ints  # positions in the frozen predictions, in the sheet's order
    _answers: Ints | None = None  # a class for each node asked about, or -1

    def __repr__(self) -> str:
        return f"<Audit {self.audit_id}: {len(self.asked):,} of {len(self.frozen.keys):,} predictions, {self.status}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in (facts := self.to_dict()):
            raise AttributeError(f"An audit has no `{name}`. Its bounds exist once it is closed.")
        return facts[name]

    @property
    def status(self) -> str:
        return "open" if self._answers is None else "closed"

    @property
    def sheet(self) -> "pd.DataFrame":
        """The keys to label, in random order, with an empty `answer`. It does not show the predictions."""
        return pd.DataFrame({"key": self.frozen.keys[self.asked], "answer": ""})

    def close(
        self,
        answers: "str | Path | Mapping[Any, Any] | pd.Series | pd.DataFrame",
        *,
        positive: Class | None = None,
        classes: Any = (),
        encoding: str | None = None,
    ) -> "Audit":
        """This audit with its answers: a filled-in sheet or its file, or classes by key.

        An unanswered node counts as wrong. `classes` adds classes that the predictions did not know.
        """
        asked = self.frozen.keys[self.asked]
        if isinstance(answers, str | Path):
            answers = read_sheet(Path(answers), set(map(str, (*asked, *self.frozen.classes))), encoding)
        known, codes = read_answers(answers, asked, self.frozen.classes, classes)
        every = merged(known)
        positive = self.positive if positive is None else every[find_class(positive, every, "--positive")]
        return replace(self, positive=positive, frozen=self.frozen.knowing(every), _answers=recode(codes, known, every))

    def to_dict(self) -> dict[str, Any]:
        frozen, w = self.frozen, len(self.frozen.keys)
        facts = {name: value for name, value in vars(self).items() if name not in ("frozen", "asked", "_answers")}
        facts |= {
            "seed": str(self.seed),
            "status": self.status,
            "run_id": frozen.run_id,
            "predictions": frozen.property,
        }
        facts |= {"working": w, "size": len(self.asked), "classes": list(frozen.classes)}
        if self._answers is None:
            return facts
        sample, unanswered = self._sample(), int((self._answers == UNKNOWN).sum())
        wrong = sample.drawn & frozen.losses(None)["max_errors"].possible(self.truth())
        facts |= {"unanswered": unanswered, "errors": int(wrong.sum()) - unanswered, "guaranteed": True}
        facts |= {"estimated_error_rate": (int(wrong.sum()) + (sample.estimate(wrong) or 0)) / w}
        statements = self.statements(self.delta, self.positive)
        return facts | figures(statements, self.delta) | ({"flagged": statements[1].of} if statements[1:] else {})

    def _sample(self) -> Sample:
        drawn = np.zeros(len(self.frozen.keys), dtype=bool)
        drawn[self.asked] = True
        return Sample(strata=_strata(self.frozen, self.stratified), drawn=drawn, rest=~drawn, pool=False)

    def truth(self) -> Ints:
        """The answer for each frozen prediction, or -1."""
        truth = np.full(len(self.frozen.keys), UNKNOWN)
        truth[self.asked] = UNKNOWN if self._answers is None else self._answers
        return truth

    def statements(self, delta: float, positive: Class | None) -> list[Statement]:
        """Each loss is at most the rows that count or are unanswered, plus the most that the other nodes can hold."""
        sample, losses, statements = self._sample(), self.frozen.losses(positive), []
        for name, share in divide(delta, losses).items():
            marked = losses[name].possible(self.truth()) & sample.drawn
            most = int(marked.sum()) + sample.most_marked(marked, share, losses[name].among)
            statements.append(losses[name].statement(name, most, share))
        return statements


def draw_from(frozen: Frozen, drawing: Drawing) -> Audit:
    positive = frozen.positive
    if drawing.positive is not None:
        positive = frozen.classes[find_class(drawing.positive, frozen.classes, "--positive")]
    strata = _strata(frozen, drawing.stratify)
    counts, share = np.bincount(strata), divide(drawing.delta, frozen.losses(positive))["max_errors"]
    size = drawing.size or _size_for(counts, drawing.margin or 0, drawing.expected_error, share)
    if size > len(strata):
        raise InputError(f"--size is {size:,}, but there are only {len(strata):,} predictions. Ask for fewer.")
    seed = secrets.randbits(128) if drawing.seed is None else int(drawing.seed)
    rng = stream(seed, "audit")
    drawn = draw_from_strata(strata, np.ones(len(strata), dtype=bool), _allocate(size, counts), rng)
    return Audit(
        audit_id=new_id(),
        drawn_at=now(),
        seed=seed,
        stratified=drawing.stratify,
        delta=drawing.delta,
        positive=positive,
        frozen=frozen,
        asked=rng.permutation(np.flatnonzero(drawn)),
    )


def _strata(frozen: Frozen, stratify: bool) -> Ints:
    if not stratify:
        return np.zeros(len(frozen.keys), dtype=np.int32)
    return frozen.predicted + 1 if frozen.top is None else frozen.top.astype(np.int32)


def _allocate(size: int, counts: Ints) -> Ints:
    """Equal shares of `size`. What a small stratum cannot take goes to the larger ones."""
    sizes = np.zeros_like(counts)
    for place, stratum in enumerate(np.argsort(counts, kind="stable")):
        sizes[stratum] = min(counts[stratum], (size - sizes.sum()) // (len(counts) - place))
    return sizes


def _size_for(counts: Ints, margin: float, rate: float, delta: float) -> int:
    """The least size whose bound is within `margin` of the error rate, if that is `rate`."""

    def enough(size: int) -> bool:
        strata = [(int(v), int(n - v)) for v, n in zip(_allocate(size, counts), counts, strict=True) if v < n]
        slack = sum(
            most_marked(round(rate * v), v, w, delta / len(strata)) - w * round(rate * v) / max(v, 1) for v, w in strata
        )
        return bool(slack <= margin * counts.sum())

    return 1 + bisect_left(range(1, int(counts.sum())), True, key=enough)
