"""How `--help` shows options: the common ones first, a flag with no value, and a word for each value."""

from typing import Any, get_args

from typer.core import TyperGroup

_COMMON = ("node_label", "target", "labels", "positive", "write")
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
            if ctx.parent is None:  # under `audit`, a task's options are the rare ones
                _common_first(command)
        return command

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)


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
