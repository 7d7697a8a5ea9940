"""A small network around a few nodes, read as it is now, with the features and links that a model was fitted on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from graphval.base.arrays import Ints, Mask, frozen
from graphval.network.aggregates import as_features
from graphval.network.attributes import Attribute
from graphval.network.frames import read_nodes
from graphval.network.groups import Groups
from graphval.network.links import Ends, Links
from graphval.network.routes import Hop
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.read.nodes import NodeReader, Positions
from graphval.store.read.rings import RingReader, in_few_batches
from graphval.store.read.transactions import read_statistics

# How the nodes came to be labelled, and what a run bounds, play no part in a score.
_UNUSED = ("cohort", "cohort_query", "working_probability", "scope", "by", "value", "as_of", "link_time")
_NODES_PER_QUERY = 20_000


class SurroundingsReader:
    def __init__(self, connection: Connection, task: Task, kinds: Mapping[str, str]) -> None:
        """`kinds` has the kind of each feature that the model knows."""
        self._connection, self._kinds = connection, kinds
        self._task = task = replace(task, **dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
        self._rings = RingReader(connection, task)
        wanted = (task.key, task.target, *task.feature, task.time, task.label_time)
        self._nodes = NodeReader(connection, task, [name for name in wanted if name is not None])
        self._mirrors = {f"path {path}" for path in task._paths if path == path.backwards}

    def read(self, wanted: Ints, one_ring: bool) -> tuple[Network, Ints, Mask]:
        """The network, where each of the `wanted` internal ids is in it or -1, and whose links were not read."""
        task, rings = self._task, self._rings.around(wanted, one_ring)
        ids = np.sort(rings.found)
        rows = in_few_batches(lambda part: self._nodes.read(ids[part].tolist()), len(ids), _NODES_PER_QUERY)
        table = self._nodes.table(rows)
        table = table[table[task.key].map(type).isin([int, str])].drop_duplicates(task.key)
        parts, order = read_nodes(table, task, self._kinds)
        ids = table.index.to_numpy()[order]
        place = Positions(ids)
        ends: dict[str, Ends | Groups] = {name: self._ends(name, hops, place) for name, hops in rings.pairs.items()}
        for name, hops in rings.groups.items():
            nodes, groups = (
                place(np.concatenate([hop.source for hop in hops])),
                np.concatenate([hop.target for hop in hops]),
            )
            numbers = np.unique(groups[nodes >= 0], return_inverse=True)[1]
            ends[name] = Groups.of(nodes[nodes >= 0], numbers, len(ids), task.max_hub)
        usual = 1.0 if task.default_weight is None else task.default_weight
        links = Links.build(len(ids), ends, direction=task.direction, count_once=task.count_once, default_weight=usual)
        parts |= {"attributes": self._with_aggregates(parts["attributes"], ids), "notes": ()}
        return (
            Network(**parts, links=links, task=task, may_go_forward=False),
            place(wanted),
            ~np.isin(ids, rings.followed),
        )

    def _ends(self, name: str, hops: list[Hop], place: Positions) -> Ends:
        source, target = (place(np.concatenate([hop[end] for hop in hops])) for end in (0, 1))
        weights = np.concatenate([np.ones(len(hop.source)) if hop.weights is None else hop.weights for hop in hops])
        # Such a path finds each pair both ways. Undirected, the two halves add up again.
        halved = name in self._mirrors and self._task.direction == "undirected" and not self._task.count_once
        return Hop(source, target, weights / (1 + halved)).of((source >= 0) & (target >= 0))[:3]

    def _with_aggregates(self, own: dict[str, Attribute], ids: Ints) -> dict[str, Attribute]:
        """A statistic that none of these nodes has a value for is still a feature of the model."""
        found = own | as_features(read_statistics(self._connection, self._task, ids), own)
        for name in self._kinds.keys() - found.keys():
            empty = 0.0 if name.endswith(("_count", "_sum", "_distinct")) else np.nan
            found[name] = Attribute("number", frozen(np.full(len(ids), empty)))
        return found
