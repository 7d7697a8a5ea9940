"""From the statements about parts of the predictions to what a result says of them."""

from typing import Any

import numpy as np

from graphval.audits.calibration import recalibrated
from graphval.base.notices import Notice
from graphval.bounds import accepting
from graphval.predict.methods.method import Bounded, Problem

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
    if network.values is not None and "max_missed_value" not in found:
        text = (
            "--value bounds nothing yet. It needs --positive, and a standing audit that was started on a run with both."
        )
        notes.append(Notice("value_unbounded", text))
    if bounded.audit is not None and problem.flagging and not (settings.learn_from_answers or settings.positives_only):
        scores = bounded.prediction.probabilities[:, problem.flagging.code]
        calibrated, table = recalibrated(bounded.audit, network, scores, problem.flagging.code)
        found = found | {"reliability": table or None, "_calibrated": None if calibrated is scores else calibrated}
    if network.groups is not None and "groups" in found:
        weights, wrong = bounded.checked or (np.zeros(len(network)), np.zeros(len(network), dtype=bool))
        names, codes = network.groups.names, network.groups.values
        sampled, mass, errors = (np.bincount(codes, by, len(names)) for by in (weights > 0, weights, weights * wrong))
        at = {name: code for code, name in enumerate(names)}
        for row in found["groups"]:
            code = at[row["group"]]
            estimate = float(errors[code] / mass[code]) if sampled[code] else None
            thin = sampled[code] < min(_THIN, row["working"])
            row |= {"sampled": int(sampled[code]), "estimated_error_rate": estimate, "thin": bool(thin)}
    return found, notes
