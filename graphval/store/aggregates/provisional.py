"""Provisional classes, kept on the nodes for as long as a run inside the database needs them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from graphval.base.arrays import Array, Ints
from graphval.base.errors import DatabaseError
from graphval.base.ids import new_id, now
from graphval.base.progress import log
from graphval.classifiers.neighbours import Aggregates, Channel
from graphval.network.classes import UNKNOWN, values_of
from graphval.network.task import Task
from graphval.store import records
from graphval.store.aggregates.neighbours import StoredLinks
from graphval.store.lease import Lease
from graphval.store.write.nodes import provisional_property, remove_provisional, set_properties


class CypherNeighbours:
    """The learners' `Neighbours`: it writes class codes to the nodes, and Cypher counts them."""

    def __init__(self, lease: Lease, task: Task, links: StoredLinks, keys: Array) -> None:
        self._lease, self._task, self._links, self._keys = lease, task, links, keys
        self._stored = np.full(len(keys), UNKNOWN)
        self._degrees: dict[tuple[Channel, ...], Ints] = {}
        self.relationships, self.direction = links.relationships, links.direction

    def degrees(self, channels: Sequence[Channel]) -> Ints:
        if (wanted := tuple(channels)) not in self._degrees:
            self._degrees[wanted] = self._links.degrees(wanted)
        return self._degrees[wanted]

    def aggregate(self, channels: Sequence[Channel], codes: Ints, classes: int) -> Aggregates:
        name, changed = provisional_property(self._task), codes != self._stored
        if changed.any():
            column = {name: values_of(codes[changed], range(classes))}
            set_properties(
                self._lease, self._task, self._keys[changed], column, description="Writing provisional classes"
            )
            self._stored = codes.copy()
        totals = self._links.totals(channels, name, {code: code for code in range(classes)}, classes)
        return Aggregates(totals.counts[..., :-1].astype(np.float32), totals.sums[..., :-1].astype(np.float32))


@contextmanager
def provisional_classes(lease: Lease, task: Task, links: StoredLinks, keys: Array) -> Iterator[CypherNeighbours]:
    """However the block ends, the property is removed. If the process is killed, a record says what is left."""
    remove_provisional(lease, task)  # a killed run's classes would be counted as this one's
    record = records.new_record(task, {"kind": "provisional", "warnings": []})
    record |= {"started_at": now(), "status": "writing", "node_properties": [provisional_property(task)]}
    try:
        records.save(lease.write, records.RUN, new_id(), record)
        yield CypherNeighbours(lease, task, links, keys)
    except BaseException:
        try:
            remove_provisional(lease, task)
        except DatabaseError:  # the first error is the one to report
            log.warning(
                "Warning: nodes may still have `%s`. The next --write or `graphval runs clear` removes it.",
                provisional_property(task),
            )
        raise
    remove_provisional(lease, task)
