"""What users bring: a scikit-learn estimator or a class that follows the protocol, as an object or an import path."""

import inspect
import pkgutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from graphval.base.errors import InputError, suggest
from graphval.classifiers.parameters import require_known


def imported(path: str) -> Any:
    """The object at `module:Name` or `module.Name`. The module may be in the current folder."""
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)  # last, so that it hides nothing; and for good, so that workers can unpickle from it
    module_name, _, name = path.rpartition(":" if ":" in path else ".")
    try:
        module = pkgutil.resolve_name(f"{module_name}:")
    except (ImportError, ValueError) as error:
        raise InputError(
            f"--classifier is `{path}`, but `{module_name}` cannot be imported: {error}. Write it as module:Name, "
            "without .py, for a module that is installed or in the current folder."
        ) from error
    if not hasattr(module, name):
        public = [known for known in dir(module) if not known.startswith("_")]
        raise InputError(f"--classifier is `{path}`, but `{module_name}` has no `{name}`.{suggest(name, public)}")
    return getattr(module, name)


def is_estimator(candidate: object) -> bool:
    """Both kinds have `fit`. Only scikit-learn's also predicts by itself, and fits on something other than a view."""
    fit = getattr(candidate, "fit", None)
    if not callable(fit) or not hasattr(candidate, "predict"):
        return False
    return not {"view", "seed"} & set(inspect.signature(fit).parameters)


def built(maker: Any, parameters: Mapping[str, Any]) -> Any:
    """An instance of the class `maker`, with `parameters` as its arguments."""
    accepted = inspect.signature(maker).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        require_known(maker.__name__, parameters, accepted)
    try:
        return maker(**parameters)
    except TypeError as error:
        raise InputError(f"`{maker.__name__}` cannot be built: {error}. Set --parameter NAME=VALUE.") from error


def require_protocol(candidate: object) -> None:
    try:
        inspect.signature(candidate.fit).bind("view", "train", "seed")  # type: ignore[attr-defined]
    except (AttributeError, TypeError):
        raise InputError(
            f"--classifier is a `{type(candidate).__name__}`, which is neither a scikit-learn classifier nor has a "
            "method `fit(view, train, seed)`. Give one of those, or a short name such as `auto`."
        ) from None
