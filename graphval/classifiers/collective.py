"""Collective inference: unlabelled nodes take provisional classes, which become their neighbours' evidence.

Every sweep updates all nodes at once from the last sweep's classes, so no result depends on an order of visits.
A node takes no provisional class until evidence has reached it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.classifiers.protocol import most_probable
from graphval.network.classes import UNKNOWN
from graphval.network.snapshot import View

_SCALINGS = 10


@dataclass(frozen=True, eq=False)
class Estimate:
    probabilities: Floats
    reached: Mask
    converged: bool = True

    def toward(self, other: "Estimate", step: float) -> "Estimate":
        """Part of the way to `other`; all the way for nodes that only it has reached."""
        steps = np.where(self.reached, np.float32(step), np.float32(1))[:, None]
        return Estimate(self.probabilities + steps * (other.probabilities - self.probabilities), other.reached)


Update = Callable[[Ints | Floats], Estimate]  # from provisional classes or probabilities to the learner's answer


@dataclass(frozen=True, kw_only=True)
class Ica:
    """Iterative classification: each node shows its most probable class."""

    name = "ica"
    max_iterations: int = 30
    tolerance: float = 0.005  # the share of unlabelled nodes that may still want to change

    def guess(self, estimate: Estimate, view: View, seed: int) -> Ints:
        return np.where(estimate.reached, most_probable(estimate.probabilities, view, seed), UNKNOWN)

    def run(self, estimate: Estimate, update: Update, view: View, seed: int) -> Estimate:
        for sweep in range(self.max_iterations):
            shown = self.guess(estimate, view, seed)
            answer = update(shown)
            moving = np.count_nonzero(self.guess(answer, view, seed) != shown)
            if moving <= self.tolerance * np.count_nonzero(~view.labelled) and _settled(estimate, answer):
                return answer
            # Part steps, or two neighbours would swap classes for ever.
            estimate = estimate.toward(answer, 0.5 if sweep else 1.0)
        return replace(estimate, converged=False)


@dataclass(frozen=True, kw_only=True)
class Relaxation:
    """Relaxation labelling: each node shows its probabilities, and moves by ever smaller steps."""

    name = "relaxation"
    max_iterations: int = 50
    tolerance: float = 0.02  # the largest change of a probability
    decay: float = 0.9

    def guess(self, estimate: Estimate, view: View, seed: int) -> Floats:
        return estimate.probabilities * estimate.reached[:, None]

    def run(self, estimate: Estimate, update: Update, view: View, seed: int) -> Estimate:
        for sweep in range(self.max_iterations):
            last, estimate = estimate, estimate.toward(update(self.guess(estimate, view, seed)), self.decay**sweep)
            if np.abs(estimate.probabilities - last.probabilities).max() <= self.tolerance and _settled(last, estimate):
                return estimate
        return replace(estimate, converged=False)


@dataclass(frozen=True, kw_only=True)
class Gibbs:
    """Gibbs sampling: each node shows a drawn class. The first fifth of the sweeps is discarded, the rest averaged."""

    name = "gibbs"
    max_iterations: int = 100
    tolerance: float = 0.1  # the mean distance between the averages of the first and second half

    def guess(self, estimate: Estimate, view: View, seed: int, sweep: int = 0) -> Ints:
        # A race of exponential clocks: with the same clocks, slightly other probabilities rarely change the winner.
        clocks = -np.log1p(-view.uniforms(estimate.probabilities.shape[1], seed, "gibbs", sweep)) + 1e-300
        return np.where(estimate.reached, (estimate.probabilities / clocks).argmax(axis=1), UNKNOWN)

    def run(self, estimate: Estimate, update: Update, view: View, seed: int) -> Estimate:
        first = self.max_iterations // 5
        middle = (first + self.max_iterations + 1) // 2
        halves = np.zeros((2, *estimate.probabilities.shape))
        for sweep in range(self.max_iterations):
            estimate = update(self.guess(estimate, view, seed, sweep))
            if sweep >= first:
                halves[int(sweep >= middle)] += estimate.probabilities
        early, late = halves / np.maximum(halves.sum(axis=2, keepdims=True), 1e-30)
        drift = np.abs(early - late)[~view.labelled].sum() / 2
        return Estimate(
            halves.sum(axis=0) / (self.max_iterations - first),
            estimate.reached,
            converged=bool(drift <= self.tolerance * np.count_nonzero(~view.labelled)),
        )


def keeping_shares(update: Update, first: Estimate, free: Mask) -> Update:
    """`update`, with each class scaled so that its mean probability among the `free` nodes stays that of `first`.

    With few shown classes to hold them, provisional ones amplify any lean until one class floods the network.
    """

    def kept(guess: Ints | Floats) -> Estimate:
        answer = update(guess)
        if (rows := free & answer.reached).any():
            wanted, scaled = first.probabilities[rows].mean(axis=0), answer.probabilities[rows] + 1e-6
            for _ in range(_SCALINGS):
                scaled *= wanted / np.maximum(scaled.mean(axis=0), 1e-12)
                scaled /= scaled.sum(axis=1, keepdims=True)
            answer.probabilities[rows] = scaled
        return answer

    return kept


def _settled(before: Estimate, after: Estimate) -> bool:
    """Whether evidence has stopped spreading."""
    return bool(np.array_equal(before.reached, after.reached))


Collective = Ica | Relaxation | Gibbs
COLLECTIVE: dict[str, type[Collective]] = {"ica": Ica, "gibbs": Gibbs, "relaxation": Relaxation}
