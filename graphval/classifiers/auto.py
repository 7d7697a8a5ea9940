"""The default classifier: it hides some of its labels from a few others, and keeps those that predict them."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.memory import require_memory
from graphval.base.progress import stage
from graphval.classifiers.blend import Blend, evidence, fit_weights, scores
from graphval.classifiers.candidates import FOLDS, candidates, folds_to_run
from graphval.classifiers.estimators import one_thread
from graphval.classifiers.folds import deal
from graphval.classifiers.learner import Learner, Trials
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Classifier, Inference, Model, name_of
from graphval.classifiers.reach import reachable
from graphval.classifiers.smooth import Smooth
from graphval.classifiers.wvrn import Wvrn
from graphval.network.snapshot import View

_MIN_EXAMPLES = 20
_MIN_WEIGHT = 0.05


@dataclass(frozen=True, kw_only=True)
class Auto:
    name = "auto"
    max_iterations: int = 100
    boosted: bool = True  # without it, a random forest is the only candidate of trees

    def fit(self, view: View, train: Ints, seed: int) -> Model:
        train = np.sort(train)
        counts = np.bincount(view.codes[train], minlength=len(view.classes))
        if len(train) < _MIN_EXAMPLES or np.count_nonzero(counts > 1) < 2:
            chosen: Classifier = (Smooth if view.attributes else Wvrn)(max_iterations=self.max_iterations)
            reason = f"comparing classifiers needs {_MIN_EXAMPLES} labelled nodes, and two each of two classes"
            return _Chosen(chosen.fit(view, train, seed), f"{name_of(chosen)}, because {reason}")
        require_memory(48.0 * len(view) * len(view.classes), "Comparing classifiers", "Use --classifier wvrn.")
        tried, prior = candidates(view, len(train), self.max_iterations, self.boosted), Prior().fit(view, train, seed)
        trial = _cross_validate(tried, view, train, seed)
        evidences, codes = trial.evidences[:, trial.reached], trial.codes[trial.reached]
        with one_thread():
            weights, _ = fit_weights(evidences, codes, prior.shares)
            kept = np.flatnonzero((weights >= _MIN_WEIGHT) & evidences.any(axis=(1, 2)))
            weights, biases = fit_weights(evidences[kept], codes, prior.shares)
        members = [(float(weight), tried[at]) for weight, at in zip(weights, kept, strict=True) if weight > 0]
        return Blend(
            prior,
            tuple((weight, member.fit(view, train, seed)) for weight, member in members),
            biases,
            _for_unreached(prior, counts, trial.codes[~trial.reached]),
            _describe(members, tried, trial, prior),
        )


@dataclass(frozen=True, eq=False)
class _Chosen:
    model: Model
    description: str

    def infer(self, view: View) -> Inference:
        return self.model.infer(view)


@dataclass(frozen=True, eq=False)
class _Trial:
    """What the candidates made of examples whose classes were hidden from them."""

    evidences: Floats  # [candidate, example, class]
    codes: Ints
    reached: Mask


def _cross_validate(tried: list[Classifier], view: View, train: Ints, seed: int) -> _Trial:
    folds, rounds = deal(FOLDS, view, train, seed), folds_to_run(view, len(train))
    parts = []
    with stage("Comparing classifiers", rounds * len(tried)) as advance:
        predictors = [_trials(candidate, view, seed) for candidate in tried]
        for fold in range(rounds):
            hidden, others = train[folds == fold], train[folds != fold]
            rest = view.hiding(hidden)
            prior = Prior().fit(rest, others, seed)
            tested = hidden[prior.shares[view.codes[hidden]] > 0]  # nobody can predict a class without an example
            evidences = np.zeros((len(tried), len(tested), len(view.classes)))
            reached = reachable(view.links, rest.labelled)[tested]
            for at, predictor in enumerate(predictors):
                probabilities, informed = predictor(rest, others, tested)
                evidences[at] = evidence(probabilities, informed, prior)
                reached |= informed
                advance(1)
            parts.append((evidences, view.codes[tested], reached))
    by_fold = list(zip(*parts, strict=True))
    return _Trial(np.concatenate(by_fold[0], axis=1), np.concatenate(by_fold[1]), np.concatenate(by_fold[2]))


def _trials(candidate: Classifier, view: View, seed: int) -> Trials:
    if isinstance(candidate, Learner):
        return candidate.trials(view, seed)

    def predict(rest: View, train: Ints, tested: Ints) -> tuple[Floats, Mask]:
        inference = candidate.fit(rest, train, seed).infer(rest)
        return inference.probabilities[tested], inference.reached[tested]

    return predict


def _for_unreached(prior: PriorModel, counts: Ints, unreached: Ints) -> PriorModel:
    """Where the labels cannot tell which class is the most common, the examples that nothing reached settle it."""
    shares = np.bincount(unreached, minlength=len(counts)) + _MIN_EXAMPLES * prior.shares
    leader, rival = counts.max(), counts[shares.argmax()]
    if len(unreached) < _MIN_EXAMPLES or leader - rival > 2 * np.sqrt(leader + rival):
        return prior
    return PriorModel(prior.classes, shares / shares.sum())


def _describe(
    members: list[tuple[float, Classifier]], tried: list[Classifier], trial: _Trial, prior: PriorModel
) -> str:
    chosen = " + ".join(f"{weight:.2f} {name_of(member)}" for weight, member in sorted(members, key=lambda m: -m[0]))
    wrong = {
        name_of(candidate): np.count_nonzero(
            scores(trial.evidences[[at]], np.ones(1), 0 * prior.shares, prior.shares).argmax(axis=1) != trial.codes
        )
        for at, candidate in enumerate(tried)
    }
    wrong["the most common class"] = np.count_nonzero(trial.codes != prior.shares.argmax())
    return (
        f"{chosen or 'the class shares alone'}, which best predicted {len(trial.codes):,} labelled nodes hidden in "
        f"turn. Errors alone: {', '.join(f'{name} {count:,}' for name, count in wrong.items())}"
    )
