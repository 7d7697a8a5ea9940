"""Gates: the limits that a user sets on a guarantee."""

from collections.abc import Mapping
from typing import Any

from graphval.base.errors import InputError, require_between, require_count

# Each limit's option, and the figure that it limits.
LIMITED = {
    "max_error": "max_error_rate",
    "max_false_alarms": "max_false_alarms",
    "max_misses": "max_misses",
    "min_precision": "min_precision",
    "min_recall": "min_recall",
}


def given_limits(settings: Mapping[str, Any], per_class: bool) -> dict[str, float]:
    """The limits among `settings`, checked."""
    limits = {name: settings[name] for name in LIMITED if settings.get(name) is not None}
    for name, limit in limits.items():
        option = "--" + name.replace("_", "-")
        if name in ("max_false_alarms", "max_misses"):
            require_count(option, limit, 0)
        else:
            require_between(option, limit, 0, 1, closed=True)
        if name != "max_error" and not per_class:
            raise InputError(f"{option} is about one class. Name that class with --positive.")
    return limits


def judge(limits: Mapping[str, float], figures: Mapping[str, Any], guaranteed: bool) -> list[dict[str, Any]]:
    """Each limit beside its figure. An estimate meets no limit."""
    rows = []
    for name, limit in limits.items():
        value = figures[LIMITED[name]]
        within = value <= limit if name.startswith("max") else value >= limit
        rows.append({"name": name, "limit": limit, "value": value, "met": bool(guaranteed and within)})
    return rows
