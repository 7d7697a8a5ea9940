"""Reading a task's links: direct relationships, links through shared nodes, and the user's own query."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from graphval.base.arrays import Array, Ints
from graphval.base.memory import require_memory
from graphval.network.frames import to_weights
from graphval.network.links import Ends
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection, in_batches
from graphval.store.names import Names, split_via
from graphval.store.queries import query
from graphval.store.read.nodes import Positions
from graphval.store.read.user_query import read_user_query

_LINKS_PER_QUERY = 100_000
_ID_BITS = 48  # of a packed link; the other 15 hold the source's place in its batch
_BYTES_PER_LINK = 90  # while the matrices are built and a classifier runs
_FEWER_LINKS = "Follow fewer relationship types, lower --max-hub, or use `classify --in-database`."


def link_counts(connection: Connection, task: Task, names: Names) -> dict[str, int]:
    """The relationship types that may join two of the task's nodes, each with how many leave them."""
    counts = {}
    for kind in task.relationship or (() if task.link_query else names.types):
        (row,) = connection.read(query("snapshot/count_links", label=task.node_label, type=kind))
        if row["leaving"] and row["arriving"]:
            counts[kind] = int(row["leaving"])
    return counts


def require_room(links: int) -> None:
    require_memory(links * _BYTES_PER_LINK, f"A network with {links:,} links", _FEWER_LINKS)


@dataclass
class LinkReader:
    """Collects the ends of each kind of link, and notes on what was left out."""

    connection: Connection
    task: Task
    network: Network
    ids: Ints  # each node's internal id
    ends: dict[str, Ends] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def read(self, names: Names, counts: dict[str, int]) -> None:
        for kind, count in counts.items():
            text = query("snapshot/links", type=kind, weight=self.task.weight)
            source, target, *weights = self._pairs(text, count, f"Reading :{kind}", within=True)
            self.ends[kind] = (source, target, weights[0] if weights else None)
        for via in self.task.via:
            self._through_shared_nodes(via, *split_via(via, names))
        if self.task.link_query:
            self._from_query(self.task.link_query)

    def _pairs(self, text: str, expected: int, description: str, within: bool) -> list[Array]:
        """Source positions, far ends (positions if `within` the network, else ids) and any weights."""
        order, positions = self.ids.argsort().astype(np.int32), Positions(self.ids)

        def read(part: slice) -> list[Array]:
            (row,) = self.connection.read(text, ids=self.ids[order[part]].tolist(), scale=1 << _ID_BITS)
            links = np.fromiter(row["links"], np.int64, len(row["links"]))
            target = links & ((1 << _ID_BITS) - 1)
            columns = [order[part][links >> _ID_BITS], positions(target) if within else target]
            columns += [np.array(row["weights"], dtype=np.float64)] if "weights" in row else []
            return [column[columns[1] >= 0] for column in columns]

        size = int(np.clip(_LINKS_PER_QUERY * len(order) // max(expected, 1), 100, 1 << (63 - _ID_BITS)))
        return [np.concatenate(parts) for parts in zip(*in_batches(read, len(order), size, description), strict=True)]

    def _through_shared_nodes(self, via: str, kind: str, through: str | None) -> None:
        text = query("snapshot/shared", type=kind, through=through)
        source, shared = self._pairs(text, 10 * len(self.ids), f"Reading :{via}", within=False)
        distinct, shared = np.unique(shared, return_inverse=True)
        members = sparse.csr_array((np.ones(len(source)), (shared, source)), shape=(len(distinct), len(self.ids)))
        members.data[:] = 1
        sizes = np.diff(members.indptr).astype(np.int64)
        hubs = sizes > self.task.max_hub
        if hubs.any():
            self.notes.append(
                f"--via {via} left out {hubs.sum():,} hub(s) that join more than {self.task.max_hub:,} nodes; the "
                f"largest joins {sizes.max():,}. --max-hub sets that cap."
            )
        require_room(int((sizes[~hubs] ** 2).sum()))
        pairs = (members[~hubs].T @ members[~hubs]).tocoo()
        apart = pairs.row != pairs.col
        # Sharing has no direction, so each pair is kept both ways. Undirected, the two halves add up again.
        halved = self.task.direction == "undirected" and not self.task.count_once
        weights = None if self.task.count_once else pairs.data[apart] / (2 if halved else 1)
        self.ends[f"via {via}"] = (pairs.row[apart], pairs.col[apart], weights)

    def _from_query(self, text: str) -> None:
        table = read_user_query(self.connection, text, "--link-query", ("source", "target"), ("weight",))
        source, target = (self.network._positions(table[end]) for end in ("source", "target"))
        kept = (source >= 0) & (target >= 0)
        if not kept.all():
            self.notes.append(f"{(~kept).sum():,} rows of --link-query name a key that no :{self.task.node_label} has.")
        # A giant hub shows as a clique: links both of whose ends have more rows than the cap.
        rows = np.maximum(*(np.bincount(end[kept], minlength=len(self.ids)) for end in (source, target)))
        crowded = kept & (np.minimum(rows[source], rows[target]) > self.task.max_hub)
        if crowded.any():
            self.notes.append(
                f"{crowded.sum():,} rows of --link-query were left out, because both their ends have more than "
                f"{self.task.max_hub:,} rows, as nodes around a giant hub do. --max-hub sets that cap."
            )
        kept &= ~crowded
        self.ends["query"] = (
            source[kept],
            target[kept],
            to_weights(table["weight"])[kept] if "weight" in table else None,
        )
