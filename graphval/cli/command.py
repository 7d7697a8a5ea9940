"""What every command shares: groups of options, progress on stderr, and errors as exit codes."""

import dataclasses
import functools
import inspect
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from graphval.base import progress
from graphval.base.errors import describe, exit_code, printable
from graphval.base.options import choices_of, flag_of
from graphval.base.spelling import on_command_line


def typer_option(each: dataclasses.Field[Any], kind: Any = None) -> Any:
    """The annotation from which typer makes this field's option."""
    if (about := each.metadata.get("option")) is None:
        return each.type
    kind = kind or about.typed or each.type
    if choices_of(each.type):  # the option's own check words the refusal
        kind = str | None
    flags = [] if kind == bool | None else [flag_of(each)]  # typer then adds --no-FLAG, to override a file
    shown = {"help": about.help, "rich_help_panel": about.panel, "metavar": about.metavar}
    return Annotated[kind, typer.Option(*flags, **shown, show_default=bool(each.default))]


def _typed_fields(group: Any) -> list[dataclasses.Field[Any]]:
    return [each for each in dataclasses.fields(group) if "option" not in each.metadata or each.metadata["option"].help]


def _parsed(each: dataclasses.Field[Any], typed: Any) -> Any:
    parse = getattr(each.metadata.get("option"), "parse", None)
    return parse(flag_of(each), typed) if parse else typed


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Prepare `function` for typer. A parameter whose type is a dataclass becomes one option per field."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += [
                inspect.Parameter(f.name, parameter.KEYWORD_ONLY, default=f.default, annotation=typer_option(f))
                for f in _typed_fields(parameter.annotation)
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(function)
    @on_command_line()
    def run(**options: Any) -> None:
        _report_on_stderr()
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the letters of a class's name
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            for name, group in groups.items():
                options[name] = group(**{f.name: _parsed(f, options.pop(f.name)) for f in _typed_fields(group)})
            function(**options)
        except (typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("GRAPHVAL_DEBUG"):
                raise
            print(f"Error: {printable(describe(error))}", file=sys.stderr)
            raise typer.Exit(exit_code(error)) from error

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _report_on_stderr() -> None:
    progress.log.handlers = [logging.StreamHandler(sys.stderr)]
    progress.log.setLevel(logging.INFO)
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

        columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
        progress.show_on(Progress(*columns, console=Console(stderr=True), transient=True))
