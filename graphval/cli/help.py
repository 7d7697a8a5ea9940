"""How `--help` shows options: those that a command uses, the common ones first, and a word for each value."""

from dataclasses import fields
from typing import Annotated, Any, get_args

import typer
from typer.core import TyperGroup

from graphval.network.task import Task

_COMMON = ("node_label", "target", "labels", "positive", "write")
# With those, all that `--help` shows of a command that has --help-all.
_USUAL = (*_COMMON, "key", "feature", "relationship", "predictions", "max_error", "out", "config", "help_all", "help")
_TO_SERVE = ("jobs", "host", "port", "public_url", "node_label", "target", "show", "config", "help_all", "help")

# Of a task's options, the commands below use only these. They accept the rest, so one set of flags suits them all.
_NAMING = "node_label target predictions"
_LINKS = "relationship direction weight via same path link_query"
_TASK_OPTIONS_USED = {
    "runs list": f"{_NAMING} scope",
    "audit list": f"{_NAMING} scope",
    "audit start": f"{_NAMING} scope show",
    "runs clear": f"{_NAMING} scope",
    "explain": f"{_NAMING} scope",
    "score": "node_label target scope",
    "history": f"{_NAMING} scope",
    "browse": f"{_NAMING} {_LINKS} key classes class_label cohort",
}
_BY_TYPE = {"int": "N", "float": "NUMBER", "Path": "PATH"}
_BY_NAME = {
    "PROPERTY": "target key feature weight cohort working_probability scope time link_time label_time by value",
    "LABEL": "node_label class_label",
    "CLASS": "positive classes",
    "TYPE": "relationship",
    "CYPHER": "link_query cohort_query",
    "NAME": "direction predict_with classifier against inference method metric protocol username database",
    "random|chosen": "labels",
}
_WORDS = {name: word for word, names in _BY_NAME.items() for name in names.split()}


class Commands(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        command: Any = super().get_command(ctx, cmd_name)
        if command is not None:
            _name_values(command, ctx)
            hide_unused(command, cmd_name if ctx.parent is None else f"{ctx.info_name} {cmd_name}")
            _shorten(command)
            if ctx.parent is None:  # under `audit`, a task's options are the rare ones
                _common_first(command)
        return command

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)


def hide_unused(command: Any, name: str) -> None:
    """Leave out of the help the task's options that the command `name`, such as `runs list`, ignores."""
    if name in _TASK_OPTIONS_USED:
        unused = {each.name for each in fields(Task)} - set(_TASK_OPTIONS_USED[name].split())
        for each in command.params:
            each.hidden = each.name in unused


def _shorten(command: Any) -> None:
    if any(each.name == "help_all" for each in command.params):
        for each in command.params:
            each.hidden = each.name not in (_TO_SERVE if command.name == "serve" else _USUAL)
        more = sum(each.hidden for each in command.params)
        command.epilog = f"--help-all shows {more} more options: for links, time, Neo4j and the rest."


def _show_all(ctx: typer.Context, wanted: bool) -> None:
    if wanted:
        command: Any = ctx.command
        command.epilog = None
        for each in command.params:
            each.hidden = False
        typer.echo(ctx.get_help())
        raise typer.Exit


HelpAll = Annotated[bool, typer.Option("--help-all", help="Show every option.", is_eager=True, callback=_show_all)]


def _name_values(command: Any, ctx: Any) -> None:
    annotations = getattr(command.callback, "__annotations__", {})
    for each in command.get_params(ctx):
        if each.param_type_name == "option" and each.metavar is None:
            word = _type_word(annotations.get(each.name)) or _WORDS.get(each.name, "TEXT")
            each.metavar = "" if each.is_flag else word


def _type_word(annotation: Any) -> str | None:
    """It looks inside Annotated, lists and unions."""
    inner = filter(None, map(_type_word, get_args(annotation)))
    return next(inner, None) or _BY_TYPE.get(getattr(annotation, "__name__", ""))


def _common_first(command: Any) -> None:
    common = [each for name in _COMMON for each in command.params if each.name == name]
    for each in common:
        each.rich_help_panel = None  # the panel that is printed first
    command.params = common + [each for each in command.params if each.name not in _COMMON]
