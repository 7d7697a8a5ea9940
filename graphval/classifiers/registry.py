"""From what users pass as `classifier` to an object that follows the protocol."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, TypedDict, Unpack

from graphval.base.errors import InputError, require_choice, some, suggest
from graphval.classifiers import estimators, own
from graphval.classifiers.auto import Auto
from graphval.classifiers.bp import BeliefPropagation
from graphval.classifiers.collective import COLLECTIVE
from graphval.classifiers.decision import Decided
from graphval.classifiers.features import FOR_BOOSTING, OWN_ATTRIBUTES, FeatureSettings
from graphval.classifiers.learner import Learner
from graphval.classifiers.parameters import ESTIMATOR_PREFIX, configured, names_of, require_known
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier, name_of
from graphval.classifiers.smooth import Smooth
from graphval.classifiers.vote import Vote
from graphval.classifiers.wvrn import Wvrn
from graphval.network.classes import Class, Classes

_METHODS: dict[str, Callable[[], Classifier]] = {
    "auto": Auto,
    "wvrn": Wvrn,
    "vote": Vote,
    "bp": BeliefPropagation,
    "smooth": Smooth,
    "prior": Prior,
}
_LEARNERS: dict[str, Callable[[], Any]] = {
    "logistic": estimators.logistic,
    "rrf": estimators.forest,
    "boosted": estimators.boosted,
    "bayes": estimators.bayes,
    "tree": estimators.tree,
}

NAMES = (*_METHODS, "attributes", *_LEARNERS, *(f"{base}-{way}" for base in _LEARNERS for way in COLLECTIVE))


class ClassifierOptions(TypedDict, total=False):
    """Keyword arguments that every function taking `classifier` also takes."""

    inference: Literal["none", "ica", "gibbs", "relaxation"] | None
    parameters: Mapping[str, Any] | None
    class_weight: str | Mapping[Any, float] | None
    threshold: float | None


def resolve(classifier: object, positive: Class | None = None, **options: Unpack[ClassifierOptions]) -> Classifier:
    """`classifier` is a short name, or an estimator or a class that follows the protocol, or their import path."""
    for option in options:
        if option not in ClassifierOptions.__annotations__:
            raise InputError(f"There is no option `{option}`.{suggest(option, ClassifierOptions.__annotations__)}")
    inference, parameters = options.get("inference"), options.get("parameters") or {}
    if inference is not None:
        require_choice("--inference", inference, ["none", *COLLECTIVE])
    if not isinstance(parameters, Mapping):
        raise InputError(f"`parameters` is `{parameters}`. Give a mapping from names to values.")
    if isinstance(classifier, str) and not {".", ":"} & set(classifier):
        resolved = _named(classifier, inference, parameters)
    else:
        resolved = _brought(
            own.imported(classifier) if isinstance(classifier, str) else classifier, inference, parameters
        )
    weights, threshold = options.get("class_weight"), options.get("threshold")
    return resolved if weights is None and threshold is None else Decided(resolved, weights, threshold, positive)


def require_classes(classifier: Classifier, classes: Classes) -> None:
    """Refuse a threshold or a weight for a class that is not among a network's `classes`."""
    if isinstance(classifier, Decided):
        classifier.require_classes(classes)


def without_inference(classifier: Classifier) -> Classifier | None:
    """The same learner without collective inference, or None if `classifier` is no learner that uses it."""
    if isinstance(classifier, Decided):
        plain = without_inference(classifier.classifier)
        return None if plain is None else replace(classifier, classifier=plain)
    if isinstance(classifier, Learner) and classifier.collective is not None:
        return replace(classifier, collective=None)
    return None


def _named(name: str, inference: str | None, parameters: Mapping[str, Any]) -> Classifier:
    if name not in NAMES:
        hint = suggest(name, NAMES)
        raise InputError(
            f"--classifier cannot be `{name}`.{hint if 'Did you' in hint else ''} Use one of "
            f"{some([*_METHODS, 'attributes', *_LEARNERS], 20)}, a learner with its inference such as `rrf-ica`, "
            "or an import path such as module:Name."
        )
    base, _, suffix = name.partition("-")
    if suffix and inference not in (None, suffix):
        raise InputError(f"--classifier {name} and --inference {inference} disagree. Use --classifier {base}.")
    if base in _LEARNERS:
        features = FOR_BOOSTING if base == "boosted" else FeatureSettings()
        return _learner(Learner(base, _LEARNERS[base](), features), suffix or inference, parameters)
    _refuse_inference(name, inference)
    if name == "attributes":
        learner = Learner(name, estimators.logistic(), OWN_ATTRIBUTES)
        require_known(name, parameters, [*learner.estimator.get_params(), "max_examples"])
        return _learner(learner, None, parameters)
    method = _METHODS[name]()
    require_known(name, parameters, names_of(method))
    return configured(method, parameters)


def _brought(given: Any, inference: str | None, parameters: Mapping[str, Any]) -> Classifier:
    if own.is_estimator(given):
        from sklearn.base import is_classifier

        if inspect.isclass(given):
            arguments = inspect.signature(given).parameters
            needed = {name for name, argument in arguments.items() if argument.default is argument.empty}
            given = own.built(given, {name: value for name, value in parameters.items() if name in needed})
        if hasattr(given, "__sklearn_tags__") and given.__sklearn_tags__().estimator_type and not is_classifier(given):
            raise InputError(f"`{type(given).__name__}` does not predict classes. Give a scikit-learn classifier.")
        return _learner(Learner(type(given).__name__, given), inference, parameters)
    if inspect.isclass(given):
        given = own.built(given, parameters)
    elif parameters:
        raise InputError(f"`{name_of(given)}` is already built, so it takes no parameters. Give its class instead.")
    own.require_protocol(given)
    _refuse_inference(name_of(given), inference)
    return given  # type: ignore[no-any-return]


def _learner(learner: Learner, inference: str | None, parameters: Mapping[str, Any]) -> Learner:
    from sklearn.base import clone

    collective = COLLECTIVE[inference]() if inference in COLLECTIVE else None
    ours = [*names_of(learner), *names_of(learner.features), *(names_of(collective) if collective else ())]
    estimator = clone(learner.estimator, safe=False)
    theirs = estimator.get_params() if hasattr(estimator, "get_params") else {}
    passed = {
        name if name in theirs else str(name).removeprefix(ESTIMATOR_PREFIX): value
        for name, value in parameters.items()
        if name not in ours
    }
    require_known(learner.base, passed, [*ours, *theirs])
    require_known(type(estimator).__name__, passed, theirs)
    return replace(
        configured(learner, parameters),
        estimator=estimator.set_params(**passed) if passed else estimator,
        features=configured(learner.features, parameters),
        collective=collective and configured(collective, parameters),
    )


def _refuse_inference(name: str, inference: str | None) -> None:
    if inference in COLLECTIVE:
        raise InputError(
            f"--inference {inference} is for a learner: {some(_LEARNERS)} or a scikit-learn estimator. `{name}` is "
            "none of them, so leave it out."
        )
