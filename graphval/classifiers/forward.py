"""`auto` for nodes that come later than the labelled ones: what it tries, and its trial, which runs forward in time."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from graphval.base.arrays import Ints
from graphval.base.progress import stage
from graphval.classifiers.blend import evidence
from graphval.classifiers.candidates import circle_learners, is_large
from graphval.classifiers.circle_learner import CircleFit, before_the_frontier
from graphval.classifiers.folds import at_most
from graphval.classifiers.learner import Learner
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier, Inference, Model, name_of
from graphval.classifiers.smooth import Smooth
from graphval.classifiers.trial import Trial
from graphval.classifiers.wvrn import Wvrn
from graphval.network.links import Links
from graphval.network.snapshot import View

_EARLIER = 0.7  # the share of the examples that the trial learns from
_MOST_TESTED = 60_000
_SWEEPS = 30  # always this many, so that no later node decides when to stop


@dataclass(frozen=True)
class LookingBack:
    """A propagating classifier, along only those links that lead to a node that is no later."""

    classifier: Classifier

    @property
    def name(self) -> str:
        return name_of(self.classifier)

    def fit(self, view: View, train: Ints, seed: int) -> "LookingBackModel":
        return LookingBackModel(self.classifier.fit(_looking_back(view), train, seed))


@dataclass(frozen=True, eq=False)
class LookingBackModel:
    model: Model

    def infer(self, view: View) -> Inference:
        inference = self.model.infer(_looking_back(view))
        return replace(inference, converged=True, _fixed=LookingBackModel(inference._fixed or self.model))


def forward_candidates(view: View, examples: int, boosted: bool) -> list[Classifier]:
    found: list[Classifier] = list(circle_learners(view, examples, boosted))
    assert view._timeline is not None
    # Propagation cannot tell when a class arrived.
    if view.links.pairs and view._timeline.label_time is None and not is_large(view):
        found.append(LookingBack(Wvrn(max_iterations=_SWEEPS, tolerance=0, centre=False)))
        found += [LookingBack(Smooth(max_iterations=_SWEEPS, tolerance=0))] * bool(view.attributes)
    return found


def try_forward(tried: list[Classifier], view: View, train: Ints, seed: int) -> Trial:
    """Learn from the earlier examples, and predict the later ones."""
    assert view._timeline is not None
    time, train = view._timeline.seconds, before_the_frontier(view, train)
    moments = np.unique(time[train])
    cut = min(np.quantile(time[train], _EARLIER, method="lower"), moments[max(len(moments) - 2, 0)])
    earlier, prior = train[time[train] <= cut], Prior().fit(view, train[time[train] <= cut], seed)
    tested = at_most(_MOST_TESTED, view, train[(time[train] > cut) & (prior.shares[view.codes[train]] > 0)], seed)
    evidences, reached = np.zeros((len(tried), len(tested), len(view.classes))), np.zeros(len(tested), dtype=bool)
    with stage("Comparing classifiers", len(tried)) as advance:
        for at, candidate in enumerate(tried if len(tested) else ()):
            if isinstance(candidate, Learner):
                fit = CircleFit(view, earlier, seed, candidate.features.extremes)
                table, informed = fit.rows(tested)
                probabilities = fit.model(candidate.estimator, earlier, candidate.max_examples).probabilities(table)
            else:
                past = view.hiding(time > cut)
                inference = candidate.fit(past, earlier, seed).infer(past)
                probabilities, informed = inference.probabilities[tested], inference.reached[tested]
            evidences[at] = evidence(probabilities, informed, prior)
            reached |= informed
            advance(1)
    return Trial(evidences, view.codes[tested], reached, np.arange(len(tried)))


def _looking_back(view: View) -> View:
    assert view._timeline is not None
    links, time = view.links.direct.matrix.tocoo(), view._timeline.seconds
    kept = time[links.col] <= np.nan_to_num(time, nan=np.inf)[links.row]
    matrix = sparse.csr_array((links.data[kept], (links.row[kept], links.col[kept])), shape=links.shape)
    return replace(view, links=Links(size=len(view), pairs={"earlier": matrix}, direction="out", count=matrix.nnz))
