"""From the statements about parts of the predictions to what a result says of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from graphval.audits.audit import Audit
from graphval.audits.calibration import recalibrated
from graphval.base.errors import some
from graphval.base.notices import Notice
from graphval.bounds import accepting
from graphval.bounds.statements import GROUP
from graphval.classifiers.protocol import Prediction
from graphval.network.attributes import Attribute
from graphval.network.snapshot import Network
from graphval.predict.methods.method import Bounded, Checked, Problem

_THIN = 30  # with fewer checked nodes than this, a group's bound is mostly sampling error


def decisions(problem: Problem, bounded: Bounded, found: dict[str, Any]) -> tuple[dict[str, Any], list[Notice]]:
    """`found` with the fields for accepting, sets, calibration and groups; and what could not be given."""
    network, settings, notes = problem.network, problem.settings, []
    if settings.accept_at is not None:
        accepted = bounded.accepted
        if found["max_error_rate"] <= settings.accept_at:  # then all can be, at no further delta
            accepted = network.working
            found = found | {"accepted": int(accepted.sum()), "max_accepted_errors": found["max_errors"]}
        within = found.get("max_accepted_errors", np.inf) <= settings.accept_at * found.get("accepted", 0)
        if accepted is None or bounded.objection is not None or not within:
            accepted, found = np.zeros(len(network), dtype=bool), found | {"accepted": 0, "max_accepted_errors": 0}
        stated = {"value": found["max_accepted_errors"], "of": found["accepted"]}
        listed = [each | stated if each["name"] == accepting.NAME else each for each in found["statements"]]
        found = found | {"_accepted": accepted, "statements": listed}
    if bounded.sets is not None:
        found = found | {"_sets": bounded.sets, "mean_set_size": float(bounded.sets[network.working].sum(1).mean())}
    elif settings.sets is not None:
        text = "--sets needs a holdout, or a fixed audit of a run that had --sets. So there are no sets."
        notes.append(Notice("no_sets", text))
    if network.values is not None:
        found = found | {"total_value": float(np.nansum(network.values[network.working]))}
        notes += [] if "max_missed_value" in found else [_why_no_value(problem, bounded)]
    if bounded.audit is not None:
        found = found | _from_answers(problem, bounded.audit, bounded.prediction)
        if bounded.said is not None:
            found["_answers"] = bounded.said
    if bounded.checked is not None and network.groups is not None and "groups" in found:
        found = found | {"groups": _with_estimates(found["groups"], network.groups, bounded.checked, bounded.estimates)}
    if bounded.checked is not None and "per_class" in found:
        found = found | {"confusion": _confusion(network, bounded.prediction, bounded.checked)}
    return found, notes


def _why_no_value(problem: Problem, bounded: Bounded) -> Notice:
    network = problem.network
    assert network.values is not None
    if bounded.audit is not None and len(lacking := network.keys[network.working & np.isnan(network.values)]):
        text = (
            f"{len(lacking):,} node(s) have no --value, so this run does not bound the missed value: {some(lacking)}."
        )
        return Notice("value_missing", text)
    text = "--value bounds nothing yet. It needs --positive, and a standing audit that was started on a run with both."
    return Notice("value_unbounded", text)


def _from_answers(problem: Problem, audit: Audit, prediction: Prediction) -> dict[str, Any]:
    """Which nodes have answers and, unless the model has learnt from those, what they say of its scores."""
    network, settings, flagging = audit.in_its_terms(problem.network), problem.settings, problem.flagging
    found: dict[str, Any] = {"_answers": audit.answered(network.keys, network.classes)}
    if flagging and prediction.stated != "classes" and not (settings.learn_from_answers or settings.positives_only):
        scores = prediction.probabilities[:, flagging.code]
        calibrated, table = recalibrated(audit, network, scores, flagging.code)
        found |= {"reliability": table or None, "_calibrated": None if calibrated is scores else calibrated}
    return found


def _with_estimates(
    rows: list[dict[str, Any]], groups: Attribute, checked: Checked, totals: Mapping[str, float] | None
) -> list[dict[str, Any]]:
    codes = np.where(checked.nodes >= 0, groups.values[checked.nodes], len(groups.names))
    counted = (None, checked.weights, checked.weights * (checked.predicted != checked.truth))
    sampled, mass, errors = (
        dict(zip(groups.names, np.bincount(codes, by, len(groups.names)), strict=False)) for by in counted
    )

    def estimate(name: str, working: int) -> float | None:
        if totals is None:
            return float(errors[name] / mass[name]) if sampled[name] else None
        return min(totals[GROUP + name] / working, 1.0) if GROUP + name in totals else None

    return [
        row
        | {
            "sampled": int(sampled[row["group"]]),
            "estimated_error_rate": estimate(row["group"], row["working"]),
            "thin": bool(sampled[row["group"]] < min(_THIN, row["working"])),
        }
        for row in rows
    ]


def _confusion(network: Network, prediction: Prediction, checked: Checked) -> list[dict[str, Any]]:
    """The nodes predicted as each class, divided among the true classes as the checked ones were. It omits zeros."""
    names, cells = [*network.classes, None], []
    for code, count in zip(*np.unique(prediction.codes[network.working], return_counts=True), strict=True):
        own = checked.predicted == code
        mass = np.bincount(checked.truth[own], checked.weights[own])
        cells += [
            {"predicted": names[code], "true": names[true], "nodes": round(count * mass[true] / mass.sum())}
            for true in np.flatnonzero(mass)
        ]
    return cells
