"""The statements of a result, and the one place where delta is divided among them and the division checked.

Each fails with chance at most its share, so by the union bound all hold together with chance 1 - delta.
Proof: docs/guarantees.md#several-statements.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Statement:
    """At most `value` of some nodes, which number `of`, are wrong in the way that `name` says."""

    name: str
    value: int
    of: int
    delta: float  # its share; 0 if it follows from the others


def divide(delta: float, names: Collection[str]) -> dict[str, float]:
    """Each statement's share. The division reads no class and no result."""
    return dict.fromkeys(names, delta / len(names))


def figures(statements: Sequence[Statement], delta: float) -> dict[str, Any]:
    """The statements as the keys of a result, with the rates that follow from them."""
    if (spent := sum(each.delta for each in statements)) > delta * (1 + 1e-9):
        raise AssertionError(f"The statements spend {spent:g}, which is more than their delta of {delta:g}")
    named = {each.name: each for each in statements}
    found: dict[str, Any] = {name: each.value for name, each in named.items()}
    found["max_error_rate"] = found["max_errors"] / named["max_errors"].of
    if alarms := named.get("max_false_alarms"):
        caught = alarms.of - alarms.value
        found["min_precision"] = caught / max(alarms.of, 1)
        found["min_recall"] = caught / max(caught + found["max_misses"], 1)
    return found | {"statements": [asdict(each) for each in statements]}
