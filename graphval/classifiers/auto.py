"""The default classifier: it hides some of its labels from a few others, and keeps those that predict them."""

from dataclasses import dataclass, replace

import numpy as np

from graphval.base.arrays import Ints
from graphval.base.memory import require_memory
from graphval.classifiers.blend import Blend, scores
from graphval.classifiers.candidates import candidates, has_few_labels, is_large
from graphval.classifiers.circle_learner import FORWARD, before_the_frontier
from graphval.classifiers.forward import forward_candidates, try_forward
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Classifier, Inference, Model, name_of
from graphval.classifiers.smooth import Smooth
from graphval.classifiers.spread import Spread
from graphval.classifiers.trial import Trial, cross_validate
from graphval.classifiers.wvrn import Wvrn
from graphval.network.snapshot import View

_MIN_EXAMPLES = 20
_MIN_IF_FEW = 8  # in a network that has many more nodes


@dataclass(frozen=True, kw_only=True)
class Auto:
    name = "auto"
    max_iterations: int = 100
    boosted: bool = True  # false: a random forest in its place, and every candidate is tried on every fold
    older: bool = False  # true: choose as the releases before format 3 did, which the replay of their runs needs

    def fit(self, view: View, train: Ints, seed: int) -> Model:
        train = np.sort(train)
        counts = np.bincount(view.codes[train], minlength=len(view.classes))
        few = not (self.older or view._forward) and has_few_labels(view, len(train))
        if len(train) < (_MIN_IF_FEW if few else _MIN_EXAMPLES) or np.count_nonzero(counts > 1) < 2:
            chosen: Classifier = (Smooth if view.attributes and not view.links.crowded else Wvrn)(
                max_iterations=self.max_iterations
            )
            reason = f"comparing classifiers needs {_MIN_EXAMPLES} labelled nodes, and two each of two classes"
            return _Chosen(chosen.fit(view, train, seed), f"{name_of(chosen)}, because {reason}")
        require_memory(48.0 * len(view) * len(view.classes), "Comparing classifiers", "Use --classifier wvrn.")
        if view._forward:
            train = before_the_frontier(view, train)
            tried = forward_candidates(view, len(train), self.boosted)
            trial = try_forward(tried, view, train, seed)
        else:
            tried = candidates(view, len(train), self.max_iterations, self.boosted) + [Spread()] * few
            trial = cross_validate(tried, view, train, seed, hurried=self.boosted and not few)
        prior = Prior().fit(view, train, seed)
        if few:
            favoured = np.array([isinstance(each, Spread | Smooth) for each in tried])
            kept, weights, biases = trial.finished, trial.weights_from_few(favoured, prior), 0 * prior.shares
        else:
            kept = trial.needed(prior) if self.boosted and is_large(view) and not view._forward else trial.useful(prior)
            weights, biases = trial.weights(kept, prior)
        members = [(float(weight), tried[at]) for weight, at in zip(weights, kept, strict=True) if weight > 0]
        return Blend(
            prior,
            tuple((weight, member.fit(view, train, seed)) for weight, member in members),
            biases,
            _for_unreached(prior, counts, trial.codes[~trial.reached]),
            _describe(members, tried, trial, prior, view._forward),
            forward=view._forward,
            levels=few,
        )


@dataclass(frozen=True, eq=False)
class _Chosen:
    model: Model
    description: str

    def infer(self, view: View) -> Inference:
        inference = self.model.infer(view)
        return replace(inference, _fixed=replace(self, model=inference._fixed or self.model))


def _for_unreached(prior: PriorModel, counts: Ints, unreached: Ints) -> PriorModel:
    """Where the labels cannot tell which class is the most common, the examples that nothing reached settle it."""
    shares = np.bincount(unreached, minlength=len(counts)) + _MIN_EXAMPLES * prior.shares
    leader, rival = counts.max(), counts[shares.argmax()]
    if len(unreached) < _MIN_EXAMPLES or leader - rival > 2 * np.sqrt(leader + rival):
        return prior
    return PriorModel(prior.classes, shares / shares.sum())


def _describe(
    members: list[tuple[float, Classifier]], tried: list[Classifier], trial: Trial, prior: PriorModel, forward: bool
) -> str:
    chosen = " + ".join(f"{weight:.2f} {name_of(member)}" for weight, member in sorted(members, key=lambda m: -m[0]))
    wrong = {
        name_of(candidate): np.count_nonzero(
            scores(trial.evidences[[at]], np.ones(1), 0 * prior.shares, prior.shares).argmax(axis=1) != trial.codes
        )
        for at, candidate in enumerate(tried)
        if at in trial.finished
    }
    dropped = [name_of(candidate) for at, candidate in enumerate(tried) if at not in trial.finished]
    wrong["the most common class"] = np.count_nonzero(trial.codes != prior.shares.argmax())
    alone = ", ".join(f"{name} {count:,}" for name, count in wrong.items())
    return (
        f"{chosen or 'the class shares alone'}, which best predicted {len(trial.codes):,} labelled nodes "
        f"{'from earlier ones' if forward else 'hidden in turn'}. Errors alone: {alone}"
        + (f". Dropped early: {', '.join(dropped)}" if dropped else "")
        + f". {FORWARD}" * forward
    )
