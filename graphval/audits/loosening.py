"""How far a carried figure has drifted from its audit, and when the next audit is due."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from graphval.bounds.limits import LIMITED

_SHORTEST_TREND = timedelta(hours=12)
_FURTHEST_FORECAST = timedelta(days=3650)


def loosening(
    figures: Mapping[str, Any], limits: Sequence[Mapping[str, Any]], detail: Mapping[str, Any], now: datetime
) -> dict[str, Any]:
    """The room is the distance from the audit's figure to the nearest limit. With no limit, it is the audit's own
    sampling margin: once drift has doubled that, a new audit of the same size would halve the slack.
    """
    audited = {name.removeprefix("audited_"): value for name, value in detail.items()}
    loosened = figures["max_error_rate"] - audited["max_error_rate"]
    moves = [
        (abs(limit["limit"] - before), (limit["value"] - before) * (1 if limit["name"].startswith("max") else -1))
        for limit in limits
        if limit["value"] is not None
        for before in [audited[LIMITED[limit["name"]]]]
    ] or [(audited["max_error_rate"] - audited["estimated_error_rate"], loosened)]
    used = max(min(max(move, 0) / room, 1.0) if room > 0 else float(move > 0) for room, move in moves)
    due = not all(limit["met"] for limit in limits) if limits else used >= 1
    drawn = datetime.fromisoformat(detail["drawn_at"])
    age = now - drawn
    forecast = not due and age >= _SHORTEST_TREND and age < used * _FURTHEST_FORECAST
    return {
        "loosened": loosened,
        "room_used": 1.0 if due else used,
        "audit_due": due,
        "audit_due_on": (drawn + age / used).date().isoformat() if forecast else None,
    }
