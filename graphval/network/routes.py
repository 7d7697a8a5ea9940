"""How one kind of link is made: from relationships, from a query's rows, or along a path through other nodes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.network.frames import column_of
from graphval.network.groups import Groups
from graphval.network.links import Ends
from graphval.network.task import Task


class Hop(NamedTuple):
    """Relationships. The task's nodes are numbered by position, and each layer of nodes on a path from 0."""

    source: Ints
    target: Ints
    weights: Floats | None = None
    times: Array | None = None

    def of(self, rows: Mask) -> "Hop":
        return self if rows.all() else Hop._make(None if column is None else column[rows] for column in self)


@dataclass(frozen=True)
class Rules:
    """The options of a task that turn routes into links."""

    direction: str
    count_once: bool
    default_weight: float | None
    max_hub: int

    @staticmethod
    def of(task: Task) -> "Rules":
        return Rules(task.direction, task.count_once, task.default_weight, task.max_hub)


@dataclass(frozen=True, eq=False)
class Route:
    """A path is walked from both of its ends to a middle layer, so that a hub is seen before its pairs are made.

    | kind   | `left`                        | `right`                              |
    |--------|-------------------------------|--------------------------------------|
    | direct | one hop between task nodes    |                                      |
    | query  | the same                      |                                      |
    | shared | the hops to the shared nodes  |                                      |
    | path   | the hops from the first end   | those from the last end              |
    | mirror | a path that reads the same backwards, and so finds each pair twice   |
    """

    kind: Literal["direct", "query", "shared", "path", "mirror"]
    left: tuple[Hop, ...]
    right: tuple[Hop, ...] = ()

    def changed(self, change: Callable[[Hop], Hop]) -> "Route":
        return replace(self, left=tuple(map(change, self.left)), right=tuple(map(change, self.right)))

    def moved(self, positions: Ints) -> "Route":
        """With node i at `positions[i]`, and without the nodes at -1."""

        def starting(hops: tuple[Hop, ...]) -> tuple[Hop, ...]:
            first = hops[0]._replace(source=positions[hops[0].source])
            if self.kind in ("direct", "query"):
                first = first._replace(target=positions[first.target])
            return (first.of((first.source >= 0) & (first.target >= 0)), *hops[1:])

        return replace(self, left=starting(self.left), right=self.right and starting(self.right))

    def ends(self, name: str, size: int, rules: Rules, room: Callable[[int], None]) -> tuple[Ends | Groups, list[str]]:
        """The links, and notes on what the hub cap left out. `room` may refuse a number of links."""
        if self.kind == "direct":
            return self.left[0][:3], []
        if self.kind == "query":
            return _uncrowded(self.left[0], size, rules.max_hub)
        walk = _Walk(rules.max_hub, room, distinct=self.kind == "shared")
        if self.kind == "shared":
            return walk.to_groups(self.left, size), walk.notes(name)
        left, right = walk.to_the_middle(self.left), walk.to_the_middle(self.right)
        source, target, weights, _ = walk.joined(left, right._replace(source=right.target, target=right.source))
        if self.kind == "mirror" and rules.direction == "undirected" and not rules.count_once:
            # Each pair is there both ways. Undirected, the two halves add up again.
            weights = np.full(len(source), 0.5) if weights is None else weights / 2
        return (source, target, weights), walk.notes(name)


class _Walk:
    def __init__(self, max_hub: int, room: Callable[[int], None], distinct: bool) -> None:
        self._most, self._room, self._distinct = max_hub, room, distinct
        self._hubs: dict[tuple[object, int], int] = {}  # the size of each, by layer and number

    def to_the_middle(self, hops: tuple[Hop, ...]) -> Hop:
        """A row for each way from a task node to the last layer that passes no hub."""
        return self._without_hubs(self._to_the_last_layer(hops), layer="middle")

    def to_groups(self, hops: tuple[Hop, ...], size: int) -> Groups:
        """A group for each node of the last layer."""
        reached = self._to_the_last_layer(hops)
        groups = Groups.of(reached.source, reached.target, size, self._most)
        self._hubs |= {("middle", int(hub)): int(groups.sizes[hub]) for hub in np.flatnonzero(groups.hubs)}
        return groups

    def _to_the_last_layer(self, hops: tuple[Hop, ...]) -> Hop:
        reached = hops[0]
        for hop in hops[1:]:
            reached = self.joined(self._without_hubs(reached, layer=id(hop)), hop)
        return reached

    def joined(self, first: Hop, second: Hop) -> Hop:
        """Every row of `first` with each row of `second` that continues it. At most one of them has weights."""
        leaving = np.bincount(second.source, minlength=int(first.target.max(initial=0)) + 1)
        self._room(int(leaving[first.target].sum()))
        rows = pd.merge(*(pd.DataFrame({"at": at}).reset_index() for at in (first.target, second.source)), on="at")
        one, other = rows["index_x"].to_numpy(), rows["index_y"].to_numpy()
        weights = (hop.weights[at] for hop, at in ((first, one), (second, other)) if hop.weights is not None)
        return Hop(first.source[one], second.target[other], next(weights, None))

    def notes(self, name: str) -> list[str]:
        if not self._hubs:
            return []
        return [
            f"--{name} left out {len(self._hubs):,} hub(s) that join more than {self._most:,} nodes; the largest "
            f"joins {max(self._hubs.values()):,}. --max-hub sets that cap."
        ]

    def _without_hubs(self, hop: Hop, layer: object) -> Hop:
        pairs = np.unique(hop.target.astype(np.int64) << 32 | hop.source)
        sizes = np.bincount(pairs >> 32)
        self._hubs |= {(layer, int(hub)): int(sizes[hub]) for hub in np.flatnonzero(sizes > self._most)}
        hop = Hop(pairs & 0xFFFFFFFF, pairs >> 32) if self._distinct else hop
        return hop.of(sizes[hop.target] <= self._most)


def same_routes(nodes: "pd.DataFrame", rows: Ints, task: Task) -> dict[str, Route]:
    """The routes of --same. `rows` holds each node's row in the table."""
    return {f"same {name}": sharing_a_value(column_of(nodes, name, "nodes").iloc[rows]) for name in task.same}


def sharing_a_value(column: "pd.Series") -> Route:
    """A list puts its node in a group for each item."""
    values = column.reset_index(drop=True)
    if values.dtype == object and pd.api.types.infer_dtype(values) == "mixed":
        values = values.explode()
    groups, distinct = pd.factorize(values)
    blank = [at for at, value in enumerate(distinct.tolist()) if isinstance(value, str) and not value.strip()]
    return Route("shared", (Hop(values.index.to_numpy(), groups).of((groups >= 0) & ~np.isin(groups, blank)),))


def _uncrowded(hop: Hop, size: int, most: int) -> tuple[Ends, list[str]]:
    """In a query's rows a giant hub shows as a clique: links both of whose ends have more rows than the cap."""
    rows = np.maximum(*(np.bincount(end, minlength=size) for end in (hop.source, hop.target)))
    crowded = np.minimum(rows[hop.source], rows[hop.target]) > most
    note = (
        f"{crowded.sum():,} rows of --link-query were left out, because both their ends have more than {most:,} rows, "
        "as nodes around a giant hub do. --max-hub sets that cap."
    )
    return hop.of(~crowded)[:3], [note] if crowded.any() else []
