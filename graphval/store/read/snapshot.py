"""From a task to an immutable network."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.errors import InputError, some
from graphval.base.progress import stage
from graphval.network.frames import read_nodes
from graphval.network.keys import key_faults
from graphval.network.links import Ends, Links
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.names import check_names
from graphval.store.read import nodes
from graphval.store.read.relationships import LinkReader, link_counts, require_room
from graphval.store.read.user_query import read_user_query

_QUERIED_COHORT = "(cohort query)"


def snapshot(
    connection: Connection, task: Task, *, needs_target: bool = True, problems: list[str] | None = None
) -> Network:
    """Given a list of `problems`, bad keys and weights are added to it and worked around, in place of an error."""
    names = check_names(connection, task, needs_target=needs_target)
    counts = link_counts(connection, task, names)
    require_room(sum(counts.values()))
    network, ids = snapshot_nodes(connection, task, problems)
    reader = LinkReader(connection, task, network, ids)
    reader.read(names, counts)
    ends, notes = reader.ends, [*network.notes, *reader.notes]
    # Neo4j has no snapshot reads and reuses ids, so links count only for nodes that kept their id throughout.
    if not (steady := nodes.locate(connection, task.node_label, task.key, network.keys) == ids).all():
        ends = {name: _between(steady, *kind) for name, kind in ends.items()}
        notes.append(f"{(~steady).sum():,} nodes were deleted or replaced during the read, and have no links here.")
    build = partial(Links.build, len(network), ends, direction=task.direction, count_once=task.count_once)
    with stage("Building the network"):
        try:
            links = build(default_weight=task.default_weight)
        except InputError as error:
            if problems is None:
                raise
            problems.append(str(error))
            links = build(default_weight=1.0)
    if links.self_loops:
        notes.append(f"{links.self_loops:,} links from a node to itself were left out.")
    return replace(network, links=links, notes=tuple(notes))


def snapshot_nodes(connection: Connection, task: Task, problems: list[str] | None = None) -> tuple[Network, Ints]:
    """The task's network without its links, and each node's internal id. The names must have been checked."""
    wanted = [task.key, task.target, *task.feature, task.cohort, task.working_probability, task.scope, task.time]
    wanted += [task.by, task.value]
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
    return replace(network, task=task, notes=notes), table.index.to_numpy()[order]


def _queried_cohorts(connection: Connection, task: Task, text: str, keys: "pd.Series") -> "pd.Series":
    rows = read_user_query(connection, text, "--cohort-query", ("key", "cohort")).dropna().drop_duplicates()
    if len(several := rows["key"][rows["key"].duplicated()].unique()):
        raise InputError(f"--cohort-query puts {some(several)} in more than one cohort. Return one row a node.")
    cohorts = keys.map(rows.set_index("key")["cohort"])
    if cohorts.isna().all():
        raise InputError(f"--cohort-query gives no :{task.node_label} node a cohort. Return `{task.key}` AS key.")
    return cohorts


def _between(kept: Mask, source: Ints, target: Ints, weights: Floats | None) -> Ends:
    both = kept[source] & kept[target]
    return source[both], target[both], None if weights is None else weights[both]
