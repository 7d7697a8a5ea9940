"""The statements of a result, and the one place where delta is divided among them and the division checked.

Each fails with chance at most its share, so by the union bound all hold together with chance 1 - delta.
Proof: docs/guarantees.md#several-statements.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

GROUP = "group:"  # before its name, in that of the statement about its errors


@dataclass(frozen=True, kw_only=True)
class Statement:
    """At most `value` of some nodes, which number `of`, are wrong in the way that `name` says."""

    name: str
    value: int | Any  # a count; but a float for the value that is missed
    of: int
    delta: float  # its share; 0 if it follows from the others


def divide(delta: float, names: Collection[str], errors_follow: bool = False) -> dict[str, float]:
    """Each statement's share: equal ones, except that all the groups divide one between them.

    With `errors_follow`, the errors are the false alarms plus the misses, and need none. The division reads no class.
    """
    groups = sum(name.startswith(GROUP) for name in names)
    weights = {name: 1 / groups if name.startswith(GROUP) else 1.0 for name in names}
    weights["max_errors"] = 0.0 if errors_follow else 1.0
    return {name: delta * weight / round(sum(weights.values())) for name, weight in weights.items()}


def figures(statements: Sequence[Statement], delta: float) -> dict[str, Any]:
    """The statements as the keys of a result, with the rates that follow from them."""
    if (spent := sum(each.delta for each in statements)) > delta * (1 + 1e-9):
        raise AssertionError(f"The statements spend {spent:g}, which is more than their delta of {delta:g}")
    named = {each.name: each for each in statements}
    found: dict[str, Any] = {name: each.value for name, each in named.items() if not name.startswith(GROUP)}
    found["max_error_rate"] = found["max_errors"] / named["max_errors"].of
    if alarms := named.get("max_false_alarms"):
        caught = alarms.of - alarms.value
        found["min_precision"] = caught / max(alarms.of, 1)
        found["min_recall"] = caught / max(caught + found["max_misses"], 1)
    if accepted := named.get("max_accepted_errors"):
        found["accepted"] = accepted.of
    if groups := [each for each in statements if each.name.startswith(GROUP)]:
        found["groups"] = [
            {
                "group": each.name.removeprefix(GROUP),
                "working": each.of,
                "max_errors": min(each.value, found["max_errors"]),
            }
            for each in groups
        ]
    return found | {"statements": [asdict(each) for each in statements]}
