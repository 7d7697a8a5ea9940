"""Scores that mean what they say, from an audit's answers. None of it is guaranteed, and no bound may rest on it.

Each answer stands for as many nodes as one over its chance of being drawn. The scores must come from a model that
has not been shown those answers: see docs/standing-audit.md#scores-that-mean-something.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from graphval.audits.audit import Audit
from graphval.base.arrays import Floats, Mask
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

    nodes, weights, real = _answers(audit, network, code)
    table = _reliability(scores[nodes], real, weights)
    if min(real.sum(), (~real).sum()) < _FEWEST:
        return scores, table
    odds = logit(np.clip(scores.astype(np.float64), _SUREST, 1 - _SUREST))[:, None]
    model = LogisticRegression().fit(odds[nodes], real, sample_weight=weights / weights.mean())
    fitted = model.predict_proba(odds)[:, 1] if model.coef_[0, 0] > 0 else np.average(real, weights=weights)
    return np.where(network.working, fitted, scores).astype(scores.dtype), table


def positive_share(audit: Audit, network: Network, code: int) -> float | None:
    """The likely share of the working nodes that are of the class `code`, or None with too few answers to say."""
    _, weights, real = _answers(audit, network, code)
    return float(np.average(real, weights=weights)) if min(real.sum(), (~real).sum()) >= _FEWEST else None


def _answers(audit: Audit, network: Network, code: int) -> tuple[Mask, Floats, Mask]:
    """The working nodes that have an answer, how many each stands for, and whether it is of the class."""
    weights = audit.weights(network)
    nodes = weights > 0
    return nodes, weights[nodes], audit.answered(network.keys[nodes], network.classes) == code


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
