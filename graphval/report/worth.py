"""What a bound is worth: how it compares with doing nothing, where it is weak, and why its counts differ."""

from graphval.bounds.wording import Facts, at_least, at_most, basis_of, class_name

# Under this, a floor on precision does not show that flagging beats not flagging, and most cases may be missed.
LEAST_USEFUL_FLOOR = 0.5


def weaknesses(facts: Facts) -> dict[str, str]:
    """The guaranteed figures that promise too little to call good, by the name of their limit."""
    if not facts.get("guaranteed"):
        return {}
    found = {}
    if facts.get("min_recall") is not None:
        name = class_name(facts["positive"])
        if facts["min_recall"] < LEAST_USEFUL_FLOOR:
            floor = at_least(facts["min_recall"])
            found["min_recall"] = f"Most cases of {name} may be missed: the floor on recall is only {floor}."
        if facts["min_precision"] < LEAST_USEFUL_FLOOR and facts["flagged"]:
            floor = at_least(facts["min_precision"])
            found["min_precision"] = f"Most flags may be false alarms: the floor on precision is only {floor}."
    if "vacuous" in facts and not facts["vacuous"] and "classes" in facts:
        commonest, rate = _commonest(facts)
        if facts["max_error_rate"] >= rate:
            found["max_error"] = (
                f"The ceiling of {at_most(facts['max_error_rate'])} wrong does not show that these predictions beat "
                f"always saying {commonest}."
            )
    return found


def doing_nothing(facts: Facts) -> list[str]:
    """What flagging nobody, or always giving one class, would score."""
    if not facts.get("guaranteed"):
        return []
    lines, working = [], facts["working"]
    if facts.get("max_misses") is not None:
        least, most = facts["flagged"] - facts["max_false_alarms"], facts["flagged"] + facts["max_misses"]
        lines.append(
            f"Flagging nobody would raise no false alarm, and miss every case of {class_name(facts['positive'])}: by "
            f"the same bounds, between {least:,} and {most:,} ({at_least(least / working)} to "
            f"{at_most(most / working)} of the nodes)."
        )
    commonest, rate = _commonest(facts)
    if _labels_are_typical(facts):
        lines.append(f"Always saying {commonest} would be about {rate:.1%} wrong: an estimate, from the labels.")
    elif not lines:
        lines.append(f"Always saying {commonest} would differ from {rate:.1%} of these predictions.")
    return lines


def why_counts_differ(facts: Facts) -> list[str]:
    """Why flagged is not predicted, and why false alarms and misses do not add up to the errors."""
    if facts.get("positive") is None:
        return []
    lines, name, top = [], class_name(facts["positive"]), facts["settings"].get("top")
    predicted = next(row["predicted"] for row in facts["classes"] if row["class"] == facts["positive"])
    if top and predicted != facts["flagged"]:
        lines.append(
            f"{facts['flagged']:,} nodes are flagged and {predicted:,} are predicted as {name}, because --top flags a "
            "set number of the likeliest, whatever their predicted class."
        )
    if not facts.get("guaranteed") or facts.get("max_misses") is None:
        return lines
    errors, alarms, misses = facts["max_errors"], facts["max_false_alarms"], facts["max_misses"]
    if errors == alarms + misses:
        return lines
    counts = f"The ceilings on false alarms ({alarms:,}) and misses ({misses:,}) do not add up to that on errors"
    if top:
        why = (
            f"Errors are about predictions, and the other two about flags: a case of {name} that is rightly predicted "
            "but not flagged is a miss, and no error."
        )
    else:
        why = "Each has its own margin for chance."
        why += " A mix-up of two other classes is an error too." * (len(facts["classes"]) > 2)
        why += " Every miss is an error, so the lower ceiling covers the misses too." * (misses > errors)
    return [*lines, f"{counts} ({errors:,}). {why}"]


def _labels_are_typical(facts: Facts) -> bool:
    """Whether the classes' counts are those of a uniform sample, with none from outside the scope."""
    uniform = basis_of(facts) != "audit" and facts["design"] == "uniform" and "sampler" not in facts["settings"]
    return bool(uniform and sum(row["labelled"] for row in facts["classes"]) == facts["labelled"])


def _commonest(facts: Facts) -> tuple[str, float]:
    """The commonest class and the share of the others: among the labels if they are typical, else as predicted."""
    column = "labelled" if _labels_are_typical(facts) else "predicted"
    row = max(facts["classes"], key=lambda row: row[column])
    return class_name(row["class"]), 1 - row[column] / sum(each[column] for each in facts["classes"])
