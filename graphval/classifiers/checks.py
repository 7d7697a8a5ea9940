"""The contract that every classifier must keep for a bound on it to mean anything, as checks that users can run."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from graphval.base.arrays import Ints
from graphval.base.randomness import stream
from graphval.classifiers.decision import Decided
from graphval.classifiers.protocol import Classifier, Model, Prediction, name_of, predict
from graphval.classifiers.registry import ClassifierOptions, resolve
from graphval.network.classes import Class
from graphval.network.snapshot import Network, View

_SEED = 7
_CLASSES = ("a", "b", "c")


def check_classifier(classifier: Any, *, positive: Class | None = None, **options: Unpack[ClassifierOptions]) -> None:
    """Run `classifier` on small made-up networks. Raises AssertionError, naming each part of the contract it breaks.

    The networks have the classes a, b and c, and the features `number`, `category`, `vector` and `tokens`, with gaps.
    """
    chosen = resolve(classifier, positive, **options)
    broken: list[tuple[str, Exception]] = []
    for promise, check in _checks():
        try:
            check(chosen)
        except Exception as error:  # whatever a user's code raises is a finding
            broken.append((promise, error))
    if broken:
        lines = [f"- {promise}: {type(error).__name__}: {error}" for promise, error in broken]
        raise AssertionError("\n".join([f"`{name_of(chosen)}` breaks the contract:", *lines])) from broken[0][1]


def _checks() -> Iterator[tuple[str, Callable[[Classifier], object]]]:
    yield "fitting twice with one seed gives the same predictions", _fits_alike
    yield "inferring twice gives the same predictions", _infers_alike
    yield "hidden classes cannot change a prediction", _forgets_hidden_classes
    yield "reordering rows changes nothing", _ignores_row_order
    yield "renaming classes in the same order changes nothing else", _ignores_class_names
    yield "a model can be pickled", _survives_pickling
    network = _network(*_frames())
    view = network.view()
    shown = np.flatnonzero(view.labelled)
    first, last = shown[view.codes[shown] == 0], shown[view.codes[shown] == 2]
    without_last = network.view(network.codes != 2)
    other = _network(*_frames(size=70, variant=1)).view()
    awkward: dict[str, tuple[View, Ints | None, View | None]] = {
        "no links": (_network(_frames()[0], None).view(), None, None),
        "no features": (replace(view, attributes={}), None, None),
        "a class with one example": (view.hiding(last[1:]), None, None),
        "a declared class with no example": (view.hiding(last), None, None),
        "examples of one class only": (view, first, None),
        "fewer examples than shown classes": (view, shown[::2], None),
        "inferring with no class shown": (view, None, network.view(np.zeros(len(view), dtype=bool))),
        "inferring with more classes than were fitted": (without_last, None, view),
        "inferring on another network": (view, None, other),
    }
    for case, (fitted_on, train, inferred_on) in awkward.items():
        yield f"it copes with {case}", partial(_run, view=fitted_on, train=train, target=inferred_on)


def _fits_alike(classifier: Classifier) -> None:
    view = _network(*_frames()).view()
    _require_same(_run(classifier, view), _run(classifier, view))


def _infers_alike(classifier: Classifier) -> None:
    view = _network(*_frames()).view()
    model = _fit(classifier, view)
    _require_same(_predict(model, view), _predict(model, view))


def _forgets_hidden_classes(classifier: Classifier) -> None:
    """A view holds no hidden class, so one can only come from an earlier call that showed it."""
    network = _network(*_frames())
    kept = network.known & (np.arange(len(network)) % 2 == 0)
    scrambled = network._with_codes(np.where(network.known & ~kept, (network.codes + 1) % 3, network.codes))
    view = network.view(kept)
    model = _fit(classifier, view)
    expected = _predict(model, view)
    for source in (network, scrambled):
        _predict(model, source.view())
        _require_same(expected, _predict(model, view))
        _run(classifier, source.view())
        _require_same(expected, _run(classifier, source.view(kept)))


def _ignores_row_order(classifier: Classifier) -> None:
    nodes, edges = _frames()
    _require_same(
        _run(classifier, _network(nodes, edges).view()), _run(classifier, _network(nodes[::-1], edges[::-1]).view())
    )


def _ignores_class_names(classifier: Classifier) -> None:
    nodes, edges = _frames()
    if isinstance(classifier, Decided):  # its options name classes
        classifier = classifier.classifier
    expected = _run(classifier, _network(nodes, edges).view())
    for names in (("k", "mm", "z z"), (-5, 2, 40)):
        renamed = nodes.assign(label=nodes["label"].map(dict(zip(_CLASSES, names, strict=True))))
        _require_same(expected, _run(classifier, _network(renamed, edges).view()))


def _survives_pickling(classifier: Classifier) -> None:
    view = _network(*_frames()).view()
    model = _fit(classifier, view)
    _require_same(_predict(pickle.loads(pickle.dumps(model)), view), _predict(model, view))


def _fit(classifier: Classifier, view: View, train: Ints | None = None) -> Model:
    return classifier.fit(view, np.flatnonzero(view.labelled) if train is None else train, _SEED)


def _run(classifier: Classifier, view: View, train: Ints | None = None, target: View | None = None) -> Prediction:
    return _predict(_fit(classifier, view, train), view if target is None else target)


def _predict(model: Model, view: View) -> Prediction:
    prediction = predict(model, view, view.classes if len(view.classes) == 3 else _CLASSES, _SEED)
    rows = prediction.probabilities
    if rows.min() < -1e-6 or not np.allclose(rows.sum(axis=1), 1, atol=1e-3):
        raise AssertionError("each node's probabilities must be at least 0 and add up to 1")
    return prediction


def _require_same(first: Prediction, second: Prediction) -> None:
    differ = (first.codes != second.codes) | (first.reached != second.reached)
    differ |= (np.abs(first.probabilities - second.probabilities) > 1e-6).any(axis=1)
    if differ.any():
        raise AssertionError(f"{differ.sum()} of {len(differ)} nodes differ")


def _frames(size: int = 120, variant: int = 0) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """Half the nodes are labelled. The last six are not: two pairs that are islands, and two with no link."""
    rng = stream(_SEED, "contract", variant)
    codes, mainland = np.arange(size) % 3, size - 6
    source = rng.integers(mainland, size=3 * size)
    target = (source + 3 * rng.integers(size, size=len(source)) + (rng.random(len(source)) < 0.2)) % (mainland // 3 * 3)
    edges = pd.DataFrame({"source": [*source, mainland, mainland + 2], "target": [*target, mainland + 1, mainland + 3]})
    edges["type"] = rng.choice(["KNOWS", "CITES" if variant else "PAYS"], len(edges))
    edges["weight"] = rng.uniform(0.5, 2, len(edges))
    noisy = codes + rng.normal(size=(4, size))
    columns: dict[str, Any] = {
        "label": [_CLASSES[code] for code in codes],
        "number": noisy[0],
        "category": [f"kind{value + variant:.0f}" for value in noisy[1]],
        "vector": [[value, -value, 1.0] for value in noisy[2]],
        "tokens": [[f"word{value:.0f}", f"word{rng.integers(80 + 20 * variant)}"] for value in noisy[3]],
    }
    nodes = pd.DataFrame({"id": np.arange(size)})
    for name, values in columns.items():
        present = (rng.random(size) < (0.5 if name == "label" else 0.9)) & (nodes["id"] < mainland)
        nodes[name] = pd.Series(values).where(present)
    return nodes, edges


def _network(nodes: "pd.DataFrame", edges: "pd.DataFrame | None") -> Network:
    features = ["number", "category", "vector", "tokens"]
    return Network.from_frames(nodes, edges, target="label", features=features, relationship="type", weight="weight")
