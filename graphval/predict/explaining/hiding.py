"""Views with some features or links hidden. Every node stays, in its place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from graphval.base.arrays import Ints, Mask
from graphval.network.attributes import Attribute
from graphval.network.links import dropping
from graphval.network.snapshot import View

_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Hidden:
    """What one trial hides. Nodes are positions in the whole view."""

    features: tuple[str, ...] = ()  # of the nodes being explained
    tokens: tuple[tuple[str, int], ...] = ()  # a feature of those nodes, and one of its columns
    nodes: tuple[int, ...] = ()  # these lose all their links
    links_to: Mask | None = None  # these lose their links with the nodes being explained

    @staticmethod
    def all_of(parts: Iterable["Hidden"]) -> "Hidden":
        columns = zip(*((part.features, part.tokens, part.nodes) for part in parts), strict=True)
        return Hidden(*(tuple(chain(*column)) for column in columns))  # type: ignore[arg-type]


def usual(attribute: Attribute) -> object:
    """What stands in for a hidden value: the median of numbers and vectors, and otherwise a gap."""
    if attribute.kind in ("category", "tokens"):
        return -1
    values = attribute.values
    present = np.flatnonzero(~np.isnan(values.reshape(len(values), -1)).any(axis=1))
    if not len(present):
        return np.nan
    return np.quantile(values[present[:: 1 + len(present) // _SAMPLE]], 0.5, axis=0, method="lower")


def differing(attribute: Attribute, nodes: Ints, stand_in: object) -> Mask:
    """Which of `nodes` have something to hide."""
    if attribute.kind == "tokens":
        return np.asarray(np.diff(attribute.values.indptr)[nodes] > 0)
    same = np.isclose(attribute.values[nodes], np.asarray(stand_in), rtol=0, atol=0, equal_nan=True)
    return np.asarray(~same.reshape(len(nodes), -1).all(axis=1))


def without_values(attribute: Attribute, nodes: Mask, stand_in: object) -> Attribute:
    if attribute.kind == "tokens":
        return without_tokens(attribute, nodes, np.ones(len(attribute.names), dtype=bool))
    values = attribute.values.copy()
    values[nodes] = stand_in
    return replace(attribute, values=values)


def without_features(view: View, nodes: Mask, names: Iterable[str]) -> View:
    """With the usual value in place of each of these features of `nodes`."""
    hidden = {name: without_values(view.attributes[name], nodes, usual(view.attributes[name])) for name in names}
    return replace(view, attributes={**view.attributes, **hidden})


def without_tokens(attribute: Attribute, nodes: Mask, tokens: Mask) -> Attribute:
    return replace(attribute, values=dropping(attribute.values, (nodes, tokens)))


def without_links(view: View, one: Mask, other: Mask) -> View:
    """Without the links between any of `one` and any of `other`, in both directions."""
    return replace(view, links=view.links.without(one, other))
