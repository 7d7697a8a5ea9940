"""A standing audit: it samples every prediction that is made or changed, and renews itself, so its bound lasts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np

from graphval.audits.answers import add_lines
from graphval.audits.audit import Audit
from graphval.audits.following import Followed, Predictions, Sampled
from graphval.audits.rows import DRAWN, TIE_BREAK, Rows
from graphval.audits.standing import wording
from graphval.audits.standing.draws import Draws
from graphval.audits.standing.estimates import estimates, progress
from graphval.audits.standing.figures import Figures
from graphval.audits.standing.floor import first_bounds, floors
from graphval.audits.standing.looks import YOUNGEST
from graphval.audits.standing.nights import statements_for
from graphval.audits.standing.tracked import TrackedNodes
from graphval.audits.steady import Before
from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.errors import InputError, require_count
from graphval.base.ids import day_of, moment, new_id, now as time_text, time_of
from graphval.base.notices import Notice, warning_facts
from graphval.bounds import accepting
from graphval.bounds.statements import Statement, figures
from graphval.network.classes import Classes, merged, recode
from graphval.network.keys import positions_of
from graphval.network.snapshot import Network

_USUAL_DELTA = 0.05
_MAY_HAVE_CHANGED = 0.01  # of the answers that are a day old, even before a second look has shown any change


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StandingAudit(Audit):
    max_age: float | None  # in days
    draws: Draws
    accept_at: float | None = None  # as the latest run had it
    drift: float | None = None  # as `audit start` declared it
    latest_drift: float | None = None  # as the latest run did

    @property
    def status(self) -> str:
        return "standing"

    @property
    def rows(self) -> Rows:
        return self.draws.rows

    @property
    def steps(self) -> tuple[str, ...]:
        return tuple(self.draws.steps.ids[1:])

    @cached_property
    def open_rows(self) -> Ints:
        """Less the rows of periods that have ended, and third looks at what has been settled."""
        rows, said, verdicts = self.rows, self.row_answers, self.verdicts
        wanted = (rows.kinds != DRAWN) & (rows.steps >= self.draws.first_live_step)
        for period in self.draws.live:
            wanted[period.rows] = True
        return np.array(
            [
                row
                for row in np.flatnonzero(wanted).tolist()
                if (given := said.get(rows.listed[row])) is None or given.rival is not None
                if rows.kinds[row] != TIE_BREAK or getattr(verdicts.get(rows.listed[row][0]), "rival", None) is not None
            ],
            dtype=np.int64,
        )

    def with_classes(self, classes: Classes) -> Self:
        if classes == self.frozen.classes:
            return self
        periods = [period.with_classes(classes) for period in self.draws.periods]
        return replace(super().with_classes(classes), draws=replace(self.draws, periods=periods))

    def delta_for(self, asked: float, now: datetime) -> float:
        """The bets were fixed beforehand, so the bound can be read at any smaller delta. The default asks for none."""
        years = self.draws.schedule.deltas_in_the_year(day_of(self.drawn_at), day_of(now))
        return years * (self.delta if asked == _USUAL_DELTA else min(self.delta, asked / self.spread_over))

    def follow(self, tonight: Predictions) -> Followed[Self]:
        known, lapse = self.with_classes(merged(self.frozen.classes, tonight.network.classes)), self.lapse(tonight.now)
        followed = tonight.stored and lapse is None
        draws, counts = known.draws.follow(tonight, known, followed)
        after = replace(known, draws=draws, accept_at=tonight.accept_at, latest_drift=tonight.drift)
        vars(after).update(row_answers=self.row_answers, verdicts=self.verdicts)  # no new row has an answer
        read = after.figures_at(tonight.delta, tonight.now)
        statements, unreserved = statements_for(read.statements(), tonight)
        detail = after._progress(read, statements[0], tonight.now) | counts
        detail |= {"followed": followed, "drawn_tonight": len(after.rows) - len(self.rows), "coins": draws.digests}
        estimated = detail.pop("estimated_error_rate")
        unsampled = not followed and any(counts.values())
        return Followed(
            audit=after if followed else self,
            statements=statements,
            estimated_error_rate=None if unsampled else estimated,
            estimates={} if unsampled else estimates(read.of(draws.leading)),
            detail=detail | {"explanation": wording.explanation(detail)},
            warnings=[*wording.unreserved(self.audit_id, unreserved), *after._warnings(detail)],
            objection=lapse,
        )

    def extend(self, size: int, *, now: datetime | None = None) -> Self:
        """Ask about roughly `size` more nodes, and sample later nights more densely to match."""
        if lapse := self.lapse(moment(now)):
            raise InputError(lapse)
        if require_count("--size", size, 1) > (fresh := int(self.draws.leading.not_asked.sum())):
            raise InputError(f"--size is {size:,}, but only {fresh:,} predictions have not been asked about.")
        return replace(self, draws=self.draws.extend(size, new_id(), day_of(moment(now)), self))

    def renew(self, *, now: datetime | None = None) -> Self:
        """Begin the next period with the next run, and from then on renew regularly. Nodes join over four weeks."""
        if lapse := self.lapse(moment(now)):
            raise InputError(lapse)
        return replace(self, draws=self.draws.renewed(new_id(), day_of(moment(now))))

    def upholds(self, run: Mapping[str, Any]) -> bool:
        """It works that night's figures out again from the answers that the run read, with their later corrections."""
        if (count := run["detail"].get("answers_read")) is None:
            return False
        read = said = add_lines({}, self.log[:count], self.frozen.meaning)[0]
        for line in self.log[count:]:
            if (
                line.corrects is not None
                and (stood := said.get((line.key, line.turn)))
                and stood.latest == line.corrects
            ):
                said = add_lines(said, [line], self.frozen.meaning)[0]
        if said is read:
            return True
        then = self.figures_at(run["delta"], datetime.fromisoformat(run["started_at"]))
        drift = _larger(self.drift, run["settings"].get("drift"))
        then = replace(then, said=said, verdicts=self.rows.verdicts(said), drift=drift)
        again = {each.name: each.value for each in then.statements(run["run_id"])}
        stated = (each for each in run["statements"] if each["of"] and each["name"] in again)
        return bool(again) and all(again[each["name"]] <= each["value"] for each in stated)

    @cached_property
    def figures(self) -> Figures:
        draws, drift = self.draws, _larger(self.drift, self.latest_drift)
        said, verdicts = self.row_answers, self.verdicts
        return Figures(
            periods=draws.periods, rows=draws.rows, looks=draws.looks, said=said, verdicts=verdicts, drift=drift
        )

    def figures_at(self, delta: float, now: datetime) -> Figures:
        """For a run whose delta may be smaller than the audit's own."""
        scale = delta / self.delta_for(_USUAL_DELTA, now)
        return self.figures if scale >= 1 else replace(self.figures, scale=scale)

    def sampled(self) -> Sampled:
        period, classes = self.draws.leading, self.frozen.classes
        first, last = period.trail.when_drawn(len(period.drawn)), period.trail.last_predicted(len(period.drawn))
        seen = np.where(period.places >= 0, period.live.of(period.places).seen, last.seen).astype(np.float64)
        kept = first.working & (seen > 0)
        predicted = recode(first.predicted[kept], period.plan.classes, classes)
        scores = None if self.draws.flagged_class is None else last.probability[kept].astype(np.float64)
        return Sampled(period.drawn[kept], 1 / seen[kept], predicted, scores)

    def likely_totals(self) -> dict[str, float]:
        period = self.draws.leading
        stated = {each.name for each in self.figures.statements()}
        totals = {name: total for name, total in estimates(self.figures.of(period)).items() if name in stated}
        return totals | {"working": len(period.live.keys), "flagged": int(period.live.flags.sum())}

    @property
    def bounds_its_first_run(self) -> bool:
        return self.draws.periods[0].tracked is not None

    def possible_changes(self, keys: Array, now: datetime) -> int:
        if not self.draws.second_looks and self.figures.drift is None:
            return 0
        old = {key for key, verdict in self.verdicts.items() if verdict.day < day_of(now) - YOUNGEST}
        allowed = max(self.figures.statements()[0].allowance, _MAY_HAVE_CHANGED * len(old))
        return min(math.ceil(allowed), sum(key in old for key in keys.tolist()))

    def _before(self, network: Network) -> Before | None:
        """Answered nodes are held like the rest, though their changes cost nothing, so that they stay typical."""
        plan = self.draws.leading.plan
        tracked = _for(network, self.draws.leading.live)
        codes = np.where(tracked.working, recode(tracked.predicted, plan.classes, network.classes), -1)
        return Before(codes, tracked.flags, None if plan.positive is None else plan.classes[plan.positive])

    def accepted_before(self, network: Network) -> Mask | None:
        """The working nodes of `network` that were accepted in the latest run followed, if that is bounded."""
        bounded = [period for period in self.draws.live if accepting.NAME in period.plan.names]
        return _for(network, bounded[0].live).accepted if bounded else None

    def chances(self) -> Floats:
        """For each node asked about, the chance that it had of that in the period in force; or else 0."""
        period = self.draws.leading
        seen = np.append(period.live.of(period.places).seen.astype(np.float64), 0)
        return seen[positions_of(self.asked, period.drawn)]

    def most(self) -> list[Statement]:
        return first_bounds(self.figures.of(self.draws.periods[0]), self.frozen, self.positive)

    def least(self, level: float) -> dict[str, int]:
        return floors(self.figures.of(self.draws.periods[0]), self.frozen, self.positive, level)

    def lapse(self, now: datetime) -> str | None:
        if self.max_age is None or (at := self._lapses_at) is None or time_text(now) < at:
            return None
        return wording.lapsed(self.audit_id, self.max_age, at)

    def to_dict(self) -> dict[str, Any]:
        """The figures for the latest run followed. They state nothing that this run was silent on."""
        now, statements = moment(), self.figures.statements()
        facts, lapse = self._progress(self.figures, statements[0], now), self.lapse(now)
        delta = self.delta_for(_USUAL_DELTA, datetime.fromisoformat(facts["as_of"]))
        found = figures(statements, delta, self.frozen.classes)
        if found.get("max_accepted_errors", 0) > (self.accept_at or 0) * found.get("accepted", 0):
            found |= {"accepted": 0, "max_accepted_errors": 0}
        flagged = next((each.of for each in statements if each.name == "max_false_alarms"), None)
        too_few = flagged is not None and (facts["least_misses"] or 0) > flagged
        return super().to_dict() | {
            **facts,
            **found,
            **({"positive": None} if flagged is None else {"positive": self.draws.flagged_class, "flagged": flagged}),
            **({} if lapse is None else {"objection": lapse}),
            **warning_facts([*self._warnings(facts), *[wording.few_misses(facts)] * too_few]),
            "delta": delta,
            "follows": self.draws.last_run or self.frozen.run_id,
            "assumption": self.assumption_with(self.latest_drift),
            "working": statements[0].of,
            "guaranteed": lapse is None,
        }

    def assumption_with(self, drift: float | None) -> str:
        return wording.assumption(_larger(self.drift, drift), self.draws.second_looks)

    def _progress(self, read: Figures, errors: Statement, now: datetime) -> dict[str, Any]:
        draws = self.draws
        due = draws.periods[-1].joined_by if not draws.periods[-1].complete else draws.schedule.due
        answered = sum(row.rival is None for row in self.row_answers.values())
        facts: dict[str, Any] = {
            "audit_id": self.audit_id,
            "drawn_at": self.drawn_at,
            "lapses_at": self._lapses_at,
            "lapsed": self.lapse(now) is not None,
            "renews_at": None if due is None else time_of(due),
            "size": answered + len(self.open_rows),
            "unanswered": len(self.open_rows),
            "disagreements": sum(each.rival is not None for each in self.verdicts.values())
            + len(self.row_answers)
            - answered,
        }
        facts |= progress(draws, read, errors)
        return facts | {"outlook": wording.outlook(facts)}

    def _warnings(self, facts: Mapping[str, Any]) -> list[Notice]:
        return wording.warnings(facts, int(self.draws.leading.steps.off_the_flags[-1]))

    @property
    def _lapses_at(self) -> str | None:
        return time_text(datetime.fromisoformat(self.drawn_at) + timedelta(days=self.max_age)) if self.max_age else None


def _for(network: Network, tracked: TrackedNodes) -> TrackedNodes:
    return tracked.of(np.where(network.working, positions_of(network.keys, tracked.keys), -1))


def _larger(*drifts: float | None) -> float | None:
    return max((each for each in drifts if each is not None), default=None)
