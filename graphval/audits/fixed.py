"""A fixed audit: one sample, of a size set beforehand. Proof: docs/appendix/audits.md#fixed-audits."""

import secrets
from bisect import bisect_left
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from graphval.audits.answers import Answer
from graphval.audits.audit import Audit
from graphval.audits.carry import Carry
from graphval.audits.following import Followed, Predictions, Sampled
from graphval.audits.frozen import Frozen
from graphval.audits.matching import Given
from graphval.audits.options import Drawing
from graphval.audits.rows import Rows
from graphval.audits.steady import Before
from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError
from graphval.base.ids import new_id, now
from graphval.base.notices import Notice
from graphval.base.randomness import stream
from graphval.bounds import accepting, class_sets
from graphval.bounds.statements import GROUP, Statement, divide, figures
from graphval.bounds.strata import Pooling, Sample, allocate, draw_from_strata, plan_for
from graphval.network.classes import Class, as_text, find_class, merged, recode
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network

_PER_CLASS = ("max_false_alarms", "max_misses")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FixedAudit(Audit):
    stratified: bool
    drawn: Ints  # positions in the frozen predictions, in the sheet's order
    closed: bool = False
    about: Class | None = None  # the class that it was closed with, if that is not the one named at the draw
    edition: int = 2  # one drawn under format 1 has spent its delta on that format's statements, and keeps them
    late_groups: bool = False  # whether the groups were read after the draw, when some nodes may have gone

    @property
    def status(self) -> str:
        return "closed" if self.closed else "open"

    @cached_property
    def rows(self) -> Rows:
        return Rows.first(self.frozen.keys[self.drawn])

    @property
    def sheet(self) -> "pd.DataFrame":
        """All the rows, in random order, with an empty `answer`. It does not show the predictions."""
        return self.sheet_of(np.arange(len(self.drawn))).drop(columns="row_id")  # each node has one row

    def with_answers(self, lines: Iterable[Answer]) -> Self:
        return replace(super().with_answers(lines), closed=True)

    def close(
        self, answers: Given, *, positive: Class | None = None, classes: Any = (), encoding: str | None = None
    ) -> Self:
        """As `answer`. An unanswered node counts as wrong. `positive` asks about another class than the draw did."""
        return self.answer(answers, classes=classes, encoding=encoding).asking(positive)

    def asking(self, positive: Class | None) -> Self:
        classes = self.frozen.classes
        return self if positive is None else replace(self, about=classes[find_class(positive, classes, "--positive")])

    def joined(self, stored: Self) -> Self:
        return replace(super().joined(stored), closed=self.closed or stored.closed)

    def delta_for(self, asked: float, now: datetime) -> float:
        return asked / self.spread_over

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._facts)

    @cached_property
    def _facts(self) -> dict[str, Any]:
        positive = self.positive if self.about is None else self.about
        facts = super().to_dict() | {"stratified": self.stratified, "positive": positive}
        if not self.closed:
            return facts
        sample, errors = self._sample(), self.frozen.losses(None)["max_errors"]
        wrong = sample.drawn & errors.possible(self._truth())
        statements = self.statements(self.delta, positive)
        return facts | {
            **figures(statements, self.delta, self.frozen.classes),
            **({} if positive is None else {"flagged": statements[1].of}),
            "errors": int(errors.known(self._truth()).sum()),
            "guaranteed": True,
            "estimated_error_rate": (int(wrong.sum()) + (sample.estimate(wrong) or 0)) / len(wrong),
            "warnings": self._singly(positive),
        }

    def chances(self) -> Floats:
        sample = self._sample()
        strata = sample.strata[self.drawn]
        return np.divide(
            sample.counts(sample.drawn)[strata], sample.counts(sample.drawn | sample.rest)[strata], dtype=float
        )

    def sampled(self) -> Sampled:
        frozen, drawn = self.frozen, self.drawn
        scores = None if frozen.probability is None else frozen.probability[drawn]
        return Sampled(frozen.keys[drawn], 1 / self.chances(), frozen.predicted[drawn], scores)

    def most(self) -> list[Statement]:
        return self.statements(self.delta, self.positive)

    def statements(self, delta: float, positive: Class | None) -> list[Statement]:
        """Each loss is at most the rows that count or are unanswered, plus the most that the other nodes can hold.

        The shares for accepting and for sets are left for later runs, which choose their thresholds with them.
        """
        if (delta, positive) not in self._bounds:
            self._bounds[delta, positive] = self._statements(delta, positive)
        return self._bounds[delta, positive]

    @cached_property
    def _bounds(self) -> dict[tuple[float, Class | None], list[Statement]]:
        return {}

    def _statements(self, delta: float, positive: Class | None) -> list[Statement]:
        sample, truth, losses = self._sample(), self._truth(), self.frozen.losses(positive)
        losses.pop(accepting.NAME, None)
        shares, most = self._shares(delta, positive), {}
        for name, loss in losses.items():
            marked = loss.possible(truth) & sample.drawn
            if self.late_groups and name.startswith(GROUP):
                # A node may be gone because it was found wrong, so it counts as an error of every group.
                assert self.frozen.groups is not None
                gone = (self.frozen.groups.values < 0) & losses["max_errors"].possible(truth)
                most[name] = int(marked.sum()) + sample.most_marked(marked | gone, shares[name])
            elif shares[name]:
                most[name] = int(marked.sum()) + sample.most_marked(marked, shares[name], loss.among)
        most.setdefault("max_errors", sum(most.get(name, 0) for name in _PER_CLASS))
        return [loss.statement(name, most[name], shares[name]) for name, loss in losses.items()]

    def least(self, level: float) -> dict[str, int]:
        """The nodes of a loss, less the most that can be free of it. An unanswered row counts as free."""
        sample, truth, least = self._sample(), self._truth(), {}
        for name, loss in self.frozen.losses(self.frozen.positive).items():
            free = sample.drawn & loss.among & ~loss.known(truth)
            least[name] = int(loss.among.sum() - free.sum()) - sample.most_marked(free, level, loss.among)
        return least

    def _before(self, network: Network) -> Before | None:
        if self.edition == 1:
            return None
        frozen = self.frozen
        where = np.where(network.working, positions_of(network.keys, frozen.keys), -1)
        codes = np.append(recode(frozen.predicted, frozen.classes, network.classes), -1)[where]
        return Before(codes, None if frozen.top is None else np.append(frozen.top, False)[where], frozen.positive)

    def follow(self, tonight: Predictions) -> Followed[Self]:
        network, positive = tonight.network, tonight.positive
        wider, late = self._widened(tonight)
        audited, facts = wider.statements(tonight.delta, positive), self.to_dict()
        carried = Carry(wider.frozen, wider._sample(), wider._truth(), tonight)
        statements, counts = carried.totals(audited)
        shares = wider._shares(tonight.delta, positive)
        acceptance, sets = carried.acceptance(shares), carried.sets(shares)
        statements += [*([acceptance.statement] if acceptance else ()), *(sets[1:] if sets else ())]
        if acceptance and acceptance.growth:
            counts["needed_to_accept"] = round(acceptance.growth * len(self.drawn))
        then = figures(audited, tonight.delta) | {"estimated_error_rate": facts["estimated_error_rate"]}
        unmoved = not (counts["changed"] or counts["new"]) and network.working.sum() == facts["working"]
        return Followed(
            audit=self,
            statements=statements,
            detail={name: facts[name] for name in ("audit_id", "drawn_at", "size", "errors", "unanswered")}
            | {f"audited_{name}": value for name, value in then.items() if not isinstance(value, list)}
            | counts,
            estimated_error_rate=facts["estimated_error_rate"] if unmoved else None,
            estimates=wider._estimates(),
            warnings=[*self._singly(positive), *late],
            accepted=acceptance.accepted if acceptance else None,
            sets=sets[0] if sets else None,
        )

    def _widened(self, tonight: Predictions) -> tuple[Self, list[str]]:
        """With tonight's classes, and with room for what tonight asks and the draw did not. That holds singly."""
        network, late = tonight.network, []
        frozen = self.frozen.with_classes(merged(self.frozen.classes, network.classes))
        if tonight.accept_at is not None and frozen.accepted is None and frozen.confidence is not None:
            frozen, late = replace(frozen, accepted=np.zeros(len(frozen.keys), dtype=bool)), ["--accept-at"]
        if network.groups is not None and frozen.groups is None:
            where = network._positions(frozen.keys)
            groups = replace(network.groups, values=np.where(where >= 0, network.groups.values[where], -1))
            frozen, late = replace(frozen, groups=groups), [*late, "--by"]
        if tonight.per_class and frozen.per_class is None:
            predicted = tuple(frozen.classes[code] for code in np.unique(frozen.predicted[frozen.predicted >= 0]))
            frozen, late = replace(frozen, per_class=predicted), [*late, "--per-class"]
        return self if frozen is self.frozen else replace(self, frozen=frozen, late_groups="--by" in late), [
            Notice(
                "holds_singly",
                f"The audited run had no {flag}, so this run's figures hold singly: together with each other, but not "
                "together with those of runs without it.",
            )
            for flag in late
        ]

    def _estimates(self) -> dict[str, float]:
        """The likely errors of each group among the frozen predictions, which no answer can have trained."""
        truth, weights = self._truth()[self.drawn], 1 / self.chances()
        return {
            name: float(np.average(asked.known(truth)[seen], weights=weights[seen]) * loss.among.sum())
            for name, loss in self.frozen.losses(None).items()
            if name.startswith(GROUP) and (seen := (asked := loss.of(self.drawn)).among & (truth >= 0)).any()
        }

    def _shares(self, delta: float, positive: Class | None) -> dict[str, float]:
        """The classes that were not named at the draw divide one class's shares among them."""
        frozen, named = self.frozen, positive == self.positive
        names = [*frozen.losses(positive), *[class_sets.NAME] * (frozen.probabilities is not None)]
        shares = divide(delta, names, named and self.edition > 1 and frozen.errors_follow(positive))
        others = 1 if named else len(frozen.classes) - (self.positive is not None)
        return {name: share / others if name in _PER_CLASS else share for name, share in shares.items()}

    def _singly(self, positive: Class | None) -> list[str]:
        if positive is None or positive == self.positive:
            return []
        drawn_for = "no class" if self.positive is None else f"`{as_text(self.positive)}`"
        text = (
            f"The audit was drawn for {drawn_for}, so the figures for `{as_text(positive)}` hold singly: together with "
            "those for any other class asked about later, but not together with the figures that it was drawn for."
        )
        return [Notice("holds_singly", text)]

    def _sample(self) -> Sample:
        drawn: Mask = np.zeros(len(self.frozen.keys), dtype=bool)
        drawn[self.drawn] = True
        pool: Pooling = "weighted" if self.edition > 1 else False
        return Sample(strata=_strata(self.frozen, self.stratified), drawn=drawn, rest=~drawn, pool=pool)

    def _truth(self) -> Ints:
        return self.answered(self.frozen.keys, self.frozen.classes)


