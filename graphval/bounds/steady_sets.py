"""Uniform random sets of nodes that stay nearly the same when a few nodes come or go.

Nodes sit in a table by the hash of their keys. Each set throws its own fixed run of darts at the table, and takes the
nodes that it hits until it has enough. Every node has one slot, so the set is uniform wherever they sit.
"""

import numpy as np

from graphval.base.arrays import Array, Ints, Mask
from graphval.base.compiled import kernel


def steady_sets(groups: Ints, real: Mask, key_hashes: Array, count: int, rng: np.random.Generator) -> Ints:
    """`count` independent rows of positions, each with as many from every group as `real` marks."""
    order = np.lexsort((key_hashes, groups))
    names, starts = np.unique(groups[order], return_index=True)
    sizes = np.add.reduceat(real[order].astype(np.int64), starts)
    drawn = np.empty((count, sizes.sum()), dtype=np.int32)
    salts = rng.integers(2**64, size=count, dtype=np.uint64)
    _throw(np.r_[starts, len(order)], sizes, names.astype(np.uint64), key_hashes[order], salts, drawn)
    return order.astype(np.int32)[drawn]


@kernel
def _throw(starts: Ints, sizes: Ints, names: Array, key_hashes: Array, salts: Array, drawn: Ints) -> None:
    first_column = 0
    for group in range(len(sizes)):
        slots = 2
        while slots < 1.5 * (starts[group + 1] - starts[group]):
            slots *= 2
        seated, last_slot = np.full(slots, -1, dtype=np.int32), np.uint64(slots - 1)
        for node in range(starts[group], starts[group + 1]):
            slot = key_hashes[node] & last_slot
            while seated[slot] >= 0:
                slot = (slot + np.uint64(1)) & last_slot
            seated[slot] = node
        taken_by = np.where(seated < 0, len(drawn), -1)  # the last row to take each slot; no row can take an empty one
        for row in range(len(drawn)):
            state, column = salts[row] + (names[group] << np.uint64(40)), first_column
            while column < first_column + sizes[group]:
                state += np.uint64(0x9E3779B97F4A7C15)  # SplitMix64
                dart = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
                dart = (dart ^ (dart >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
                slot = (dart ^ (dart >> np.uint64(31))) & last_slot
                drawn[row, column] = seated[slot]
                column += taken_by[slot] < row
                taken_by[slot] = max(taken_by[slot], row)
        first_column += sizes[group]
