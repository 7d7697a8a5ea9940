"""The loops that count classes one and two links away."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from graphval.base.arrays import Floats, Ints, Sparse
from graphval.base.compiled import in_threads, kernel

_CELLS_PER_BLOCK = 400_000


@kernel
def position(starts: Ints, neighbours: Ints, row: int, node: int) -> int:
    """Where `node` is among the neighbours of `row`, or -1."""
    at = starts[row] + np.searchsorted(neighbours[starts[row] : starts[row + 1]], node)
    return int(at) if at < starts[row + 1] and neighbours[at] == node else -1


def add_up(matrix: Sparse, values: Floats, adder: Callable[..., None], *arguments: Any) -> None:
    """Run `adder` over blocks of nodes. Fetching their neighbours' values first lets the cache misses overlap."""
    starts = matrix.indptr
    marks = np.arange(0, matrix.nnz, _CELLS_PER_BLOCK // values.shape[1])
    cuts = np.unique(np.r_[np.searchsorted(starts, marks), matrix.shape[0]])

    def add(block: tuple[int, int]) -> None:
        links = slice(starts[block[0]], starts[block[1]])
        fetched = np.take(values, matrix.indices[links], axis=0)
        adder(*block, starts, matrix.indices[links], matrix.data[links], fetched, *arguments)

    in_threads(add, pairwise(cuts.tolist()))


@kernel
def tell(starts: Ints, neighbours: Ints, weights: Floats, codes: Ints | Floats, counts: Floats, sums: Floats) -> None:
    """`one_hop` for mutual links and hard classes, from the other end."""
    totals = np.zeros(len(codes))
    for c in range(counts.shape[1]):
        for node in range(len(codes)):
            if codes[node] == c:
                for at in range(starts[node], starts[node + 1]):
                    counts[neighbours[at], c] += 1
                    totals[neighbours[at]] += weights[at]
        for node in range(len(codes)):
            sums[node, c], totals[node] = totals[node], 0.0


@kernel
def one_hop(
    first: int, last: int, starts: Ints, neighbours: Ints, weights: Floats, theirs: Floats, counts: Floats, sums: Floats
) -> None:
    for node in range(first, last):
        for c in range(counts.shape[1]):
            count = total = 0.0
            for at in range(starts[node] - starts[first], starts[node + 1] - starts[first]):
                count += theirs[at, c]
                total += theirs[at, c] * weights[at]
            counts[node, c], sums[node, c] = count, total


@kernel
def two_hops(
    first: int,
    last: int,
    starts: Ints,
    neighbours: Ints,
    weights: Floats,
    theirs: Floats,  # each neighbour's class counts, and then its degree
    counts: Floats,
    sums: Floats,
    beliefs: Floats,
    onward_starts: Ints,
    onward_neighbours: Ints,
    mutual: bool,
) -> None:
    """Count paths of two links. In the sums, a first link's weight is spread over the paths that continue it."""
    returns, spread = np.ones(len(weights), np.float32), np.empty(len(weights))
    for node in range(first, last):
        links = range(starts[node] - starts[first], starts[node + 1] - starts[first])
        for at in links:
            if not mutual and position(onward_starts, onward_neighbours, neighbours[at], node) < 0:
                returns[at] = 0
            spread[at] = weights[at] / max(theirs[at, -1] - returns[at], 1)
        for c in range(counts.shape[1]):
            count = total = 0.0
            for at in links:
                others = theirs[at, c] - returns[at] * beliefs[node, c]
                count += others
                total += others * spread[at]
            counts[node, c], sums[node, c] = count, total
