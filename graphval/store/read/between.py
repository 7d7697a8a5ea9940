"""The devices, cards or transactions that link two of a task's nodes, by name."""

from collections.abc import Sequence
from typing import Any

from graphval.network.patterns import Step
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import Connection
from graphval.store.names import OWN_LABEL_PREFIXES, read_names, split_via
from graphval.store.queries import query

_MOST_WAYS = 3
_LONGEST_NAME = 80

Steps = tuple[Step, ...]


def paths_of(connection: Connection, task: Task) -> dict[str, list[Steps]]:
    """For each kind of link that passes through other nodes, the ways to walk it from either end."""
    names = read_names(connection)
    paths: dict[str, list[Steps]] = {}
    for via in task.via:
        kind, through = split_via(via, names)
        paths[f"via {via}"] = [(Step(kind, "undirected", through), Step(kind, "undirected", None))]
    return paths | {f"path {path}": list(dict.fromkeys([path.steps, path.backwards.steps])) for path in task._paths}


def between(
    connection: Connection, task: Task, steps: Steps, key: object, others: Sequence[object]
) -> dict[Any, list[str]]:
    """For each of `others`, a few of the ways from the node `key`, each as the nodes that it passes."""
    text = query("explain/between", label=task.node_label, key=task.key, steps=steps)
    found: dict[Any, list[str]] = {}
    for row in connection.read(text, key=key, others=list(others), most=_MOST_WAYS):
        if row["other"] not in found or row["busiest"] <= task.max_hub:
            found.setdefault(row["other"], []).append(" - ".join(_name(node, task.key) for node in row["between"]))
    return found


def _name(node: dict[str, Any], key: str) -> str:
    """Its node labels, and the property most likely to identify it."""
    labels = "".join(f":{label}" for label in sorted(node["labels"]) if not label.startswith(OWN_LABEL_PREFIXES))
    properties = node["properties"]
    texts = sorted(name for name, value in properties.items() if isinstance(value, str))
    for name in (key, "id", "name", *texts, *sorted(properties)):
        if name in properties and not name.startswith(WRITTEN_PREFIX):
            return f"({labels} {name}={str(properties[name])[:_LONGEST_NAME]})"
    return f"({labels} elementId={node['id']})"
