"""A second test, which sees labelling that follows the class: does the model score held-out nodes like the rest?

Given the shown labels the scores are fixed, and under the design the held-out nodes are a uniform subset of each
stratum's hidden ones. So the real subset is one more redraw. Proof: docs/appendix/guarantees.md#the-assumption-check.
"""

from dataclasses import replace

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.bounds.assumption.check import LEVEL, NOTHING_VARIES, Check, judge
from graphval.bounds.assumption.statistics import percentiles
from graphval.bounds.holdout import Tested
from graphval.bounds.splits import split_stream
from graphval.bounds.steady_sets import steady_sets
from graphval.network.classes import as_text

_ENOUGH_NODES = 20_000  # on either side; past that, a random share of them is compared
_MOST_CLASSES = 16
_FEW_HELD_OUT = 1000  # up to here, more redraws add power and cost little


def check_scores(tested: Tested) -> Check:
    """One permutation test on the ranks of every class's probability, and of the confidence."""
    sample, prediction, rng = tested.sample, tested.prediction, split_stream(tested.network, tested.seed, "scores")
    if not sample.drawn.any():
        return NOTHING_VARIES
    sides = (np.flatnonzero(side) for side in (sample.drawn, sample.rest))
    nodes = np.sort(np.concatenate([_at_most_enough(side, rng) for side in sides]))
    real, probabilities = sample.drawn[nodes], prediction.probabilities[nodes]
    redraws = 999 if real.sum() <= _FEW_HELD_OUT else 199
    redrawn = steady_sets(sample.strata[nodes], real, tested.network._key_hashes[nodes], redraws, rng)
    subsets = np.vstack([np.flatnonzero(real), redrawn])
    scores: dict[str, Floats] = {"confidence": probabilities.max(axis=1)}
    for code in np.argsort(-probabilities.sum(axis=0), kind="stable")[:_MOST_CLASSES]:
        scores[f"the probability of `{as_text(tested.network.classes[code])}`"] = probabilities[:, code]
    return judge(
        {
            f"the held-out nodes' mean percentile of {name}": percentiles(values)[subsets].mean(axis=1)
            for name, values in scores.items()
        }
    )


def _at_most_enough(nodes: Ints, rng: np.random.Generator) -> Ints:
    return nodes if len(nodes) <= _ENOUGH_NODES else rng.choice(nodes, _ENOUGH_NODES, replace=False)


def of_two(*checks: Check) -> Check:
    """The worse of two tests that have half of the level each. With one given, the other has yet to run."""
    worse = min(checks, key=lambda check: (check.p_value, -abs(check.deviations)))
    p_value = min(1.0, 2 * worse.p_value)
    return replace(worse, p_value=p_value, objects=p_value <= LEVEL)
