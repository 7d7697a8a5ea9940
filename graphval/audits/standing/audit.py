"""A standing audit: it samples every prediction that is made or changed, so its bound lasts."""

import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np

from graphval.audits.audit import Audit, Followed, Tonight
from graphval.audits.standing import wording
from graphval.audits.standing.figures import Reading
from graphval.audits.standing.floor import at_least
from graphval.audits.standing.held import Held, first_held
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.nights import night_of, statements_for
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.rates import rates_for
from graphval.audits.standing.steady import steady_classes, steady_top
from graphval.audits.standing.tossing import Changes, coins, toss, whole_pass
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.errors import InputError, require_count
from graphval.base.ids import new_id
from graphval.bounds.losses import Flagging
from graphval.bounds.statements import GROUP, Statement, figures
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import Classes, merged, recode
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network

_NIGHTS_AVERAGED = 7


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
        reading, held = after._reading, Held(**after.held)
        reserved = reading.statements(held, after._places, reading.bounds[-1] + rise)
        statements, unreserved = statements_for(reading.plan, reserved, tonight)
        detail = {name: getattr(self, name) for name in ("audit_id", "drawn_at")} | after._progress(statements[0], rise)
        detail |= night.counts | {"followed": followed, "drawn_tonight": len(after.drawn) - len(self.drawn)}
        unmoved = not len(night.changes.keys)
        return Followed(
            audit=after if followed else self,
            statements=statements,
            detail=detail | {"explanation": wording.explanation(detail), "outlook": wording.outlook(detail)},
            estimated_error_rate=after._estimate(statements[0]) if followed or unmoved else None,
            warnings=wording.unreserved(self.audit_id, unreserved) + after._warnings(),
            objection=self._objection(),
        )

    def extend(self, size: int) -> Self:
        """Ask about roughly `size` more nodes, and sample later nights more densely to match."""
        plan, held = Plan(**self.plan), Held(**self.held)
        fresh = held.working.copy()
        fresh[self._places[self._places >= 0]] = False
        if objection := self._objection():
            raise InputError(objection)
        if require_count("--size", size, 1) > fresh.sum():
            raise InputError(f"--size is {size:,}, but only {fresh.sum():,} predictions have not been asked about.")
        changes = whole_pass(plan, held)
        rates = rates_for(plan, held, changes, fresh, size)
        return self._stepped(new_id(), held, changes, np.arange(len(fresh)), rates, is_pass=True)

    def steady(
        self, network: Network, prediction: Prediction, flagging: Flagging | None, flags: Mask | None, margin: float
    ) -> tuple[Prediction, Mask | None]:
        if margin == 0 or self._objection():
            return prediction, flags
        held = self._held_for(network)
        before = np.where(held.working, recode(held.predicted, self.plan["classes"], network.classes), -1)
        answered = network._positions(self.drawn[self._reading.answers >= 0])
        before[answered[answered >= 0]] = -1  # their changes count exactly, at no cost
        prediction = steady_classes(prediction, before, margin)
        if flagging is None or flags is None:
            return prediction, flags
        if flagging.top is None:
            return prediction, network.working & (prediction.codes == flagging.code)
        if network.classes[flagging.code] != self.positive:
            return prediction, flags
        return prediction, steady_top(prediction.probabilities[:, flagging.code], flags, held.flags, margin)

    def accepted_before(self, network: Network) -> Mask | None:
        """The working nodes of `network` that were accepted in the latest run followed, if that is bounded."""
        return self._held_for(network).accepted if "max_accepted_errors" in self.plan["names"] else None

    def chances(self) -> Floats:
        """For each node asked about, the chance that it had of that; or 0 if it is no longer among the predictions."""
        return Held(**self.held).of(self._places).seen.astype(np.float64)

    def most(self) -> list[Statement]:
        held, reading = first_held(self.frozen, self.plan["names"], self.positive), self._reading
        held = replace(held, predicted=recode(held.predicted, self.frozen.classes, self.plan["classes"]))
        return _occupied(reading.statements(held, positions_of(self.drawn, held.keys), reading.bounds[0]))

    def least(self, level: float) -> dict[str, int]:
        ledger = Ledger(**self.ledger)
        nodes, rows = np.unique(ledger.node[ledger.step == 0], return_index=True)
        truth = recode(self._reading.answers[nodes], self.plan["classes"], self.frozen.classes)
        places = positions_of(self.drawn[nodes], self.frozen.keys)
        # Figures for a class are compared both with the run's and with the audit's own, so those must be alike.
        losses = self.frozen.losses(self.positive if self.positive == self.frozen.positive else None)
        rates = dict(zip(self.plan["names"], ledger.rates[0], strict=True))
        return {
            name: at_least(ledger.chance[rows][loss.of(places).known(truth)], rates.get(name, self._rate(0)), level)
            for name, loss in losses.items()
        }

    def to_dict(self) -> dict[str, Any]:
        statements, held = self._statements, Held(**self.held)
        progress, objection = self._progress(statements[0], np.zeros(len(self.plan["names"]))), self._objection()
        too_few = (progress["least_misses"] or 0) > held.flags.sum()
        return super().to_dict() | {
            **progress,
            **figures(statements, self.delta),
            **({} if self.positive is None else {"flagged": int(held.flags.sum())}),
            **({} if objection is None else {"objection": objection}),
            "working": len(held.keys),
            "guaranteed": objection is None,
            "estimated_error_rate": self._estimate(statements[0]),
            "outlook": wording.outlook(progress),
            "warnings": self._warnings() + ([wording.few_misses(progress)] if too_few else []),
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
        return Reading(Plan(**self.plan), Ledger(**self.ledger), self.answered(self.drawn, self.plan["classes"]))

    @cached_property
    def _places(self) -> Ints:
        """Where each node that was asked about is among those held, or -1."""
        return positions_of(self.drawn, self.held["keys"])

    @cached_property
    def _statements(self) -> list[Statement]:
        return _occupied(self._reading.statements(Held(**self.held), self._places, self._reading.bounds[-1]))

    def _held_for(self, network: Network) -> Held:
        return Held(**self.held).of(np.where(network.working, positions_of(network.keys, self.held["keys"]), -1))

    def _rate(self, step: int) -> float:
        """The least chance of a new prediction."""
        plain = self.plan["names"].index("max_errors" if self.plan["negative"] is None else "max_misses")
        return min(float(Ledger(**self.ledger).standing_rates[step, plain]), 1)

    def _estimate(self, errors: Statement) -> float | None:
        likely = self._reading.likely_errors()
        return None if likely is None else min(likely, errors.value) / errors.of

    def _progress(self, errors: Statement, rise: Floats) -> dict[str, Any]:
        reading, ledger, chance = self._reading, Ledger(**self.ledger), self._rate(-1)
        asked, nights = Held(**self.held).of(self._places), ~ledger.is_pass
        at_todays_rate = ledger.expected * ledger.standing_rates[-1, 0] / ledger.standing_rates[:, 0]
        recent = at_todays_rate[nights][-_NIGHTS_AVERAGED:]
        shares = dict(zip(self.plan["names"], self.plan["shares"], strict=True))
        floor = round(-math.log(shares["max_misses"]) * (1 / chance - 1)) if "max_misses" in shares else None
        return {
            "size": len(self.drawn),
            "unanswered": int((reading.answers < 0).sum()),
            "errors": int((asked.working & (reading.answers >= 0) & (reading.answers != asked.predicted)).sum()),
            "nights": int(nights.sum()),
            "extensions": int(ledger.is_pass.sum()) - 1,
            "chance": chance,
            "expected_tomorrow": round(float(recent.mean()), 1) if len(recent) else None,
            "max_error_rate_if_answered": min(reading.errors_if_answered(rise), errors.value) / errors.of,
            "least_misses": floor,
            "lapsed": self._objection() is not None,
            "lapses_at": self._lapses() and self._lapses().isoformat(timespec="seconds"),
        }

    def _warnings(self) -> list[str]:
        count = self._reading.off_the_flags(Held(**self.held))
        return [wording.off_the_flags(self.audit_id, count)] if count else []

    def _lapses(self) -> Any:
        return self.max_age and datetime.fromisoformat(self.drawn_at) + timedelta(days=self.max_age)

    def _objection(self) -> str | None:
        if self.max_age is None or datetime.now(UTC) < self._lapses():
            return None
        return wording.lapsed(self.audit_id, self.max_age, self._lapses().isoformat())


def _occupied(statements: list[Statement]) -> list[Statement]:
    return [each for each in statements if each.of or not each.name.startswith(GROUP)]
