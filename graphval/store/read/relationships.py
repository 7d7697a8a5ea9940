"""Reading a task's links: direct relationships, paths and shared nodes, and the user's own query."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.attributes import to_weights
from graphval.network.patterns import Pattern, Step
from graphval.network.routes import Hop, Route
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.network.times import link_times
from graphval.store.connection import Connection
from graphval.store.names import Names, split_via
from graphval.store.read.hops import HopReader, count_links
from graphval.store.read.nodes import Positions, as_series
from graphval.store.read.user_query import read_user_query


def link_counts(connection: Connection, task: Task, names: Names) -> dict[str, int]:
    """The relationship types that may join two of the task's nodes, each with how many leave them."""
    counts = {}
    others = [kind for kind in names.types if not task._class_link or kind != task._class_link.type]
    for kind in task.relationship or (() if task.link_query else others):
        if all((ends := count_links(connection, task.node_label, kind)).values()):
            counts[kind] = ends["out"]
    return counts


def notes_on_links(task: Task, found: Collection[str], self_loops: int, weighed: bool) -> Iterator[str]:
    """What to say once the links of the types `found` are read. `weighed` is whether --weight applied to any."""
    if self_loops:
        yield f"{self_loops:,} links from a node to itself were left out."
    asked = {kind: f"--relationship {kind}" for kind in task.relationship}
    asked |= {name: f"--{name}" for name in (*(f"via {via}" for via in task.via), *(f"path {p}" for p in task._paths))}
    asked |= {f"same {name}": f"--same {name}" for name in task.same}
    for name, option in asked.items():
        if name not in found:
            yield f"{option} joins no two :{task.node_label} nodes. `graphval inspect` proposes what does."
    if task.weight and not weighed and not task.link_query:
        yield f"--weight has no effect: no link has `{task.weight}`, and shared nodes are counted, not weighed."


def read_path(reader: HopReader, ids: Ints, path: Pattern) -> Route:
    """The route of `path` between the nodes with these internal ids."""
    steps, back = path.steps, path.backwards.steps
    if steps == back and len(steps) % 2 == 0:
        return read_shared(reader, ids, steps[: len(steps) // 2])
    left, right = (
        _inwards(reader, ids, half, weighted=True) for half in (steps[: (len(steps) + 1) // 2], back[: len(steps) // 2])
    )
    _, middle = np.unique(np.r_[left[-1].target, right[-1].target], return_inverse=True)
    left[-1] = left[-1]._replace(target=middle[: len(left[-1].target)])
    right[-1] = right[-1]._replace(target=middle[len(left[-1].target) :])
    # A path weighs what the first thing on it that has weights does.
    hops = (*left, *right[::-1])
    weighty = next((hop for hop in hops if hop.weights is not None and not np.isnan(hop.weights).all()), None)
    route = Route("mirror" if steps == back else "path", tuple(left), tuple(right))
    return route.changed(lambda hop: hop if hop is weighty else hop._replace(weights=None))


def read_shared(reader: HopReader, ids: Ints, steps: tuple[Step, ...]) -> Route:
    """The route between nodes that reach the same node by `steps`."""
    *hops, last = _inwards(reader, ids, steps, weighted=False)
    return Route("shared", (*hops, last._replace(target=np.unique(last.target, return_inverse=True)[1])))


def _inwards(reader: HopReader, ids: Ints, steps: tuple[Step, ...], weighted: bool) -> list[Hop]:
    """A hop for each step. The last one's targets are still internal ids."""
    hops: list[Hop] = []
    for step in steps:
        if hops:
            ids, numbers = np.unique(hops[-1].target, return_inverse=True)
            hops[-1] = hops[-1]._replace(target=numbers)
        hops.append(Hop(*reader.read(ids, step, weighted=weighted)[:4]))
    return hops


@dataclass
class LinkReader:
    """Collects the route of each kind of link, and notes on what was left out."""

    connection: Connection
    task: Task
    network: Network
    ids: Ints  # each node's internal id
    routes: dict[str, Route] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def read(self, names: Names, counts: dict[str, int]) -> None:
        reader, place = HopReader(self.connection, self.task), Positions(self.ids)
        for kind, count in counts.items():
            found = reader.read(self.ids, Step(kind, "out", None), expected=count, place=place, weighted=True)
            self.routes[kind] = Route("direct", (Hop(*found[:4]),))
        for via in self.task.via:
            kind, through = split_via(via, names)
            self.routes[f"via {via}"] = read_shared(reader, self.ids, (Step(kind, "undirected", through),))
        for path in self.task._paths:
            self.routes[f"path {path}"] = read_path(reader, self.ids, path)
        if self.task.link_query:
            self._from_query(self.task.link_query)

    def _from_query(self, text: str) -> None:
        when = self.task.link_time if self.task._dated else None
        optional = ["weight", *filter(None, [when])]
        table = read_user_query(self.connection, text, "--link-query", ("source", "target"), optional)
        source, target = (self.network._positions(table[end]) for end in ("source", "target"))
        kept = (source >= 0) & (target >= 0)
        if not kept.all():
            self.notes.append(f"{(~kept).sum():,} rows of --link-query name a key that no :{self.task.node_label} has.")
        weights = to_weights(table["weight"]) if "weight" in table else None
        times = link_times(as_series(table[when].tolist()).rename(when)) if when in table else None
        self.routes["query"] = Route("query", (Hop(source, target, weights, times).of(kept),))
