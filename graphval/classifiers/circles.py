"""Looking back from a node at its circles: the groups that it is in, and its own neighbours of each type.

The work grows with the memberships, and never with the pairs that a group stands for.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphval.base.arrays import Array, Floats, Ints, Sparse
from graphval.base.compiled import in_threads, kernel
from graphval.network.links import Links

MOST_RECALLED = 200  # the latest members of a circle. Older ones would weigh next to nothing.
_NODES_PER_BLOCK = 20_000


class Recalled(NamedTuple):
    """What some nodes find in their circles, for each column of values. A value's weight fades with its age."""

    sums: Floats  # [node, time scale, column]
    weights: Floats  # the same
    youngest: Floats  # [node, column]: the age of the latest value, or infinity


@dataclass(frozen=True, eq=False)
class Circles:
    """Those of one type of link."""

    looks_at: Sparse  # [node, circle]
    members: Sparse  # [node, circle], with the weight of each membership
    severed: (
        Array  # [2, node]: bits. Two nodes ignore each other if the first's row 0 and the second's row 1 share one.
    )

    @staticmethod
    def of(links: Links, name: str) -> "Circles":
        severed = np.zeros((2, links.size), dtype=np.uint8)
        if name in links.groups:
            for bit, sides in enumerate(links.severed):
                severed |= np.array(sides, dtype=np.uint8) << bit
            return Circles(links.groups[name].members, links.groups[name].members, severed)
        own = sparse.eye_array(links.size, format="csr")
        return Circles(own, links.direct.only(name, links.direction).transposed, severed)

    def in_order(self, arrives: Floats) -> "Ordered":
        """With each circle's members in the order in which they arrive. Those with NaN never do."""
        present = np.flatnonzero(~np.isnan(arrives))
        order = present[np.argsort(arrives[present], kind="stable")].astype(np.int32)
        by_circle = self.members[order].tocsc()
        members = order[by_circle.indices]
        return Ordered(self, by_circle.indptr.astype(np.int64), members, by_circle.data, arrives[members])


@dataclass(frozen=True, eq=False)
class Ordered:
    circles: Circles
    starts: Ints
    members: Ints
    weights: Floats
    arrives: Floats

    def usual_gap(self) -> float | None:
        """The median time from one member of a circle to the next."""
        circle = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        gaps = np.diff(self.arrives)[np.diff(circle) == 0]
        return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else None

    def recall(self, nodes: Ints, until: Floats, time: Floats, values: Floats, scales: Floats) -> Recalled:
        """Each of `nodes` finds the `values`, where not NaN, of the other members that arrived before its `until`."""
        shape = len(nodes), len(scales), values.shape[1]
        found = Recalled(np.zeros(shape), np.zeros(shape), np.full(shape[::2], np.inf))
        own = self.circles.looks_at
        circles = own.indptr.astype(np.int64), own.indices.astype(np.int32, copy=False), self.circles.severed
        members = self.starts, self.members, self.weights, self.arrives

        def work(start: int) -> None:
            part = slice(start, start + _NODES_PER_BLOCK)
            asked = nodes[part].astype(np.int64), until[part].astype(np.float64)
            arguments: Any = *asked, *circles, *members, time, values, 1 / scales, *(each[part] for each in found)
            _recall(*arguments)

        in_threads(work, range(0, len(nodes), _NODES_PER_BLOCK))
        return found


@kernel
def _recall(
    nodes: Ints,
    until: Floats,
    own_starts: Ints,
    own_circles: Ints,
    severed: Array,
    starts: Ints,
    members: Ints,
    strengths: Floats,
    arrives: Floats,
    time: Floats,
    values: Floats,
    rates: Floats,
    sums: Floats,
    weights: Floats,
    youngest: Floats,
) -> None:
    for row, node in enumerate(nodes):
        for circle in own_circles[own_starts[node] : own_starts[node + 1]]:
            first = starts[circle]
            last = first + np.searchsorted(arrives[first : starts[circle + 1]], until[row])
            for at in range(max(first, last - MOST_RECALLED), last):
                other = members[at]
                if other == node or severed[0, node] & severed[1, other]:
                    continue
                age = time[node] - time[other]
                for scale in range(len(rates)):
                    weight = strengths[at] * np.exp(-min(age * rates[scale], 600.0))
                    for column in range(values.shape[1]):
                        value = values[other, column]
                        if not np.isnan(value):
                            sums[row, scale, column] += weight * value
                            weights[row, scale, column] += weight
                            youngest[row, column] = min(youngest[row, column], age)
