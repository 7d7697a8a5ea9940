"""Why a model prefers another class to a node's label: what that class's probability falls without."""

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.classifiers.protocol import predict
from graphval.network.classes import UNKNOWN, as_text, recode
from graphval.network.snapshot import Network, View
from graphval.predict.explaining import hiding, wording
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.neighbours import neighbours_of
from graphval.predict.explaining.probe import fell

_LISTED = 3
_MOST_FEATURES = 8  # with more, they are hidden together, since each trial is a whole inference


def reasons_for_doubt(network: Network, fitted: Fitted, nodes: Ints) -> list[str]:
    """A text for each of `nodes`, whose labels the model did not see. Each trial hides one thing at all of them."""
    if not len(nodes):
        return []
    view, prediction = fitted.view, fitted.prediction(network.classes)
    likelier, before = prediction.codes[nodes], prediction.confidence[nodes].astype(np.float64)
    doubted = np.isin(np.arange(len(view)), nodes)
    shown = recode(view.codes, view.classes, network.classes)

    def fall_in(changed: View) -> Floats:
        after = predict(fitted.model, changed, network.classes, fitted.seed).probabilities[nodes, likelier]
        return np.asarray((before - after) * fell(before, after.astype(np.float64)))

    trials: list[tuple[Floats, list[str]]] = []
    names = list(view.attributes)
    for hidden in [[name] for name in names] if len(names) <= _MOST_FEATURES else [names]:
        texts = [_feature_text(view, hidden, node) for node in nodes]
        trials.append((fall_in(hiding.without_features(view, doubted, hidden)), texts))
    if view.links.count:
        texts = [_links_text(network, shown, node, code) for node, code in zip(nodes, likelier, strict=True)]
        trials.append((fall_in(hiding.without_links(view, doubted, np.ones_like(doubted))), texts))

    def listed(at: int) -> str:
        strongest = sorted(trials, key=lambda trial: -trial[0][at])[:_LISTED]
        found = [f"{texts[at]} +{falls[at]:.3f}" for falls, texts in strongest if falls[at] and texts[at]]
        if network.classes[network.codes[nodes[at]]] not in view.classes:
            found.insert(0, "the model saw no other node with this label")
        return "; ".join(found) or "no one thing: its links and each feature are enough without the rest"

    return [listed(at) for at in range(len(nodes))]


def _feature_text(view: View, names: list[str], node: int) -> str:
    """Empty if the node has no value to hide."""
    if len(names) > 1:
        return "its features together"
    attribute = view.attributes[names[0]]
    if attribute.kind == "category" and attribute.values[node] < 0:
        return ""
    return wording.feature(names[0], attribute, node)


def _links_text(network: Network, shown: Ints, node: int, likelier: int) -> str:
    """Such as `4 linked nodes, of which 3 known as fraud (u1, u7, u9) and 0 as legit`. Empty if it has none."""
    linked = neighbours_of(network.links, node)
    if not len(linked):
        return ""
    text = f"{len(linked):,} linked node{'s' * (len(linked) > 1)}"
    if (shown[linked] == UNKNOWN).all():
        return f"{text}, of no class that the model saw"
    label, alike = network.codes[node], linked[shown[linked] == likelier]
    named = ", ".join([*map(str, network.keys[alike[:_LISTED]]), *["..."] * (len(alike) > _LISTED)])
    return (
        f"{text}, of which {len(alike):,} known as {as_text(network.classes[likelier])}{f' ({named})' * bool(named)} "
        f"and {np.count_nonzero(shown[linked] == label):,} as {as_text(network.classes[label])}"
    )
