"""Bounds for one class of interest: false alarms, misses, precision and recall."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Mask
from graphval.classifiers.protocol import Prediction
from graphval.network.snapshot import View


@dataclass(frozen=True)
class Flagging:
    """Which nodes are flagged: those predicted as the class `code`, or the `top` most likely to be it."""

    code: int
    top: int | None = None

    def flags(self, prediction: Prediction, among: Mask, working: int, view: View, seed: int) -> Mask:
        """Flags on `among`, in the same proportion as `top` is of the `working` nodes."""
        if self.top is None:
            return among & np.equal(prediction.codes, self.code)
        nodes = np.flatnonzero(among)
        ties = view.uniforms(1, seed, "top", nodes=nodes)[:, 0]
        ranked = nodes[np.lexsort((ties, -prediction.probabilities[nodes, self.code]))]
        flags = np.zeros(len(among), dtype=bool)
        flags[ranked[: round(self.top * len(nodes) / working)]] = True
        return flags


@dataclass(frozen=True, kw_only=True)
class ClassBound:
    flagged: int
    max_false_alarms: int
    max_misses: int

    @classmethod
    def transferred(cls, false_alarms: int, misses: int, bounded: Mask, flags: Mask) -> "ClassBound":
        """From bounds on the flags `bounded` to bounds on other `flags` for the same nodes."""
        return cls.capped(false_alarms + (flags & ~bounded).sum(), misses + (bounded & ~flags).sum(), flags)

    @classmethod
    def capped(cls, false_alarms: int, misses: int, flags: Mask) -> "ClassBound":
        flagged = int(flags.sum())
        return cls(
            flagged=flagged,
            max_false_alarms=min(int(false_alarms), flagged),
            max_misses=min(int(misses), len(flags) - flagged),
        )

    @property
    def min_precision(self) -> float:
        return (self.flagged - self.max_false_alarms) / max(self.flagged, 1)

    @property
    def min_recall(self) -> float:
        caught = self.flagged - self.max_false_alarms
        return caught / max(caught + self.max_misses, 1)

    def to_dict(self) -> dict[str, int | float]:
        return vars(self) | {"min_precision": self.min_precision, "min_recall": self.min_recall}


def share_of(delta: float, per_class: bool) -> float:
    """Errors, false alarms and misses are reported together, so they share delta and hold together."""
    return delta / 3 if per_class else delta
