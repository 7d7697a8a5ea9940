"""The most-common-class baseline, which other classifiers fall back on where no evidence reaches."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.classifiers.protocol import Inference
from graphval.network.classes import Classes, merged, recode
from graphval.network.snapshot import View


@dataclass(frozen=True, eq=False)
class PriorModel:
    classes: Classes
    shares: Floats

    def aligned(self, view: View) -> tuple[Classes, Floats, Ints]:
        """The classes of this model and `view` together, with the shares and the view's codes in those terms."""
        classes = merged(self.classes, view.classes)
        shares = np.zeros(len(classes))
        shares[[classes.index(value) for value in self.classes]] = self.shares
        return classes, shares, recode(view.codes, view.classes, classes)

    def completing(self, view: View, probabilities: Floats, reached: Mask, converged: bool = True) -> Inference:
        """An inference from `probabilities` over this model's classes, with these shares where nothing reached."""
        classes, shares, codes = self.aligned(view)
        full = np.zeros((len(view), len(classes)), dtype=np.float32)
        full[:, [classes.index(value) for value in self.classes]] = probabilities
        full[~reached] = shares
        full[view.labelled] = np.eye(len(classes), dtype=np.float32)[codes[view.labelled]]
        return Inference(classes=classes, probabilities=full, reached=reached | view.labelled, converged=converged)

    def infer(self, view: View) -> Inference:
        classes, shares, _ = self.aligned(view)
        return Inference(classes=classes, probabilities=np.tile(shares, (len(view), 1)), reached=view.labelled)


@dataclass(frozen=True)
class Prior:
    """Gives every node the class shares of the training examples."""

    name = "prior"

    def fit(self, view: View, train: Ints, seed: int) -> PriorModel:
        counts = (
            np.bincount(view.codes[train], minlength=len(view.classes)) if len(train) else np.ones(len(view.classes))
        )
        return PriorModel(view.classes, counts / counts.sum())