def draw_from(frozen: Frozen, drawing: Drawing) -> FixedAudit:
    positive, delta = frozen.positive, drawing.delta / drawing.spread_over
    if drawing.positive is not None:
        positive = frozen.classes[find_class(drawing.positive, frozen.classes, "--positive")]
    strata = _strata(frozen, drawing.stratify)
    counts, share = np.bincount(strata), divide(delta, frozen.losses(positive))["max_errors"]
    evenly = frozen.top is not None  # the few that are flagged get as many rows as all the others
    size = drawing.size or _size_for(counts, evenly, drawing.margin or 0, drawing.expected_error, share)
    if size > len(strata):
        raise InputError(f"--size is {size:,}, but there are only {len(strata):,} predictions. Ask for fewer.")
    seed = secrets.randbits(128) if drawing.seed is None else int(drawing.seed)
    rng = stream(seed, "audit")
    drawn = draw_from_strata(strata, np.ones(len(strata), dtype=bool), allocate(size, counts, evenly), rng)
    return FixedAudit(
        audit_id=new_id(),
        drawn_at=now(),
        seed=seed,
        stratified=drawing.stratify,
        delta=delta,
        spread_over=drawing.spread_over,
        positive=positive,
        frozen=frozen,
        drawn=rng.permutation(np.flatnonzero(drawn)),
    )


def _strata(frozen: Frozen, stratify: bool) -> Ints:
    if not stratify:
        return np.zeros(len(frozen.keys), dtype=np.int32)
    return frozen.predicted + 1 if frozen.top is None else frozen.top.astype(np.int32)


def _size_for(counts: Ints, evenly: bool, margin: float, rate: float, delta: float) -> int:
    """The least size whose bound is within `margin` of the error rate, if that is `rate`."""

    def enough(size: int) -> bool:
        v = allocate(size, counts, evenly)
        k, w = np.rint(rate * v).astype(np.int64), counts - v
        most = plan_for(v, w, delta, "weighted").most_marked(k, v, w, delta)
        return bool(most - w @ (k / np.maximum(v, 1)) <= margin * counts.sum())

    return 1 + bisect_left(range(1, int(counts.sum())), True, key=enough)
