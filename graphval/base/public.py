"""What makes a function public: every keyword is in its signature, typed, checked and described.

An option is declared once, as a field of a dataclass (see `options.py`). `public` copies those fields into
signatures and docstrings when the module is imported, so `help(gv.validate)` is never out of date.
"""

import dataclasses
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Collection, Iterator
from inspect import Parameter
from typing import Any, TypeVar, get_args

from graphval.base.errors import KeywordError, suggest
from graphval.base.spelling import with_keywords

F = TypeVar("F", bound=Callable[..., Any])

_ARGS = re.compile(r"\n\nArgs:\n((?: .*\n?)+)")
_LATER_SECTION = re.compile(r"\n\n(?:Returns|Raises|Example):|\Z")
_WIDTH = 100


def public(*groups: Any, without: Collection[str] = ()) -> Callable[[F], F]:
    """Decorate a function whose `**options` are the fields of the dataclasses `groups`, or one such dataclass.

    The docstring's `Args:` section describes the function's own parameters, a `name: text` each. The fields are added
    to it with their help, and every entry gets its type and default. `without` names fields that do not apply.
    """

    def decorate(thing: Any) -> Any:
        if not isinstance(thing, type):
            return _published(thing, groups, without)
        made: Any = thing
        made.__init__ = _published(made.__init__, [thing], without)
        made.__doc__ = _documented(made.__doc__, inspect.signature(made), [thing])
        return made

    return decorate


def type_name(annotation: Any) -> str:
    """An annotation as it would be written, with no module names."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"\b(?:[a-z_]+\.)+(?=\w)", "", text)
    return re.sub(r"^Optional\[(.*)\]$", r"\1 | None", text)


def _published(function: Any, groups: Collection[Any], without: Collection[str]) -> Any:
    own = inspect.signature(function)
    signature = own.replace(parameters=list(_parameters(own, groups, without)))
    known = signature.parameters

    @functools.wraps(function)
    def call(*positional: Any, **named: Any) -> Any:
        for name in named.keys() - known.keys():
            raise KeywordError(f"There is no keyword argument `{name}`.{suggest(name, known.keys() - {'self'})}")
        if "features" in named and "feature" in known:
            if "feature" in named:
                raise KeywordError("`feature` and `features` are the same option. Give one of them.")
            named["feature"] = named.pop("features")
        return function(*positional, **named)

    vars(call)["__signature__"] = signature
    call.__doc__ = _documented(function.__doc__, signature, groups)
    return call


def _parameters(own: inspect.Signature, groups: Collection[Any], without: Collection[str]) -> Iterator[Parameter]:
    """The function's own parameters, and then the fields that its `**options` stand for."""
    listed = {name: each for name, each in own.parameters.items() if each.kind is not each.VAR_KEYWORD}
    if len(listed) < len(own.parameters):
        for field in (field for group in groups for field in dataclasses.fields(group) if field.name not in without):
            default = Parameter.empty if field.default is dataclasses.MISSING else field.default
            kind = get_args(field.type)[0] | field.type if default == () else field.type  # one value or several
            listed.setdefault(
                field.name, Parameter(field.name, Parameter.KEYWORD_ONLY, default=default, annotation=kind)
            )
    for name, each in listed.items():
        yield each
        if name == "feature":
            yield each.replace(name="features")


def _documented(docstring: str | None, signature: inspect.Signature, groups: Collection[Any]) -> str:
    """The docstring, with an `Args:` section that has every parameter for which there are words."""
    text = inspect.cleandoc(docstring or "")
    words = {"features": "The same as `feature`."}
    for field in (field for group in groups for field in dataclasses.fields(group)):
        if about := field.metadata["option"].described:
            words[field.name] = with_keywords(about).replace("Repeatable.", "One or several.")
    if written := _ARGS.search(text):
        for entry in re.split(r"\n(?=\S)", textwrap.dedent(written[1]).strip()):
            name, _, about = entry.partition(": ")
            words[name] = " ".join(about.split())
        text = text[: written.start()] + "\n" + text[written.end() :]
    entries = [_entry(each, words[name]) for name, each in signature.parameters.items() if name in words]
    section = "\n".join(["\n\nArgs:", *entries]) if entries else ""
    return _LATER_SECTION.sub(lambda later: section + later[0], text.rstrip(), count=1)


def _entry(parameter: Parameter, words: str) -> str:
    default = "" if parameter.default is parameter.empty else f", default {parameter.default!r}"
    words = words.removesuffix(f" Default: {parameter.default}.")
    line = f"{parameter.name} ({type_name(parameter.annotation)}{default}): {words}"
    return textwrap.fill(line, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False)
