"""Neighbour-class aggregates, computed by Cypher. Only totals leave the database, never a link."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError, require_between
from graphval.classifiers.neighbours import Channel
from graphval.network.classes import UNKNOWN
from graphval.network.links import _LARGEST_WEIGHT
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection, Row, in_batches
from graphval.store.names import Names, split_via
from graphval.store.queries import query
from graphval.store.read.relationships import link_counts, notes_on_links

T = TypeVar("T")

_LINKS_PER_QUERY = 100_000


class Via(NamedTuple):
    name: str  # as a relationship type
    type: str
    through: str | None
    hubs: list[int]  # the internal ids of the shared nodes that are left out


@dataclass(frozen=True, eq=False)
class Totals:
    """Indexed by [node, channel, class]. One more class comes last, for the neighbours that have none."""

    counts: Ints
    sums: Floats

    @property
    def degrees(self) -> Ints:
        degrees: Ints = self.counts.sum(axis=2)
        return degrees


def require_supported(task: Task, command: str) -> None:
    if task.link_query:
        raise InputError(
            f"{command} follows links inside the database, so it cannot use --link-query. Name them with "
            "--relationship or --via, or store the query's links as relationships."
        )
    if task.same or task.class_link:
        raise InputError(
            f"{command} follows links and reads classes inside the database, so it cannot use "
            f"{'--same' if task.same else '--class-link'}. Leave that out."
        )
    if task.default_weight is not None:
        require_between("--default-weight", task.default_weight, 0, _LARGEST_WEIGHT, closed=True)


class StoredLinks:
    """A task's links, left in the database. They mean what they would mean in its snapshot."""

    def __init__(self, connection: Connection, task: Task, names: Names, network: Network, ids: Ints) -> None:
        """Counts and checks the links of `network`, which `snapshot_nodes` gave with its `ids`."""
        self._connection, self._task, self._keys, self._ids = connection, task, network.keys, ids
        self._order = ids.argsort()  # the store's own, so that a batch touches few pages
        self.direction = task.direction
        self.notes: list[str] = []

        candidates = link_counts(connection, task, names)
        expected = 2 * sum(candidates.values()) + 50 * len(ids) * len(task.via)
        self._batch = int(np.clip(_LINKS_PER_QUERY * len(ids) // max(expected, 1), 100, 20_000))
        counts, self_loops = self._count_relationships(list(candidates))
        self._types = sorted(counts)
        self._vias = [self._via(via, *split_via(via, names)) for via in task.via]
        for via in self._vias:
            counts[via.name] = int(self.degrees([Channel(via.name, "out")]).sum())
        self.relationships = tuple(sorted(+counts))
        self.notes += notes_on_links(task, self.relationships, self_loops, weighed=bool(candidates))
        self.count = counts.total()

    def degrees(self, channels: Sequence[Channel]) -> Ints:
        return self.totals(channels, None, {}, 0).degrees

    def totals(self, channels: Sequence[Channel], shown: str | None, codes: Mapping[Any, int], classes: int) -> Totals:
        """`codes` gives the class of each value of the property `shown` or, with None, of each node label."""
        shape = (len(self._ids), len(channels), classes + 1)
        totals = Totals(np.zeros(shape, np.int32), np.zeros(shape))
        for column, channel in enumerate(channels):
            self._add(Totals(totals.counts[:, column], totals.sums[:, column]), channel, shown, codes)
        return totals

    def _add(self, totals: Totals, channel: Channel, shown: str | None, codes: Mapping[Any, int]) -> None:
        task = self._task
        types = [name for name in self._types if channel.relationship in (name, None)]
        vias = [via for via in self._vias if channel.relationship in (via.name, None)]
        if not types and not vias:
            return

        def add(nodes: Ints, rows: list[Row]) -> None:
            (row,) = rows
            found = np.array([codes.get(value, UNKNOWN) for value in row["classes"]], dtype=np.int64)
            np.add.at(totals.counts, (nodes[row["rows"]], found), np.array(row["counts"], np.int32))
            np.add.at(totals.sums, (nodes[row["rows"]], found), row["sums"])

        # Sharing has no direction, so an undirected task has half of its weight going each way.
        halved = task.direction == "undirected" != channel.direction and not task.count_once
        self._over_nodes(
            self._query("neighbours", types=types, vias=vias, direction=channel.direction, shown=shown),
            add,
            "Aggregating neighbours in Neo4j",
            class_labels=list(codes) if shown is None else [],
            default_weight=None if task.default_weight is None else float(task.default_weight),
            hubs={via.name: via.hubs for via in vias},
            shared_weight=0.5 if halved else 1.0,
        )

    def _count_relationships(self, types: list[str]) -> tuple[Counter[str], int]:
        """How many links each type has, and how many self-loops there are."""
        counts: Counter[str] = Counter()
        if not types:
            return counts, 0
        batches = self._over_nodes(self._query("count_links", types=types), lambda _, rows: rows, "Counting links")
        self_loops = unusable = 0
        for row in (row for rows in batches for row in rows):
            if row["loop"]:
                self_loops += row["count"]
            else:
                counts[row["type"]] += row["count"]
                unusable += 0 if row["usable"] else row["count"]
        if unusable and self._task.default_weight is None:
            raise InputError(
                f"{unusable:,} of {counts.total():,} links have no `{self._task.weight}` that is a number from 0 to "
                f"{_LARGEST_WEIGHT:g}. Correct them, or give them one with --default-weight."
            )
        return counts, self_loops

    def _via(self, via: str, kind: str, through: str | None) -> Via:
        most = self._task.max_hub
        text = self._query("busy", type=kind, through=through)
        busy = sorted(
            set().union(*self._over_nodes(text, lambda _, rows: rows[0]["ids"], "Finding hubs", max_hub=most))
        )
        hubs = self._connection.read(self._query("hubs", type=kind), ids=busy, max_hub=most)
        if hubs:
            self.notes.append(
                f"--via {via} left out {len(hubs):,} hub(s) that join more than {most:,} nodes; the largest joins "
                f"{max(hub['size'] for hub in hubs):,}. --max-hub sets that cap."
            )
        return Via(f"via {via}", kind, through, [hub["id"] for hub in hubs])

    def _query(self, file: str, **names: object) -> str:
        task = self._task
        common = {"label": task.node_label, "key": task.key, "weight": task.weight, "count_once": task.count_once}
        return query(f"aggregates/{file}", **common, **names)

    def _over_nodes(self, text: str, use: Callable[[Ints, list[Row]], T], description: str, **values: Any) -> list[T]:
        """Run `text` on every batch of nodes, and hand `use` their positions and the answer."""

        def read(part: slice) -> T:
            nodes = self._order[part]
            batch = {"ids": self._ids[nodes].tolist(), "keys": self._keys[nodes].tolist()}
            return use(nodes, self._connection.read(text, largest_weight=_LARGEST_WEIGHT, **batch, **values))

        return in_batches(read, len(self._ids), self._batch, description)
