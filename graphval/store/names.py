"""Checking a task's names before anything is read. Neo4j answers an unknown name with an empty result."""

from collections.abc import Iterable
from dataclasses import dataclass

from graphval.base.errors import InputError, suggest
from graphval.network.patterns import Aggregate
from graphval.network.task import WRITTEN_PREFIX, Task
from graphval.store.connection import Connection
from graphval.store.queries import query

OWN_LABEL_PREFIXES = ("Graphval", WRITTEN_PREFIX)


@dataclass(frozen=True)
class Names:
    labels: list[str]
    types: list[str]
    properties: list[str]

    @property
    def users_labels(self) -> list[str]:
        return sorted(label for label in self.labels if not label.startswith(OWN_LABEL_PREFIXES))


def read_names(connection: Connection) -> Names:
    return Names(**connection.read(query("names/all"))[0])


def check_names(connection: Connection, task: Task, *, needs_target: bool = True) -> Names:
    """Refuse a task that names something the database lacks, and suggest a near miss."""
    names = read_names(connection)
    _require_label(task.node_label, names, "Set it with --node-label.")
    for label in task.class_label:
        _require_label(label, names, "Every --class-label needs examples, or nothing tells its class from the others.")
    for kind in task.relationship:
        _require_type(kind, names, "--relationship")
    ways = [("--via", *split_via(via, names)) for via in task.via]
    ways += [("--path", step.type, step.label) for path in task._paths for step in path.steps]
    ways += [("--aggregate", each.type, each.label) for each in task._aggregates]
    for option, kind, through in ways:
        _require_type(kind, names, option)
        if through in task.class_label or str(through).startswith(OWN_LABEL_PREFIXES):
            raise InputError(
                f"{option} goes through :{through}, a node label that depends on the classes, so hidden classes would "
                "reach the classifier. Name another."
            )
        if through:
            _require_label(through, names, f"Set it with {option}.")
    wanted: list[tuple[str, str | None]] = [("--key", task.key), *(("--feature", name) for name in task.feature)]
    wanted += [("--target", task.target)] if needs_target and task._has_target_property and not task.predictions else []
    wanted += [("--cohort", task.cohort), ("--scope", task.scope), ("--time", task.time)]
    wanted += [("--working-probability", task.working_probability), ("--label-time", task.label_time)]
    wanted += [("--by", task.by), ("--value", task.value), *(("--show", name) for name in task.show)]
    wanted += [("--predictions", task.predictions), ("--confidence", task.confidence)]
    wanted += [("--trained-on", task._seen_property), *(("--same", name) for name in task.same)]
    require_properties(connection, task.node_label, [(option, name) for option, name in wanted if name is not None])
    for option, name in (("--weight", task.weight), ("--link-time", None if task.link_query else task.link_time)):
        if name is not None and name not in names.properties:
            (row,) = connection.read(query("names/link_properties", label=task.node_label))
            near = suggest(name, row["names"] or names.properties)
            raise InputError(f"No relationship has a property `{name}`.{near} Set it with {option}.")
    if link := task._class_link:
        _require_type(link.type, names, "--class-link")
        _require_label(str(link.label), names, "Set it with --class-link.")
        require_properties(connection, str(link.label), [("--class-link", link.property)])
    for each in task._aggregates:
        _require_values(connection, task.node_label, each)
    return names


def require_properties(connection: Connection, label: str, wanted: Iterable[tuple[str, str]]) -> None:
    """`wanted` pairs each property with the option that named it."""
    options = {name: option for option, name in wanted}
    for row in connection.read(query("names/missing_property", label=label), properties=list(options)):
        name, option = row["name"], options[row["name"]]
        hint = " It needs some labelled nodes to learn from." if option == "--target" else ""
        if option == "--target":
            _refuse_if_elsewhere(connection, label, name)
        near = suggest(name, users_properties(connection, label))
        raise InputError(f"No :{label} node has a property `{name}`.{near} Set it with {option}.{hint}")


def _refuse_if_elsewhere(connection: Connection, label: str, target: str) -> None:
    (row,) = connection.read(query("names/link_properties", label=label))
    if target in row["names"]:
        raise InputError(
            f"`{target}` is on the links of the :{label} nodes, and graphval predicts the classes of nodes. To predict "
            f"it for each link, load the links' file as nodes: `graphval load FILE --node-label Payment --link "
            f"COLUMN={label}`, with a --link for each end. To predict it for each :{label}, store it on those nodes."
        )


def _require_values(connection: Connection, label: str, wanted: Aggregate) -> None:
    text = query("names/aggregated", label=label, type=wanted.type, far=wanted.label)
    (row,) = connection.read(text, property=wanted.property)
    if not row["found"]:
        holder = f":{wanted.label} node at a :{wanted.type}" if wanted.label else f":{wanted.type}"
        near = suggest(wanted.property, (name for name in row["names"] if not name.startswith(WRITTEN_PREFIX)))
        raise InputError(
            f"No {holder} relationship of a :{label} has a property `{wanted.property}`.{near} --aggregate takes "
            "TYPE.property for a property of links, and TYPE:Label.property for one of their far ends."
        )


def users_properties(connection: Connection, label: str) -> list[str]:
    (row,) = connection.read(query("names/node_properties", label=label))
    return sorted(name for name in row["names"] if not name.startswith(WRITTEN_PREFIX))


def split_via(via: str, names: Names) -> tuple[str, str | None]:
    """The relationship type and the node label of `TYPE` or `TYPE:Label`."""
    kind, _, through = (via, "", "") if via in names.types else via.partition(":")
    return kind, through or None


def _require_label(label: str, names: Names, fix: str) -> None:
    if label not in names.labels:
        near = suggest(label, names.users_labels) or " The database is empty: `graphval load` fills it from files."
        raise InputError(f"No node has the node label `{label}`.{near} {fix}")


def _require_type(kind: str, names: Names, option: str) -> None:
    if kind not in names.types:
        raise InputError(f"No relationship has the type `{kind}`.{suggest(kind, names.types)} Set it with {option}.")
