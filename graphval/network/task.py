"""A task: where a network is in the database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from graphval.base.errors import InputError, require_choice

WRITTEN_PREFIX = "gv_"


@dataclass(frozen=True, kw_only=True)
class Task:
    """The fields are the command line's task options. Those that repeat take one value or several."""

    node_label: str
    target: str
    key: str = "id"
    relationship: Sequence[str] = ()
    direction: str = "undirected"
    weight: str | None = None
    default_weight: float | None = None
    count_once: bool = False
    via: Sequence[str] = ()
    link_query: str | None = None
    max_hub: int = 1000
    feature: Sequence[str] = ()
    classes: Sequence[str | int | bool] = ()
    class_label: Sequence[str] = ()
    unknown: Sequence[str | int | bool] = ()
    cohort: str | None = None
    cohort_query: str | None = None
    working_probability: str | None = None
    scope: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        for name in REPEATABLE:
            object.__setattr__(self, name, as_tuple(getattr(self, name)))
        require_choice("--direction", self.direction, ("undirected", "out", "in"))
        refuse_leaks(self.target, self.key, [*self.feature, self.cohort, self.working_probability, self.scope])
        if sum(x is not None for x in (self.cohort, self.cohort_query, self.working_probability)) > 1:
            raise InputError("Give only one of --cohort, --cohort-query and --working-probability.")
        if self.max_hub < 2:
            raise InputError(f"--max-hub is {self.max_hub}, which would leave no links. Give 2 or more.")
        if len(self.class_label) == 1:
            raise InputError(
                f"Only :{self.class_label[0]} is given as a class, so nothing tells a node known not to be one from a "
                "node that nobody has looked at. Give the nodes that were checked and cleared a node label too, "
                "such as :Cleared, and add it with a second --class-label."
            )


REPEATABLE = ("relationship", "via", "feature", "classes", "class_label", "unknown")


def as_tuple(values: Any) -> tuple[Any, ...]:
    """None, one value or several, as a tuple without repeats."""
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(dict.fromkeys(values)) if several else (values,)


def refuse_leaks(target: str, key: str, inputs: Iterable[str | None]) -> None:
    """Refuse names that would show a classifier the hidden classes, or its own earlier predictions."""
    names = [key, *inputs]
    if target in names:
        raise InputError(f"`{target}` is the target, so it cannot also be the key, a feature or part of the design.")
    for name in (target, *names):
        if isinstance(name, str) and name.startswith(WRITTEN_PREFIX):
            raise InputError(
                f"`{name}` is a property that graphval writes. It was computed from the known classes, so reading "
                "it back would void the guarantee. Use your own properties."
            )
