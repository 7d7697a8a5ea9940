"""Finding the nodes around a few others, ring after ring, and the links that lead to them.

Nodes are internal ids here. However large the network or a hub is, the work for each node has a limit.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Ints
from graphval.network.attributes import to_weights
from graphval.network.patterns import Pattern, Step
from graphval.network.routes import Hop
from graphval.network.task import Task
from graphval.store.connection import Connection, in_batches
from graphval.store.names import read_names, split_via
from graphval.store.queries import query
from graphval.store.read.nodes import NodeReader, locate
from graphval.store.read.relationships import link_counts
from graphval.store.read.user_query import read_user_query

T = TypeVar("T")

_MOST_LINKS = 2_000, 120  # of one type: of a node to be scored, and of any other
_MOST_FOLLOWED = 200  # for each node to be scored, in one ring
_ENOUGH = 100  # nodes for each one to be scored. With fewer, a further ring is read.
_MOST_RINGS = 12
_NODES_PER_QUERY = 4_000


@dataclass
class Rings:
    """Each list has a part for each ring. `groups` holds a node and a number for its group."""

    found: Ints
    followed: Ints  # those whose links were read
    pairs: dict[str, list[Hop]] = field(default_factory=dict)
    groups: dict[str, list[Hop]] = field(default_factory=dict)


class RingReader:
    """It asks about the database's names once, so keep one for as long as a model is in use."""

    def __init__(self, connection: Connection, task: Task) -> None:
        self._connection, self._task, names = connection, task, read_names(connection)
        self._direct = {
            kind: query("score/direct", type=kind, weight=task.weight) for kind in link_counts(connection, task, names)
        }
        self._shared: dict[str, tuple[Step, ...]] = {}
        self._paths: dict[str, Pattern] = {}
        for via in task.via:
            kind, through = split_via(via, names)
            self._shared[f"via {via}"] = (Step(kind, "undirected", through), Step(kind, "undirected", None))
        for path in task._paths:
            if path == path.backwards and len(path.steps) % 2 == 0:
                self._shared[f"path {path}"] = path.steps
            else:
                self._paths[f"path {path}"] = path
        self._values = NodeReader(connection, task, task.same)

    def around(self, ids: Ints, one_ring: bool) -> Rings:
        rings, ring, numbers = Rings(ids, ids[:0]), ids, dict[object, int]()
        queried = self._queried() if self._task.link_query else None
        for depth in range(1 if one_ring else _MOST_RINGS):
            if not len(ring) or (depth > 1 and len(rings.found) >= _ENOUGH * len(ids)):
                break
            ring, most, met = ring[: _MOST_FOLLOWED * len(ids)], _MOST_LINKS[depth > 0], [ids[:0]]
            for name, near, hop in self._pairs(ring, most, queried):
                # A link between two followed nodes is found from both, and counts from its source.
                far = np.where(hop.source == near, hop.target, hop.source)
                new = ~np.isin(far, rings.followed) & ((hop.source == near) | ~np.isin(far, ring))
                rings.pairs.setdefault(name, []).append(hop.of(new))
                met.append(far)
            for name, hop in self._groups(ring, rings, numbers):
                rings.groups.setdefault(name, []).append(hop)
                met.append(hop.source)
            rings.followed = np.r_[rings.followed, ring]
            ring = pd.unique(np.concatenate(met))
            ring = ring[~np.isin(ring, rings.found)]
            rings.found = np.r_[rings.found, ring]
        return rings

    def _pairs(self, ring: Ints, most: int, queried: Hop | None) -> Iterator[tuple[str, Ints, Hop]]:
        """For each kind of link: the end that each was found from, and the links."""
        for kind, text in self._direct.items():
            near, far, weights, _ = self._step(text, ring, most)
            out, far = far >= 0, np.where(far >= 0, far, -1 - far)
            yield kind, near, Hop(np.where(out, near, far), np.where(out, far, near), weights)
        for name, path in self._paths.items():
            yield name, (hop := self._walk(path.steps, ring, most, weigh=next)).source, hop
            hop = self._walk(path.backwards.steps, ring, most, weigh=lambda found: [*found][-1])
            yield name, hop.source, Hop(hop.target, hop.source, hop.weights)
        for end in queried[:2] if queried else ():
            assert queried is not None
            yield "query", end[mine := np.isin(end, ring)], queried.of(mine)

    def _groups(self, ring: Ints, rings: Rings, numbers: dict[object, int]) -> Iterator[tuple[str, Hop]]:
        """The memberships of the groups that the ring's nodes are in. A hub is read just far enough to tell."""
        most = min(self._task.max_hub, _MOST_LINKS[0]) + 1
        for name, steps in self._shared.items():
            own = self._walk(steps[: len(steps) // 2], ring, _MOST_LINKS[0])
            read = np.concatenate([ring[:0], *(hop.target for hop in rings.groups.get(name, ()))])
            members = self._walk(steps[len(steps) // 2 :], np.setdiff1d(own.target, read), most)
            yield name, Hop(np.r_[own.source, members.target], np.r_[own.target, members.source])
        table = self._values.table([self._values.read(ring.tolist())]) if self._task.same else None
        for name in self._task.same if table is not None else ():
            assert table is not None
            own = table[name].dropna()
            values = [value for value in own.map(_hashable).unique().tolist() if (name, value) not in numbers]
            text = query("score/same", label=self._task.node_label, name=name)
            rows = self._connection.read(text, values=[v for v in values if str(v).strip()], most=most)
            found = [*own.items(), *((node, row["value"]) for row in rows for node in row["far"])]
            groups = [numbers.setdefault((name, _hashable(value)), len(numbers)) for _, value in found]
            yield f"same {name}", Hop(np.array([node for node, _ in found], np.int64), np.array(groups, np.int64))

    def _walk(
        self, steps: Sequence[Step], starts: Ints, most: int, weigh: Callable[[Iterator[Floats]], Floats] | None = None
    ) -> Hop:
        """A row for each way from a start that passes no hub. `weigh` picks among the steps that have weights."""
        ways = pd.DataFrame({"start": starts, "at": starts})
        for number, step in enumerate(steps):
            weight, last = self._task.weight if weigh else None, number + 1 == len(steps)
            text = query("score/walk", **step._asdict(), weight=weight, last=last)
            limit = self._task.max_hub + 1 if number else most
            near, far, weights, _ = self._step(text, ways["at"].unique(), limit)
            onward = pd.DataFrame({"at": near, "next": far, f"weight {number}": np.nan if weights is None else weights})
            if number:
                onward = onward[onward.groupby("at")["at"].transform("size") < limit]
            ways = ways.merge(onward, on="at").drop(columns="at").rename(columns={"next": "at"})
            ways = ways.groupby("start").head(most)
        weighed = [ways[name].to_numpy() for name in ways if name.startswith("weight") and ways[name].notna().any()]
        return Hop(ways["start"].to_numpy(), ways["at"].to_numpy(), weigh(iter(weighed)) if weigh and weighed else None)

    def _step(self, text: str, ids: Ints, most: int) -> Hop:
        def read(part: slice) -> dict[str, list[list[float]]]:
            return self._connection.read(text, ids=ids[part].tolist(), most=most)[0]

        rows = in_few_batches(read, len(ids))
        lists = [far for row in rows for far in row["far"]]
        near = np.repeat(np.array([node for row in rows for node in row["near"]], np.int64), list(map(len, lists)))
        weights = [each for row in rows for each in row.get("weights", ())]
        far = np.fromiter(chain.from_iterable(lists), np.int64)
        return Hop(near, far, np.fromiter(chain.from_iterable(weights), np.float64) if weights else None)

    def _queried(self) -> Hop:
        """A user's query cannot be narrowed to a few nodes, so it runs whole."""
        task = self._task
        table = read_user_query(
            self._connection, str(task.link_query), "--link-query", ("source", "target"), ["weight"]
        )
        ends = (
            locate(self._connection, task.node_label, task.key, table[end].to_numpy()) for end in ("source", "target")
        )
        hop = Hop(next(ends), next(ends), to_weights(table["weight"]) if "weight" in table else None)
        return hop.of((hop.source >= 0) & (hop.target >= 0))


def in_few_batches(read: Callable[[slice], T], count: int, size: int = _NODES_PER_QUERY) -> list[T]:
    """As `in_batches`, with no threads where one query is enough."""
    if count <= size:
        return [read(slice(count))]
    return in_batches(read, count, size, "Reading the surroundings")


def _hashable(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value
