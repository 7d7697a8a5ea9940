"""Writing a run's predictions to the nodes, in place of whatever earlier runs left there."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError
from graphval.base.notices import Notice
from graphval.network.classes import values_of
from graphval.network.task import Task
from graphval.predict.outputs import STORED
from graphval.predict.results import Classification
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import read_names
from graphval.store.queries import query
from graphval.store.write import series
from graphval.store.write.held import read_held
from graphval.store.write.nodes import (
    Marks,
    property_name,
    provisional_property,
    remove_properties,
    remove_provisional,
    set_at,
)
from graphval.store.write.options import Writing
from graphval.store.write.withdrawal import strip_remainders

if TYPE_CHECKING:
    from graphval.evaluation.comparison import Comparison
    from graphval.evaluation.result import Evaluation

Storable: TypeAlias = "Classification | Evaluation | Comparison"


def stored_names(target: str) -> dict[str, str]:
    """Each output's property, and the one that takes the place of `run` with --changed-only."""
    return {what: property_name(target, what) for what in (*(each.name for each in STORED), "series")}


@dataclass(frozen=True, kw_only=True)
class Written:
    predictions_written: bool  # false if a limit held them back, or the run has none
    written: int = 0
    unchanged: int = 0  # with --changed-only, the nodes that held their prediction already
    missing: int = 0  # working nodes that were deleted, or changed their key, after they were read
    cleared: int = 0  # nodes that lost an earlier prediction


@dataclass(frozen=True)
class Footprint:
    """What earlier runs left on a task's nodes. A series counts as a run."""

    properties: set[str]
    marks: set[str]
    own_runs: list[str]
    foreign_runs: list[str]  # runs for the same target on another node label, which a node may also have


def footprint(connection: Connection, node_label: str, target: str) -> Footprint:
    runs = connection.read(query("runs/footprints"), target=target)
    ours = [run for run in runs if run["node_label"] == node_label]
    return Footprint(
        {name for run in ours for name in run["properties"]},
        {name for run in ours for name in run["marks"] if "\0" not in name},  # format 1 could record such a one
        [name for run in ours for name in (run["id"], run["series"]) if name],
        [name for run in runs if run["node_label"] != node_label for name in (run["id"], run["series"]) if name],
    )


def task_of(result: Storable) -> Task:
    if result.network.task is None:
        raise InputError("This result is about a network made from tables. To write one, read it with `db.snapshot`.")
    return result.network.task


def require_write_access(lease: Lease, task: Task) -> None:
    lease.write(
        query("write/declare"),
        names=[property_name(task.identity.target, what) for what in ("predicted", "confidence", "error_bound", "run")],
    )


def write_predictions(lease: Lease, task: Task, result: Classification, labels: list[str], writing: Writing) -> Written:
    network, working = result.network, result.network.working
    scope = task.scope if writing.keep_outside_scope else None  # the nodes outside it keep what they have
    earlier = footprint(lease.connection, *task.identity)
    names, cohort = stored_names(task.identity.target), property_name(task.identity.target, "cohort")
    existing = set(read_names(lease.connection).properties)
    outputs = series.lasting(result._outputs(STORED), task) if writing.changed_only else result._outputs(STORED)
    # None removes what this run lacks.
    values = {name: outputs.get(what) for what, name in names.items() if what in outputs or name in existing}
    columns = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    constants = {name: value for name, value in values.items() if name not in columns}
    marks = Marks(earlier.marks, labels, result._prediction.codes[working] if labels else None)

    spared = {*earlier.foreign_runs, *(earlier.own_runs if scope else ())} - {outputs.get("series")}
    taken = network.design.scope if scope else working
    result.warnings.extend(strip_remainders(lease, task, network, taken, spared, result.run_id))
    keys = network.keys[working]
    held = read_held(lease.connection, task, keys, values, columns if writing.changed_only else {}, constants, marks)
    if writing.changed_only:
        series.hand_over(lease, task, result.run_id, _without(held.others, held.ids) if scope else None)
    ids = np.where(held.same, -1, held.ids)
    written = set_at(lease, task, ids, keys, columns, constants, marks, description="Writing predictions")
    stale = _without(held.others, written)
    cleared = remove_properties(
        lease, *task.identity, values, marks.old, earlier.foreign_runs, scope=scope, among=stale
    )
    if cleared and task.scope and not scope:
        text = "Earlier predictions outside --scope are removed. --keep-outside-scope keeps them."
        result.warnings.append(Notice("outside_scope_removed", text))

    if provisional_property(task) in earlier.properties:  # left by an in-database run that was killed
        remove_provisional(lease, task)
    if network.design.cohorts is not None:
        _write_cohorts(
            lease, task, network.keys, {cohort: values_of(network.design.cohorts, network.design.cohort_names)}
        )
    elif cohort in existing:
        remove_properties(lease, *task.identity, [cohort], kept=earlier.foreign_runs, scope=scope)
    unchanged = int(held.same.sum())
    return Written(
        predictions_written=True,
        written=len(written),
        unchanged=unchanged,
        missing=result.working - len(written) - unchanged,
        cleared=cleared,
    )


def _write_cohorts(lease: Lease, task: Task, keys: Array, column: dict[str, Array]) -> None:
    held = read_held(lease.connection, task, keys, (), column, {})
    set_at(lease, task, np.where(held.same, -1, held.ids), keys, column, {}, description="Writing cohorts")


def _without(ids: Ints, others: Ints) -> Ints:
    return ids[~np.isin(ids, others)]
