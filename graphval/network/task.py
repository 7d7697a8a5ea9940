"""A task: where a network is in the database."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from graphval.base.errors import InputError
from graphval.base.options import option, require_listed
from graphval.base.public import public
from graphval.network.patterns import Aggregate, Pattern

WRITTEN_PREFIX = "gv_"


_task = partial(option, panel="Task")
_links = partial(option, panel="Links")
_design = partial(option, panel="How nodes came to be labelled")
_time = partial(option, panel="Time")
_REQUIRED: Any = MISSING


class Identity(NamedTuple):
    """What the lease, the records, the written properties and the saved files know a task by."""

    node_label: str
    target: str  # with another tool's predictions, TARGET_by_PREDICTIONS

    @classmethod
    def of(cls, node_label: str, target: str, predictions: str | None = None) -> "Identity":
        return cls(node_label, target if predictions is None else f"{target}_by_{predictions}")


@public()
@dataclass(frozen=True, kw_only=True)
class Task:
    """Where a network is in the database: its nodes, their classes, and the links and features to learn from.

    Example:
        task = gv.Task(node_label="Paper", target="topic", relationship="CITES", features=["year", "title"])
        network = db.snapshot(task)
    """

    node_label: str = _task(_REQUIRED, "The node label of the nodes, such as Paper.")
    target: str = _task(_REQUIRED, "The property that holds the class.")
    key: str = _task("id", "The property that identifies a node. Default: id.")
    relationship: Sequence[str] = _links((), "A relationship type to follow. Repeatable. Default: all.")
    direction: Literal["undirected", "out", "in"] = _links(
        "undirected", "undirected (default), out or in: which neighbours inform a node."
    )
    weight: str | None = _links(None, "The relationship property that holds the weight.")
    default_weight: float | None = _links(None, "The weight of links that have no usable one.")
    count_once: bool = _links(False, "Count parallel and reciprocal links once.")
    via: Sequence[str] = _links((), "Link nodes that share another node. Repeatable.", metavar="TYPE[:Label]")
    same: Sequence[str] = _links((), "Link nodes that have the same value of this. Repeatable.", metavar="PROPERTY")
    path: Sequence[str] = _links(
        (), "Link nodes through others, such as '-[:SENT]->(:Tx)-[:TO]->'. Repeatable.", metavar="PATTERN"
    )
    link_query: str | None = _links(None, "Cypher that returns source and target keys, and maybe weight.")
    max_hub: int = _links(1000, "Leave out hubs that join more nodes than this. Default: 1000.")
    feature: Sequence[str] = _task((), "A node property to learn from. Repeatable.")
    aggregate: Sequence[str] = _task(
        (), "Learn from a property of links, or of their far ends. Repeatable.", metavar="TYPE[:Label].prop"
    )
    classes: Sequence[str | int | bool] = _task((), "Declare a class. Repeat it for every class.", flag="--class")
    class_label: Sequence[str] = _task((), "A node label that marks a class, in place of a property. Repeatable.")
    class_link: str | None = _task(
        None, "A linked node holds the class, in place of a property.", metavar="TYPE:Label.prop"
    )
    unknown: Sequence[str | int | bool] = _task((), "A value of the target that means no class. Repeatable.")
    cohort: str | None = _design(None, "A property naming groups that were sampled separately.")
    cohort_query: str | None = _design(None, "Cypher that returns key and cohort.")
    working_probability: str | None = _design(None, "A property: the chance of being left unlabelled.")
    scope: str | None = _design(None, "A boolean property. Nodes outside it only give evidence.")
    time: str | None = _time(None, "The property that holds each node's time.")
    link_time: str | None = _time(None, "The property that holds the time of a link or a transaction.")
    label_time: str | None = _time(None, "The property that says when a node's class became known.")
    as_of: str | None = _time(None, "Use the network as it stood at the end of this date.", metavar="DATE")
    by: str | None = _task(None, "A property naming groups, each of which gets its own bound.")
    value: str | None = _task(None, "A property: what it costs to miss the node.")
    predictions: str | None = _task(None, "A property that holds another tool's predictions.", metavar="PROPERTY")
    confidence: str | None = _task(None, "With --predictions: each one's probability.", metavar="PROPERTY")
    trained_on: str | None = _task(
        None,
        "With --predictions: the labels that the tool saw. `none`, or a property that marks them.",
        metavar="none|PROPERTY",
    )
    show: Sequence[str] = _task((), "A property that reviewers need to see. Repeatable.", metavar="PROPERTY")

    if TYPE_CHECKING:  # `public` takes this keyword for `feature`
        features: Sequence[str] = ()
    else:
        features = property(lambda self: self.feature, doc="The same as `feature`.")

    @property
    def identity(self) -> Identity:
        return Identity.of(self.node_label, self.target, self.predictions)

    @property
    def _seen_property(self) -> str | None:
        return None if self.trained_on == "none" else self.trained_on

    @property
    def _revealing(self) -> set[str | None]:
        """The properties that would tell a reviewer a node's stored class, or what was predicted for it."""
        return {self.target, self.predictions, self.confidence}

    @property
    def _paths(self) -> list[Pattern]:
        return list(dict.fromkeys(Pattern.parse(text, self.node_label) for text in self.path))

    @property
    def _class_link(self) -> Aggregate | None:
        if self.class_link is None:
            return None
        if not re.fullmatch(r".+:.+\..+", self.class_link):
            raise InputError(
                f"--class-link is `{self.class_link}`. Write it as TYPE:Label.prop, such as IN_TOPIC:Topic.name."
            )
        return Aggregate.parse(self.class_link)

    @property
    def _has_target_property(self) -> bool:
        return not (self.class_label or self.class_link)

    @property
    def _aggregates(self) -> list[Aggregate]:
        return list(dict.fromkeys(map(Aggregate.parse, self.aggregate)))

    @property
    def _keeps_history(self) -> bool:
        """Whether the temporal protocol needs more than the nodes' times to go back."""
        return self.time is not None and bool(self.link_time or self.path or self.aggregate)

    @property
    def _dated(self) -> bool:
        """Whether transactions are read with their times."""
        return self._keeps_history or self.as_of is not None

    def __post_init__(self) -> None:
        for name in REPEATABLE:
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        for each in fields(self):
            require_listed(each, getattr(self, each.name))
        inputs = [self.key, *self.feature, self.cohort, self.working_probability, self.scope, self.by, self.value]
        inputs += [self.link_time, self.label_time, *self.same, *(each.property for each in self._aggregates)]
        if self.target in inputs:
            raise InputError(
                f"`{self.target}` is the target, so it cannot also be the key, a feature or part of the design, "
                "nor be given to --same, --aggregate, --by, --value, --link-time or --label-time."
            )
        # Which nodes `score --write` was asked about is no opinion of a model's.
        scored = self.scope if self.predictions and str(self.scope).endswith("_scored") else None
        for name in (str(name) for name in (self.target, *inputs) if name != scored):
            if name.startswith(WRITTEN_PREFIX):
                raise InputError(
                    f"`{name}` is a property that graphval writes. It was computed from the known classes, so reading "
                    "it back would void the guarantee. Use your own properties."
                )
        self._check_predictions()
        self._check_class_link()
        if sum(x is not None for x in (self.cohort, self.cohort_query, self.working_probability)) > 1:
            raise InputError(
                "--cohort, --cohort-query and --working-probability are different sampling designs. Give only one."
            )
        self._paths  # noqa: B018 (parsing them checks them)
        self._check_times()
        if self.max_hub < 2:
            raise InputError(f"--max-hub is {self.max_hub}, which would leave no links. Give 2 or more.")

    def _check_class_link(self) -> None:
        if (link := self._class_link) is None:
            return
        if self.class_label:
            raise InputError("--class-link and --class-label are two places for the class. Give one.")
        followed = [*self.relationship, *(via.partition(":")[0] for via in self.via)]
        followed += [step.type for path in self._paths for step in path.steps]
        if link.type in (*followed, *(each.type for each in self._aggregates)) or link.type in (self.link_query or ""):
            raise InputError(
                f":{link.type} holds the class, so following it would give hidden classes away. Leave it out."
            )

    def _check_predictions(self) -> None:
        for flag, value in (("--confidence", self.confidence), ("--trained-on", self.trained_on)):
            if value is not None and self.predictions is None:
                raise InputError(f"{flag} is about another tool's predictions. Name their property with --predictions.")
        if self.target in (self.predictions, self.confidence, self._seen_property):
            raise InputError(f"`{self.target}` holds the true classes. The other tool's output needs its own property.")
        if self.trained_on and str(self.predictions).startswith(WRITTEN_PREFIX):
            raise InputError(
                f"graphval wrote `{self.predictions}` from the labels, so --trained-on cannot be true of it."
            )
        for name in self.show:
            if name in self._revealing or name.startswith(WRITTEN_PREFIX):
                raise InputError(f"`{name}` would sway the people who answer an audit, so --show cannot name it.")

    def _check_times(self) -> None:
        if self.as_of is not None:
            object.__setattr__(self, "as_of", str(self.as_of).strip())  # it may be given as a date or a year
            if not (self.time or self.link_time or self.label_time):
                raise InputError(
                    "--as-of needs to know when things happened. Name the times with --time for nodes, --link-time "
                    "for links and --label-time for classes."
                )
        theirs = (each.property for each in self._aggregates if each.label == self.node_label)
        if self.label_time not in (None, self.time) and self.label_time in (*self.feature, *self.same, *theirs):
            raise InputError(
                f"`{self.label_time}` says when a class became known, so as a feature it would give hidden classes "
                "away. Leave it out of --feature and --aggregate."
            )


def idle_options(task: Task) -> list[str]:
    """A note on each option that was given and changes nothing."""
    placed = task.as_of or task.time
    needs = {
        "default_weight": (task.weight or task.link_query, "without --weight"),
        "weight": (task.relationship or task.path or not task.link_query, "on --link-query, which returns `weight`"),
        "max_hub": (
            task.via or task.same or task.path or task.link_query,
            "without --via, --same, --path or --link-query",
        ),
        "link_time": (placed, "without --as-of or --time"),
        "label_time": (placed, "without --as-of or --time"),
        "unknown": (not task.class_label, "with --class-label"),
    }
    return [
        f"--{name.replace('_', '-')} has no effect {why}."
        for name, (used, why) in needs.items()
        if not used and getattr(task, name) != getattr(Task, name)
    ]


# The options that mean nothing for a network that is made from tables.
NEED_A_DATABASE = ("node_label", "via", "path", "link_query", "class_label", "class_link", "cohort_query")
REPEATABLE = tuple(each.name for each in fields(Task) if each.default == ())


def as_tuple(values: Any) -> tuple[Any, ...]:
    """None, one value or several, as a tuple without repeats."""
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(values)) if several else (values,)
