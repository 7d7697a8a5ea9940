"""The sentences that state a bound, rounded so that they stay true."""

import math
from collections.abc import Mapping
from typing import Any

Facts = Mapping[str, Any]


def at_most(rate: float) -> str:
    """A percentage, rounded up so that a ceiling stays true."""
    digits = 1 if rate >= 0.01 or rate == 0 else 2
    return f"{math.ceil(round(rate * 10 ** (digits + 2), 6)) / 10**digits:.{digits}f}%"


def at_least(rate: float) -> str:
    """A percentage, rounded down so that a floor stays true."""
    return f"{math.floor(round(rate * 1000, 6)) / 10:.1f}%"


def confidence(delta: float) -> str:
    digits = max(1, -1 - math.floor(math.log10(delta)))
    return f"{math.floor(round((1 - delta) * 10 ** (digits + 2), 3)) / 10**digits:.12g}%"


def class_name(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def headline(facts: Facts) -> str:
    """The first line for a run of `classify` or `validate`, or for an audit that has answers."""
    if "max_errors" not in facts:
        return f"Predicted the class of {facts['working']:,} nodes, with no bound on the errors."
    if not facts["guaranteed"]:
        return _no_guarantee(facts)
    sure = f"with {confidence(facts['delta'])} confidence"
    if basis_of(facts) == "assumed":
        return f"{claim(facts)}, {sure}."
    lasting = " and no node's true class has changed" * (facts.get("status") == "standing")
    assumption = facts.get("assumption", f"the audit's answers are right{lasting}")
    return f"{claim(facts)}, {sure}, provided that {assumption}."


def claim(facts: Facts) -> str:
    """What a guarantee says, without its confidence. An assumption that nobody has declared comes first."""
    text = f"most {_count(facts)} are wrong"
    if facts.get("max_misses") is not None:
        text += f", and at most {facts['max_misses']:,} cases of {class_name(facts['positive'])} go unflagged"
    if basis_of(facts) != "assumed":
        return f"At {text}"
    scope = ", drawn inside a scope that was settled first," if "scope" in facts["assumption"] else ","
    return f"If the labelled nodes are a random sample{scope} at {text}"


def _no_guarantee(facts: Facts) -> str:
    lead = "No guarantee" if facts.get("positive") is None else f"No guarantee about {class_name(facts['positive'])}"
    if facts.get("status") in ("standing", "closed"):
        return f"{lead}: the audit's bound on these {facts['working']:,} predictions no longer stands."
    if facts.get("withdrawn"):
        return f"{lead}. Withdrawn: the bound once given for these {facts['working']:,} predictions no longer stands."
    if facts["max_errors"] == facts["working"]:
        return f"{lead}: any number of the {facts['working']:,} predictions may be wrong."
    return f"{lead}: as an estimate only, up to {_count(facts)} are wrong, and the true number may be higher."


def _count(facts: Facts) -> str:
    return f"{facts['max_errors']:,} of the {facts['working']:,} predictions ({at_most(facts['max_error_rate'])})"


def basis_of(facts: Facts) -> str | None:
    """What a guarantee rests on. Format 1 did not say, and had no way to declare a uniform sample."""
    if "basis" in facts or not facts.get("guaranteed"):
        return facts.get("basis")
    if facts.get("method", "audit") == "audit":
        return "audit"
    return "assumed" if facts["design"] == "uniform" and "sampler" not in facts["settings"] else "declared"


def standout(check: Facts) -> str:
    """The statistic that the assumption check objects to, and by how much."""
    side = "above" if check["deviations"] > 0 else "below"
    return (
        f"What stands out is {check['statistic']}: {check['observed']:,.4g} where about {check['expected']:,.4g} is "
        f"expected, {abs(check['deviations']):.1f} standard deviations {side}."
    )


def audit_of(facts: Facts) -> str | None:
    """The audit that a run's bound rests on."""
    audit: str | None = facts.get("detail", {}).get("audit_id")
    return audit


def withdrawn(facts: Facts, reason: str) -> dict[str, Any]:
    """The keys of a result that change when it loses its guarantee."""
    limits = [limit | {"met": False} for limit in facts["limits"]]
    lost: dict[str, Any] = {"guaranteed": False, "basis": None, "withdrawn": reason, "objection": reason}
    lost |= {"accepted": 0, "max_accepted_errors": 0} if facts.get("accepted") else {}
    lost |= {"limits_as_of": None} if facts.get("limits_as_of") else {}
    return lost | {"limits": limits, "limits_met": not limits}
