"""Other splits that the sampling design could as well have produced."""

import json
import math
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.compiled import kernel
from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory
from graphval.base.randomness import stream
from graphval.bounds.steady_sets import steady_sets
from graphval.network.design import Design
from graphval.network.snapshot import Network

# A user's own design: it runs the labelling process afresh, and returns the keys of the nodes left unlabelled.
Sampler: TypeAlias = Callable[[np.random.Generator], Iterable[Any]]


def split_stream(network: Network, seed: int, purpose: str, format_1: bool = False) -> np.random.Generator:
    """Draws that are fresh for each set of labelled keys, and the same whatever other nodes there are.

    Nearly everyone keeps the default seed. Drawn from that alone, one lucky or unlucky tie-break would serve them all.
    """
    if format_1:
        return stream(seed, purpose, zlib.crc32(np.packbits(network.working).tobytes()))
    return stream(seed, purpose, json.dumps(network.keys[network.labelled].tolist()))


def groups_of(design: Design, nodes: Ints) -> Ints:
    """A number for each node. Every split has as many working nodes in each group as the real one."""
    if design.cohorts is not None:
        return design.cohorts[nodes]
    if design.working_probability is None:
        return np.zeros(len(nodes), dtype=np.int32)
    chance = design.working_probability[nodes]
    return np.select([chance == 0, chance == 1], [1, 2], 0)


def log_odds_of(design: Design, nodes: Ints) -> Floats | None:
    """Each node's log odds of being working. A certain node gets 0, since its group already settles its side."""
    if design.working_probability is None:
        return None
    chance = design.working_probability[nodes]
    chance = np.where((chance == 0) | (chance == 1), 0.5, chance)
    log_odds: Floats = np.log(chance) - np.log1p(-chance)
    return log_odds


def draw_sets(
    groups: Ints,
    real: Mask,
    log_odds: Floats | None,
    count: int,
    rng: np.random.Generator,
    key_hashes: Array | None = None,
) -> Ints:
    """`count` independent rows of positions, each with as many from every group as `real` marks.

    `groups` is sorted. A set's chance is proportional to the product of its members' odds. Given `key_hashes`, and
    equal odds, a few nodes more or less leave the sets nearly the same.
    """
    if key_hashes is not None and log_odds is None:
        return steady_sets(groups, real, key_hashes, count, rng)
    starts = np.r_[0, np.flatnonzero(np.diff(groups)) + 1, len(groups)]
    sizes = np.add.reduceat(real.astype(np.int64), starts[:-1])
    drawn = np.empty((count, sizes.sum()), dtype=np.int32)
    if log_odds is None:
        _draw_evenly(starts, sizes, rng, drawn)
    else:
        needed = 8.0 * ((sizes + 1) * np.diff(starts)).max()
        require_memory(needed, "Drawing splits with unequal probabilities", "Use more --parts, or --method holdout.")
        _draw_by_odds(starts, sizes, log_odds, rng, drawn)
    return drawn


def comparison_splits(
    network: Network, part: Ints, count: int, rng: np.random.Generator, distinct: bool, format_1: bool = False
) -> Ints:
    """The working sides of `count` splits of the labelled nodes and `part`, a row of nodes each.

    With `distinct`, no two are the same and none is `part`.
    """
    pool = np.sort(np.r_[np.flatnonzero(network.labelled), part])
    pool = pool[np.argsort(groups_of(network.design, pool), kind="stable")]
    groups, real, log_odds = groups_of(network.design, pool), ~network.known[pool], log_odds_of(network.design, pool)
    key_hashes = None if format_1 else network._key_hashes[pool]
    if not distinct:
        return pool[draw_sets(groups, real, log_odds, count, rng, key_hashes)]
    possible = math.prod(map(math.comb, np.bincount(groups).tolist(), np.bincount(groups[real]).tolist()))
    if possible <= count:
        raise InputError(
            f"--without-replacement needs {count + 1:,} different splits, and only {possible:,} exist. "
            "Lower --splits, or leave the option out."
        )
    seen = {tuple(sorted(part.tolist())): None}
    while len(seen) <= count:
        rows = np.sort(pool[draw_sets(groups, real, log_odds, count, rng, key_hashes)], axis=1)
        seen.update(dict.fromkeys(map(tuple, rows.tolist())))
    return np.array(list(seen)[1 : count + 1])


def sampled_splits(network: Network, sampler: Sampler, count: int, rng: np.random.Generator) -> Iterator[Ints]:
    """The working sides of `count` splits from the user's sampler, each checked."""
    if network.design.kind != "uniform":
        raise InputError(f"A sampler and {network.design.kind} are different sampling designs. Give only one.")
    scope, working = np.flatnonzero(network.design.scope), int(network.working.sum())
    index = pd.Index(network.keys[scope], dtype=network.keys.dtype)
    for _ in range(count):
        returned = sampler(rng) if callable(sampler) else None
        if not isinstance(returned, Iterable) or isinstance(returned, str):
            raise InputError("`sampler` must be a function that takes a numpy Generator and returns the working keys.")
        keys = pd.Index(returned if isinstance(returned, np.ndarray) and returned.ndim == 1 else list(returned))
        if (stray := (found := index.get_indexer(keys)) < 0).any():
            raise InputError(f"The sampler returned {some(keys[stray])}. It must return only keys of nodes in scope.")
        if not len(keys) == len(nodes := np.unique(found)) == working:
            raise InputError(
                f"The sampler returned {len(keys):,} keys, {len(nodes):,} of them different. It must return the keys "
                f"of the nodes left unlabelled, {working:,} as in the real split. If its sizes vary, have it draw "
                "again until the size is right."
            )
        yield scope[nodes]


@kernel
def _draw_evenly(starts: Ints, sizes: Ints, rng: np.random.Generator, drawn: Ints) -> None:
    order = np.arange(starts[-1])
    for row in range(len(drawn)):
        column = 0
        for group in range(len(sizes)):
            for at in range(starts[group], starts[group] + sizes[group]):  # the first steps of a shuffle
                other = at + int(rng.random() * (starts[group + 1] - at))
                order[at], order[other] = order[other], order[at]
                drawn[row, column] = order[at]
                column += 1


@kernel
def _draw_by_odds(starts: Ints, sizes: Ints, log_odds: Floats, rng: np.random.Generator, drawn: Ints) -> None:
    column = 0
    for group in range(len(sizes)):
        first, members, size = starts[group], starts[group + 1] - starts[group], sizes[group]
        # mass[k, n] is the log of the summed odds of all sets of k among the first n members. Along n it is the
        # distribution function of a set's last member, so members are drawn from last to first by inverting it.
        mass = np.full((size + 1, members + 1), -np.inf)
        mass[0] = 0.0
        for k in range(1, size + 1):
            for n in range(k, members - size + k + 1):
                mass[k, n] = np.logaddexp(mass[k, n - 1], mass[k - 1, n - 1] + log_odds[first + n - 1])
        for row in range(len(drawn)):
            high = members
            for k in range(size, 0, -1):
                wanted, low = mass[k, high] - rng.standard_exponential(), k - 1
                while high - low > 1:
                    middle = (low + high) // 2
                    if mass[k, middle] >= wanted:
                        high = middle
                    else:
                        low = middle
                high -= 1
                drawn[row, column + k - 1] = first + high
        column += size
