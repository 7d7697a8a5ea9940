"""A period of a standing audit: one martingale, with its own coins, rates and statements."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from graphval.audits.following import Predictions
from graphval.audits.frozen import Frozen
from graphval.audits.standing.history import Steps, Trail
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.nights import Night, asked_for, night_of
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.planning import plan_for, with_bets
from graphval.audits.standing.rates import rates_for
from graphval.audits.standing.tossing import Changes, coins, digest_of, toss, whole_pass
from graphval.audits.standing.tracked import MISSED_VALUE, TrackedNodes, first_tracked
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.ids import day_of
from graphval.network.classes import Class, Classes
from graphval.network.keys import positions_of

_JOINING = -1  # in place of a step's number, for the coins that say when each node joins


@dataclass(frozen=True, kw_only=True, eq=False)
class Period:
    number: int
    plan: Plan
    ledger: Ledger
    steps: Steps
    trail: Trail
    tracked: TrackedNodes | None  # None once the period has ended
    drawn: Array  # keys
    rows: Ints  # for each of those, the position of its row among the audit's
    joined_by: float  # the day by which every node has joined

    @property
    def complete(self) -> bool:
        return bool(self.steps.complete[-1])

    @property
    def live(self) -> TrackedNodes:
        """The nodes that it tracks. It must not have ended."""
        assert self.tracked is not None
        return self.tracked

    @cached_property
    def places(self) -> Ints:
        """Each drawn node's position among the tracked ones, or -1."""
        return positions_of(self.drawn, self.live.keys)

    def with_classes(self, classes: Classes) -> Self:
        """Its own list of classes only grows at its end, so nothing that it holds needs recoding."""
        return replace(self, plan=replace(self.plan, classes=list(dict.fromkeys([*self.plan.classes, *classes]))))

    def follow(self, tonight: Predictions, guesses: Ints, seed: int, chained: bool, draws: bool) -> tuple[Self, Night]:
        """The period after a run. `guesses` holds a likely class for some of the network's nodes, or -1.

        Unless it `draws`, a term on a node that it has not asked about takes its largest value.
        """
        day, keys = day_of(tonight.now), tonight.network.keys
        complete, joined = self.complete or day >= self.joined_by, np.ones(len(keys), dtype=bool)
        if not complete:
            begun = self.steps.days[0]
            joined = coins(keys, seed, self.number, _JOINING)[:, 0] < (day - begun) / (self.joined_by - begun)
        night = night_of(self.plan, self.live, tonight, joined, guesses)
        rates = self.ledger.standing_rates[-1]
        digest = tonight.coins.get(str(self.number)) or self._digest(night.changes, rates, chained)
        after = self._tossed(night.tracked, night.changes, night.places, rates, seed, digest, False, draws)
        about = {"step_id": tonight.run_id, "day": day, "digest": digest, "complete": complete}
        about |= {"network_size": len(keys), "asked_for": asked_for(self.plan, tonight)}
        step = Steps.after(self.steps, self.plan, night.tracked, **about)  # type: ignore[arg-type]
        return replace(after, steps=self.steps.then(step)), night

    @property
    def not_asked(self) -> Mask:
        fresh = self.live.working.copy()
        fresh[self.places[self.places >= 0]] = False
        return fresh

    def extend(self, size: int, step_id: str, day: float, seed: int, chained: bool) -> Self:
        """Toss every tracked node again, for about `size` more rows."""
        tracked = self.live
        changes = whole_pass(self.plan, tracked)
        rates = rates_for(self.plan, tracked, changes, self.not_asked, size)
        digest = self._digest(changes, rates, chained)
        after = self._tossed(tracked, changes, np.arange(len(tracked.keys)), rates, seed, digest, True, True)
        same = {"complete": self.complete, "asked_for": self.steps.asked_for[-1]}
        step = Steps.after(self.steps, self.plan, tracked, step_id=step_id, day=day, digest=digest, **same)
        return replace(after, steps=self.steps.then(step))

    def _digest(self, changes: Changes, rates: Floats, chained: bool) -> str:
        return digest_of(self.steps.digests[-1], changes, rates) if chained else ""

    def _tossed(
        self,
        tracked: TrackedNodes,
        changes: Changes,
        places: Ints,
        rates: Floats,
        seed: int,
        digest: str,
        is_pass: bool,
        draws: bool,
    ) -> Self:
        """`places` holds each changed node's position in `tracked`, or -1 if it has left."""
        step = len(self.ledger.is_pass)
        uniforms = coins(changes.keys, seed, self.number, step, digest)
        entry, drawn, chances = toss(changes, rates, self.drawn, uniforms, is_pass, draws)
        seen, stay = tracked.seen.copy(), places >= 0
        seen[places[stay]] += (1 - seen[places[stay]]) * chances[stay]
        tracked, at = replace(tracked, seen=seen), positions_of(changes.keys, drawn)
        return replace(
            self,
            drawn=drawn,
            tracked=tracked,
            ledger=self.ledger.then(entry),
            trail=self.trail.then(at[at >= 0], step, tracked.of(places[at >= 0])),
        )


def begin_period(
    frozen: Frozen,
    positive: Class | None,
    *,
    number: int,
    size: int,
    delta: float,
    flagged_weight: float | None,
    seed: int,
    day: float,
    joined_by: float,
) -> Period:
    """Plan a period from these predictions. The first draws from them all at once; a later one begins with no node."""
    plan = plan_for(frozen, positive, delta, flagged_weight)
    tracked = first_tracked(frozen, plan.names, positive)
    changes = whole_pass(plan, tracked)
    rates = rates_for(plan, tracked, changes, tracked.working, size)
    plan = with_bets(plan, changes, rates)
    if number:
        tracked = tracked.of(np.arange(0))
        changes = whole_pass(plan, tracked)
    ledger, drawn, chances = toss(changes, rates, tracked.keys[:0], coins(tracked.keys, seed, number, 0), is_pass=True)
    tracked = replace(tracked, seen=chances.astype(np.float32))
    first, unvalued = np.arange(len(drawn)), frozen.values is not None and bool(np.isnan(frozen.values).any())
    asked = np.array([name != MISSED_VALUE or not unvalued for name in plan.names])
    return Period(
        number=number,
        plan=plan,
        ledger=ledger,
        steps=Steps.after(
            None,
            plan,
            tracked,
            step_id="" if number else frozen.run_id or "",
            day=day,
            complete=not number,
            asked_for=asked,
        ),
        trail=Trail(node=first, step=np.zeros_like(first), states=tracked.of(positions_of(drawn, tracked.keys))),
        tracked=tracked,
        drawn=drawn,
        rows=first,
        joined_by=joined_by,
    )
