"""What every command shares: groups of options, progress on stderr, and errors as exit codes."""

import dataclasses
import functools
import inspect
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

import typer

from graphval.base import progress
from graphval.base.errors import describe, exit_code


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Prepare `function` for typer. A parameter whose type is a dataclass becomes one option per field."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(function).parameters.values():
        if isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += [
                inspect.Parameter(f.name, parameter.KEYWORD_ONLY, default=f.default, annotation=f.type)
                for f in dataclasses.fields(parameter.annotation)
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(function)
    def run(**options: Any) -> None:
        for name, group in groups.items():
            options[name] = group(**{f.name: options.pop(f.name) for f in dataclasses.fields(group)})
        _report_on_stderr()
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the letters of a class's name
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            function(**options)
        except (typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except Exception as error:
            if os.environ.get("GRAPHVAL_DEBUG"):
                raise
            print(f"Error: {describe(error)}", file=sys.stderr)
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
