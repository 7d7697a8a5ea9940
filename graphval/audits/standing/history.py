"""What a period remembers of its past nights, so that any night's figures can be worked out again from new answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from graphval.audits.standing.plan import Plan
from graphval.audits.standing.tracked import MISSED_VALUE, TrackedNodes
from graphval.base.arrays import Array, Columns, Floats, Ints, Mask

# The numbers of nodes for which the sum of the largest values is kept.
TOP_COUNTS = np.unique(np.ceil(1.2 ** np.arange(110)).astype(np.int64))


@dataclass(frozen=True, kw_only=True, eq=False)
class Steps(Columns):
    """A row for each step of the ledger, with sums over all the nodes that were tracked after it."""

    ids: Array  # the run's, or the extension's
    days: Floats
    digests: Array  # of what was settled before the coins were tossed, chained to the step before
    complete: Mask  # whether every node had joined the period
    nodes: Ints
    most_nodes: Ints  # the most that the whole network has had so far
    node_days: Floats  # the sum, over every node that has joined, of its days in the period
    off_the_flags: Ints  # where errors follow from the flags: predictions that are not their flag's class
    sizes: Ints  # [step, statement]: the nodes that it is about
    totals: Floats  # [step, statement]: the sum of their weights
    asked_for: Mask  # [step, statement]: whether the run asked for it, so that what is tracked is that run's own
    top_values: Floats  # [step, each of TOP_COUNTS]: the most that so many nodes have been worth so far

    @classmethod
    def after(
        cls,
        before: "Steps | None",
        plan: Plan,
        tracked: TrackedNodes,
        *,
        step_id: str,
        day: float,
        digest: str = "",
        complete: bool = True,
        network_size: int = 0,
        asked_for: Mask | None = None,
    ) -> Self:
        """The one row for a step that leaves `tracked`."""
        losses, size = plan.losses(tracked), len(tracked.keys)
        top = np.zeros(len(TOP_COUNTS) * (MISSED_VALUE in plan.names))
        if len(top) and size:
            top = np.cumsum(-np.sort(-tracked.values))[np.minimum(TOP_COUNTS, size) - 1]
        node_days, most_nodes = 0.0, max(network_size, size)
        if before is not None:
            day = max(day, before.days[-1])
            node_days = before.node_days[-1] + before.nodes[-1] * (day - before.days[-1])
            most_nodes, top = max(most_nodes, before.most_nodes[-1]), np.maximum(top, before.top_values[-1])
        return cls(
            ids=np.array([step_id], dtype=object),
            days=np.array([day]),
            digests=np.array([digest], dtype=object),
            complete=np.array([complete]),
            nodes=np.array([size]),
            most_nodes=np.array([most_nodes]),
            node_days=np.array([node_days]),
            off_the_flags=np.array([_off_the_flags(plan, tracked)]),
            sizes=np.array([[np.count_nonzero(each.loss.among) for each in losses]]),
            totals=np.array([[np.sum(each.loss.among * each.weight) for each in losses]], dtype=np.float64),
            asked_for=(np.ones(len(losses), dtype=bool) if asked_for is None else asked_for)[None],
            top_values=top[None],
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Trail:
    """The predictions of the drawn nodes: a row when a node is drawn, and another whenever it changes or leaves."""

    node: Ints  # its position among the period's drawn nodes
    step: Ints
    states: TrackedNodes

    def then(self, node: Ints, step: int, states: TrackedNodes) -> "Trail":
        steps = np.full(len(node), step)
        return Trail(node=np.r_[self.node, node], step=np.r_[self.step, steps], states=self.states.then(states))

    def last_rows(self, nodes: int, among: Mask) -> Ints:
        """For each of the drawn nodes, its last row `among` these, or -1."""
        last = np.full(nodes, -1)
        np.maximum.at(last, self.node[among], np.flatnonzero(among))
        return last

    def at(self, step: int, nodes: int) -> TrackedNodes:
        """The drawn nodes after that step. One that had left, or was not drawn yet, counts for nothing."""
        return self.states.of(self.last_rows(nodes, self.step <= step))

    def when_drawn(self, nodes: int) -> TrackedNodes:
        first = np.full(nodes, -1)
        found, rows = np.unique(self.node, return_index=True)
        first[found] = rows
        return self.states.of(first)

    def last_predicted(self, nodes: int) -> TrackedNodes:
        """The drawn nodes as they last were among the predictions."""
        return self.states.of(self.last_rows(nodes, self.states.working))


def _off_the_flags(plan: Plan, tracked: TrackedNodes) -> int:
    if plan.positive is None or plan.negative is None:
        return 0
    return int((tracked.predicted != np.where(tracked.flags, plan.positive, plan.negative)).sum())
