"""Loopy belief propagation, with the classes' compatibility learned from the links between labelled nodes."""

from dataclasses import dataclass, replace

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.compiled import kernel
from graphval.base.memory import require_memory
from graphval.base.progress import stage
from graphval.classifiers.counting import position
from graphval.classifiers.estimators import quick_logistic
from graphval.classifiers.features import OWN_ATTRIBUTES
from graphval.classifiers.learner import Learner, LearnerModel
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.classifiers.reach import reachable
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import View

_RESTLESS = 0.005


@dataclass(frozen=True, kw_only=True)
class BeliefPropagation:
    """Works where unlike nodes link, too. A node's attributes, if any, give its belief before any message."""

    name = "bp"
    max_iterations: int = 100
    tolerance: float = 1e-2  # the change of a belief that all but `_RESTLESS` of the nodes must stay within

    def fit(self, view: View, train: Ints, seed: int) -> "BeliefModel":
        own = None
        if view.attributes:
            own = Learner("attributes", quick_logistic(1.0, len(train)), OWN_ATTRIBUTES).fit_on_links(view, train, seed)
        return BeliefModel(self, Prior().fit(view, train, seed), compatibility(view, train), own)


def compatibility(view: View, train: Ints) -> Floats:
    """[c, d]: how much more often a node of class c has a neighbour of class d than if classes played no part."""
    classes = len(view.classes)
    rows = view.links.matrix[train]
    own, other = np.repeat(view.codes[train], np.diff(rows.indptr)), view.codes[rows.indices]
    pairs = (own * classes + other)[other != UNKNOWN]
    seen = np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
    ends = [(seen.sum(axis=axis) + 1) / (seen.sum() + classes) for axis in (1, 0)]
    chance = np.outer(*ends)
    # Few links say little of each pair, so pairs are drawn toward the overall liking for one's own class.
    # That in turn starts from two links' worth of belief that like links to like.
    alike = np.eye(classes, dtype=bool)
    within = (np.trace(seen) + 1.5 + 0.5 * np.trace(chance)) / (seen.sum() + 2)
    expected = chance * np.where(alike, within / np.trace(chance), (1 - within) / max(chance[~alike].sum(), 1e-12))
    return np.asarray((seen + classes**2 * expected) / (seen.sum() + classes**2) / chance)


@dataclass(frozen=True, eq=False)
class BeliefModel:
    settings: BeliefPropagation
    prior: PriorModel
    compatibility: Floats
    own: LearnerModel | None
    average: Floats | None = None  # once fixed: the belief of an average neighbour
    usual_weight: float | None = None  # once fixed

    def infer(self, view: View) -> Inference:
        matrix, classes = view.links.matrix, self.prior.classes
        require_memory(
            4.0 * matrix.nnz * (len(classes) + 3),
            f"Belief propagation of {len(classes):,} classes over {view.links.count:,} links",
            "Use --classifier logistic-ica or wvrn.",
        )
        codes = recode(view.codes, view.classes, classes)
        shown = codes != UNKNOWN
        alone, sources = np.tile(self.prior.shares, (len(view), 1)), shown
        if self.own is not None:
            own = self.own.infer(view)
            alone = own.probabilities[:, [own.classes.index(value) for value in classes]] + 1e-6 * alone
            sources = shown | (own.reached & ~view.labelled)
        beliefs = np.where(shown[:, None], codes[:, None] == np.arange(len(classes)), alone)
        beliefs /= beliefs.sum(axis=1, keepdims=True)
        reached = reachable(view.links, sources if view._cut is None else sources | view._cut)
        free = np.flatnonzero(reached & ~shown if view._cut is None else reached & ~shown & ~view._cut)
        usual = self.usual_weight or float(np.median(matrix.data) if matrix.nnz else 1)
        # A link of the usual weight counts once, and none counts more than twice.
        powers = (2 * matrix.data / (matrix.data + usual)).astype(np.float32)
        links = (matrix.indptr, matrix.indices, _reverse(matrix.indptr, matrix.indices), powers)
        informs = np.bincount(matrix.indices, minlength=len(view)) / max(matrix.nnz, 1)
        moving, fixed = (informs, np.zeros(len(classes))) if self.average is None else (0 * informs, self.average)
        messages = np.ones((matrix.nnz, len(classes)), dtype=np.float32)
        converged = False
        with stage("Passing messages", self.settings.max_iterations) as advance:
            for sweep in range(self.settings.max_iterations):
                step = 0.85 ** max(sweep - 10, 0)  # what has not settled by then is oscillating
                changes = _sweep(*links, self.compatibility, alone, moving, fixed, free, step, messages, beliefs)
                advance(1)
                if converged := bool(np.count_nonzero(changes > self.settings.tolerance) <= _RESTLESS * len(free)):
                    break
        model = replace(self, average=moving @ beliefs + fixed, usual_weight=usual) if matrix.nnz else self
        return replace(self.prior.completing(view, beliefs, reached, converged), _fixed=model)


@kernel
def _reverse(starts: Ints, neighbours: Ints) -> Ints:
    """Where each link's opposite is, or -1."""
    reverse = np.empty_like(neighbours)
    for node in range(len(starts) - 1):
        for at in range(starts[node], starts[node + 1]):
            reverse[at] = position(starts, neighbours, neighbours[at], node)
    return reverse


@kernel
def _sweep(
    starts: Ints,
    neighbours: Ints,
    reverse: Ints,
    powers: Floats,
    compatible: Floats,
    alone: Floats,
    informs: Floats,
    fixed: Floats,
    free: Ints,
    step: float,
    messages: Floats,
    beliefs: Floats,
) -> Floats:
    """Renew the messages to each free node in turn, and return the largest change in each node's belief.

    Each message is divided by that of an average neighbour. Otherwise one class takes over a dense network.
    That neighbour's belief is `fixed`, plus each node's belief times how much it `informs`.
    """
    classes = beliefs.shape[1]
    average, cavity, usual = fixed.copy(), np.empty(classes), np.empty(classes)
    logs, product = np.empty(classes), np.empty(classes)
    for node in range(len(beliefs)):
        for c in range(classes):
            average[c] += informs[node] * beliefs[node, c]
    largest = np.zeros(len(beliefs))
    for node in free:
        for c in range(classes):
            logs[c], product[c], usual[c] = np.log(alone[node, c]), 1.0, 0.0
            for d in range(classes):
                usual[c] += compatible[c, d] * average[d]
        for at in range(starts[node], starts[node + 1]):
            total = 0.0
            for d in range(classes):  # the neighbour's belief without what this node told it
                cavity[d] = beliefs[neighbours[at], d] / (messages[reverse[at], d] if reverse[at] >= 0 else 1.0)
                total += cavity[d]
            for c in range(classes):
                message = 0.0
                for d in range(classes):
                    message += compatible[c, d] * cavity[d]
                message /= total * usual[c]
                if powers[at] != 1:
                    message **= powers[at]
                messages[at, c] += step * (message - messages[at, c])
                product[c] *= messages[at, c]
                if not 1e-100 < product[c] < 1e100:
                    logs[c], product[c] = logs[c] + np.log(product[c]), 1.0
        for c in range(classes):
            logs[c] += np.log(product[c])
        highest = logs.max()
        for c in range(classes):
            product[c] = np.exp(logs[c] - highest)
        total = product.sum()
        for c in range(classes):
            change = product[c] / total - beliefs[node, c]
            beliefs[node, c] = product[c] / total
            average[c] += informs[node] * change
            largest[node] = max(largest[node], abs(change))
    return largest
