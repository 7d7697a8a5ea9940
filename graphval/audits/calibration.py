"""Estimates from an audit's answers: scores that mean what they say, and shares.

None of it is guaranteed, and no bound may rest on it.

Each answer stands for as many nodes as one over its chance of being drawn. The scores must come from a model that
has not been shown those answers: see docs/appendix/standing-audit.md#scores-that-mean-something.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from graphval.audits.audit import Audit
from graphval.base.arrays import Floats, Ints, Mask
from graphval.network.snapshot import Network

_EDGES = (0, 0.05, 0.2, 0.5, 0.8, 0.95, 1)
_FEWEST = 5  # answers of the class, and answers of others
_SUREST = 1e-4  # a score of 0 or 1 has no log odds


def recalibrated(audit: Audit, network: Network, scores: Floats, code: int) -> tuple[Floats, list[dict[str, Any]]]:
    """`scores`, each node's for the class `code`, with those of the working nodes turned into observed frequencies.

    Also the reliability table of the scores as they were given. With too few answers they are returned as they are.
    The map is Platt's, which keeps the order of the nodes; if higher scores prove no likelier, all get the one share.
    """
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    places, weights, real, last_scores = _answers(audit, network, code)
    known = (places >= 0) | ~np.isnan(last_scores)
    asked = np.where(places >= 0, scores[places], last_scores)[known].astype(scores.dtype)
    weights, real = weights[known], real[known]
    table = _reliability(asked, real, weights)
    if min(real.sum(), (~real).sum()) < _FEWEST:
        return scores, table
    odds, asked_odds = (
        logit(np.clip(each.astype(np.float64), _SUREST, 1 - _SUREST))[:, None] for each in (scores, asked)
    )
    model = LogisticRegression().fit(asked_odds, real, sample_weight=weights / weights.mean())
    fitted = model.predict_proba(odds)[:, 1] if model.coef_[0, 0] > 0 else np.average(real, weights=weights)
    return np.where(network.working, fitted, scores).astype(scores.dtype), table


def positive_share(audit: Audit, network: Network, code: int) -> float | None:
    """The likely share of the working nodes that are of the class `code`, or None with too few answers to say."""
    _, weights, real, _ = _answers(audit, network, code)
    if min(real.sum(), (~real).sum()) < _FEWEST:
        return None
    totals = audit.likely_totals() if audit.positive == network.classes[code] else {}
    if "max_misses" not in totals:
        return float(np.average(real, weights=weights))
    positives = totals["flagged"] - totals["max_false_alarms"] + totals["max_misses"]
    return float(np.clip(positives / totals["working"], _SUREST, 1 - _SUREST))


def _answers(audit: Audit, network: Network, code: int) -> tuple[Ints, Floats, Mask, Floats]:
    """For each answer: its node's position if that is still working, or -1; how many working nodes it stands for;
    whether it is the class; and the node's last score for that class, or NaN.

    People close or label what the audit found. Such a node still stands for the others like it, which nobody found.
    """
    sample = audit.sampled()
    places, answers = network._positions(sample.keys), audit.answered(sample.keys, network.classes)
    places = np.where((places >= 0) & network.working[places], places, -1)
    weights = sample.weights - (places < 0)
    scores = np.full(len(places), np.nan)
    if sample.scores is not None and audit.positive == network.classes[code]:
        scores[:] = sample.scores
    kept = (answers >= 0) & (weights > 0)
    return places[kept], weights[kept], answers[kept] == code, scores[kept]


def _reliability(scores: Floats, real: Mask, weights: Floats) -> list[dict[str, Any]]:
    """A row for each band of scores that has answers. A band includes its lower edge."""
    bands = np.digitize(scores, np.array(_EDGES[1:-1], dtype=scores.dtype))
    return [
        {
            "low": float(low),
            "high": float(high),
            "answers": int(inside.sum()),
            "stated": float(np.average(scores[inside], weights=weights[inside])),
            "observed": float(np.average(real[inside], weights=weights[inside])),
        }
        for band, (low, high) in enumerate(pairwise(_EDGES))
        if (inside := bands == band).any()
    ]
