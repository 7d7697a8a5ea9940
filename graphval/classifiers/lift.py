"""From scores that only rank to probabilities, with no known negative.

Positives are spread over the scores as the unlabelled nodes are, weighted by their probabilities. So a node's
probability is the share of positives times its *lift*: how much commoner its score is among positives.
"""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats

_TILT = 0.01  # keeps the order of nodes where the lift is level


@dataclass(frozen=True, eq=False)
class Lift:
    """A rising curve over the ranks of the unlabelled nodes, from 0 to 1."""

    ranks: Floats
    lifts: Floats

    @staticmethod
    def fit(positives: Floats, unlabelled: Floats) -> "Lift":
        """From the scores of known positives that were hidden from the model, and those of unlabelled nodes."""
        from scipy.optimize import isotonic_regression

        steps = np.linspace(0, 1, round(2 * len(positives) ** (1 / 3)), endpoint=False)
        edges = np.unique(np.quantile(positives, steps, method="lower"))[1:]
        found, others = (np.bincount(np.digitize(s, edges), minlength=len(edges) + 1) for s in (positives, unlabelled))
        widths = (others + 1) / (others + 1).sum()
        lifts = isotonic_regression(found / len(positives) / widths, weights=widths).x
        return Lift(np.cumsum(widths) - widths / 2, lifts)

    def chances(self, scores: Floats, share: float | None) -> Floats:
        """Probabilities that average `share`, in the order of the unlabelled nodes' `scores`.

        Without it, they pass one half where the lift is nearer to the highest than to 1.
        """
        from scipy.optimize import brentq

        _, group, counts = np.unique(scores, return_inverse=True, return_counts=True)
        ranks = ((np.cumsum(counts) - counts / 2) / len(scores))[group]
        lifts = np.interp(ranks, self.ranks, self.lifts)
        if share is None:
            factor = 1 / (1 + self.lifts[-1])
        else:
            factor = brentq(lambda scale: np.minimum(scale * lifts, 1).mean() - share, 0, 2 / lifts.min())
        return np.asarray(np.minimum(factor * lifts, 1) * (1 - _TILT * (1 - ranks)))
