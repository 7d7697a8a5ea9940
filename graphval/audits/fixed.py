"""Audits: people label a random sample of frozen predictions, which needs no assumption about the training labels."""

import secrets
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphval.audits.answers import read_answers
from graphval.base.arrays import Array, Ints, Mask
from graphval.base.errors import InputError, require_between, require_count
from graphval.base.ids import new_id, now
from graphval.base.randomness import stream
from graphval.bounds.holdout import draw_from_strata
from graphval.bounds.per_class import ClassBound, share_of
from graphval.bounds.strata import Sample
from graphval.bounds.tail import most_marked
from graphval.network.classes import UNKNOWN, Class, Classes, find_class, merged, recode

if TYPE_CHECKING:
    from graphval.network.task import Task


@dataclass(frozen=True, kw_only=True, eq=False)
class Frozen:
    """Predictions for working nodes, from a run or from another tool's `property`."""

    keys: Array
    classes: Classes
    predicted: Ints  # -1 where another tool gave none, which is always wrong
    positive: Class | None = None
    top: Mask | None = None  # the flags, where they are the top K and not the predicted class
    task: "Task | None" = None
    run_id: str | None = None
    property: str | None = None

    def flags(self, positive: Class) -> Mask:
        if self.top is not None and positive == self.positive:
            return self.top
        flags: Mask = recode(self.predicted, self.classes, [positive]) == 0
        return flags


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit:
    """A sample of frozen predictions and, once closed, its answers. The keys of `to_dict` are attributes."""

    audit_id: str
    drawn_at: str
    seed: int
    stratified: bool
    delta: float
    positive: Class | None
    _frozen: Frozen
    _asked: Ints  # positions in the frozen predictions, in the sheet's order
    _answers: Ints | None = None  # a class for each node asked about, or -1

    def __repr__(self) -> str:
        return f"<Audit {self.audit_id}: {len(self._asked):,} of {len(self._frozen.keys):,} predictions, {self.status}>"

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
        return pd.DataFrame({"key": self._frozen.keys[self._asked], "answer": ""})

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
        asked = self._frozen.keys[self._asked]
        if isinstance(answers, str | Path):
            from graphval.audits.sheets import read_sheet

            answers = read_sheet(Path(answers), set(map(str, (*asked, *self._frozen.classes))), encoding)
        known, codes = read_answers(answers, asked, self._frozen.classes, classes)
        every = merged(known)
        frozen = replace(
            self._frozen, classes=every, predicted=recode(self._frozen.predicted, self._frozen.classes, every)
        )
        positive = self.positive if positive is None else every[find_class(positive, every, "--positive")]
        return replace(self, positive=positive, _frozen=frozen, _answers=recode(codes, known, every))

    def to_dict(self) -> dict[str, Any]:
        frozen, w = self._frozen, len(self._frozen.keys)
        facts = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        facts |= {
            "seed": str(self.seed),
            "status": self.status,
            "run_id": frozen.run_id,
            "predictions": frozen.property,
        }
        facts |= {"working": w, "size": len(self._asked), "classes": list(frozen.classes)}
        if self._answers is None:
            return facts
        most, per_class = self._bounds(self.delta, self.positive)
        wrong, unanswered = self._wrong(), int((self._answers == UNKNOWN).sum())
        facts |= {"unanswered": unanswered, "errors": int(wrong.sum()) - unanswered, "guaranteed": True}
        facts |= {"max_errors": most, "max_error_rate": most / w}
        facts |= {"estimated_error_rate": (int(wrong.sum()) + (self._sample().estimate(wrong) or 0)) / w}
        return facts | (per_class.to_dict() if per_class else {})

    def _sample(self) -> Sample:
        drawn = np.zeros(len(self._frozen.keys), dtype=bool)
        drawn[self._asked] = True
        return Sample(strata=_strata(self._frozen, self.stratified), drawn=drawn, rest=~drawn, pool=False)

    def _truth(self) -> Ints:
        """The answer for each frozen prediction, or -1."""
        truth = np.full(len(self._frozen.keys), UNKNOWN)
        truth[self._asked] = UNKNOWN if self._answers is None else self._answers
        return truth

    def _wrong(self) -> Mask:
        truth = self._truth()
        wrong: Mask = self._sample().drawn & ((truth != self._frozen.predicted) | (truth == UNKNOWN))
        return wrong

    def _bounds(self, delta: float, positive: Class | None) -> tuple[int, ClassBound | None]:
        sample, share = self._sample(), share_of(delta, positive is not None)

        def most(marked: Mask, among: Mask | bool = True) -> int:
            return int((marked & sample.drawn & among).sum()) + sample.most_marked(marked, share, among)

        if positive is None:
            return most(self._wrong()), None
        truth, flags = self._truth(), self._frozen.flags(positive)
        confirmed = recode(truth, self._frozen.classes, [positive]) == 0
        per_class = ClassBound.capped(most(~confirmed, flags), most(confirmed | (truth == UNKNOWN), ~flags), flags)
        return most(self._wrong()), per_class


def draw_from(
    frozen: Frozen,
    *,
    size: int | None = None,
    margin: float | None = None,
    expected_error: float = 0.5,
    stratify: bool = False,
    positive: Class | None = None,
    delta: float = 0.05,
    seed: int | None = None,
) -> Audit:
    require_between("--delta", delta, 0, 1)
    if (size is None) == (margin is None):
        raise InputError("Give either --size, the number of nodes to label, or --margin to have it worked out.")
    if positive is not None:
        positive = frozen.classes[find_class(positive, frozen.classes, "--positive")]
    positive = frozen.positive if positive is None else positive
    strata = _strata(frozen, stratify)
    counts = np.bincount(strata)
    if margin is not None:
        require_between("--margin", margin, 0, 1)
        require_between("--expected-error", expected_error, 0, 1, closed=True)
        size = _size_for(counts, margin, expected_error, share_of(delta, positive is not None))
    size = require_count("--size", size, 1)
    if size > len(strata):
        raise InputError(f"--size is {size:,}, but there are only {len(strata):,} predictions. Ask for fewer.")
    seed = secrets.randbits(128) if seed is None else require_count("--seed", seed, 0)
    rng = stream(seed, "audit")
    drawn = draw_from_strata(strata, np.ones(len(strata), dtype=bool), _allocate(size, counts), rng)
    return Audit(
        audit_id=new_id(),
        drawn_at=now(),
        seed=seed,
        stratified=stratify,
        delta=delta,
        positive=positive,
        _frozen=frozen,
        _asked=rng.permutation(np.flatnonzero(drawn)),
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
