"""From a task to an immutable network."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from graphval.base.arrays import Ints
from graphval.base.errors import InputError, some
from graphval.base.progress import stage
from graphval.network.aggregates import Side, Statistics, as_features
from graphval.network.frames import read_nodes
from graphval.network.history import History
from graphval.network.keys import key_faults
from graphval.network.links import Links, require_room
from graphval.network.routes import Route, Rules, same_routes
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.names import check_names
from graphval.store.queries import query
from graphval.store.read import nodes
from graphval.store.read.relationships import LinkReader, link_counts, notes_on_links
from graphval.store.read.transactions import read_rows, read_statistics
from graphval.store.read.user_query import read_user_query

_QUERIED_COHORT = "(cohort query)"


def snapshot(
    connection: Connection,
    task: Task,
    *,
    needs_target: bool = True,
    problems: list[str] | None = None,
    links_wanted: bool = True,
) -> Network:
    """Given a list of `problems`, bad keys and weights are added to it and worked around, in place of an error.

    Unless `links_wanted`, another tool's predictions are read without links, if no labels are to be checked by them.
    """
    names = check_names(connection, task, needs_target=needs_target)
    if task.predictions and task.trained_on is None and not links_wanted:
        return snapshot_nodes(connection, task, problems)[0]
    counts = link_counts(connection, task, names)
    require_room(sum(counts.values()))
    network, ids, same = _read_nodes(connection, task, problems)
    reader = LinkReader(connection, task, network, ids)
    reader.read(names, counts)
    rows = read_rows(connection, task, ids) if task._dated else {}
    history = History(size=len(network), rules=Rules.of(task), routes=reader.routes | same, rows=rows)
    statistics = {} if task._dated else read_statistics(connection, task, ids)
    notes = [*network.notes, *reader.notes]
    # Neo4j has no snapshot reads and reuses ids, so links count only for nodes that kept their id throughout.
    if not (steady := nodes.locate(connection, task.node_label, task.key, network.keys) == ids).all():
        history = history.moved(np.where(steady, np.arange(len(ids)), -1), len(ids))
        for values in (values for side in statistics.values() for values in side.values()):
            values[~steady] = np.nan
        notes.append(f"{(~steady).sum():,} nodes were deleted or replaced during the read, and have no links here.")
    with stage("Building the network"):
        network = with_statistics(replace(network, notes=tuple(notes)), statistics)
        try:
            network = network._made_of(history, task)
        except InputError as error:
            if problems is None:
                raise
            problems.append(str(error))
            network = network._made_of(replace(history, rules=replace(history.rules, default_weight=1.0)), task)
    weighed = any(hop.weights is not None for route in history.routes.values() for hop in (*route.left, *route.right))
    on_links = notes_on_links(task, network.links.types, network.links.self_loops, weighed)
    return replace(network, notes=(*network.notes, *on_links))


def with_statistics(network: Network, statistics: Mapping[Side, Statistics]) -> Network:
    return replace(network, attributes={**network.attributes, **as_features(statistics, network.attributes)})


def snapshot_nodes(connection: Connection, task: Task, problems: list[str] | None = None) -> tuple[Network, Ints]:
    """The task's network without its links, and each node's internal id. The names must have been checked."""
    return _read_nodes(connection, task, problems)[:2]


def _read_nodes(
    connection: Connection, task: Task, problems: list[str] | None
) -> tuple[Network, Ints, dict[str, Route]]:
    wanted = [task.key, task.target, *task.feature, task.cohort, task.working_probability, task.scope, task.time]
    wanted += [task.label_time, task.by, task.value, task.predictions, task.confidence, task._seen_property, *task.same]
    table = nodes.read_table(connection, task, [name for name in wanted if name is not None])
    if problems is not None and (faults := key_faults(table[task.key])):
        problems += faults
        table = table[table[task.key].map(type).isin([str, int])].drop_duplicates(task.key, keep=False)
    if task.cohort_query is not None:
        table[_QUERIED_COHORT] = _queried_cohorts(connection, task, task.cohort_query, table[task.key])
    by_column = replace(task, cohort=_QUERIED_COHORT, cohort_query=None) if task.cohort_query is not None else task
    parts, order = read_nodes(table, by_column)
    network = Network(**parts, links=Links.build(len(order), {}))
    found = {network.classes[code] for code in np.unique(network.codes[network.known])}
    if absent := [label for label in task.class_label if label not in found]:
        raise InputError(
            f"No :{task.node_label} node has the node label {some(absent)}, so nothing tells that class from the "
            "others. Give it to the nodes that are known to be of that class."
        )
    notes = tuple(
        f"{option} mentions `{task.target}`. A guarantee needs links and cohorts that do not depend on the classes."
        for option, text in (("--link-query", task.link_query), ("--cohort-query", task.cohort_query))
        if text and re.search(rf"\.`?{re.escape(task.target)}\b", text)
    )
    notes = (*_unfinished_loads(connection, task.node_label), *network.notes, *notes)
    return replace(network, task=task, notes=notes), table.index.to_numpy()[order], same_routes(table, order, task)


def _queried_cohorts(connection: Connection, task: Task, text: str, keys: "pd.Series") -> "pd.Series":
    rows = read_user_query(connection, text, "--cohort-query", ("key", "cohort")).dropna().drop_duplicates()
    if len(several := rows["key"][rows["key"].duplicated()].unique()):
        raise InputError(f"--cohort-query puts {some(several)} in more than one cohort. Return one row a node.")
    cohorts = keys.map(rows.set_index("key")["cohort"])
    if cohorts.isna().all():
        raise InputError(f"--cohort-query gives no :{task.node_label} node a cohort. Return `{task.key}` AS key.")
    return cohorts


def _unfinished_loads(connection: Connection, label: str) -> list[str]:
    if not connection.read(query("snapshot/unfinished_loads"), label=label)[0]["count"]:
        return []
    return [
        f"A `graphval load` of :{label} never finished, or is still running, so nodes or links may be missing. Run "
        "the same load again to complete it."
    ]
