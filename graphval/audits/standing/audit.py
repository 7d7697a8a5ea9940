"""A standing audit: it samples every prediction that is made or changed, so its bound lasts."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np

from graphval.audits.audit import Audit, Followed, Tonight
from graphval.audits.standing import wording
from graphval.audits.standing.estimates import progress
from graphval.audits.standing.floor import floors
from graphval.audits.standing.held import Held, first_held
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.nights import night_of, statements_for
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.rates import rates_for
from graphval.audits.standing.reading import Reading
from graphval.audits.standing.tossing import Changes, coins, toss, whole_pass
from graphval.audits.steady import Before
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.errors import InputError, require_count
from graphval.base.ids import new_id, now
from graphval.bounds.statements import Statement, figures
from graphval.network.classes import Classes, merged, recode
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StandingAudit(Audit):
    max_age: float | None  # in days
    drawn: Array  # keys
    step_ids: list[str]
    # The fields of a Plan, a Held and a Ledger, in the form in which they are saved.
    plan: dict[str, Any]
    held: dict[str, Any]
    ledger: dict[str, Any]

    @property
    def status(self) -> str:
        return "standing"

    @property
    def asked(self) -> Array:
        return self.drawn

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(self.step_ids)

    def knowing(self, classes: Classes) -> Self:
        """Its own list of classes only grows at its end, so nothing that it holds needs recoding."""
        if classes == self.frozen.classes:
            return self
        listed = list(dict.fromkeys([*self.plan["classes"], *classes]))
        return replace(super().knowing(classes), plan=self.plan | {"classes": listed})

    def follow(self, tonight: Tonight) -> Followed:
        known = self.knowing(merged(self.frozen.classes, tonight.network.classes))
        night = night_of(Plan(**known.plan), Held(**self.held), tonight)
        rates, followed = Ledger(**self.ledger).standing_rates[-1], tonight.stored and not self._objection()
        if followed:
            after = known._stepped(tonight.run_id, night.held, night.changes, night.places, rates, is_pass=False)
            rise = np.zeros(len(rates))
        else:
            after, terms = replace(known, held=vars(night.held)), night.changes.terms
            answers = known.answered(night.changes.keys, known.plan["classes"])
            rise = np.bincount(terms.statement, terms.given(answers), len(rates)).astype(np.float64)
        reserved = after._reading.statements(after._reading.bounds[-1] + rise)
        statements, unreserved = statements_for(after._reading.plan, reserved, tonight)
        detail = after._progress(statements[0], rise) | night.counts
        detail |= {"followed": followed, "drawn_tonight": len(after.drawn) - len(self.drawn)}
        return Followed(
            audit=after if followed else self,
            statements=statements,
            estimated_error_rate=detail.pop("estimated_error_rate"),
            detail=detail | {"explanation": wording.explanation(detail)},
            warnings=wording.unreserved(self.audit_id, unreserved) + after._warnings(),
            objection=self._objection(),
        )

    def extend(self, size: int) -> Self:
        """Ask about roughly `size` more nodes, and sample later nights more densely to match."""
        plan, held, places = Plan(**self.plan), Held(**self.held), self._reading.places
        fresh = held.working.copy()
        fresh[places[places >= 0]] = False
        if objection := self._objection():
            raise InputError(objection)
        if require_count("--size", size, 1) > fresh.sum():
            raise InputError(f"--size is {size:,}, but only {fresh.sum():,} predictions have not been asked about.")
        changes = whole_pass(plan, held)
        rates = rates_for(plan, held, changes, fresh, size)
        return self._stepped(new_id(), held, changes, np.arange(len(fresh)), rates, is_pass=True)

    def _before(self, network: Network) -> Before | None:
        """Answered nodes are held like the rest, though their changes cost nothing, so that they stay typical."""
        if self._objection():
            return None
        held = self._held_for(network)
        codes = np.where(held.working, recode(held.predicted, self.plan["classes"], network.classes), -1)
        return Before(codes, held.flags, self.positive)

    def accepted_before(self, network: Network) -> Mask | None:
        """The working nodes of `network` that were accepted in the latest run followed, if that is bounded."""
        return self._held_for(network).accepted if "max_accepted_errors" in self.plan["names"] else None

    def chances(self) -> Floats:
        """For each node asked about, the chance that it had of that; or 0 if it is no longer among the predictions."""
        return self._reading.held.of(self._reading.places).seen.astype(np.float64)

    def most(self) -> list[Statement]:
        return self._first.statements(self._reading.bounds[0])

    def least(self, level: float) -> dict[str, int]:
        return floors(self._first, self.frozen, self.positive, level)

    def to_dict(self) -> dict[str, Any]:
        statements, flagged = self._reading.statements(self._reading.bounds[-1]), int(self.held["flags"].sum())
        facts, objection = self._progress(statements[0]), self._objection()
        too_few = (facts["least_misses"] or 0) > flagged
        return super().to_dict() | {
            **facts,
            **figures(statements, self.delta),
            **({} if self.positive is None else {"flagged": flagged}),
            **({} if objection is None else {"objection": objection}),
            "working": statements[0].of,
            "guaranteed": objection is None,
            "warnings": self._warnings() + ([wording.few_misses(facts)] if too_few else []),
        }

    def _stepped(self, step_id: str, held: Held, changes: Changes, places: Ints, rates: Floats, is_pass: bool) -> Self:
        uniforms = coins(changes.keys, self.seed, len(self.step_ids) + 1)
        entry, asked, chances = toss(changes, rates, self.drawn, uniforms, is_pass)
        seen, stay = held.seen.copy(), places >= 0
        seen[places[stay]] += (1 - seen[places[stay]]) * chances[stay]
        return replace(
            self,
            drawn=asked,
            step_ids=[*self.step_ids, step_id],
            held=vars(replace(held, seen=seen)),
            ledger=vars(Ledger(**self.ledger).then(entry)),
        )

    @cached_property
    def _reading(self) -> Reading:
        places, answers = positions_of(self.drawn, self.held["keys"]), self.answered(self.drawn, self.plan["classes"])
        return Reading(Plan(**self.plan), Ledger(**self.ledger), Held(**self.held), places, answers)

    @cached_property
    def _first(self) -> Reading:
        """The same, with the frozen predictions in place of the latest."""
        held = first_held(self.frozen, self.plan["names"], self.positive)
        held = replace(held, predicted=recode(held.predicted, self.frozen.classes, self.plan["classes"]))
        return replace(self._reading, held=held, places=positions_of(self.drawn, held.keys))

    def _held_for(self, network: Network) -> Held:
        return Held(**self.held).of(np.where(network.working, positions_of(network.keys, self.held["keys"]), -1))

    def _progress(self, errors: Statement, rise: Floats | float = 0) -> dict[str, Any]:
        facts: dict[str, Any] = {"audit_id": self.audit_id, "drawn_at": self.drawn_at, "lapses_at": self._lapses_at}
        facts |= {"lapsed": self._objection() is not None} | progress(self._reading, errors, rise)
        return facts | {"outlook": wording.outlook(facts)}

    def _warnings(self) -> list[str]:
        return [wording.off_the_flags(self.audit_id, count)] if (count := self._reading.off_the_flags()) else []

    @property
    def _lapses_at(self) -> str | None:
        age = timedelta(days=self.max_age or 0)
        return (
            (datetime.fromisoformat(self.drawn_at) + age).isoformat(timespec="milliseconds") if self.max_age else None
        )

    def _objection(self) -> str | None:
        if self.max_age is None or (at := self._lapses_at) is None or now() < at:
            return None
        return wording.lapsed(self.audit_id, self.max_age, at)
