"""Options as dataclass fields. One declaration serves the command line, job files, the library and the stored run."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, cast, get_args, get_origin

from graphval.base.errors import InputError, require_between, require_choice, require_count
from graphval.base.public import public

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S")
R = TypeVar("R")

_LEAST_CHANCE = 1e-12


@dataclass(frozen=True)
class Option:
    help: str | None  # None if only the library has it
    panel: str | None = None  # its heading in --help
    flag: str | None = None  # if not its name with dashes
    metavar: str | None = None
    typed: Any = None  # the type that the command line reads, if not the field's
    parse: Callable[[str, Any], Any] | None = None  # from the flag and what was typed to the field's value
    check: Callable[[str, Any], object] | None = None  # given the flag and a value, refuses a bad one
    another_try: bool = True  # whether changing it gives a bound a new chance to fail
    recorded: bool = True
    in_python: str | None = None  # what a docstring says, where `help` is missing or would not do

    @property
    def described(self) -> str | None:
        return self.in_python or self.help


def option(default: T, help: str | None, panel: str | None = None, **about: Any) -> T:
    return field(default=default, metadata={"option": Option(help, panel, **about)})


share = functools.partial(require_between, low=0, high=1, closed=True)
proper_share = functools.partial(require_between, low=0, high=1)


def chance(flag: str, value: Any) -> None:
    proper_share(flag, value)
    if value < _LEAST_CHANCE:
        raise InputError(f"{flag} is {value}, too small to compute with. Give {_LEAST_CHANCE:g} or more.")


def at_least(least: int) -> Callable[[str, Any], object]:
    return functools.partial(require_count, least=least)


def among(*choices: str) -> Callable[[str, Any], object]:
    return functools.partial(require_choice, choices=choices)


def choices_of(annotation: Any) -> tuple[Any, ...]:
    """The values of a `Literal`, or of an optional one. Any other type has none."""
    literals = [each for each in (annotation, *get_args(annotation)) if get_origin(each) is Literal]
    return get_args(literals[0]) if literals else ()


def require_listed(each: Field[Any], value: Any) -> None:
    """Refuse a value that is not one of the field's `Literal` choices, if it has any."""
    if (choices := choices_of(each.type)) and not (value is None and each.default is None):
        require_choice(flag_of(each), value, choices)


def options_of(kind: Any) -> list[tuple[Field[Any], Option]]:
    return [(each, each.metadata["option"]) for each in fields(kind)]


def flag_of(each: Field[Any]) -> str:
    about = each.metadata.get("option")  # a setting that only a job file has is no option
    return (
        (about.flag or "--" + each.name.replace("_", "-")) if about and (about.flag or about.help) else f"`{each.name}`"
    )


@dataclass(frozen=True)
class Checked:
    """Options that are checked when they are given."""

    def __post_init__(self) -> None:
        for each, about in options_of(self):
            value = getattr(self, each.name)
            require_listed(each, value)
            if about.check and not (value is None and each.default is None):
                about.check(flag_of(each), value)

    def record(self) -> dict[str, Any]:
        return recordable({each.name: getattr(self, each.name) for each, about in options_of(self) if about.recorded})


def recordable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that were given, as JSON. An object is recorded by its type alone, and cannot be replayed."""

    def simplified(value: Any) -> Any:
        return value.item() if getattr(value, "shape", None) == () else {"python_object": type(value).__name__}

    given = {name: value for name, value in settings.items() if value is not None}
    recorded: dict[str, Any] = json.loads(json.dumps(given, default=simplified, skipkeys=True))
    return recorded


def with_options(kind: Callable[P, S], function: Callable[[T, S], R]) -> Callable[Concatenate[T, P], R]:
    """`function` made public, with the fields of `kind` as arguments in place of its second."""
    signature = inspect.signature(function)
    first = next(iter(signature.parameters.values()))
    signature = signature.replace(parameters=[first, *inspect.signature(kind).parameters.values()])

    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> R:
        bound: Any = signature.bind(*positional, **named).arguments
        return function(bound.pop(first.name), cast(Any, kind)(**bound))

    vars(call)["__signature__"] = signature
    call.__name__ = call.__qualname__ = function.__name__.removesuffix("_with")
    return cast(Callable[Concatenate[T, P], R], public(kind)(call))
