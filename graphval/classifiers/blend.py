"""Blending classifiers: each one's evidence, raised to a weight, multiplies the class shares."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from graphval.base.arrays import Floats, Ints, Mask
from graphval.classifiers.estimators import one_thread
from graphval.classifiers.prior import PriorModel
from graphval.classifiers.protocol import Inference, Model
from graphval.classifiers.reach import in_reach_of_a_class
from graphval.network.snapshot import View

_DOUBT = 0.05  # the chance that a classifier is talking nonsense, which keeps it from ruling a class out
_WEIGHT_PENALTY = 2.0
_BIAS_PENALTY = 5.0


def evidence(probabilities: Floats, reached: Mask, prior: PriorModel) -> Floats:
    """[node, class]: the log of how much likelier than its share a class has become. 0 where nothing is known."""
    shares = prior.shares.astype(np.float32)
    ratios = probabilities.astype(np.float32) / np.where(shares > 0, shares, 1)
    known = reached[:, None] & (shares > 0)
    return np.where(known, np.log((1 - _DOUBT) * ratios + _DOUBT), 0)


def usual_size(evidences: Floats) -> float:
    """How far one classifier's evidence usually sets a node's classes apart."""
    sizes = np.abs(evidences - evidences.mean(axis=1, keepdims=True)).max(axis=1, initial=0)
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0


def levelled(evidences: Floats, size: float) -> Floats:
    """Evidence in units of its usual `size`, so that a timid classifier is heard as well as a bold one."""
    return np.asarray(np.arcsinh((evidences - evidences.mean(axis=1, keepdims=True)) / size))


def fit_weights(evidences: Floats, codes: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """The most likely weight, at least 0, for each [classifier, node, class] of `evidences`, and a bias per class.

    With few examples, penalties keep the weights near equal and the biases near 0.
    """
    from scipy import optimize

    count, truth = len(evidences), np.eye(len(shares))[codes]
    start = np.r_[np.full(count, 1 / max(count, 1)), np.zeros(len(shares))]
    penalty = np.r_[np.full(count, _WEIGHT_PENALTY), np.full(len(shares), _BIAS_PENALTY)]

    def loss(point: Floats) -> tuple[float, Floats]:
        logs = special.log_softmax(scores(evidences, point[:count], point[count:], shares), axis=1)
        errors, pull = np.exp(logs) - truth, penalty * (point - start)
        gradient = np.r_[np.einsum("nc,mnc->m", errors, evidences), errors.sum(axis=0)]
        return float((pull * (point - start)).sum() / 2 - (logs * truth).sum()), gradient + pull

    bounds = [(0, None)] * count + [(None, None)] * len(shares)
    with one_thread():
        best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:count], best[count:]


def scores(evidences: Floats, weights: Floats, biases: Floats, shares: Floats) -> Floats:
    return np.asarray(np.einsum("m,mnc->nc", weights, evidences) + _baseline(biases, shares))


@dataclass(frozen=True, eq=False)
class Blend:
    prior: PriorModel
    members: tuple[tuple[float, Model], ...]
    biases: Floats
    unreached: PriorModel  # the shares for nodes that nothing reaches
    description: str
    forward: bool = False
    levels: bool = False  # whether each member's evidence is `levelled`
    sizes: tuple[float, ...] = ()  # for that, once they are fixed

    def infer(self, view: View) -> Inference:
        total = np.tile(_baseline(self.biases, self.prior.shares).astype(np.float32), (len(view), 1))
        # Forward in time, a link to a later node is no evidence.
        reached, converged, fixed = view.labelled if self.forward else in_reach_of_a_class(view), True, []
        sizes = list(self.sizes)
        for at, (weight, model) in enumerate(self.members):
            inference = model.infer(view)
            columns = [inference.classes.index(value) for value in self.prior.classes]
            found = evidence(inference.probabilities[:, columns], inference.reached, self.prior)
            if self.levels and not self.sizes:
                sizes.append(usual_size(found[~view.labelled]))
            total += weight * (levelled(found, sizes[at]) if self.levels else found)
            reached |= inference.reached
            converged &= inference.converged
            fixed.append((weight, inference._fixed or model))
        blended = self.unreached.completing(view, special.softmax(total, axis=1), reached, converged)
        return replace(
            blended, _fixed=replace(self, members=tuple(fixed), sizes=tuple(sizes) if not view.labelled.all() else ())
        )


def _baseline(biases: Floats, shares: Floats) -> Floats:
    return np.asarray(biases + np.log(np.maximum(shares, 1e-300)))
