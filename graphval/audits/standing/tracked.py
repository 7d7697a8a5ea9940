"""The predictions that a period of a standing audit tracks: those of the latest run that it followed."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from graphval.audits.frozen import Frozen
from graphval.audits.standing.terms import Weighed
from graphval.base.arrays import Array, Columns, Floats, Ints, Mask
from graphval.bounds.losses import Loss, losses_of
from graphval.bounds.statements import CLASS_MISSES, GROUP
from graphval.network.attributes import Attribute
from graphval.network.classes import Class, as_text, recode

MISSED_VALUE = "max_missed_value"
_UNSTATED = 0.8  # the confidence that is guessed for another tool's predictions


@dataclass(frozen=True, kw_only=True, eq=False)
class TrackedNodes(Columns):
    """Each array follows `keys`. Classes are positions in the audit's own list, which only grows at its end."""

    keys: Array
    working: Mask  # false only where `of` was given -1
    predicted: Ints
    flags: Mask
    accepted: Mask
    groups: Ints  # the position of the statement about the node's group, or -1
    values: Floats  # at least the node's value
    confidence: Floats  # this and `probability` serve only for guesses
    probability: Floats
    seen: Floats  # the chance that the node has been drawn by now

    def of(self, nodes: Ints) -> Self:
        """At -1 there is no node, and nothing counts."""
        taken: dict[str, Any] = {name: _taken(column, nodes) for name, column in vars(self).items()}
        return type(self)(**taken)

    def differs(self, other: "TrackedNodes") -> Mask:
        """Where anything that a loss depends on has changed."""
        names = ("working", "predicted", "flags", "accepted", "groups", "values")
        return np.asarray(np.logical_or.reduce([getattr(self, name) != getattr(other, name) for name in names]))

    def losses(
        self, names: list[str], classes: list[Class], positive: int | None, negative: int | None
    ) -> list[Weighed]:
        """The loss of each named statement.

        With `negative`, the other of two declared classes, a miss is any unflagged node that is not of that class. So
        the errors are still at most the false alarms plus the misses, should a third class ever appear.
        """
        bounded = {name.removeprefix(CLASS_MISSES) for name in names if name.startswith(CLASS_MISSES)}
        each = {text: code for code, text in enumerate(map(as_text, classes)) if text in bounded}
        plain = losses_of(self.working, self.predicted, self.flags, positive, self.accepted, None, each)
        found = {name: Weighed(loss) for name, loss in plain.items()}
        if positive is not None:
            found[MISSED_VALUE] = Weighed(plain["max_misses"], self.values)
        if negative is not None:
            found["max_misses"] = Weighed(Loss(plain["max_misses"].among, negative))
        return [
            Weighed(Loss(self.working & (self.groups == at), self.predicted)) if name.startswith(GROUP) else found[name]
            for at, name in enumerate(names)
        ]

    def belief(self, nodes: Ints, codes: Ints, positive: int | None) -> Floats:
        """The chance that the run gave each node of having a class, as far as that is held."""
        of_others = np.where(codes == positive, self.probability[nodes], 0)
        return np.where(codes == self.predicted[nodes], self.confidence[nodes], of_others).astype(np.float64)


def first_tracked(frozen: Frozen, names: list[str], positive: Class | None) -> TrackedNodes:
    """The frozen predictions, in terms of their own list of classes."""
    size = len(frozen.keys)

    def given(column: Any, otherwise: Any, kind: Any) -> Any:
        return np.broadcast_to(otherwise if column is None else column, size).astype(kind)

    flags, confidence = given(frozen.flags(positive), False, bool), given(frozen.confidence, _UNSTATED, np.float16)
    probability = frozen.probability if positive == frozen.positive else None
    return TrackedNodes(
        keys=frozen.keys,
        working=np.ones(size, dtype=bool),
        predicted=frozen.predicted,
        flags=flags,
        accepted=given(frozen.accepted, False, bool),
        groups=given(frozen.groups and group_statements(names, frozen.groups), -1, np.int32),
        values=np.nan_to_num(given(frozen.values if MISSED_VALUE in names else None, 0, np.float64)),
        confidence=confidence,
        probability=given(probability, (1 - confidence) / max(len(frozen.classes) - 1, 1), np.float16),
        seen=np.zeros(size, dtype=np.float32),
    )


def group_statements(names: list[str], groups: Attribute) -> Ints:
    """For each node, the position in `names` of the statement about its group, or -1."""
    return recode(groups.values, [GROUP + name for name in groups.names], names)


def _taken(column: Array, nodes: Ints) -> Array:
    taken = column[nodes] if len(column) else np.zeros(len(nodes), dtype=column.dtype)
    taken[nodes < 0] = 0
    return taken
