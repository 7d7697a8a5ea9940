"""A task: where a network is in the database."""

from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import partial
from typing import Any, NamedTuple

from graphval.base.errors import InputError, require_choice
from graphval.base.options import option

WRITTEN_PREFIX = "gv_"


_task = partial(option, panel="Task")
_links = partial(option, panel="Links")
_design = partial(option, panel="How nodes came to be labelled")
_REQUIRED: Any = MISSING


class Identity(NamedTuple):
    """What the lease, the records, the written properties and the saved files know a task by."""

    node_label: str
    target: str


@dataclass(frozen=True, kw_only=True)
class Task:
    """The fields are the command line's task options. Those that repeat take one value or several."""

    node_label: str = _task(_REQUIRED, "The node label of the nodes, such as Paper.")
    target: str = _task(_REQUIRED, "The property that holds the class.")
    key: str = _task("id", "The property that identifies a node. Default: id.")
    relationship: Sequence[str] = _links((), "A relationship type to follow. Repeatable. Default: all.")
    direction: str = _links("undirected", "undirected (default), out or in: which neighbours inform a node.")
    weight: str | None = _links(None, "The relationship property that holds the weight.")
    default_weight: float | None = _links(None, "The weight of links that have no usable one.")
    count_once: bool = _links(False, "Count parallel and reciprocal links once.")
    via: Sequence[str] = _links((), "Link nodes that share another node. Repeatable.", metavar="TYPE[:Label]")
    link_query: str | None = _links(None, "Cypher that returns source and target keys, and maybe weight.")
    max_hub: int = _links(1000, "Leave out hubs that join more nodes than this. Default: 1000.")
    feature: Sequence[str] = _task((), "A node property to learn from. Repeatable.")
    classes: Sequence[str | int | bool] = _task((), "Declare a class. Repeat it for every class.", flag="--class")
    class_label: Sequence[str] = _task((), "A node label that marks a class, in place of a property. Repeatable.")
    unknown: Sequence[str | int | bool] = _task((), "A value of the target that means no class. Repeatable.")
    cohort: str | None = _design(None, "A property naming groups that were sampled separately.")
    cohort_query: str | None = _design(None, "Cypher that returns key and cohort.")
    working_probability: str | None = _design(None, "A property: the chance of being left unlabelled.")
    scope: str | None = _design(None, "A boolean property. Nodes outside it only give evidence.")
    time: str | None = _task(None, "The property that holds each node's time.")
    by: str | None = _task(None, "A property naming groups, each of which gets its own bound.")
    value: str | None = _task(None, "A property: what it costs to miss the node.")

    @property
    def identity(self) -> Identity:
        return Identity(self.node_label, self.target)

    def __post_init__(self) -> None:
        for name in REPEATABLE:
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        require_choice("--direction", self.direction, ("undirected", "out", "in"))
        inputs = [self.key, *self.feature, self.cohort, self.working_probability, self.scope, self.by, self.value]
        if self.target in inputs:
            raise InputError(
                f"`{self.target}` is the target, so it cannot also be the key, a feature or part of the design, "
                "nor be given to --by or --value."
            )
        for name in map(str, (self.target, *inputs)):
            if name.startswith(WRITTEN_PREFIX):
                raise InputError(
                    f"`{name}` is a property that graphval writes. It was computed from the known classes, so reading "
                    "it back would void the guarantee. Use your own properties."
                )
        if sum(x is not None for x in (self.cohort, self.cohort_query, self.working_probability)) > 1:
            raise InputError(
                "--cohort, --cohort-query and --working-probability are different sampling designs. Give only one."
            )
        if self.max_hub < 2:
            raise InputError(f"--max-hub is {self.max_hub}, which would leave no links. Give 2 or more.")
        if len(self.class_label) == 1:
            raise InputError(
                f"Only :{self.class_label[0]} is given as a class, so nothing tells a node known not to be one from a "
                "node that nobody has looked at. Give the nodes that were checked and cleared a node label too, "
                "such as :Cleared, and add it with a second --class-label."
            )


REPEATABLE = tuple(each.name for each in fields(Task) if each.default == ())


def as_tuple(values: Any) -> tuple[Any, ...]:
    """None, one value or several, as a tuple without repeats."""
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(values)) if several else (values,)
