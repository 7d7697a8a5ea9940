"""What a person needs to judge a node by: some of its properties, its transactions and its neighbours.

It reads only what the task names, and never the node's own class or anything predicted. So it can be shown beside an
audit's row.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from graphval.network.classes import as_text
from graphval.network.patterns import Step
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.names import read_names
from graphval.store.queries import query
from graphval.store.read.between import Steps, paths_of
from graphval.store.read.relationships import link_counts

Key = str | int

_MOST_PATHS = 200  # of each kind of link
_MOST_TRANSACTIONS = 12
_TRANSACTIONS_SCANNED = 2_000
_LONGEST_LIST = 20


@dataclass(frozen=True)
class Neighbour:
    key: Key
    known_class: str | None
    link: str  # a relationship type, and what the link passes through


@dataclass(frozen=True)
class Transactions:
    """Some of a node's relationships of one type."""

    type: str
    total: int
    columns: list[str]
    rows: list[tuple[bool, str, list[str]]]  # whether it is outgoing, its other end, and a text for each column


@dataclass(frozen=True)
class Details:
    properties: dict[str, str]
    transactions: list[Transactions]
    neighbours: list[Neighbour]  # those of known class first
    more_neighbours: bool  # whether the reading stopped short of them all


def as_shown(value: Any) -> str:
    """A property's value as people read it."""
    if isinstance(value, list):
        return ", ".join(map(as_shown, value[:_LONGEST_LIST])) + ", ..." * (len(value) > _LONGEST_LIST)
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else as_text(value)


def read_properties(
    connection: Connection, task: Task, keys: Sequence[Key], names: Sequence[str]
) -> dict[Key, list[Any]]:
    """The properties `names` of each of these nodes that is still there."""
    text = query("review/find", label=task.node_label, key=task.key)
    return {row["key"]: row["values"] for row in connection.read(text, keys=list(keys), properties=list(names))}


class DetailReader:
    """Reads one node at a time. It remembers where nodes are, so that it is quick without an index on the key too."""

    def __init__(self, connection: Connection, task: Task) -> None:
        self._connection, self._task = connection, task
        self._ids: dict[Key, int] = {}
        self._names = {"label": task.node_label, "key": task.key}
        self._direct = list(link_counts(connection, task, read_names(connection)))
        ways: list[Steps] = [(Step(kind, "undirected", None),) for kind in self._direct]
        ways += [steps for each in paths_of(connection, task).values() for steps in each]
        names = self._names | {"target": task.target, "by_labels": task.class_label, "class_link": task._class_link}
        self._links = [(steps[0].type, query("review/neighbours", **names, steps=steps)) for steps in ways]
        self._links += [(name, query("review/same", **names, name=name)) for name in task.same]

    def read(self, key: Key, upcoming: Iterable[Key] = ()) -> Details | None:
        """None if no node has the key. If it must be searched for, the `upcoming` keys are found in the same pass."""
        if (properties := self._properties(key)) is None:
            found = self._connection.read(query("review/find", **self._names), keys=[key, *upcoming], properties=[])
            self._ids.update({row["key"]: row["id"] for row in found})
            if (properties := self._properties(key)) is None:
                return None
        node = self._ids[key]
        return Details(properties, self._transactions(node), *self._neighbours(node))

    def _properties(self, key: Key) -> dict[str, str] | None:
        task = self._task
        usual = [
            name
            for name in (task.time, *task.same, *task.feature, task.value, task.by)
            if name and name not in task._revealing
        ]
        names, text = list(dict.fromkeys(task.show or usual)), query("review/properties", **self._names)
        rows = self._connection.read(text, id=self._ids[key], key=key, properties=names) if key in self._ids else []
        return dict(zip(names, map(as_shown, rows[0]["values"]), strict=True)) if rows else None

    def _neighbours(self, node: int) -> tuple[list[Neighbour], bool]:
        task, found, more = self._task, dict[str, Neighbour](), False
        no_class = {"", *map(as_text, task.unknown)}
        limits = {"most": _MOST_PATHS, "max_hub": task.max_hub}
        for name, text in self._links:
            rows = self._connection.read(text, id=node, class_labels=list(task.class_label), **limits)
            more |= len(rows) == _MOST_PATHS
            for row in rows:
                known, link = as_shown(row["class"]), " ".join([name, *map(as_shown, row["between"])])
                neighbour = Neighbour(row["key"], None if known in no_class else known, link.strip())
                found.setdefault(as_shown(row["key"]), neighbour)
        return sorted(found.values(), key=lambda each: (each.known_class is None, each.link, str(each.key))), more

    def _transactions(self, node: int) -> list[Transactions]:
        task, tables = self._task, []
        kinds = [each.type for each in task._aggregates] + self._direct * bool(task.weight or task.link_time)
        for kind in dict.fromkeys(kinds):
            named = [each for each in task._aggregates if each.type == kind]
            far = next((each.label for each in named if each.label), None)
            of_link = _distinct(task.link_time, task.weight, *(each.property for each in named if not each.label))
            of_far = _distinct(far and task.time, *(each.property for each in named if far and each.label == far))
            (found,) = self._connection.read(
                query("review/transactions", **self._names, type=kind, far=far),
                id=node,
                link_properties=of_link,
                far_properties=of_far,
                link_time=task.link_time or "",
                time=task.time or "",
                scanned=_TRANSACTIONS_SCANNED,
                most=_MOST_TRANSACTIONS,
            )
            if rows := found["rows"]:
                columns = [*of_link, *of_far]
                filled = [at for at in range(len(columns)) if any(row["values"][at] is not None for row in rows)]
                shown = [
                    (row["outgoing"], as_shown(row["other"]), [as_shown(row["values"][at]) for at in filled])
                    for row in rows
                ]
                tables.append(Transactions(kind, found["total"], [columns[at] for at in filled], shown))
        return tables


def _distinct(*names: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
