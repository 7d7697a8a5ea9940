"""Gates: the limits that a user sets on a guarantee."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from graphval.base.errors import InputError
from graphval.base.options import Checked, at_least, option, share

# Each limit's option, and the figure that it limits.
LIMITED = {"max_error": "max_error_rate"} | {
    name: name for name in ("max_false_alarms", "max_misses", "min_precision", "min_recall")
}

_limit = partial(option, None, panel="Limits (exit 3)", another_try=False)
_rate = partial(_limit, check=share)
_count = partial(_limit, check=at_least(0))


@dataclass(frozen=True, kw_only=True)
class Limits(Checked):
    max_error: float | None = _rate("The highest error rate to accept, such as 0.05.")
    max_false_alarms: int | None = _count("The most nodes that may be wrongly flagged --positive.")
    max_misses: int | None = _count("The most --positive nodes that may go unflagged.")
    min_precision: float | None = _rate("The least share of flags that must be right.")
    min_recall: float | None = _rate("The least share of --positive nodes that must be flagged.")

    def require_class(self, positive: object) -> None:
        for name in LIMITED:
            if name != "max_error" and getattr(self, name) is not None and positive is None:
                raise InputError(f"--{name.replace('_', '-')} is about one class. Name that class with --positive.")

    def judge(self, figures: Mapping[str, Any], guaranteed: bool) -> list[dict[str, Any]]:
        """Each limit that is set, beside its figure. Neither an estimate nor a missing figure meets a limit."""
        rows = []
        for name, limit in self.record().items():
            if name in LIMITED:
                value = figures.get(LIMITED[name])
                within = value is not None and (value <= limit if name.startswith("max") else value >= limit)
                rows.append({"name": name, "limit": limit, "value": value, "met": bool(guaranteed and within)})
        return rows
