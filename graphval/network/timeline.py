"""When nodes appeared and their classes became known, and how far the nodes to predict lie beyond the labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphval.base.arrays import Array, Floats, Mask

_SAMPLE = 20_000
_APART = 0.8  # the share of the labelled nodes up to some moment, less that of the others
_BY_CHANCE = 1e-6  # the most that a random sample's chance of lying so far apart may be
_FEWEST_LABELLED, _FEWEST_TIMES = 20, 3
_GAPS = 20


@dataclass(frozen=True, eq=False)
class Lag:
    """Times are seconds since 1970."""

    frontier: float  # where the labels end
    gaps: Floats  # quantiles of how long after that the nodes to predict came


@dataclass(frozen=True, eq=False)
class Timeline:
    time: Array  # datetime64[s], for each node
    label_time: Array | None  # the same, with NaT where the class is not shown
    lag: Lag | None  # if the nodes to predict come later than the labelled ones

    @cached_property
    def seconds(self) -> Floats:
        return seconds_of(self.time)

    def showing(self, shown: Mask) -> "Timeline":
        """When a hidden class became known would give it away."""
        if self.label_time is None:
            return self
        return replace(self, label_time=np.where(shown, self.label_time, np.datetime64("NaT")))

    def of(self, kept: Mask) -> "Timeline":
        return Timeline(self.time[kept], None if self.label_time is None else self.label_time[kept], self.lag)


def seconds_of(times: Array) -> Floats:
    """With NaN for a gap."""
    return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "s"))


def lag_between(time: Array, labelled: Mask, wanted: Mask) -> Lag | None:
    """None unless one moment has nearly all the `labelled` nodes before it, and the `wanted` ones after it."""
    early, late = (_sample(time[side & ~np.isnat(time)]) for side in (labelled, wanted))
    if len(early) < _FEWEST_LABELLED or not len(late):
        return None
    apart = np.searchsorted(early, early, "right") / len(early) - np.searchsorted(late, early, "right") / len(late)
    frontier, distance = early[apart.argmax()], apart.max()
    chance = np.exp(-2 * distance**2 / (1 / len(early) + 1 / len(late)))  # Smirnov's bound
    if distance < _APART or chance > _BY_CHANCE or len(np.unique(early[early <= frontier])) < _FEWEST_TIMES:
        return None
    gaps = np.quantile(late[late > frontier] - frontier, (np.arange(_GAPS) + 0.5) / _GAPS, method="lower")
    # With longer gaps, most examples would see no class at all.
    return Lag(float(frontier), np.clip(gaps, 1, max((frontier - early[0]) / 2, 1)))


def _sample(times: Array) -> Floats:
    return np.sort(seconds_of(times[:: 1 + len(times) // _SAMPLE]))
