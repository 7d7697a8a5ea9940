"""Learning where only one class was ever recorded, by letting unlabelled nodes stand in for the other.

If the known positives are like the unknown ones, what tells them from unlabelled nodes also ranks those (Elkan and
Noto, 2008). Several models each take other stand-ins, and a node's score is the mean of those that did not take it.
"""

from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
from scipy import special

from graphval.base.arrays import Floats, Ints, Mask, frozen
from graphval.base.errors import InputError, some
from graphval.base.progress import stage
from graphval.classifiers.folds import deal
from graphval.classifiers.lift import Lift
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier, Inference, Model, Prediction, name_of, predict
from graphval.network.classes import Class, Classes, as_text, find_class, merged, recode
from graphval.network.snapshot import View

_PARTS = 4
_FEWEST_UNLABELLED = 20
_ENOUGH_STAND_INS = 8_000  # or as many as there are positives; more would crowd those out of a learner's sample
_SUREST = 1e-4
_POINTS = 3000


@dataclass(frozen=True, eq=False)
class PositivesOnly:
    """`classifier` for two classes, of which `positive` may be the only one shown. Shown negatives are examples too.

    Given the `share` of positives among the unlabelled nodes, its scores are probabilities. Otherwise they only
    rank: see `Lift.chances`. Weights and a threshold go around it, not inside.
    """

    classifier: Classifier
    positive: Class
    share: float | None = None

    def __post_init__(self) -> None:
        if self.share is not None and not (isinstance(self.share, Real) and 0 < self.share < 1):
            raise InputError(f"The share of positives is `{self.share}`. Give a number above 0 and below 1.")
        if isinstance(self.classifier, Prior):
            raise InputError("--positives-only ranks nodes, and `prior` scores all alike. Choose another --classifier.")

    @property
    def name(self) -> str:
        return name_of(self.classifier)

    def fit(self, view: View, train: Ints, seed: int) -> "PositivesModel":
        _require_two(view.classes)
        code = find_class(self.positive, view.classes, "--positive")
        positives, unlabelled = np.sort(train[view.codes[train] == code]), np.count_nonzero(~view.labelled)
        if len(positives) < _PARTS or unlabelled < _FEWEST_UNLABELLED:
            raise InputError(
                f"--positives-only needs at least {_PARTS} nodes known to be `{as_text(self.positive)}` and "
                f"{_FEWEST_UNLABELLED} unlabelled ones, and has {len(positives):,} and {unlabelled:,}. Add more."
            )
        rate = min(1 / _PARTS, max(_ENOUGH_STAND_INS, len(positives)) / unlabelled)
        folds, parts, found, others = deal(_PARTS, view, positives, seed), [], [], []
        with stage("Learning from positives", _PARTS) as advance:
            for at in range(_PARTS):
                # Each model also does without some positives, whose scores show how an unknown one would fare.
                hidden, standing = positives[folds == at], _stand_ins(view, at, rate, seed)
                seen = _showing(view, standing, 1 - code).hiding(hidden)
                examples = np.union1d(np.setdiff1d(train, hidden), np.flatnonzero(standing))
                usual = float(np.mean(seen.codes[examples] == code))
                parts.append(_Part(self.classifier.fit(seen, examples, seed), code, usual))
                scores = parts[-1].scores(seen, seed)[0]
                found.append(scores[hidden])
                others.append(scores[~view.labelled & ~standing])
                advance(1)
        lift = Lift.fit(np.concatenate(found), np.concatenate(others))
        return PositivesModel(view.classes, code, tuple(parts), rate, lift, self.share, seed)


@dataclass(frozen=True, eq=False)
class _Part:
    model: Model
    code: int
    usual: float  # the positives' share of its examples

    def scores(self, view: View, seed: int) -> tuple[Floats, Prediction]:
        """The log odds of being a known positive, and the prediction that they come from."""
        found = predict(self.model, view, view.classes, seed)
        chances = np.where(found.reached, found.probabilities[:, self.code].astype(np.float64), self.usual)
        return special.logit(_SUREST + (1 - 2 * _SUREST) * chances), found


@dataclass(frozen=True, eq=False)
class PositivesModel:
    classes: Classes
    code: int
    parts: tuple[_Part, ...]
    rate: float  # the share of the unlabelled nodes that stand in for each part
    lift: Lift
    share: float | None
    seed: int
    curve: tuple[Floats, Floats] | None = None  # once fixed: scores, and the chances that their ranks gave them

    @property
    def forward(self) -> bool:
        return bool(getattr(self.parts[0].model, "forward", False))

    @property
    def description(self) -> str:
        meaning = f"probabilities if {self.share:.2%} of those are positive" if self.share else "only a ranking"
        first = getattr(self.parts[0].model, "description", None)
        return f"{len(self.parts)} models that tell known positives from unlabelled nodes; the scores are {meaning}" + (
            f". The first: {first}" if first else ""
        )

    def infer(self, view: View) -> Inference:
        _require_two(merged(self.classes, view.classes))
        view = replace(view, classes=self.classes, codes=frozen(recode(view.codes, view.classes, self.classes)))
        total, votes, reached, converged = np.zeros(len(view)), np.zeros(len(view)), view.labelled, True
        parts, curve = [], self.curve
        for at, part in enumerate(self.parts):
            standing = _stand_ins(view, at, self.rate, self.seed)
            scores, found = part.scores(_showing(view, standing, 1 - self.code), self.seed)
            total, votes = total + scores * ~standing, votes + ~standing
            reached, converged = reached | (found.reached & ~standing), converged and found.converged
            parts.append(replace(part, model=found.fixed or part.model))
        chances = (view.codes == self.code).astype(np.float64)
        if (free := ~view.labelled).any():
            means = (total / votes)[free].round(9)
            chances[free] = self.lift.chances(means, self.share) if curve is None else _along(curve, means)
            curve = curve or _curve(means, chances[free])
        probabilities = np.column_stack([chances, 1 - chances] if self.code == 0 else [1 - chances, chances])
        inference = Inference(classes=self.classes, probabilities=probabilities, reached=reached, converged=converged)
        return replace(inference, _fixed=replace(self, parts=tuple(parts), curve=curve))


def _curve(scores: Floats, chances: Floats) -> tuple[Floats, Floats]:
    """Some thousands of points, and every one of the highest, where the flags are."""
    distinct, first = np.unique(scores, return_index=True)
    kept = np.arange(len(distinct))
    kept = kept[(kept % (1 + len(kept) // _POINTS) == 0) | (kept >= len(kept) - _POINTS)]
    return distinct[kept], chances[first[kept]]


def _along(curve: tuple[Floats, Floats], scores: Floats) -> Floats:
    return np.asarray(np.interp(scores, *curve))


def _stand_ins(view: View, part: int, rate: float, seed: int) -> Mask:
    """Keys decide, so that a node which a model took as an example is known again in any later view."""
    draws = view.uniforms(1, seed, "stand-ins")[:, 0] - part / _PARTS
    return np.asarray(~view.labelled & (draws >= 0) & (draws < rate))


def _showing(view: View, nodes: Mask, code: int) -> View:
    return replace(view, codes=frozen(np.where(nodes, code, view.codes).astype(view.codes.dtype)))


def _require_two(classes: Classes) -> None:
    if len(classes) != 2:
        raise InputError(
            f"--positives-only needs two classes, the positive one and one other, but there are {len(classes)}: "
            f"{some(classes)}. Merge the others, or leave --positives-only out."
        )
