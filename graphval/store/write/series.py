"""With --changed-only a node outlasts many runs, so it names none and carries no bound: it names a series.

The record of one run, the last that began to write the series' nodes, names the series too.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.task import Identity, Task
from graphval.predict.outputs import STORED
from graphval.store import records
from graphval.store.lease import Lease
from graphval.store.queries import query
from graphval.store.write.nodes import property_name, remove_properties

_DECIMALS = 2


def series_of(task: Task) -> str:
    return hashlib.sha256(json.dumps([*task.identity, task.scope]).encode()).hexdigest()[:12]


def lasting(outputs: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """A run's outputs without those that change every night."""
    return {
        name: value.round(_DECIMALS) if isinstance(value, np.ndarray) and value.dtype.kind == "f" else value
        for name, value in outputs.items()
        if name not in ("run", "error_bound")
    } | {"series": series_of(task)}


def hand_over(lease: Lease, task: Task, run_id: str, leaving: Ints | None) -> None:
    """Make the series this run's. Those of its nodes that are `leaving` stay with the run before."""
    series = series_of(task)
    if leaving is not None:
        before = [run["id"] for run in records.find(lease.connection, records.RUN, series=series)]
        detach(lease, task.identity, series, before[0] if before else None, leaving)
    lease.write(query("write/hand_over"), id=run_id, series=series)


def detach(lease: Lease, task: Identity, series: str, run_id: str | None, among: Ints | None = None) -> None:
    """Leave a series' nodes as those of an ordinary run without a guarantee: they name it, and promise nothing."""
    names = [*promises(task.target), property_name(task.target, "series")]
    remove_properties(lease, *task, names, only=[series], among=among, heir=run_id)


def promises(target: str) -> list[str]:
    return [property_name(target, each.name) for each in STORED if each.promise]
