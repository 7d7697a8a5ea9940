"""The options that say where a network is."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from graphval.cli.options import in_panel

if TYPE_CHECKING:
    from graphval.network.task import Task

Text = str | None
Texts = list[str] | None


def _task(text: str, *flags: str, **settings: Any) -> Any:
    return in_panel("Task", text, *flags, **settings)


def _links(text: str, **settings: Any) -> Any:
    return in_panel("Links", text, **settings)


def _design(text: str, **settings: Any) -> Any:
    return in_panel("How nodes came to be labelled", text, **settings)


@dataclass(frozen=True)
class TaskOptions:
    config: Annotated[Path | None, _task("A TOML file of these options. Options given here win.")] = None
    node_label: Annotated[Text, _task("The node label of the nodes, such as Paper.")] = None
    target: Annotated[Text, _task("The property that holds the class.")] = None
    key: Annotated[Text, _task("The property that identifies a node. Default: id.")] = None
    feature: Annotated[Texts, _task("A node property to learn from. Repeatable.")] = None
    classes: Annotated[Texts, _task("Declare a class. Repeat it for every class.", "--class")] = None
    class_label: Annotated[Texts, _task("A node label that marks a class, in place of a property. Repeatable.")] = None
    unknown: Annotated[Texts, _task("A value of the target that means no class. Repeatable.")] = None
    time: Annotated[Text, _task("The property that holds each node's time.")] = None
    relationship: Annotated[Texts, _links("A relationship type to follow. Repeatable. Default: all.")] = None
    direction: Annotated[Text, _links("undirected (default), out or in: which neighbours inform a node.")] = None
    weight: Annotated[Text, _links("The relationship property that holds the weight.")] = None
    default_weight: Annotated[float | None, _links("The weight of links that have no usable one.")] = None
    count_once: Annotated[bool | None, _links("Count parallel and reciprocal links once.")] = None
    via: Annotated[Texts, _links("Link nodes that share another node. Repeatable.", metavar="TYPE[:Label]")] = None
    link_query: Annotated[Text, _links("Cypher that returns source and target keys, and maybe weight.")] = None
    max_hub: Annotated[int | None, _links("Leave out hubs that join more nodes than this. Default: 1000.")] = None
    cohort: Annotated[Text, _design("A property naming groups that were sampled separately.")] = None
    cohort_query: Annotated[Text, _design("Cypher that returns key and cohort.")] = None
    working_probability: Annotated[Text, _design("A property: the chance of being left unlabelled.")] = None
    scope: Annotated[Text, _design("A boolean property. Nodes outside it only give evidence.")] = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, [])}

    def task(self) -> "Task":
        from graphval.network.task_file import read_toml, task_from

        given = {name: value for name, value in self.given.items() if name != "config"}
        return task_from(read_toml(self.config) if self.config else {}, given, str(self.config))
