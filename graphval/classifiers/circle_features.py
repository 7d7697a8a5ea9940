"""What a learner sees of a node's circles: how recent their members and classes are, and how the node compares.

Forward in time, a node sees only what came before it. Otherwise all nodes count as being of one moment.
"""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.classifiers.circles import Circles, Recalled
from graphval.classifiers.encoding import Encoding, Table
from graphval.classifiers.surroundings import Digest
from graphval.network.classes import UNKNOWN
from graphval.network.snapshot import View
from graphval.network.timeline import seconds_of

_SCALES = np.array([1.5, 8, 40])  # times the usual gap between the members of a circle
_MOST_TYPES, _MOST_NUMBERS, _MOST_CLASSES_COMPARED = 8, 8, 3
_MIDDLE = np.arcsinh(4.0)  # where a number's median lies, in its units
_NEVER = 10.0  # in place of the logarithm of an age, where there is nothing to have one


@dataclass(frozen=True, eq=False)
class CircleLayout:
    """The columns that a model was fitted on, which it must find again in any other network."""

    forward: bool
    scales: dict[str, Floats]  # in seconds, for each type of link
    units: dict[str, float]  # for each number that is compared: the size below which ratios give way to differences
    label_delay: float | None  # the usual time until a class is known, if the network says when each was
    encoding: Encoding
    digest: Digest | None
    shares: Floats  # of the classes
    start: float  # of the data

    @staticmethod
    def fit(view: View, shares: Floats, for_trees: bool) -> "CircleLayout":
        links, encoding, delay, start = view.links, Encoding.fit(view), None, -np.inf
        sizes = {name: each.members.nnz for name, each in links.groups.items()}
        sizes |= {name: matrix.nnz for name, matrix in links.pairs.items()}
        scales = dict.fromkeys(sorted(sorted(sizes, key=lambda name: -sizes[name])[:_MOST_TYPES]), np.array([np.inf]))
        if view._timeline is not None and view._forward:
            time = view._timeline.seconds
            start = float(np.nanmin(time))
            scales = {name: _SCALES * (Circles.of(links, name).in_order(time).usual_gap() or 1.0) for name in scales}
            if view._timeline.label_time is not None:
                delays = seconds_of(view._timeline.label_time) - time
                delay = None if np.isnan(delays).all() else max(float(np.nanmedian(delays)), 0.0)
        numbers = [name for name, each in view.attributes.items() if each.kind == "number"][:_MOST_NUMBERS]
        units = {name: _unit(view.attributes[name].values) for name in numbers}
        digest = Digest.fit(encoding.encode(view)[0]) if for_trees else None
        return CircleLayout(view._forward, scales, units, delay, encoding, digest, shares, start)


