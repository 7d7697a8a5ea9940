"""Terms: how far a change to one node moves one statement's total, for each class that the node could truly have."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.bounds.losses import Loss

_ANOTHER = 2**30  # a class that no prediction names
_EITHER_WAY = 0.2  # the further chance of a term that could be a gain or a loss, and so varies more


class Weighed(NamedTuple):
    """A loss in which each node counts for its `weight`."""

    loss: Loss
    weight: Floats | float = 1.0

    def given(self, truth: Ints) -> Floats:
        return np.where(self.loss.known(truth), self.weight, 0.0)

    def of(self, nodes: Ints) -> "Weighed":
        return Weighed(self.loss.of(nodes), self.weight if isinstance(self.weight, float) else self.weight[nodes])

    @property
    def codes(self) -> Ints:
        return np.broadcast_to(self.loss.code, self.loss.among.shape)


@dataclass(frozen=True, eq=False)
class Terms:
    """d = loss now - loss before. Only two classes can be special to it: those that the two losses name."""

    node: Ints
    statement: Ints
    codes: Ints  # [term, 2]: the class named before, and the one named now
    values: Floats  # [term, 3]: d if the true class is the first of those, the second, or any other

    @classmethod
    def between(cls, before: Sequence[Weighed], now: Sequence[Weighed]) -> Self:
        """The terms of each statement, less those that are 0 whatever the class."""
        parts = []
        for statement, (old, new) in enumerate(zip(before, now, strict=True)):
            node = np.flatnonzero(old.loss.among | new.loss.among)
            old, new = old.of(node), new.of(node)
            cases = (old.codes, new.codes, np.full(len(node), _ANOTHER))
            values = np.column_stack([new.given(truth) - old.given(truth) for truth in cases])
            every = cls(node, np.full(len(node), statement), np.column_stack(cases[:2]), values)
            parts.append(every.of((every.most != 0) | (every.least != 0)))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Terms"]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def of(self, which: Mask) -> Self:
        return type(self)(*(np.compress(which, column, axis=0) for column in vars(self).values()))

    @property
    def most(self) -> Floats:
        most: Floats = np.maximum(np.maximum(self.values[:, 0], self.values[:, 1]), self.values[:, 2])
        return most

    @property
    def least(self) -> Floats:
        least: Floats = np.minimum(np.minimum(self.values[:, 0], self.values[:, 1]), self.values[:, 2])
        return least

    @property
    def reach(self) -> Floats:
        """The most that d may exceed its guess by, which its chance is in proportion to."""
        most, least = self.most, self.least
        return np.asarray(np.maximum(most, -least) + _EITHER_WAY * np.minimum(most, -least))

    def given(self, answers: Ints) -> Floats:
        """d, from the answer for each node. With none, its largest value."""
        truth = answers[self.node]
        cases = [truth < 0, truth == self.codes[:, 0], truth == self.codes[:, 1]]
        return np.select(cases, [self.most, self.values[:, 0], self.values[:, 1]], self.values[:, 2])

    def expected(self, belief: Callable[[Ints, Ints], Floats]) -> Floats:
        """A guess of d, from the chance that each node has some class. It is within reach whatever that says."""
        first, second = (belief(self.node, self.codes[:, side]) for side in (0, 1))
        gaps = self.values[:, :2] - self.values[:, 2:]
        guess = self.values[:, 2] + first * gaps[:, 0] + second * gaps[:, 1] * (self.codes[:, 0] != self.codes[:, 1])
        return np.asarray(np.clip(np.nan_to_num(guess), self.most - self.reach, self.most))
