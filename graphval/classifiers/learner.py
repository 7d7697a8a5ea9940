"""A scikit-learn classifier on relational features, alone or with collective inference."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.progress import stage
from graphval.classifiers.circle_learner import CircleFit, CircleModel
from graphval.classifiers.collective import Collective, Estimate, Update, keeping_shares
from graphval.classifiers.estimators import Fitted, fit_estimator
from graphval.classifiers.features import Features, FeatureSettings, Layout
from graphval.classifiers.folds import at_most, deal
from graphval.classifiers.neighbours import Aggregates, LinkedNeighbours, Neighbours
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import View

_ROWS_PER_BLOCK = 30_000
_NEARLY_ALL, _FEW, _THINNED = 0.95, 1 / 3, (0.0, 0.15)  # shares of nodes whose class is shown

Pair = tuple[Fitted, Fitted | None]  # the first model, and the second
Trials = Callable[[View, Ints, Ints], tuple[Floats, Mask]]  # from examples, to tested nodes' probabilities and reach


@dataclass(frozen=True, eq=False)
class Learner:
    """Fits a first model on the shown classes around each example.

    For collective inference it fits a second, which also sees provisional classes. Those come from first models
    that were fitted and run with the example's class hidden, so they are as unreliable as they will be in use.

    Models fitted on a network that shows nearly every class fail on one that shows few. So there it fits them again
    with most classes hidden from the neighbours, and inference takes the pair that suits its view.
    """

    base: str
    estimator: Any
    features: FeatureSettings = field(default_factory=FeatureSettings)
    collective: Collective | None = None
    folds: int = 4
    max_examples: int = 50_000

    @property
    def name(self) -> str:
        return self.base if self.collective is None else f"{self.base}-{self.collective.name}"

    def fit(
        self, view: View, train: Ints, seed: int, neighbours: Neighbours | None = None
    ) -> "LearnerModel | CircleModel":
        """`neighbours` stands in for the view's links: see `Neighbours`."""
        if neighbours is None and self.uses_circles(view):
            with stage(f"Fitting {self.name}"):
                return CircleFit(view, train, seed, self.features.extremes).model(
                    self.estimator, train, self.max_examples
                )
        return self.fit_on_links(view, train, seed, neighbours)

    def uses_circles(self, view: View) -> bool:
        """Collective inference needs the pairs, and lets later nodes inform earlier ones."""
        return bool(self.features.hops) and self.collective is None and (view._forward or view.links.crowded)

    def fit_on_links(self, view: View, train: Ints, seed: int, neighbours: Neighbours | None = None) -> "LearnerModel":
        layout, features = self._features(view, neighbours)
        examples = at_most(self.max_examples, view, train, seed)
        with stage(f"Fitting {self.name}"):
            usual = for_few = self._fit_pair(view, [view], features, examples, seed)
            if neighbours is None and self.features.hops and view.labelled.mean() >= _NEARLY_ALL:
                draws = view.uniforms(1, seed, "thinned")[:, 0]
                thinned = [view.hiding(draws >= share) for share in _THINNED]
                for_few = self._fit_pair(view, thinned, features, examples, seed)
        return LearnerModel(Prior().fit(view, train, seed), layout, usual, for_few, self.collective, seed)

    def trials(self, view: View, seed: int) -> Trials:
        """As `fit` and then `infer`, without collective inference, for only a few nodes of views that hide more."""
        _, features = self._features(view, None)

        def predict(rest: View, train: Ints, tested: Ints) -> tuple[Floats, Mask]:
            examples, shown = at_most(self.max_examples, rest, train, seed), features.aggregate(rest.codes)
            fitted = self._fit(rest, features, examples, seed, shown.of(examples))
            return fitted.probabilities(features.table(tested, shown.of(tested))), features.reached(shown)[tested]

        return predict

    def _fit_pair(self, view: View, views: list[View], features: Features, examples: Ints, seed: int) -> Pair:
        """Each example has its class from `view`, and a row for what each of `views` shows around it."""
        rows = np.tile(examples, len(views))
        shown = _stacked([features.aggregate(seen.codes).of(examples) for seen in views])
        first = self._fit(view, features, rows, seed, shown)
        if self.collective is None:
            return first, None
        guessed = _stacked([self.provisional_aggregates(view, seen, features, examples, seed) for seen in views])
        return first, self._fit(view, features, rows, seed, shown, guessed)

    def provisional_aggregates(
        self, view: View, seen: View, features: Features, examples: Ints, seed: int
    ) -> Aggregates:
        """Each example's aggregates once the unlabelled nodes have been guessed without its own class."""
        assert self.collective is not None
        folds = deal(self.folds, view, examples, seed)
        parts = []
        for fold in range(self.folds):
            hidden, others = examples[folds == fold], examples[folds != fold]
            shown = features.aggregate(seen.hiding(hidden).codes)
            first = self._fit(view, features, others, seed, shown.of(others))
            estimate = _first_estimate(first, features, seen.codes, shown)
            guess = self.collective.guess(estimate, seen, seed)
            parts.append(features.aggregate(_completed(seen.codes, guess)).of(hidden))
        return _stacked(parts).of(np.argsort(np.argsort(folds, kind="stable")))

    def _features(self, view: View, neighbours: Neighbours | None) -> tuple[Layout, Features]:
        neighbours = neighbours or _linked(self.features, view)
        layout = Layout.fit(self.features, view, neighbours)
        return layout, Features(layout, view, neighbours)

    def _fit(self, view: View, features: Features, examples: Ints, seed: int, *aggregates: Aggregates) -> Fitted:
        table = features.table(examples, *aggregates)
        return fit_estimator(self.estimator, table, view.codes[examples], len(view.classes), seed)


