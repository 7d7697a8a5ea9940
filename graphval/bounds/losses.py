"""What a bound counts: errors and, for one class of interest, false alarms and misses."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Ints, Mask
from graphval.bounds.statements import CLASS_ALARMS, CLASS_MISSES, GROUP, Statement
from graphval.classifiers.protocol import Prediction
from graphval.network.attributes import Attribute
from graphval.network.classes import Classes, as_text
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


@dataclass(frozen=True, eq=False)
class Loss:
    """The nodes of `among` whose true class is not their `code` or, with `if_equal`, is."""

    among: Mask
    code: Ints | int
    if_equal: bool = False

    def known(self, truth: Ints) -> Mask:
        """The nodes that `truth` shows to count."""
        return self.among & (truth >= 0) & ~(np.asarray(truth == self.code, dtype=np.bool_) ^ self.if_equal)

    def possible(self, truth: Ints) -> Mask:
        """Those, and the nodes whose class it does not give."""
        return self.known(truth) | (self.among & (truth < 0))

    def beyond(self, other: "Loss") -> Mask:
        """The nodes that could count here and not in `other`. A bound on `other`, plus these, bounds this loss."""
        return self.among & ~(other.among & np.equal(other.code, self.code))

    def of(self, nodes: Ints) -> "Loss":
        """The same loss over these positions. At -1 there is no node, and nothing counts."""
        code = self.code if isinstance(self.code, int) else self.code[nodes]
        return Loss(self.among[nodes] & (nodes >= 0), code, self.if_equal)

    def statement(self, name: str, most: int, delta: float) -> Statement:
        nodes = int(self.among.sum())
        return Statement(name=name, value=min(int(most), nodes), of=nodes, delta=delta)


def losses_of(
    among: Mask,
    predicted: Ints,
    flags: Mask | None,
    positive: int | None,
    accepted: Mask | None = None,
    groups: Attribute | None = None,
    per_class: Mapping[str, int] | None = None,
) -> dict[str, Loss]:
    """What is counted among some nodes, by the name that its bound has in results."""
    losses = {"max_errors": Loss(among, predicted)}
    if flags is not None and positive is not None:
        losses["max_false_alarms"] = Loss(among & flags, positive)
        losses["max_misses"] = Loss(among & ~flags, positive, if_equal=True)
    if accepted is not None:
        losses["max_accepted_errors"] = Loss(among & accepted, predicted)
    if groups is not None:
        for code in np.unique(groups.values[among & (groups.values >= 0)]):
            losses[GROUP + groups.names[code]] = Loss(among & (groups.values == code), predicted)
    for name, code in (per_class or {}).items():
        losses[CLASS_ALARMS + name] = Loss(among & (predicted == code), code)
        losses[CLASS_MISSES + name] = Loss(among & (predicted != code), code, if_equal=True)
    return losses


def class_codes(wanted: Classes, classes: Classes) -> dict[str, int]:
    """For `per_class`: the position in `classes` of each wanted class, by its name."""
    return {as_text(value): classes.index(value) for value in wanted}
