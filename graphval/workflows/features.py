"""`features`: the aggregates of the stored classes as a table, and as properties of the nodes."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array
from graphval.base.errors import InputError, some
from graphval.base.ids import new_id, now
from graphval.base.memory import require_memory
from graphval.classifiers.features import FeatureSettings
from graphval.classifiers.neighbours import Channel, LinkedNeighbours
from graphval.network.classes import Class, as_text, values_of
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store import records
from graphval.store.aggregates.neighbours import StoredLinks, Totals, require_supported
from graphval.store.connection import Connection
from graphval.store.lease import Lease
from graphval.store.names import Names, check_names
from graphval.store.queries import query, quote
from graphval.store.read.snapshot import snapshot, snapshot_nodes, with_statistics
from graphval.store.read.transactions import read_statistics
from graphval.store.write.nodes import property_name, remove_properties, remove_provisional, set_properties
from graphval.store.write.runs import footprint

MOST_PROPERTIES = 1000
_BYTES_PER_VALUE = 20
_FEWER = "Follow fewer types with --relationship, or one --direction."
_NOT_FOR_EVALUATION = (
    "These aggregates see every stored class, so a model that is scored on them looks better than it is. Do not use "
    "them to evaluate: `graphval evaluate` hides the tested classes first."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FeatureTable:
    """The keys of `to_dict` are attributes."""

    run_id: str | None = None  # if it was stored
    nodes: int
    links: int
    classes: list[Class]
    columns: list[str]
    written: int = 0
    warnings: list[str]
    table: "pd.DataFrame" = field(repr=False)  # a row per node, indexed by key

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "features"} | {f.name: getattr(self, f.name) for f in fields(self) if f.repr}


def features(connection: Connection, task: Task, *, write: bool = False) -> FeatureTable:
    require_supported(task, "`features`")
    started_at, names = now(), check_names(connection, task)
    with ExitStack() as stack:
        lease = stack.enter_context(Lease(connection, *task.identity)) if write else None
        network, links = _read(connection, replace(task, feature=()), names)
        channels = FeatureSettings().channels(links)  # type: ignore[arg-type]
        headings = _headings(channels, network, task, write)
        columns = dict(zip(headings, _columns(links, channels, network, task), strict=True))
        if twice := columns.keys() & network.attributes.keys():
            raise InputError(f"--aggregate makes a column {some(twice, 1)}, and so does a class. Leave it out.")
        columns |= {name: attribute.values for name, attribute in network.attributes.items()}
        if network.design.cohorts is not None:
            columns["cohort"] = values_of(network.design.cohorts, network.design.cohort_names)
        index = pd.Index(network.keys, name="key")
        known = pd.Series(values_of(network.codes, network.classes), index, object)
        table = pd.DataFrame({"class": known, **columns}, index, copy=False)
        no_links = [] if links.count else ["The network has no links. `graphval inspect` proposes some."]
        result = FeatureTable(
            nodes=len(network),
            links=links.count,
            classes=list(network.classes),
            columns=list(table.columns),
            warnings=[*network.notes, *links.notes, *no_links, _NOT_FOR_EVALUATION],
            table=table,
        )
        return _store(lease, task, result, network.keys, columns, started_at) if lease else result


class _ReadLinks(LinkedNeighbours):
    """What `StoredLinks` gives, for links that had to be read: those along a path, or as of a date."""

    def __init__(self, network: Network) -> None:
        super().__init__(network.links)
        self.count, self.notes, self._codes = network.links.count, list[str](), network.codes

    def totals(self, channels: Sequence[Channel], shown: object, codes: object, classes: int) -> Totals:
        members = np.eye(classes + 1)[self._codes]
        matrices = [self._matrix(channel) for channel in channels]
        counts = np.stack([(matrix > 0) @ members for matrix in matrices], axis=1)
        return Totals(counts.astype(np.int32), np.stack([matrix @ members for matrix in matrices], axis=1))


def _read(connection: Connection, task: Task, names: Names) -> tuple[Network, StoredLinks | _ReadLinks]:
    """The network, whose only features are those of --aggregate, and its links."""
    if task.path or task.as_of:
        network = snapshot(connection, task)
        return network, _ReadLinks(network)
    network, ids = snapshot_nodes(connection, task)
    network = with_statistics(network, read_statistics(connection, task, ids))
    return network, StoredLinks(connection, task, names, network, ids)


def _headings(channels: tuple[Channel, ...], network: Network, task: Task, write: bool) -> list[str]:
    """The names of `_columns`, if that many fit."""
    measures = ["degree", *(f"{what}_{as_text(c)}" for what in ("count", "share", "sum") for c in network.classes)]
    prefixes = [""]
    for kind, direction in channels[1:]:
        prefixes.append(f"{direction}_" if kind is None else f"{kind}_{direction}_")
    headings = pd.Index([prefix + measure for prefix in prefixes for measure in measures])
    if headings.has_duplicates:
        raise InputError(
            f"The names of classes and relationship types combine into {some(headings[headings.duplicated()], 1)} "
            "twice. Rename one of them, or follow one type with --relationship."
        )
    width = len(headings) + len(network.attributes)
    if write and width > MOST_PROPERTIES:
        raise InputError(
            f"--write would put {width:,} properties on every node, and the limit is {MOST_PROPERTIES:,}. "
            f"{_FEWER} Or save a file with --out."
        )
    work = f"A table of {width:,} columns for {len(network):,} :{task.node_label} nodes"
    require_memory(len(network) * width * _BYTES_PER_VALUE, work, _FEWER)
    return list(headings)


def _columns(
    links: StoredLinks | _ReadLinks, channels: tuple[Channel, ...], network: Network, task: Task
) -> list[Array]:
    # Only the classes that nodes have, since a value may be both declared and --unknown.
    codes = {network.classes[code]: int(code) for code in np.unique(network.codes[network.known])}
    totals = links.totals(channels, None if task.class_label else task.target, codes, len(network.classes))
    degrees, columns = totals.degrees, []
    for at in range(len(channels)):
        counts, sums = totals.counts[:, at, :-1].T, totals.sums[:, at, :-1].T
        whole = sums.sum(axis=0)
        columns += [degrees[:, at], *counts, *(sums / np.where(whole > 0, whole, 1)), *sums]
    return columns


def _with_nulls(column: Array) -> Array:
    """A statistic of no values is stored as no property."""
    return np.where(gaps, None, column) if (gaps := pd.isna(column)).any() else column  # type: ignore[call-overload]


def _store(
    lease: Lease, task: Task, result: FeatureTable, keys: Array, columns: dict[str, Array], started_at: str
) -> FeatureTable:
    properties = {property_name(task.target, heading): _with_nulls(column) for heading, column in columns.items()}
    # A name that Neo4j cannot use must fail before it is recorded, or `runs clear` would fail on it too.
    for name in properties:
        quote(name)
    lease.write(query("write/declare"), names=list(properties))
    remove_provisional(lease, task)
    stale = footprint(lease.connection, *task.identity).properties - properties.keys()

    run_id = new_id()
    result = replace(result, run_id=run_id)
    begun = {"started_at": started_at, "status": "writing", "node_properties": list(properties)}
    records.save(lease.write, records.RUN, run_id, records.new_record(task, result.to_dict()) | begun)
    result = replace(result, written=set_properties(lease, task, keys, properties, description="Writing features"))
    if stale:
        remove_properties(lease, *task.identity, stale)
    done = {"finished_at": now(), "status": "complete"}
    records.save(lease.write, records.RUN, run_id, records.new_record(task, result.to_dict()) | done)
    return result
