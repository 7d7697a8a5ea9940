"""What a task could also use, read off the schema: features, shared nodes, paths and aggregates."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from graphval.base.errors import InputError
from graphval.bounds.assumption.giveaways import giveaways
from graphval.network.aggregates import as_features
from graphval.network.classes import names_a_class
from graphval.network.history import History
from graphval.network.patterns import OPPOSITE, Aggregate, Pattern, Step
from graphval.network.routes import Route, Rules, sharing_a_value
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.store.read.hops import HopReader
from graphval.store.read.nodes import locate
from graphval.store.read.relationships import read_path
from graphval.store.read.schema import Schema, Way
from graphval.store.read.transactions import read_rows, read_statistics
from graphval.workflows.own_properties import own_properties
from graphval.workflows.signals import GIVES_AWAY, Separation, likeness, sides

_MOST_TRIED = 12  # of links, and of aggregates
_FIGURES = ("pairs", "both_labelled", "homophily", "by_chance", "beyond_chance")
_MOST_LINKS = 20_000_000
_MOST_NEIGHBOURS = 100  # on average. More than that is a category, such as a town, rather than a link


@dataclass
class Proposal:
    """`task` takes what the structure offers. How well that fits the classes is shown, but chooses nothing: links that
    were picked for their fit to the labelled nodes would flatter a guarantee that is measured on those nodes."""

    task: Task
    links: list[dict[str, Any]] = field(default_factory=list)
    aggregates: list[dict[str, Any]] = field(default_factory=list)
    features: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def take(self, option: str, text: str) -> None:
        more: Any = {option: (*getattr(self.task, option), text)}
        self.task = replace(self.task, **more)


def propose(connection: Connection, task: Task, network: Network, separation: Separation) -> Proposal:
    schema, proposal = Schema(connection, task.class_label), Proposal(task)
    barred = task._class_link and task._class_link.type
    ways = [way for way in schema.ways(task.node_label, task.node_label) if way.step.type != barred]
    own = own_properties(connection, task, network, separation)
    proposal.features, proposal.warnings = own.features, own.warnings
    proposal.task = replace(task, time=task.time or own.time)
    for row in (row for row in own.features if row["proposed"]):
        proposal.take("feature", row["feature"])
    paths = [(option, text, path) for option, text, path in _paths(schema, task, ways) if _is_new(task, text, path)]
    aggregates = [each for each in dict.fromkeys(_aggregates(task, ways)) if each not in task._aggregates]
    for what, found in (("paths and shared nodes", paths), ("aggregates", aggregates)):
        if len(found) > _MOST_TRIED:
            proposal.warnings.append(f"The schema offers {len(found)} {what}. Only the first {_MOST_TRIED} were tried.")
    if paths or aggregates or own.shared:
        trial = _Trial(connection, task, network, forward=own.time is not None or network._comes_later)
        for name, column in own.shared.items():
            trial.route(proposal, "same", name, sharing_a_value(column))
        for option, text, path in paths[:_MOST_TRIED]:
            trial.links(proposal, option, text, path)
        for aggregate in aggregates[:_MOST_TRIED]:
            trial.aggregate(proposal, aggregate, separation)
    return proposal


def _paths(schema: Schema, task: Task, ways: list[Way]) -> Iterator[tuple[str, str, Pattern]]:
    """The option, its value, and the path that it stands for. The shortest come first."""
    label = task.node_label
    steps = [way.step for way in ways if way.step.label != label]

    def meeting(left: tuple[Step, ...], right: tuple[Step, ...]) -> Pattern:
        back = Pattern(right).backwards.steps
        return Pattern((*left, *back))

    for first, second in combinations(sorted(steps, key=lambda step: step.direction != "out"), 2):
        if first.label == second.label:
            yield "path", (path := meeting((first,), (second,))).written(label), path
    for step in steps:
        if step._replace(direction=OPPOSITE[step.direction]) not in steps:
            yield "via", f"{step.type}:{step.label}", meeting((step,), (step,))
    onward = {far: schema.ways(far, label) for far in {step.label for step in steps} if far}
    for step in steps:
        for way in onward[str(step.label)]:
            if way.step.label not in (label, step.label):
                yield "path", (path := meeting((step, way.step), (step, way.step))).written(label), path


def _is_new(task: Task, text: str, path: Pattern) -> bool:
    shared = len(path.steps) == 2 and path == path.backwards and path.steps[0].type in task.via
    return not (shared or text in task.via or {path, path.backwards} & set(task._paths))


def _aggregates(task: Task, ways: list[Way]) -> Iterator[Aggregate]:
    for way in ways:
        kind, _, far = way.step
        found = [Aggregate(kind, None, name) for name in sorted(way.link_properties)]
        found += [Aggregate(kind, far, name) for name in sorted(way.far_properties) if far != task.node_label]
        barred = (task.target, task.key, task.label_time)
        yield from (each for each in found if each.property not in barred and not names_a_class(each.property))


class _Trial:
    """Reads candidates as the task would, and adds what it finds to a proposal."""

    def __init__(self, connection: Connection, task: Task, network: Network, forward: bool) -> None:
        self._network, self._forward = network, forward
        self._connection, self._task, self._codes = connection, replace(task, weight=None), sides(network)
        self._ids = locate(connection, task.node_label, task.key, network.keys)

    def links(self, proposal: Proposal, option: str, text: str, path: Pattern) -> None:
        self.route(proposal, option, text, read_path(HopReader(self._connection, self._task), self._ids, path))

    def route(self, proposal: Proposal, option: str, text: str, route: Route) -> None:
        try:
            links, hubs = self._history(routes={(name := f"{option} {text}"): route}).links(_refuse_too_many)
        except InputError as error:
            proposal.warnings.append(f"--{name} was not tried. {error}")
            return
        proposal.warnings += [] if self._forward else hubs
        # Forward in time, a node looks only at the latest members of a group, so none is too large.
        by_groups = self._forward and any(each.members.nnz for each in links.groups.values())
        if links.count or by_groups:
            taken = by_groups or bool(links.degrees.mean() <= _MOST_NEIGHBOURS)
            if giveaways(replace(self._network, links=links, attributes={})):
                taken = False
                proposal.warnings.append(
                    f"--{name} gives the class away, and is not proposed. If it is the class, use --class-link."
                )
            linked = np.diff(links.groups[name].members.indptr) if by_groups else links.degrees
            row = {"option": f"--{option}", "value": text, "nodes_linked": float((linked > 0).mean())}
            row |= likeness(links, name, self._codes) if links.count else dict.fromkeys(_FIGURES)
            proposal.links.append(row | {"proposed": taken})
            if taken:
                proposal.take(option, text)

    def aggregate(self, proposal: Proposal, aggregate: Aggregate, separation: Separation) -> None:
        task = replace(self._task, aggregate=[str(aggregate)])
        try:
            if task.as_of is None:
                features = as_features(read_statistics(self._connection, task, self._ids))
            else:
                features = self._history(rows=read_rows(self._connection, task, self._ids)).features({})
        except InputError as error:
            proposal.warnings.append(str(error))
            return
        if features:
            scores = {name: separation(feature) for name, feature in features.items()}
            best = max(scores, key=lambda name: scores[name] or 0)
            taken = (scores[best] or 0) < GIVES_AWAY
            row = {"aggregate": str(aggregate), "best_feature": best, "separation": scores[best], "proposed": taken}
            proposal.aggregates.append(row)
            if taken:
                proposal.take("aggregate", str(aggregate))
            else:
                proposal.warnings.append(f"--aggregate {aggregate} gives the class away, and is not proposed.")

    def _history(self, **parts: Any) -> History:
        history = History(size=len(self._ids), rules=Rules.of(self._task), **{"routes": {}, "rows": {}} | parts)
        return history if self._task.as_of is None else history.as_of(self._task.as_of)


def _refuse_too_many(links: int) -> None:
    if links > _MOST_LINKS:
        raise InputError(f"It would make {links:,} links. A lower --max-hub makes fewer.")
