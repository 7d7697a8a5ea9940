"""How `auto` tests its candidates: it hides some examples' classes, and keeps what each candidate makes of them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.progress import stage
from graphval.classifiers.blend import evidence, fit_weights, levelled, scores, usual_size
from graphval.classifiers.candidates import FOLDS, folds_to_run
from graphval.classifiers.folds import deal
from graphval.classifiers.learner import Learner, Trials
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Classifier
from graphval.classifiers.reach import reachable
from graphval.network.snapshot import View

_MIN_WEIGHT = 0.05
_TRUST_IN_FEW = 4.0
_SLIGHT_LOSS, _SLIGHT_SHARE = 0.004, 0.02  # of the mean log loss
_ENOUGH_TO_DROP = 250  # tested examples outside their most common class


@dataclass(frozen=True, eq=False)
class Trial:
    evidences: Floats  # [candidate, example, class]
    codes: Ints
    reached: Mask
    finished: Ints  # the candidates that were tried on every example

    def weights(self, among: Ints, prior: PriorModel) -> tuple[Floats, Floats]:
        """The weights and biases of the best blend of some candidates."""
        return fit_weights(self.evidences[among][:, self.reached], self.codes[self.reached], prior.shares)

    def weights_from_few(self, favoured: Mask, prior: PriorModel) -> Floats:
        """A weight for each candidate's levelled evidence, where the examples are too few to fit one each.

        They share by how often each was right, with a head start for the `favoured`. Only their total is fitted.
        """
        found = np.array([levelled(each, usual_size(each)) for each in self.evidences])
        right = np.where(found.any(axis=2), found.argmax(axis=2) == self.codes, 1 / len(prior.classes))
        recall = np.mean([right[:, self.codes == code].mean(axis=1) for code in np.unique(self.codes)], axis=0)
        shares = special.softmax(_TRUST_IN_FEW * np.sqrt(len(self.codes)) * recall + favoured)
        shares[shares < _MIN_WEIGHT * shares.max()] = 0
        together = np.einsum("m,mnc->nc", shares, found)[None]
        return np.asarray(shares * max(fit_weights(together, self.codes, prior.shares)[0][0], _MIN_WEIGHT))

    def useful(self, prior: PriorModel) -> Ints:
        """The candidates that earn a weight."""
        weights, _ = self.weights(self.finished, prior)
        informative = self.evidences[self.finished][:, self.reached].any(axis=(1, 2))
        return np.asarray(self.finished[(weights >= _MIN_WEIGHT) & informative])

    def needed(self, prior: PriorModel) -> Ints:
        """The useful candidates, less those that the others can all but replace."""
        kept = self.useful(prior)
        best = self._loss(kept, prior)
        while len(kept) > 1:
            losses = [self._loss(np.delete(kept, at), prior) for at in range(len(kept))]
            if min(losses) - best > min(_SLIGHT_LOSS, _SLIGHT_SHARE * best):
                break
            kept = np.delete(kept, np.argmin(losses))
        return kept

    def _loss(self, among: Ints, prior: PriorModel) -> float:
        logs = special.log_softmax(scores(self.evidences[among], *self.weights(among, prior), prior.shares), axis=1)
        return float(-logs[np.arange(len(logs)), self.codes].mean())


def cross_validate(tried: list[Classifier], view: View, train: Ints, seed: int, hurried: bool) -> Trial:
    """If `hurried`, a candidate that has earned no weight on enough examples is spared the remaining folds."""
    folds, rounds = deal(FOLDS, view, train, seed), folds_to_run(view, len(train))
    parts = []
    running: Ints = np.arange(len(tried))
    with stage("Comparing classifiers", rounds) as advance:
        predictors = [trials_of(candidate, view, seed) for candidate in tried]
        for fold in range(rounds):
            hidden, others = train[folds == fold], train[folds != fold]
            rest = view.hiding(hidden)
            prior = Prior().fit(rest, others, seed)
            tested = hidden[prior.shares[view.codes[hidden]] > 0]  # nobody can predict a class without an example
            evidences = np.zeros((len(tried), len(tested), len(view.classes)))
            reached = reachable(view.links, rest.labelled)[tested]
            for at in running:
                probabilities, informed = predictors[at](rest, others, tested)
                evidences[at] = evidence(probabilities, informed, prior)
                reached |= informed
            parts.append((evidences, view.codes[tested], reached))
            by_fold = list(zip(*parts, strict=True))
            trial = Trial(np.hstack(by_fold[0]), np.hstack(by_fold[1]), np.hstack(by_fold[2]), running)
            counts = np.bincount(trial.codes[trial.reached], minlength=1)
            if hurried and fold + 1 < rounds and counts.sum() - counts.max() >= _ENOUGH_TO_DROP and len(running):
                running = trial.useful(prior)
            advance(1)
    return trial


def trials_of(candidate: Classifier, view: View, seed: int) -> Trials:
    if isinstance(candidate, Learner) and not candidate.uses_circles(view):
        return candidate.trials(view, seed)

    def predict(rest: View, train: Ints, tested: Ints) -> tuple[Floats, Mask]:
        inference = candidate.fit(rest, train, seed).infer(rest)
        return inference.probabilities[tested], inference.reached[tested]

    return predict
