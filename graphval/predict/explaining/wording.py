"""What a feature's value and a linked node are called in a reason."""

from collections.abc import Sequence

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.attributes import Attribute
from graphval.network.classes import as_text
from graphval.network.snapshot import Network, View

_NAMED = 3


def feature(name: str, attribute: Attribute, node: int) -> str:
    if attribute.kind == "category":
        return f"{name} = {attribute.names[attribute.values[node]]}"
    if attribute.kind != "number":
        return name
    if np.isnan(value := attribute.values[node]):
        return f"{name} is missing"
    return f"{name} = {value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{name} = {value:.4g}"


def standing(network: Network, view: View, nodes: Ints) -> str:
    """What the model knew of the nodes' classes. It saw either all of them or none."""
    if view.codes[nodes[0]] >= 0:
        return "known as " + " or ".join(as_text(view.classes[code]) for code in np.unique(view.codes[nodes]))
    held_out = network.codes[nodes] >= 0
    return "held out" if held_out.all() else "unlabelled or held out" if held_out.any() else "unlabelled"


def linked(network: Network, nodes: Ints, what: str, links: Sequence[str] = ()) -> str:
    """Such as `2 linked nodes, known as fraud (u1, u7; via USES)`."""
    named = ", ".join([*map(str, network.keys[nodes[:_NAMED]]), *["..."] * (len(nodes) > _NAMED)])
    details = "; ".join(filter(None, [named, ", ".join(links)]))
    return f"{len(nodes):,} linked node{'s' * (len(nodes) > 1)}, {what} ({details})"
