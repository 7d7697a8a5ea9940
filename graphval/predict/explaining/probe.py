"""Scoring some nodes with things hidden, on no more of the network than the model needs."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask
from graphval.base.randomness import stream
from graphval.classifiers.protocol import predict
from graphval.network.classes import Classes
from graphval.network.links import Links
from graphval.network.snapshot import View
from graphval.predict.explaining import hiding
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.hiding import Hidden

_FIRST_SIZE, _NODES_EACH, _GROWTH = 4_000, 100, 4
_TOLERANCE = 0.01
_LEAST_MOVE, _LEAST_IN_ODDS = 0.001, 1.05


class Probe:
    """The probability of the class `code` at `nodes`, inferred among about `size` of the nodes nearest to them."""

    def __init__(self, fitted: Fitted, classes: Classes, nodes: Ints, code: int, size: int) -> None:
        self._fitted, self._classes, self._nodes, self._code = fitted, classes, nodes, code
        whole = fitted.view
        self.whole = 2 * size >= len(whole)
        self._kept = np.ones(len(whole), dtype=bool) if self.whole else _nearest(whole.links, nodes, size)
        self.view = whole if self.whole else _among(whole, self._kept)
        self._places = np.searchsorted(np.flatnonzero(self._kept), nodes)
        self._tried: dict[Hidden, Floats] = {}

    @staticmethod
    def faithful(fitted: Fitted, classes: Classes, nodes: Ints, code: int, control: Hidden) -> "Probe":
        """The smallest that scores every node as the whole network does, both as it is and without `control`.

        The first alone would not do: a score near 1 can agree by chance.
        """
        whole, size = Probe(fitted, classes, nodes, code, len(fitted.view)), max(_FIRST_SIZE, _NODES_EACH * len(nodes))
        while not (probe := Probe(fitted, classes, nodes, code, size)).whole:
            if _close(probe.scores, whole.scores) and _close(probe.without(control), whole.without(control)):
                return probe
            size *= _GROWTH
        return whole

    @cached_property
    def scores(self) -> Floats:
        """With nothing hidden."""
        if self.whole:
            return np.asarray(self._fitted.prediction(self._classes).probabilities[self._nodes, self._code], np.float64)
        return self.without(Hidden())

    def without(self, hidden: Hidden) -> Floats:
        if hidden not in self._tried:
            self._tried[hidden] = self._infer(hidden)
        return self._tried[hidden]

    def _infer(self, hidden: Hidden) -> Floats:
        view, explained = self.view, _mask(len(self.view), self._places)
        attributes = dict(view.attributes)
        for name in hidden.features:
            stand_in = hiding.usual(self._fitted.view.attributes[name])
            attributes[name] = hiding.without_values(attributes[name], explained, stand_in)
        for name, token in hidden.tokens:
            tokens = _mask(len(attributes[name].names), [token])
            attributes[name] = hiding.without_tokens(attributes[name], explained, tokens)
        view = replace(view, attributes=attributes)
        if hidden.nodes:
            gone = _mask(len(self._kept), list(hidden.nodes))[self._kept]
            view = hiding.without_links(view, np.ones_like(gone), gone)
        if hidden.links_to is not None:
            view = hiding.without_links(view, explained, hidden.links_to[self._kept])
        prediction = predict(self._fitted.model, view, self._classes, self._fitted.seed)
        return np.asarray(prediction.probabilities[self._places, self._code], np.float64)


def fell(before: Floats | float, after: Floats | float) -> Mask:
    """Whether a score fell by enough to be worth a mention."""
    in_odds = before * (1 - after) >= _LEAST_IN_ODDS * after * (1 - before)
    return np.asarray((before - after >= _LEAST_MOVE) & in_odds)


def _close(one: Floats, other: Floats) -> bool:
    return bool(np.abs(one - other).max() <= _TOLERANCE)


def _mask(size: int, positions: Ints | list[int]) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[positions] = True
    return mask


def _nearest(links: Links, nodes: Ints, size: int) -> Mask:
    """`nodes`, all their neighbours, and then ring after ring, of the last only those that a walk most often reaches.

    Where the rings run out it goes on from random nodes, since a model may measure a node against the average one.
    """
    kept, rng = _mask(links.size, nodes), stream(0, "surroundings")
    ring, mass, room = nodes, np.ones(len(nodes)), links.size
    while room > 0:
        rows = links.around(ring)
        reached = (mass / np.maximum(rows.sum(axis=1), np.finfo(float).tiny)) @ rows
        ring = np.unique(rows.indices[~kept[rows.indices]])
        if not len(ring):
            ring = rng.choice(np.flatnonzero(~kept), 1 + (size - int(kept.sum())) // 4, replace=False)
            reached[ring] = 1
        ring = ring[np.argsort(-reached[ring], kind="stable")[:room]]
        kept[ring], mass = True, reached[ring]
        room = size - int(kept.sum())
    return kept


def _among(view: View, kept: Mask) -> View:
    return replace(
        view,
        keys=view.keys[kept],
        links=view.links.among(kept),
        attributes={name: attribute.of(kept) for name, attribute in view.attributes.items()},
        codes=view.codes[kept],
        _key_hashes=view._key_hashes[kept],
        _timeline=view._timeline and view._timeline.of(kept),
        _cut=None if view._cut is None else view._cut[kept],
    )
