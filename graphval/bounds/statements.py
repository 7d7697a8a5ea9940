"""The statements of a result, and the one place where delta is divided among them and the division checked.

Each fails with chance at most its share, so by the union bound all hold together with chance 1 - delta.
Proof: docs/appendix/guarantees.md#several-statements.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from graphval.network.classes import Classes, as_text

GROUP = "group:"  # before its name, in that of the statement about its errors
CLASS_ALARMS, CLASS_MISSES = "false_alarms:", "misses:"  # before a class's name, with --per-class
_FAMILIES = (GROUP, CLASS_ALARMS, CLASS_MISSES)


@dataclass(frozen=True, kw_only=True)
class Statement:
    """At most `value` of some nodes, which number `of`, are wrong in the way that `name` says."""

    name: str
    value: int | Any  # a count; but a float for the value that is missed
    of: int
    delta: float  # its share; 0 if it follows from the others
    allowance: float = 0.0  # the part of `value` that is for changes of class that nobody has reported


def family_of(name: str) -> str:
    """The statements about groups are one family, as are those of each kind about classes. Any other is its own."""
    return next((family for family in _FAMILIES if name.startswith(family)), name)


def divide(delta: float, names: Collection[str], errors_follow: bool = False) -> dict[str, float]:
    """Each statement's share: equal ones, except that a family divides one among its members.

    With `errors_follow`, the errors are the false alarms plus the misses, and need none. The division reads no class.
    """
    members = Counter(map(family_of, names))
    weights = {name: 1 / members[family_of(name)] for name in names}
    weights["max_errors"] = 0.0 if errors_follow else 1.0
    return {name: delta * weight / round(sum(weights.values())) for name, weight in weights.items()}


def figures(statements: Sequence[Statement], delta: float, classes: Classes = ()) -> dict[str, Any]:
    """The statements as the keys of a result, with the rates that follow from them."""
    if (spent := sum(each.delta for each in statements)) > delta * (1 + 1e-9):
        raise AssertionError(f"The statements spend {spent:g}, which is more than their delta of {delta:g}")
    named = {each.name: each for each in statements}
    found: dict[str, Any] = {name: each.value for name, each in named.items() if not name.startswith(_FAMILIES)}
    found["max_error_rate"] = found["max_errors"] / named["max_errors"].of
    if alarms := named.get("max_false_alarms"):
        found |= _precision_and_recall(alarms, found["max_misses"])
    if rows := [_of_class(value, named) for value in classes if CLASS_ALARMS + as_text(value) in named]:
        found["per_class"] = rows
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


def _precision_and_recall(alarms: Statement, misses: int) -> dict[str, float]:
    caught = alarms.of - alarms.value
    return {"min_precision": caught / max(alarms.of, 1), "min_recall": caught / max(caught + misses, 1)}


def _of_class(value: object, named: dict[str, Statement]) -> dict[str, Any]:
    """Each false alarm and each miss is an error, so neither can be more than the errors."""
    alarms, misses = (named[family + as_text(value)] for family in (CLASS_ALARMS, CLASS_MISSES))
    alarms = replace(alarms, value=min(alarms.value, named["max_errors"].value))
    missed = min(misses.value, named["max_errors"].value)
    row = {"class": value, "predicted": alarms.of, "max_false_alarms": alarms.value, "max_misses": missed}
    return row | _precision_and_recall(alarms, missed) | {"thin": alarms.value == alarms.of}
