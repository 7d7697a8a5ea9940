"""Tasks and other settings from TOML files, named as the options are."""

import dataclasses
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli_w

from graphval.base.errors import InputError, require_choice, suggest
from graphval.base.options import choices_of, require_listed
from graphval.base.paths import drafting
from graphval.network.task import REPEATABLE, Task

T = TypeVar("T")

_ALIASES = {"class": "classes", "parameter": "parameters", "features": "feature", "relationships": "relationship"}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, Windows paths in single quotes, "
            "and write numbers as 0.05 and booleans as true."
        ) from error


def read_task(path: str | Path) -> Task:
    return task_from(read_toml(Path(path)), {}, str(path))


def given_options(task: Task) -> dict[str, Any]:
    """The fields that are not at their defaults."""
    given = {
        each.name: value for each in dataclasses.fields(task) if (value := getattr(task, each.name)) != each.default
    }
    return {name: list(value) if name in REPEATABLE else value for name, value in given.items()}


def write_task(task: Task, path: Path) -> None:
    """Save a task for --config. A file that holds anything else is never replaced."""
    text = tomli_w.dumps(given_options(task)).encode()
    try:
        if path.exists() and path.read_bytes() != text:
            raise InputError(f"{path} is already there, and is left as it is. Give another name, or delete it.")
        with drafting(path) as draft:
            draft.write_bytes(text)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name a file that you may write.") from error


def task_from(table: Mapping[str, Any], overrides: Mapping[str, Any], where: str) -> Task:
    """The task in `table`, which came from the file `where`, with `overrides` winning."""
    settings = with_plain_names(table, where)
    refuse_unknown(settings, field_names(Task), where)
    settings |= overrides
    if settings.get("class_label"):
        settings.setdefault("target", "class")  # it only names what is written
    if isinstance(link := settings.get("class_link"), str):
        settings.setdefault("target", link.rpartition(":")[2].partition(".")[0].strip("`").lower())
    for name in ("node_label", "target"):
        if name not in settings:
            raise InputError(
                f"The task has no {name}. Give --{name.replace('_', '-')}, or set {name} in the task's file. "
                "`graphval inspect` lists what the database holds."
            )
    if "as_of" in settings:
        settings["as_of"] = str(settings["as_of"])  # TOML has dates and years of its own
    single = {name: [settings[name]] for name in REPEATABLE if isinstance(settings.get(name), str | int)}
    return convert(settings | single, Task, where)


def with_plain_names(table: Mapping[str, Any], where: str) -> dict[str, Any]:
    """`table` with keys such as `Node-Label` spelled `node_label`."""
    plain: dict[str, Any] = {}
    for written, value in table.items():
        name = written.strip().lower().replace("-", "_")
        name = _ALIASES.get(name, name)
        if name in plain:
            raise InputError(f"{where} sets `{name}` twice. Keep one.")
        plain[name] = value
    return plain


def field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def refuse_unknown(settings: Mapping[str, Any], known: list[str], where: str) -> None:
    for name in settings:
        if name not in known:
            raise InputError(f"{where} sets `{name}`, which is not a setting here.{suggest(name, known)}")


def convert(settings: Any, kind: type[T], where: str) -> T:
    """`settings` as a `kind`, with the type of every value checked."""
    for each in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) and isinstance(settings, dict) else ():
        if each.name in settings:
            require_listed(each, settings[each.name])
    if choices := choices_of(kind):  # msgspec would not list them
        require_choice(where, settings, choices)
    try:
        return msgspec.convert(settings, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise InputError(f"{where} has a setting of the wrong type: {str(error).replace('$.', '')}.") from error