class CircleFeatures:
    """The features of one view's nodes, built a few rows at a time."""

    def __init__(self, layout: CircleLayout, view: View) -> None:
        self._layout, self._view = layout, view
        self._own, self._described = layout.encoding.encode(view)
        timeline = view._timeline if layout.forward else None
        arrives = np.zeros(len(view)) if timeline is None else timeline.seconds
        # A node with no time is seen by nobody, and sees everything.
        self._time = np.where(np.isnan(arrives), np.nanmax(arrives, initial=0) + 1, arrives)
        self._class_arrives = arrives
        if timeline is not None and timeline.label_time is not None and layout.label_delay is not None:
            known = seconds_of(timeline.label_time)
            self._class_arrives = np.where(np.isnan(known), arrives + layout.label_delay, np.maximum(known, arrives))
        numbers = np.array([self._number(name) / unit for name, unit in layout.units.items()]).reshape(-1, len(view)).T
        self._logs = np.arcsinh(numbers).astype(np.float32)
        squares = np.square(np.clip(numbers, -1e15, 1e15))
        self._numbers = np.ascontiguousarray(
            np.hstack([np.ones((len(view), 1)), self._logs, squares], dtype=np.float32)
        )
        self._circles = {name: Circles.of(view.links, name) for name in layout.scales}
        self._members = {name: circles.in_order(arrives) for name, circles in self._circles.items()}

    def show(self, codes: Ints) -> None:
        """From now on, these are the classes that the nodes find."""
        arrives = np.where(codes == UNKNOWN, np.nan, self._class_arrives)
        self._labelled = {name: circles.in_order(arrives) for name, circles in self._circles.items()}
        count = len(self._layout.shares)
        ones = np.where(codes[:, None] == np.arange(count), np.float32(1), np.float32("nan"))
        by_class = [ones[:, [code]] * self._logs for code in range(count) if count <= _MOST_CLASSES_COMPARED]
        self._classes = np.ascontiguousarray(np.hstack([ones, *by_class]))

    def table(self, nodes: Ints, gaps: Floats | float = 0.0) -> tuple[Table, Mask]:
        """The rows of `nodes`, and which of them have anything to go by. Each sees no class younger than its gap."""
        layout, own, time = self._layout, self._own.of(nodes), self._time[nodes]
        if layout.digest is not None:
            own = Table.beside(len(nodes), [layout.digest.of(own)[0]])
        # Times are whole seconds. A node sees the others of its own second, but not their classes.
        classes_until = np.minimum(time - gaps + 0.5, time) if layout.forward else time + 0.5
        logs, oldest = self._logs[nodes, None], np.maximum(time - layout.start, 0)
        dense, reached = [own.dense], self._described[nodes]
        for name, scales in layout.scales.items():
            members = self._members[name].recall(nodes, time + 0.5, self._time, self._numbers, scales)
            classes = self._labelled[name].recall(nodes, classes_until, self._time, self._classes, scales)
            dense += [*self._of_members(logs, members, scales), *self._of_classes(logs, classes, scales, oldest)]
            reached |= np.isfinite(classes.youngest).any(axis=1)
        return Table.beside(len(nodes), dense, [own.tokens] if own.tokens.shape[1] else ()), reached

    def _of_members(self, own: Floats, found: Recalled, scales: Floats) -> list[Floats]:
        """How busy the circles have been, and the node's numbers against theirs.

        The mean of the logarithms is what is usual, and the root of the mean square shows a recent spike.
        """
        usual, squares = np.split(_means(found)[:, :, 1:], 2, axis=2)
        spikes, lasting = np.arcsinh(np.sqrt(squares)), usual[:, -1:]
        compared = [own - usual, own - spikes[:, -1:], spikes - lasting, lasting - _MIDDLE]
        return [np.log1p(found.weights[:, :, 0]), _log_ages(found.youngest[:, :1], scales), _columns(compared)]

    def _of_classes(self, own: Floats, found: Recalled, scales: Floats, oldest: Floats) -> list[Floats]:
        """Shares, and counts as of the latest known class: neither depends on how long ago that was. Then the ages,
        which are at most those of the `oldest` data, and the node's numbers against each class's.
        """
        count = len(self._layout.shares)
        weights, ages = found.weights[:, :, :count], found.youngest[:, :count]
        totals, youngest = weights.sum(axis=2, keepdims=True), ages.min(axis=1, keepdims=True)
        shares = np.where(totals > 0, weights / np.where(totals > 0, totals, 1), self._layout.shares)
        faded = np.exp(-np.minimum(np.where(np.isfinite(youngest), youngest, 0) / scales, 600))
        ages = np.hstack([youngest, np.minimum(ages, oldest[:, None])])
        columns = [3 * shares.reshape(len(shares), -1), np.log1p(totals[:, :, 0] / faded), _log_ages(ages, scales)]
        if count <= _MOST_CLASSES_COMPARED:
            theirs = _means(found)[:, -1, count:].reshape(len(own), count, own.shape[2])
            columns.append(_columns([own - theirs, theirs - _MIDDLE]))
        return columns

    def _number(self, name: str) -> Floats:
        attribute = self._view.attributes.get(name)
        return attribute.values if attribute and attribute.kind == "number" else np.full(len(self._view), np.nan)


def _means(found: Recalled) -> Floats:
    return np.asarray(found.sums / np.where(found.weights > 0, found.weights, np.nan))


def _columns(parts: list[Floats]) -> Floats:
    """Side by side, with 0 for what there is nothing to compare with."""
    return np.asarray(np.nan_to_num(np.hstack(parts)).reshape(len(parts[0]), -1))


def _log_ages(ages: Floats, scales: Floats) -> Floats:
    known = np.isfinite(ages)
    return np.where(known, np.minimum(np.log1p(np.where(known, ages, 0) / scales[0]), _NEVER), _NEVER) / 2


def _unit(values: Floats) -> float:
    sizes = np.abs(values[:: 1 + len(values) // 50_000])
    return float(np.median(sizes[sizes > 0])) / 4 if (sizes > 0).any() else 1.0
