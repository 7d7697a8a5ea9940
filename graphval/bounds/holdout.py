"""The holdout bound: hide some known classes, so that those nodes are a random sample of the working ones.

Proof: docs/appendix/guarantees.md#the-holdout.
"""

from dataclasses import dataclass

from graphval.base.arrays import Ints, Mask
from graphval.bounds.losses import Flagging, Loss, losses_of
from graphval.bounds.statements import Statement, divide
from graphval.bounds.strata import Sample
from graphval.classifiers.protocol import Prediction
from graphval.network.snapshot import Network, View


@dataclass(frozen=True, kw_only=True, eq=False)
class Tested:
    """Predictions that are fixed once the shown labels are. Nothing in `blind` tells held-out from working nodes."""

    network: Network
    seed: int
    sample: Sample
    blind: View
    prediction: Prediction

    @property
    def wrong(self) -> Mask:
        wrong: Mask = self.sample.drawn & (self.prediction.codes != self.network.codes)
        return wrong

    @property
    def estimated_error_rate(self) -> float | None:
        errors = self.sample.estimate(self.wrong)
        return None if errors is None else errors / int(self.sample.rest.sum())


@dataclass(frozen=True, kw_only=True, eq=False)
class HoldoutBound:
    statements: list[Statement]  # about `prediction` on the working nodes, the errors first
    prediction: Prediction
    held_out: int
    held_out_errors: int
    held_out_max_errors: int  # the bound on the tested predictions
    changed: int  # delivered predictions that differ from those
    written_off: Ints  # strata with too few labels, whose working nodes all count as wrong

    @property
    def max_errors(self) -> int:
        return self.statements[0].value


def holdout_bound(
    tested: Tested, delivered: Prediction, delta: float, flagging: Flagging | None = None
) -> HoldoutBound:
    """A bound for any predictions: that of the tested ones, plus the nodes where the two differ."""
    sample, working = tested.sample, tested.sample.rest

    def losses(prediction: Prediction, among: Mask) -> dict[str, Loss]:
        flags = flagging.flags(prediction, among, int(working.sum()), tested.blind, tested.seed) if flagging else None
        return losses_of(among, prediction.codes, flags, flagging.code if flagging else None)

    # Flagged among held-out and working nodes alike, or the flags would tell the two apart.
    tested_losses, delivered_losses = losses(tested.prediction, working | sample.drawn), losses(delivered, working)
    shares, most, changed, statements = divide(delta, delivered_losses), {}, {}, []
    for name, loss in delivered_losses.items():
        seen = tested_losses[name].known(tested.network.codes)
        most[name] = sample.most_marked(seen, shares[name], tested_losses[name].among)
        changed[name] = int(loss.beyond(tested_losses[name]).sum())
        statements.append(loss.statement(name, most[name] + changed[name], shares[name]))
    return HoldoutBound(
        statements=statements,
        prediction=delivered,
        held_out=int(sample.drawn.sum()),
        held_out_errors=int(tested.wrong.sum()),
        held_out_max_errors=most["max_errors"],
        changed=changed["max_errors"],
        written_off=sample.written_off(shares["max_errors"]),
    )
