"""From what users pass as `classifier` to an object that follows the protocol."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict, Unpack

from graphval.classes import Class
from graphval.classifiers.prior import Prior
from graphval.classifiers.protocol import Classifier
from graphval.classifiers.vote import Vote
from graphval.classifiers.wvrn import Wvrn
from graphval.errors import require_choice

_NAMED: dict[str, Callable[..., Classifier]] = {"prior": Prior, "vote": Vote, "wvrn": Wvrn, "auto": Wvrn}


class ClassifierOptions(TypedDict, total=False):
    """Keyword arguments that every function taking `classifier` also takes."""

    inference: str | None
    parameters: Mapping[str, Any] | None
    class_weight: str | Mapping[Any, float] | None
    threshold: float | None


def resolve(classifier: object, positive: Class | None = None, **options: Unpack[ClassifierOptions]) -> Classifier:
    """`classifier` is a short name or an object that follows the protocol."""
    if isinstance(classifier, Classifier):
        return classifier
    require_choice("--classifier", classifier, _NAMED)
    return _NAMED[str(classifier)](**(options.get("parameters") or {}))
