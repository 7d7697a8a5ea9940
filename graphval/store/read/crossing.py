"""Whether two tasks' networks are separate, as training on one and testing on the other requires."""

from dataclasses import replace

import numpy as np

from graphval.base.errors import InputError
from graphval.network.groups import Groups
from graphval.network.links import require_room
from graphval.network.routes import Rules
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.read.hops import HopReader
from graphval.store.read.nodes import all_ids
from graphval.store.read.relationships import read_path


def crossing_links(connection: Connection, first: Task, second: Task) -> int:
    """How many links that either task would follow join their nodes. Tasks that share nodes are refused."""
    types = [*first.relationship, *second.relationship] if first.relationship and second.relationship else []
    most = max(first.max_hub, second.max_hub)
    hubs = [
        {"type": kind, "label": label or None, "most": most}
        for kind, _, label in (via.partition(":") for via in sorted({*first.via, *second.via}))
    ]
    text = query("crossing", first=first.node_label, second=second.node_label)
    (counts,) = connection.read(text, types=types, hubs=hubs)
    if counts["shared"]:
        raise InputError(
            f"The two tasks share nodes: {counts['shared']:,} are both :{first.node_label} and :{second.node_label}. "
            "Give each network its own nodes and node label, or leave out --train-on."
        )
    return int(counts["links"]) + _crossing_paths(connection, first, second)


def _crossing_paths(connection: Connection, first: Task, second: Task) -> int:
    crossing, paths = 0, {path: task for task in (first, second) for path in task._paths}
    if paths:
        here, there = (all_ids(connection, task.node_label) for task in (first, second))
    for path, task in paths.items():
        route = read_path(HopReader(connection, task), np.r_[here, there], path)
        # As for --via, a hub counts if neither network alone would leave it out.
        rules = replace(Rules.of(task), max_hub=2 * task.max_hub)
        ends, _ = route.ends("", len(here) + len(there), rules, require_room)
        if isinstance(ends, Groups):
            crossing += int(ends.add_up(np.arange(len(here) + len(there))[:, None] >= len(here))[: len(here)].sum())
            continue
        source, target, _ = ends
        crossing += int(((source < len(here)) != (target < len(here))).sum()) // (1 if route.kind == "path" else 2)
    return crossing


def require_unlinked(connection: Connection, first: Task, second: Task) -> None:
    if links := crossing_links(connection, first, second):
        raise InputError(
            f"{links:,} {'link crosses' if links == 1 else 'links cross'} between :{first.node_label} and "
            f":{second.node_label}, so they are one network, not two. Treat them as one, under a common node label "
            "and without --train-on; or, if those links mean nothing here, have both tasks follow other relationships."
        )
