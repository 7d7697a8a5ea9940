"""Audits that formats 1 and 2 saved, as today's values."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.rows import Rows
from graphval.audits.standing.audit import StandingAudit
from graphval.audits.standing.draws import AuditSteps, Draws
from graphval.audits.standing.history import Steps, Trail
from graphval.audits.standing.ledger import Ledger
from graphval.audits.standing.looks import Looks
from graphval.audits.standing.period import Period
from graphval.audits.standing.plan import Plan
from graphval.audits.standing.schedule import Schedule
from graphval.audits.standing.tracked import TrackedNodes
from graphval.base.ids import day_of
from graphval.base.paths import home
from graphval.network.keys import positions_of

Document = dict[str, Any]


def format_1_file(audit_id: str) -> Path:
    """Format 1 kept an audit here, and only its record in the database."""
    return home() / "audits" / f"{audit_id}.npz"


def from_format_1(saved: Document) -> Document:
    codes, classes = saved["answers"], saved["classes"]
    answered = [] if codes is None else zip(saved["frozen"]["keys"][saved["asked"]].tolist(), codes, strict=True)
    return saved | {
        "kind": "fixed",
        "edition": 1,
        "frozen": saved["frozen"] | {"classes": classes, "task": saved["task"]},
        "drawn": saved["asked"],
        "closed": codes is not None,
        "log": [(key, classes[code], saved["drawn_at"]) for key, code in answered if code >= 0],
    }


def draws_of_format_2(saved: Document) -> Draws:
    """One period that never renews. Format 2 kept only the last night's predictions, so those stand for every step."""
    plan, ledger, tracked = Plan(**saved["plan"]), Ledger(**saved["ledger"]), TrackedNodes(**saved["held"])
    drawn, nodes = saved["drawn"], np.arange(len(saved["drawn"]))
    ids = np.array([saved["frozen"].run_id or "", *saved["step_ids"]], dtype=object)
    begun = (datetime.strptime(each[:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC) for each in saved["step_ids"])
    days = np.maximum.accumulate([day_of(saved["drawn_at"]), *map(day_of, begun)])
    last = Steps.after(None, plan, tracked, step_id="", day=0)
    steps = {name: np.repeat(column, len(ids), axis=0) for name, column in vars(last).items()}
    steps |= {"ids": ids, "days": days, "node_days": (days - days[0]) * len(tracked.keys)}
    period = Period(
        number=0,
        plan=plan,
        ledger=ledger,
        steps=Steps(**steps),
        trail=Trail(node=nodes, step=np.zeros_like(nodes), states=tracked.of(positions_of(drawn, tracked.keys))),
        tracked=tracked,
        drawn=drawn,
        rows=nodes,
        joined_by=float(days[0]),
    )
    is_run, unknown = np.r_[True, ~ledger.is_pass[1:]], np.full(len(ids), None)
    return Draws(
        periods=[period],
        rows=Rows.first(drawn),
        looks=Looks.of(),
        steps=AuditSteps(ids=ids, days=days, is_run=is_run, setups=unknown, moved=np.zeros(len(ids), dtype=int)),
        schedule=Schedule(),
        size=max(round(float(ledger.expected[ledger.is_pass].sum())), 1),
        flagged_weight=None,
        second_looks=0,
        chained=False,
    )


def as_its_last_run_left_it(audit: Audit, run: Mapping[str, Any]) -> Audit:
    """Format 2 did not note what a run was silent on, nor its --accept-at. The run's own result says both."""
    if not isinstance(audit, StandingAudit) or audit.draws.chained:
        return audit
    audit, (period,) = replace(audit, accept_at=run["settings"].get("accept_at")), audit.draws.periods
    if not run.get("detail", {}).get("followed"):
        return audit
    stated, asked_for = {each["name"] for each in run["statements"] if each["delta"]}, period.steps.asked_for.copy()
    asked_for[-1] = [name in stated for name in period.plan.names]
    period = replace(period, steps=replace(period.steps, asked_for=asked_for))
    return replace(audit, draws=replace(audit.draws, periods=[period]))