@dataclass(frozen=True, eq=False)
class LearnerModel:
    prior: PriorModel
    layout: Layout
    usual: Pair
    for_few: Pair
    collective: Collective | None
    seed: int
    few: bool | None = None  # once fixed: whether it uses the pair for few shown classes

    def infer(self, view: View, neighbours: Neighbours | None = None) -> Inference:
        """`neighbours` stands in for the view's links: see `Neighbours`."""
        features = Features(self.layout, view, neighbours or _linked(self.layout.settings, view))
        codes = recode(view.codes, view.classes, self.prior.classes)
        few = bool(view.labelled.mean() < _FEW) if self.few is None else self.few
        first, second = self.for_few if few else self.usual
        with stage("Classifying"):
            shown = features.aggregate(codes)
            estimate = _first_estimate(first, features, codes, shown, None if self.collective else view._cut)
            if self.collective is not None and second is not None:
                update: Update = _Sweep(second, features, codes, shown)
                if second is not self.usual[1]:
                    update = keeping_shares(update, estimate, codes == UNKNOWN)
                estimate = self.collective.run(estimate, update, view, self.seed)
        inference = self.prior.completing(view, estimate.probabilities, estimate.reached, estimate.converged)
        return replace(inference, _fixed=replace(self, few=few))


def _linked(settings: FeatureSettings, view: View) -> LinkedNeighbours:
    """A learner that reads no link must not have the pairs of the groups spelled out."""
    uses_links = settings.hops or settings.degree or settings.neighbour_means
    return LinkedNeighbours(view.links if uses_links else view.links.direct)


class _Sweep:
    """The second model's answer to provisional classes. It asks again only where a node's features changed."""

    def __init__(self, fitted: Fitted, features: Features, codes: Ints, shown: Aggregates) -> None:
        self._fitted, self._features, self._codes, self._shown = fitted, features, codes, shown
        self._probabilities = _blank(fitted, codes)
        self._last: Aggregates | None = None

    def __call__(self, guess: Ints | Floats) -> Estimate:
        guessed = self._features.aggregate(_completed(self._codes, guess))
        reached = self._features.reached(guessed)
        stale = reached & (self._codes == UNKNOWN)
        if self._last is not None:
            stale &= ((guessed.counts != self._last.counts) | (guessed.sums != self._last.sums)).any(axis=(1, 2))
        self._last = guessed
        _fill(self._probabilities, stale, self._fitted, self._features, self._shown, guessed)
        return Estimate(self._probabilities.copy(), reached | (self._codes != UNKNOWN))


def _first_estimate(
    fitted: Fitted, features: Features, codes: Ints, shown: Aggregates, unwanted: Mask | None = None
) -> Estimate:
    probabilities, reached = _blank(fitted, codes), features.reached(shown)
    wanted = reached & (codes == UNKNOWN)
    _fill(probabilities, wanted if unwanted is None else wanted & ~unwanted, fitted, features, shown)
    return Estimate(probabilities, reached | (codes != UNKNOWN))


def _stacked(parts: list[Aggregates]) -> Aggregates:
    return Aggregates(np.vstack([part.counts for part in parts]), np.vstack([part.sums for part in parts]))


def _blank(fitted: Fitted, codes: Ints) -> Floats:
    return np.vstack([np.eye(len(fitted.shares)), fitted.shares], dtype=np.float32)[codes]


def _fill(probabilities: Floats, wanted: Mask, fitted: Fitted, features: Features, *aggregates: Aggregates) -> None:
    nodes = np.flatnonzero(wanted)
    for start in range(0, len(nodes), _ROWS_PER_BLOCK):
        block = nodes[start : start + _ROWS_PER_BLOCK]
        probabilities[block] = fitted.probabilities(features.table(block, *(part.of(block) for part in aggregates)))


def _completed(codes: Ints, guess: Ints | Floats) -> Ints | Floats:
    """The shown classes, and the guess elsewhere."""
    if guess.ndim == 1:
        return np.where(codes == UNKNOWN, guess, codes)
    return np.where(codes[:, None] == UNKNOWN, guess, codes[:, None] == np.arange(guess.shape[1]))
