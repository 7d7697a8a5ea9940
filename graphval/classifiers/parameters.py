"""Users' `parameters`, checked and handed to the settings or the estimator that they belong to."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from numbers import Integral, Real
from typing import Any, TypeVar

from graphval.base.errors import InputError, suggest

S = TypeVar("S")

ESTIMATOR_PREFIX = "estimator__"
_RANGES = {"hops": (0, 2), "folds": (2, 100), "decay": (0.01, 1), "spread": (0, 0.99), "C": (1e-9, 1e9)}


def names_of(settings: Any) -> list[str]:
    """The fields of a dataclass that hold a number or a switch."""
    return [field.name for field in fields(settings) if isinstance(field.default, Real)]


def require_known(classifier: str, parameters: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in parameters:
        if name not in known:
            raise InputError(f"`{classifier}` has no parameter `{name}`.{suggest(name, known) or ' It takes none.'}")


def configured(settings: S, parameters: Mapping[str, Any]) -> S:
    """A copy of the dataclass `settings` with those of `parameters` that it has."""
    changes = {name: parameters[name] for name in names_of(settings) if name in parameters}
    for name, value in changes.items():
        _require_like(getattr(settings, name), name, value)
    return replace(settings, **changes)  # type: ignore[type-var]


def _require_like(default: object, name: str, value: Any) -> None:
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise InputError(
                f"The parameter `{name}` is `{value}`. Give true or false. An estimator's own parameter of that "
                f"name is `{ESTIMATOR_PREFIX}{name}`."
            )
        return
    whole = isinstance(default, int)
    least, most = _RANGES.get(name, (1, 10**9) if whole else (0, 1))
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real) or not least <= value <= most:  # type: ignore[operator]
        raise InputError(
            f"The parameter `{name}` is `{value}`. Give a {'whole ' * whole}number from {least:,} to {most:,}."
        )
