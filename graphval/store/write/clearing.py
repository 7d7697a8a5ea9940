"""Removing everything that graphval wrote for a task, and nothing else."""

from dataclasses import dataclass

from graphval.base.ids import is_id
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
    answers: tuple[str, ...] = ()  # the files in which the audits' answers were kept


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
    deleted = {
        kind: lease.write(query("runs/delete", kind=kind), node_label=node_label, target=target)[0]["ids"]
        for kind in (records.RUN, records.AUDIT)
    }
    for identifier in deleted[records.RUN]:
        saved_runs.delete(identifier)
    for identifier in filter(is_id, deleted[records.AUDIT]):
        saved_audits.format_1_file(identifier).unlink(missing_ok=True)
    return Cleared(nodes=nodes, runs=len(deleted[records.RUN]), audits=len(deleted[records.AUDIT]))
