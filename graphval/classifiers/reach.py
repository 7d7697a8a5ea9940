"""Which nodes evidence can reach along the links."""

from dataclasses import replace

import numpy as np

from graphval.base.arrays import Ints, Mask
from graphval.base.compiled import kernel
from graphval.network.links import Links
from graphval.network.snapshot import View


def reachable(links: Links, sources: Mask) -> Mask:
    """The sources, and every node that learns from one through any chain of links."""
    reached = sources.copy()
    if links.crowded:
        summing = replace(links, count_once=False)
        while (found := (summing.add_up(reached[:, None].astype(np.float64))[:, 0] > 0) & ~reached).any():
            reached = reachable(links.direct, reached | found)
        return reached
    _spread(links.matrix.indptr, links.matrix.indices, links.transposed.indptr, links.transposed.indices, reached)
    return reached


def in_reach_of_a_class(view: View) -> Mask:
    """Where a view ends before the network does, there is probably a class beyond."""
    return reachable(view.links, view.labelled if view._cut is None else view.labelled | view._cut)


@kernel
def _spread(starts: Ints, informers: Ints, out_starts: Ints, informed: Ints, reached: Mask) -> None:
    # Two passes that stop at a node's first reached neighbour settle most nodes without reading most links.
    # A breadth-first search from the second pass's finds then settles the rest.
    queue = np.empty(len(reached), np.int32)
    tail = 0
    for _ in range(2):
        tail = 0
        for node in range(len(reached)):
            if not reached[node]:
                for at in range(starts[node], starts[node + 1]):
                    if reached[informers[at]]:
                        reached[node] = True
                        queue[tail] = node
                        tail += 1
                        break
    head = 0
    while head < tail:
        node = queue[head]
        head += 1
        for at in range(out_starts[node], out_starts[node + 1]):
            if not reached[informed[at]]:
                reached[informed[at]] = True
                queue[tail] = informed[at]
                tail += 1
