"""`classify`: predictions without a bound, and the parts of a result that `validate` shares."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from graphval.base.errors import InputError, require_count, some, suggest
from graphval.base.ids import now
from graphval.base.memory import require_memory
from graphval.bounds.per_class import Flagging
from graphval.classifiers.protocol import Classifier, Model, Prediction, fit_on_all, name_of
from graphval.classifiers.registry import ClassifierOptions, resolve
from graphval.network.classes import Class, as_text, find_class, merged, plain, recode
from graphval.network.snapshot import Network
from graphval.predict.results import Classification

_BYTES_PER_NODE_AND_CLASS = 32
_BYTES_PER_LINK = 40


def classify(
    network: Network,
    classifier: Any = "auto",
    *,
    seed: int = 0,
    positive: Class | None = None,
    top: int | None = None,
    train_on: Network | None = None,
    **options: Unpack[ClassifierOptions],
) -> Classification:
    """Predict the class of every working node.

    With `positive`, flag the nodes predicted as that class, or the `top` most likely to be it. With `train_on`,
    fit on that network; classes known in this one then only inform inference.
    """
    settings = recordable({"classifier": classifier, "seed": seed, "positive": positive, "top": top, **options})
    started_at = now()
    if train_on is not None:
        network = _with_classes_of(train_on, network)
        settings["train_on"] = train_on.fingerprint
    chosen, flagging = prepare(network, classifier, seed, positive, top, options, train_on)
    view = network.view()
    model, prediction = fit_on_all(chosen, view if train_on is None else train_on.view(), view, network.classes, seed)
    return Classification(**describe(network, chosen, model, prediction, flagging, settings), started_at=started_at)


def prepare(
    network: Network,
    classifier: Any,
    seed: int,
    positive: Class | None,
    top: int | None,
    options: ClassifierOptions,
    train_on: Network | None = None,
) -> tuple[Classifier, Flagging | None]:
    """Check everything that predicting needs, before any work."""
    for name in options.keys() - ClassifierOptions.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument `{name}`.{suggest(name, ClassifierOptions.__annotations__)}")
    require_count("--seed", seed, 0)
    require_something_to_predict(network, train_on)
    require_memory(
        len(network) * len(network.classes) * _BYTES_PER_NODE_AND_CLASS + network.links.count * _BYTES_PER_LINK,
        f"Predicting {len(network.classes):,} classes for {len(network):,} nodes",
        "Use a larger machine, or merge rare classes.",
    )
    if positive is None:
        if top is not None:
            raise InputError("--top flags the nodes most likely to be one class. Name that class with --positive.")
        return resolve(classifier, **options), None
    code = find_class(positive, network.classes, "--positive")
    flagging = Flagging(code, None if top is None else require_count("--top", top, 1))
    return resolve(classifier, network.classes[code], **options), flagging


def describe(
    network: Network,
    classifier: Classifier,
    model: Model | None,
    prediction: Prediction,
    flagging: Flagging | None,
    settings: dict[str, Any],
) -> dict[str, Any]:
    """The fields of a `Classification`."""
    working, count, seed = network.working, len(network.classes), settings["seed"]
    labelled = np.bincount(network.codes[network.known], minlength=count)
    predicted = np.bincount(prediction.codes[working], minlength=count)
    flags = flagging.flags(prediction, working, int(working.sum()), network.view(), seed) if flagging else None
    warnings = list(network.notes)
    if never := [as_text(value) for value, n in zip(network.classes, predicted, strict=True) if not n]:
        warnings.append(
            f"No working node is predicted as {some(never)}. For a rare class, try --class-weight balanced, or "
            "--positive with --threshold or --top."
        )
    if not network.links.count and not network.attributes:
        warnings.append("The network has no links and no features. Check --relationship, or add --via or --feature.")
    if not prediction.converged:
        warnings.append(
            "Inference reached its limit of iterations before settling. Any bound still holds. "
            "Raise the limit with --parameter max_iterations=N."
        )
    return {
        "classifier": name_of(classifier),
        "model": getattr(model, "description", None),
        "seed": seed,
        "fingerprint": network.fingerprint,
        "nodes": len(network),
        "links": network.links.count,
        "labelled": int(network.labelled.sum()),
        "working": int(working.sum()),
        "unreached": int((working & ~prediction.reached).sum()),
        "converged": prediction.converged,
        "classes": [
            {"class": value, "labelled": int(known), "predicted": int(guessed)}
            for value, known, guessed in zip(network.classes, labelled, predicted, strict=True)
        ],
        "positive": network.classes[flagging.code] if flagging else None,
        "flagged": None if flags is None else int(flags.sum()),
        "warnings": warnings,
        "settings": settings,
        "network": network,
        "_prediction": prediction,
        "_flags": flags,
    }


def recordable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given, as JSON. An object is recorded by its type alone, and cannot be replayed."""

    def simplified(value: Any) -> Any:
        return plain(value) if isinstance(value, np.generic) else {"python_object": type(value).__name__}

    given = {name: value for name, value in settings.items() if value is not None}
    recorded: dict[str, Any] = json.loads(json.dumps(given, default=simplified, skipkeys=True))
    return recorded


def require_something_to_predict(network: Network, train_on: Network | None = None) -> None:
    _require_examples(network if train_on is None else train_on)
    if not network.working.any():
        raise InputError(
            f"There is nothing to predict: none of the {network.design.scope.sum():,} nodes in scope lacks a class. "
            "If a value such as `unknown` stands for no class, name it with --unknown. To score a classifier on "
            "known classes, use `graphval evaluate`."
        )


def _require_examples(network: Network) -> None:
    if not network.known.any():
        raise InputError(
            f"None of the {len(network):,} nodes has a class, so there is nothing to learn from. Label a random "
            "sample of them, or check --target and --unknown."
        )
    if len(network.classes) < 2:
        raise InputError(
            f"Every labelled node has the one class `{as_text(network.classes[0])}`, so there is nothing to tell it "
            "from. Label nodes of the other classes too. If a random sample really found only this one, declare "
            "all the classes with --class."
        )


def _with_classes_of(train_on: Network, network: Network) -> Network:
    if len({type(value) for value in (*train_on.classes, *network.classes)}) > 1:
        raise InputError("The two networks' classes are of different types. Store them alike.")
    classes = merged(train_on.classes, network.classes)
    return replace(network, classes=classes, codes=recode(network.codes, network.classes, classes), declared=True)
