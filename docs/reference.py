"""Writes reference.md, and the types of the library's keywords, from the code. `make reference` runs it.

Tests check that both are current.
"""

import inspect
import re
from collections import Counter
from pathlib import Path

import typer

import graphval as gv
from graphval.base.public import type_name
from graphval.cli.help import hide_unused
from graphval.cli.main import app

PAGE = Path(__file__).parent / "appendix" / "reference.md"
KEYWORD_TYPES = Path(gv.__file__).parent / "base" / "keyword_types.py"
# The other members of these classes are for graphval's own use.
ONLY = {"Audit": ("answer", "extend", "sheet", "answers", "waiting"), "Task": ()}


def commands(group, path="graphval"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            hide_unused(command, f"{path} {name}".removeprefix("graphval "))
            yield f"{path} {name}", command


def row(option):
    plain = option.default in (None, False, ()) or option.required
    return (
        f"| `{option.opts[0]}` | {(option.help or '').replace('|', '/')} | {'' if plain else f'`{option.default}`'} |"
    )


def table(rows):
    return ["| option | meaning | default |", "|---|---|---|", *rows, ""] if rows else []


def panels(command):
    found = {}
    for option in (option for option in command.params if not option.hidden):
        found.setdefault(option.rich_help_panel, []).append(row(option))
    return [(panel, tuple(rows)) for panel, rows in found.items()]


def command_lines():
    every = list(commands(typer.main.get_command(app)))
    uses = Counter(panel for _, command in every for panel in panels(command) if panel[0])
    shared = {}
    for (title, rows), count in uses.most_common():
        if count > 1:
            shared.setdefault(title, rows)
    yield from ("## Commands", "")
    for name, command in every:
        yield from (f"### {name}", "", summary(command.help), "")
        yield from table([line for title, rows in panels(command) if shared.get(title) != rows for line in rows])
        if common := [title for title, rows in panels(command) if shared.get(title) == rows]:
            yield from (f"Also the [shared options](#shared-options): {'; '.join(common)}.", "")
    yield from ("## Shared options", "")
    for title, rows in shared.items():
        yield from (f"### {title}", "", *table(rows))


def summary(text):
    return " ".join((text or "").strip().split("\n\n")[0].split())


def entry(name, thing):
    if not inspect.isfunction(thing):
        return f"- `{name}`: {summary(thing.__doc__)}"
    signature = inspect.signature(thing)
    shown = [each for each in signature.parameters.values() if each.name != "self" and not each.name.startswith("_")]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in shown])
    return f"- `{name}{bare}`" + (f": {summary(thing.__doc__)}" if thing.__doc__ else "")


def library_lines():
    yield from ("## Library", "")
    for name in sorted(gv.__all__, key=lambda name: (name[0].isupper(), name)):
        yield entry(f"gv.{name}", thing := getattr(gv, name)).replace(summary(thing.__doc__), "", is_automatic(thing))
        for member in ONLY.get(name, vars(thing)) if isinstance(thing, type) else ():
            found = getattr(thing, member, None)
            described = inspect.isfunction(found) or (hasattr(found, "__get__") and found.__doc__)
            if not member.startswith("_") and described:
                yield "  " + entry(member, found)


def is_automatic(thing):
    """A dataclass without a docstring is given its signature as one."""
    return (thing.__doc__ or "").startswith(f"{thing.__name__}(")


def text():
    head = ["# Reference", "", "Generated from the code by `make reference`.", ""]
    return "\n".join(line.rstrip(": ") for line in (*head, *command_lines(), *library_lines())) + "\n"


def public_functions():
    for name in gv.__all__:
        thing = getattr(gv, name)
        members = (getattr(thing, member) for member in vars(thing) if member[0] != "_")
        yield from filter(inspect.isfunction, members if isinstance(thing, type) else [thing])


def keyword_types():
    """A TypedDict for each `**options: "Unpack[keyword_types.Name]"`, with the keywords that `public` gave it."""
    found = {}
    for function in public_functions():
        own = inspect.signature(inspect.unwrap(function)).parameters
        for name in re.findall(r"keyword_types\.(\w+)", " ".join(str(each.annotation) for each in own.values())):
            added = (each for each in inspect.signature(function).parameters.values() if each.name not in own)
            found.setdefault(name, [f"    {each.name}: {type_name(each.annotation)}\n" for each in added])
    classes = "".join(f"\n\nclass {name}(TypedDict, total=False):\n{''.join(found[name])}" for name in sorted(found))
    modules = {"collections.abc": "Mapping Sequence", "datetime": "datetime", "typing": "Any Literal TypedDict"}
    used = {module: [n for n in names.split() if re.search(rf"\b{n}\b", classes)] for module, names in modules.items()}
    imports = "".join(f"from {module} import {', '.join(names)}\n" for module, names in used.items() if names)
    about = "The keywords of public functions, for editors and type checkers. `make reference` writes this file."
    return f'"""{about}"""\n\n{imports}{classes}'.replace("'", '"')


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
    KEYWORD_TYPES.write_text(keyword_types(), encoding="utf-8")
