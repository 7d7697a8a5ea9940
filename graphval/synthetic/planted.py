"""Links and attributes around given classes: a block model with heavy-tailed degrees."""

import numpy as np

from graphval.base.arrays import Floats, Ints

_TAIL = 1.7  # of the Pareto law of a node's activity, so degrees fall off with a power of 2.7
_CHUNK = 1_000_000


def tickets(nodes: Ints, rng: np.random.Generator) -> Ints:
    """`nodes` in order, each repeated by its activity. A uniform draw from it gives heavy-tailed degrees."""
    activity = np.minimum(3 * (1 + rng.pareto(_TAIL, len(nodes))), 3 + len(nodes) / 4)
    return np.repeat(nodes.astype(np.int32), activity.astype(np.int64))


def links(codes: Ints, count: int, homophily: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The ends of `count` links, of which the share `homophily` stay in a class. None is a self-loop."""
    by_class = np.argsort(codes, kind="stable")
    urn = tickets(by_class, rng)
    sizes = np.bincount(codes[urn])
    starts = np.cumsum(sizes) - sizes
    classmate = np.empty_like(by_class)
    for members in np.split(by_class, np.cumsum(np.bincount(codes))[:-1]):
        classmate[members] = np.roll(members, 1)

    within = np.arange(count, dtype=np.int32) < round(homophily * count)
    rng.shuffle(within)
    source, target = np.empty(count, np.int64), np.empty(count, np.int64)
    for first in range(0, count, _CHUNK):
        part = slice(first, first + _CHUNK)
        stays = within[part]
        near = urn[rng.integers(len(urn), size=len(stays))]
        start, size = starts[codes[near]], sizes[codes[near]]
        # Seen as a circle, the urn has the other classes' tickets in one run after this class's.
        drawn = rng.integers(np.where(stays, size, len(urn) - size))
        far = urn[(start + np.where(stays, 0, size) + drawn) % len(urn)]
        source[part], target[part] = near, np.where(far == near, classmate[near], far)
    return source, target


def attributes(codes: Ints, count: int, noise: float, rng: np.random.Generator) -> dict[str, Floats]:
    """Columns `x1`, `x2`...: a mean for each class, spread from -0.5 to 0.5, plus normal noise."""
    means = np.linspace(-0.5, 0.5, int(codes.max()) + 1)
    return {
        f"x{number + 1}": (rng.permutation(means)[codes] + noise * rng.normal(size=len(codes))).round(4)
        for number in range(count)
    }
