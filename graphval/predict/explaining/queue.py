"""The queue's reasons and cases. Each trial hides one thing at every flagged node, so there are only a few."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.progress import log, stage
from graphval.network.classes import UNKNOWN, recode
from graphval.network.snapshot import Network
from graphval.predict.explaining import hiding, wording
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.hiding import Hidden
from graphval.predict.explaining.neighbours import row_of
from graphval.predict.explaining.probe import Probe, fell

_LISTED = 3
_MOST_FEATURES = 5
_SCREENED, _SCREENED_AMONG = 100, 2_000  # flagged nodes, and nodes around them


@dataclass(frozen=True)
class _Trial:
    hidden: Hidden
    has: Mask  # the flagged nodes that lose something of their own
    text: Callable[[int], str]  # for the flagged node at this place


def reasons(network: Network, fitted: Fitted, flags: Mask, positive: int) -> Array:
    """For each flagged node, what its score fell without. The others have empty text."""
    texts = np.full(len(network), "", dtype=object)
    texts[flags & fitted.view.labelled] = "a reviewer's answer"
    if len(nodes := np.flatnonzero(flags & ~fitted.view.labelled)):
        try:
            with stage("Finding the reasons"):
                texts[nodes] = _measured(network, fitted, nodes, positive)
        except Exception as error:  # a user's own model may fail on a changed view, and its predictions still stand
            log.warning("Warning: `reasons` is left empty, as the model failed with things hidden: %r", error)
    return texts


def cases(network: Network, flags: Mask, positive: int, probabilities: Floats) -> "pd.arrays.IntegerArray":
    """Flagged nodes share a number if they are linked, or are both linked to one known positive. 1 is the likeliest."""
    from scipy.sparse.csgraph import connected_components

    nodes, joining = np.flatnonzero(flags), flags | (network.codes == positive)
    rows = network.links.around(nodes).tocoo()
    kept = joining[rows.col]
    graph = sparse.coo_array((np.ones(kept.sum()), (nodes[rows.row[kept]], rows.col[kept])), (len(network),) * 2)
    nodes = nodes[np.argsort(-probabilities[nodes], kind="stable")]
    numbers = np.zeros(len(network), dtype=np.int64)
    numbers[nodes] = 1 + pd.factorize(connected_components(graph, directed=False)[1][nodes])[0]
    return pd.arrays.IntegerArray(numbers, ~flags)


def _measured(network: Network, fitted: Fitted, nodes: Ints, positive: int) -> list[str]:
    features = _features(fitted, nodes)
    singly = [*_likeliest(features, network, fitted, nodes, positive), *_links(network, fitted, nodes, positive)]
    control = next((trial.hidden for trial in singly if trial.has.any()), Hidden())
    probe = Probe.faithful(fitted, network.classes, nodes, positive, control)
    texts = _listed(probe, singly)
    if not all(texts):  # each of several things may be enough without the others
        linked = network.links.degrees[nodes] > 0
        described = np.any([np.zeros_like(linked), *(trial.has for trial in features)], axis=0)
        wholly = [
            _Trial(Hidden(features=tuple(fitted.view.attributes)), described, lambda _: "its features together"),
            _Trial(Hidden(links_to=np.ones(len(network), dtype=bool)), linked, lambda _: "its links together"),
        ]
        texts = [one or other for one, other in zip(texts, _listed(probe, wholly), strict=True)]
    reached = fitted.prediction(network.classes).reached[nodes]
    return [
        text or ("none: no hiding lowered its score" if seen else "none: no evidence reached it")
        for text, seen in zip(texts, reached, strict=True)
    ]


def _listed(probe: Probe, trials: list[_Trial]) -> list[str]:
    trials, before = [trial for trial in trials if trial.has.any()], probe.scores
    falls = np.zeros((len(before), len(trials)))
    for column, trial in enumerate(trials):
        after = probe.without(trial.hidden)
        falls[:, column] = (before - after) * (trial.has & fell(before, after))
    return [
        "; ".join(f"{trials[column].text(at)} +{falls[at, column]:.3f}" for column in best if falls[at, column])
        for at, best in enumerate(np.argsort(-falls, axis=1, kind="stable")[:, :_LISTED].tolist())
    ]


def _features(fitted: Fitted, nodes: Ints) -> list[_Trial]:
    def text(name: str, at: int) -> str:
        return wording.feature(name, fitted.view.attributes[name], nodes[at])

    return [
        _Trial(Hidden(features=(name,)), hiding.differing(each, nodes, hiding.usual(each)), partial(text, name))
        for name, each in fitted.view.attributes.items()
    ]


def _likeliest(trials: list[_Trial], network: Network, fitted: Fitted, nodes: Ints, positive: int) -> list[_Trial]:
    """Of many features, those that matter most to a sample of the flagged nodes."""
    if len(trials) <= _MOST_FEATURES:
        return trials
    probe = Probe(fitted, network.classes, nodes[:: 1 + len(nodes) // _SCREENED], positive, _SCREENED_AMONG)
    return sorted(trials, key=lambda trial: -(probe.scores - probe.without(trial.hidden)).clip(0).sum())[
        :_MOST_FEATURES
    ]


def _links(network: Network, fitted: Fitted, nodes: Ints, positive: int) -> list[_Trial]:
    view, rows = fitted.view, network.links.around(nodes)
    codes = recode(view.codes, view.classes, network.classes)
    by_type = network.links.around_by_type(nodes)

    def trial(others: Mask) -> _Trial:
        kinds = {name: matrix @ others > 0 for name, matrix in by_type.items()}

        def text(at: int) -> str:
            linked = (linked := row_of(rows, at))[others[linked]]
            links = [name for name, has in kinds.items() if has[at] and (len(kinds) > 1 or network.task)]
            return wording.linked(network, linked, wording.standing(network, view, linked), links)

        return _Trial(Hidden(links_to=others), rows @ others > 0, text)

    return [trial(others) for others in (codes == positive, codes == UNKNOWN, (codes != positive) & (codes != UNKNOWN))]
