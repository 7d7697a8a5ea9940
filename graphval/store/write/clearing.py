"""Removing everything that graphval wrote for a task, and nothing else."""

from dataclasses import dataclass

from graphval.saved import audits as saved_audits, runs as saved_runs
from graphval.store import records
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write.nodes import property_name, remove_properties
from graphval.store.write.runs import footprint, stored_names


@dataclass(frozen=True, kw_only=True)
class Cleared:
    nodes: int
    runs: int
    audits: int


def clear(lease: Lease, node_label: str, target: str) -> Cleared:
    earlier = footprint(lease.connection, node_label, target)
    names = {
        *stored_names(target).values(),
        *earlier.properties,
        *(property_name(target, x) for x in ("cohort", "audit")),
    }
    # The records go last: they say what to remove, so an interrupted clear can be repeated.
    nodes = remove_properties(lease, node_label, target, names, earlier.marks, earlier.foreign_runs)
    if earlier.foreign_runs and earlier.properties:
        remove_properties(lease, node_label, target, earlier.properties)
    counts = []
    for kind, files in ((records.RUN, saved_runs), (records.AUDIT, saved_audits)):
        (row,) = lease.write(query("runs/delete", kind=kind), node_label=node_label, target=target)
        for identifier in row["ids"]:
            files.delete(identifier)
        counts.append(len(row["ids"]))
    return Cleared(nodes=nodes, runs=counts[0], audits=counts[1])
