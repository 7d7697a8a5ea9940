"""Label spreading (Zhou and others, 2004), with each class given the same mass.

With a few labels, averaging leaves nearly every node at the class shares, and the class with the best linked labels
wins everywhere. Here a node is judged by the ratios of what reaches it, however little that is.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.network.classes import recode
from graphval.network.snapshot import View

_ONWARD, _STEPS = 0.95, 40


@dataclass(frozen=True)
class Spread:
    name = "spread"

    def fit(self, view: View, train: Ints, seed: int) -> "SpreadModel":
        return SpreadModel(Prior().fit(view, train, seed))


@dataclass(frozen=True, eq=False)
class SpreadModel:
    prior: PriorModel
    masses: Floats | None = None  # once fixed: how much of each class reached the unlabelled nodes

    def infer(self, view: View) -> Inference:
        codes, links = recode(view.codes, view.classes, self.prior.classes), view.links
        sources = (codes[:, None] == np.arange(len(self.prior.classes))).astype(np.float64)
        scale, found = 1 / np.sqrt(np.where(links.strengths > 0, links.strengths, 1))[:, None], sources
        for _ in range(_STEPS):
            found = sources + _ONWARD * scale * links.add_up(scale * found)
        masses = found[~view.labelled].sum(axis=0) if self.masses is None else self.masses
        found = found / np.where(masses > 0, masses, 1) * self.prior.shares
        totals = found.sum(axis=1, keepdims=True)
        inference = self.prior.completing(view, found / np.where(totals > 0, totals, 1), totals[:, 0] > 0)
        return replace(inference, _fixed=replace(self, masses=masses if masses.any() else None))
