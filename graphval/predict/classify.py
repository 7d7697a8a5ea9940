"""`classify`: predictions without a bound, and the parts of a result that `validate` shares."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphval.base.arrays import Mask
from graphval.base.compiled import start_compiler
from graphval.base.errors import InputError, some
from graphval.base.ids import now
from graphval.base.memory import require_memory
from graphval.base.notices import Notice, as_notices
from graphval.base.options import with_options
from graphval.base.overlap import meanwhile
from graphval.bounds.losses import Flagging
from graphval.classifiers.decision import Decided
from graphval.classifiers.positives import PositivesOnly
from graphval.classifiers.protocol import Classifier, Prediction
from graphval.classifiers.registry import resolve
from graphval.network.classes import Classes, as_text, find_class, merged, recode
from graphval.network.snapshot import Network
from graphval.predict.positives import as_two_classes
from graphval.predict.results import Classification
from graphval.predict.settings import Classifying, Predicting
from graphval.predict.sources import Learning, Predicted, Source
from graphval.predict.supplied import other_tool, unpredicted
from graphval.predict.trained import Trained

_BYTES_PER_NODE_AND_CLASS = 32
_BYTES_PER_LINK = 40


def classify_with(network: Network, settings: Classifying) -> Classification:
    """Predict the class of every working node.

    With `positive`, flag the nodes predicted as that class, or the `top` most likely to be it. With `train_on`,
    fit on that network; classes known in this one then only inform inference.
    """
    return run_classification(network, settings, settings.train_on)


def run_classification(
    network: Network, settings: Predicting, train_on: Network | None = None, stored: Trained | None = None
) -> Classification:
    """The work of `classify`. A `stored` model stands in for the fit, if it suits."""
    started_at = now()
    network = as_two_classes(network, settings)
    if train_on is not None:
        train_on = as_two_classes(train_on, settings)
        network = with_classes(network, train_on.classes)
    source, flagging = prepare(network, settings, train_on, stored)
    with meanwhile(network.links.prepare):
        start_compiler()
        _ = network.fingerprint
    facts = describe(network, settings, source, flagging, source.predict(network))
    if train_on is not None:
        facts["settings"]["train_on"] = train_on.fingerprint
    return Classification(**facts, started_at=started_at)


classify = with_options(Classifying, classify_with)


def prepare(
    network: Network, settings: Predicting, train_on: Network | None = None, stored: Trained | None = None
) -> tuple[Source, Flagging | None]:
    """Check everything that predicting needs, before any work, and say where the predictions will come from."""
    require_something_to_predict(network, train_on)
    held = 0 if network.links.crowded else network.links.count
    require_memory(
        len(network) * len(network.classes) * _BYTES_PER_NODE_AND_CLASS + held * _BYTES_PER_LINK,
        f"Predicting {len(network.classes):,} classes for {len(network):,} nodes",
        "Use a larger machine, or merge rare classes.",
    )
    flagging = flagging_of(network, settings)
    if network.supplied is not None:
        return other_tool(network.supplied, settings), flagging
    source = Learning(classifier_for(network, settings, flagging), settings.seed, train_on)
    if stored is not None and stored.suits(network, settings.record()):
        source = replace(source, stored=stored, reused=stored.model_for(network))
    return source, flagging


def flagging_of(network: Network, settings: Predicting) -> Flagging | None:
    if settings.positive is None:
        return None
    return Flagging(find_class(settings.positive, network.classes, "--positive"), settings.top)


def classifier_for(network: Network, settings: Predicting, flagging: Flagging | None) -> Classifier:
    if flagging is None:
        return resolve(settings.classifier, **settings.tuning())
    positive = network.classes[flagging.code]
    chosen = resolve(settings.classifier, positive, **settings.tuning())
    if not settings.positives_only:
        return chosen
    if isinstance(chosen, Decided):
        return replace(chosen, classifier=PositivesOnly(chosen.classifier, positive, settings.positive_share))
    return PositivesOnly(chosen, positive, settings.positive_share)


def describe(
    network: Network,
    settings: Predicting,
    source: Source,
    flagging: Flagging | None,
    made: Predicted,
    flags: Mask | None = None,
) -> dict[str, Any]:
    """The fields of a `Classification`. `flags` is given where they do not follow from the predictions."""
    prediction, fitted = made.prediction, made.fitted
    working, count, seed = network.working, len(network.classes), int(settings.seed)
    labelled = np.bincount(network.codes[network.known], minlength=count)
    predicted = np.bincount(prediction.codes[working & (prediction.codes >= 0)], minlength=count)
    flags = flags_of(network, prediction, flagging, seed) if flags is None else flags
    forward = bool(getattr(fitted and fitted.kept, "forward", False))
    # Learning forward looks back at a group's latest members, however large the group is.
    notes = [note for note in network.notes if not (forward and note.startswith(("--via", "--same")) and "hub" in note)]
    warnings = as_notices(notes, "reading")
    if network.supplied is not None:
        warnings += unpredicted(network, network.supplied)
    elif never := [as_text(value) for value, n in zip(network.classes, predicted, strict=True) if not n]:
        text = (
            f"No unlabelled node is predicted as {some(never)}. For a rare class, try --class-weight balanced, or "
            "--positive with --threshold or --top."
        )
        warnings.append(Notice("never_predicted", text))
    if not (network.links.count or network.attributes or network.supplied):
        text = "The network has no links and no features. Check --relationship, or add --via or --feature."
        warnings.append(Notice("no_evidence", text))
    if network.task is not None and network.task.as_of is not None:
        text = f"These are predictions as of {network.task.as_of}. Stored, they take the place of today's."
        warnings.append(Notice("as_of", text))
    if not prediction.converged:
        text = (
            "Inference reached its limit of iterations before settling. Any bound still holds. "
            "Raise the limit with --parameter max_iterations=N."
        )
        warnings.append(Notice("not_converged", text))
    return {
        "classifier": source.name,
        "model": getattr(fitted and fitted.kept, "description", None),
        "fitted_at": fitted.reused.fitted_at if fitted and fitted.reused else None,
        "learned_forward": forward,
        "seed": seed,
        "fingerprint": network.fingerprint,
        "nodes": len(network),
        "links": network.links.count,
        "labelled": int(network.labelled.sum()),
        "working": int(working.sum()),
        "unreached": 0 if network.supplied else int((working & ~prediction.reached).sum()),
        "converged": prediction.converged,
        "classes": [
            {"class": value, "labelled": int(known), "predicted": int(guessed)}
            for value, known, guessed in zip(network.classes, labelled, predicted, strict=True)
        ],
        "positive": network.classes[flagging.code] if flagging else None,
        "scores_only": settings.positives_only and settings.positive_share is None,
        "flagged": None if flags is None else int(flags.sum()),
        "warnings": warnings,
        "settings": settings.record(),
        "network": network,
        "_prediction": prediction,
        "_flags": flags,
        "_fitted": fitted,
    }


def flags_of(network: Network, prediction: Prediction, flagging: Flagging | None, seed: int) -> Mask | None:
    working = network.working
    return flagging.flags(prediction, working, int(working.sum()), network.view(), seed) if flagging else None


def require_something_to_predict(network: Network, train_on: Network | None = None) -> None:
    if network.supplied is None:
        require_examples(network if train_on is None else train_on)
    if not network.working.any():
        raise InputError(
            f"There is nothing to predict: none of the {network.design.scope.sum():,} nodes in scope lacks a class. "
            "If a value such as `unknown` stands for no class, name it with --unknown. To score a classifier on "
            "known classes, use `graphval evaluate`."
        )


def require_examples(network: Network) -> None:
    if not network.known.any():
        raise InputError(
            f"None of the {len(network):,} nodes has a class, so there is nothing to learn from. Label a random "
            "sample of them, or check --target and --unknown."
        )
    if len(network.classes) < 2:
        raise InputError(
            f"Every labelled node has the one class `{as_text(network.classes[0])}`, so there is nothing to tell it "
            "from. Label nodes of the other classes too, with a second --class-label if you use those. If only "
            f"this class is ever recorded, add --positives-only --positive {as_text(network.classes[0])}."
        )


def with_classes(network: Network, theirs: Classes) -> Network:
    """`network`, which also knows the classes of another."""
    if len({type(value) for value in (*theirs, *network.classes)}) > 1:
        raise InputError("The two networks' classes are of different types. Store them alike.")
    classes = merged(theirs, network.classes)
    return replace(network, classes=classes, codes=recode(network.codes, network.classes, classes), declared=True)
