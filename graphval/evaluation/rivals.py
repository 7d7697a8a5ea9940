"""Another tool's predictions, dressed as a classifier so that `compare` can score them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from graphval.base.arrays import Ints
from graphval.base.errors import InputError
from graphval.classifiers.protocol import Inference
from graphval.network.snapshot import Network, View
from graphval.predict.supplied import OtherTool


@dataclass(frozen=True, eq=False)
class Rival:
    name: str
    inference: Inference

    def fit(self, view: View, train: Ints, seed: int) -> Self:
        return self

    def infer(self, view: View) -> Inference:
        return self.inference


def rival_in(network: Network, truth: Ints, metric: str) -> Rival:
    """Where the tool gave no prediction it is given one that `truth` shows to be wrong."""
    if network.supplied is None:
        raise InputError("Name the other classifier with --against, or another tool's predictions with --predictions.")
    tool, count = OtherTool(network.supplied), len(network.classes)
    made = tool.predict(network).prediction
    if metric not in ("accuracy", "macro_f1") and (made.stated == "classes" or count > 2):
        raise InputError(f"--metric {metric} needs two classes and the tool's --confidence. Use accuracy or macro_f1.")
    codes = np.where(made.codes < 0, (truth + 1) % count, made.codes)
    scores = np.where(made.reached[:, None], made.probabilities, np.eye(count, dtype=np.float32)[codes])
    scores /= scores.sum(axis=1, keepdims=True)
    inference = Inference(classes=network.classes, probabilities=scores, reached=made.reached, predicted=codes)
    return Rival(f"`{network.supplied.name}`", inference)


def unseen_alone(network: Network) -> Network:
    """With the labels that the tool saw out of scope: they teach its rival too, and nobody is scored on them."""
    assert network.supplied is not None
    if network.supplied.seen is None:
        raise InputError("A tool cannot be scored on labels that it saw. Say which it saw with --trained-on.")
    return replace(network, design=replace(network.design, scope=network.design.scope & ~network.supplied.seen))
