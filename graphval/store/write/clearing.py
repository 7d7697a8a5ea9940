"""Removing everything that graphval wrote for a task, and nothing else."""

import shutil
from dataclasses import dataclass

from graphval.base.ids import is_id
from graphval.saved import runs as saved_runs
from graphval.saved.older_audits import format_1_file
from graphval.store import pieces, records
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write.first_scores import first_score_names
from graphval.store.write.nodes import property_name, remove_properties
from graphval.store.write.runs import footprint, stored_names

_KINDS = (records.RUN, records.AUDIT)


@dataclass(frozen=True, kw_only=True)
class Cleared:
    nodes: int
    runs: int
    audits: int
    answers: tuple[str, ...] = ()  # the files in which the audits' answers were kept


def clear(lease: Lease, node_label: str, target: str, scope: str | None = None) -> Cleared:
    """With a `scope`, the runs and audits of the task's other scopes stay, and so does what they wrote."""
    earlier = footprint(lease.connection, node_label, target)
    stored = {kind: records.find(lease, kind, node_label=node_label, target=target) for kind in _KINDS}
    going = {kind: [each for each in stored[kind] if not scope or each["task"]["scope"] == scope] for kind in _KINDS}
    predicted = {*stored_names(target).values(), *earlier.properties}
    others = [property_name(target, what) for what in ("cohort", "audit")]
    first_scores = first_score_names(target).values()
    # The records go last: they say what to remove, so an interrupted clear can be repeated.
    if going == stored:
        nodes = remove_properties(
            lease, node_label, target, {*predicted, *others, *first_scores}, earlier.marks, earlier.foreign_runs
        )
        if earlier.foreign_runs and earlier.properties:
            remove_properties(lease, node_label, target, earlier.properties)
        lease.write(query("review/forget"), node_label=node_label, target=target)
    else:
        named = [name for run in going[records.RUN] for name in (run["id"], run.get("series")) if name]
        nodes = remove_properties(lease, node_label, target, predicted, earlier.marks, only=named)
        remove_properties(lease, node_label, target, others, kept=earlier.foreign_runs, scope=scope)
    runs, audits = (
        lease.write(query("runs/delete", kind=kind), ids=[each["id"] for each in going[kind]])[0]["ids"]
        for kind in _KINDS
    )
    pieces.drop(lease, [*runs, *audits, *map(pieces.model_owner, runs)])
    shutil.rmtree(saved_runs.last_predictions(node_label, target), ignore_errors=True)
    for identifier in runs:
        saved_runs.delete(identifier)
    for identifier in filter(is_id, audits):
        format_1_file(identifier).unlink(missing_ok=True)
    return Cleared(nodes=nodes, runs=len(runs), audits=len(audits))
