"""Creating links on two threads, without deadlocks.

Batches that share a node, as all do through a hub, would deadlock. So the nodes are dealt into four groups, a batch
locks the groups that it touches, and batches are ordered so that neighbours in the order touch different ones.
"""

import threading
from contextlib import ExitStack
from itertools import zip_longest

import numpy as np

from graphval.base.arrays import Ints
from graphval.base.errors import DatabaseError
from graphval.store.connection import in_batches
from graphval.store.lease import Lease
from graphval.store.load.links import Links
from graphval.store.load.nodes import batch_size, parallel_lists
from graphval.store.load.records import ROWS_PER_LOAD
from graphval.store.queries import query
from graphval.store.read.nodes import locate

# By the groups of a link's ends. Lanes 0 and 1 have no group in common, nor have 2 and 3, nor 4 and 5.
_LANES = np.array([[0, 0, 2, 4], [0, 0, 5, 3], [2, 5, 1, 1], [4, 3, 1, 1]], dtype=np.int8)
_GROUPS = len(_LANES)
_PADDING = -1


def schedule(rows: Ints, source: Ints, target: Ints, size: int) -> Ints:
    """`rows` in batches of `size`, each of one lane and sorted by source, and padded where a lane ends."""
    rows = rows[np.argsort(source[rows], kind="stable")]
    if len(rows) <= size:
        return rows
    lane_of = _LANES[source[rows] % _GROUPS, target[rows] % _GROUPS]

    def batches(lane: int) -> list[Ints]:
        own = rows[lane_of == lane]
        return list(np.pad(own, (0, -len(own) % size), constant_values=_PADDING).reshape(-1, size))

    pairs = (pair for lane in (0, 2, 4) for pair in zip_longest(batches(lane), batches(lane + 1)))
    return np.concatenate([batch for pair in pairs for batch in pair if batch is not None])


def create_links(lease: Lease, links: Links) -> None:
    ends, properties = links.ends, links.properties
    near, far, size = ends.near, ends.far, batch_size(properties)
    source_keys = near.keys()
    target_keys = source_keys if far is near else far.keys()
    source_ids = locate(lease.connection, near.label, near.key, source_keys)
    target_ids = source_ids if far is near else locate(lease.connection, far.label, far.key, target_keys)
    names = {"label": near.label, "target_label": far.label, "key": near.key, "target_key": far.key}
    names["type"] = links.record["relationship"]
    text, unlink, moved = (
        query("load/create_links", names=list(properties), **names),
        query("load/unlink", **names),
        links.moved,
    )
    in_batches(lambda part: lease.write(unlink, keys=moved[part]), len(moved), size, "Removing old links", threads=1)
    order, locks = schedule(links.rows, ends.source, ends.target, size), [threading.Lock() for _ in range(_GROUPS)]

    def create(part: slice) -> None:
        rows = order[part][order[part] != _PADDING]
        source, target = ends.source[rows], ends.target[rows]
        starts = np.flatnonzero(np.diff(source, prepend=-1))
        lists = {
            "sources": source_keys[source[starts]].tolist(),
            "source_ids": source_ids[source[starts]].tolist(),
            "starts": [*starts.tolist(), len(rows)],
            "targets": target_keys[target].tolist(),
            "target_ids": target_ids[target].tolist(),
            "markers": (rows.astype(np.int64) + links.record["number"] * ROWS_PER_LOAD).tolist(),
            **parallel_lists(properties, rows),
        }
        with ExitStack() as held:
            for group in np.union1d(source % _GROUPS, target % _GROUPS):
                held.enter_context(locks[group])
            created = lease.write(text, **lists)[0]["created"]
        if created != len(rows):
            raise DatabaseError(f"Something else changed the :{near.label} nodes during the load. Run it again.")

    in_batches(create, len(order), size, "Loading links")
