"""A job file: `[[task]]` tables whose settings are named as the options of `validate` are."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from graphval.base.errors import InputError, some
from graphval.base.options import options_of
from graphval.network.task import Task
from graphval.network.task_file import convert, field_names, read_toml, refuse_unknown, task_from, with_plain_names
from graphval.predict.settings import Settings
from graphval.store.write.options import GatedWriting

_TYPES: dict[str, Any] = {each.name: each.type for each, about in options_of(Settings) if about.help}


@dataclass(frozen=True, kw_only=True)
class Delivery(GatedWriting):
    name: str | None = None
    config: str | None = None
    reports: str = "reports"
    out: str | None = None
    sheets: str = "sheets"  # the folder of a standing audit's daily sheets
    sheet_format: Literal["csv", "xlsx"] = "csv"
    answers: str | None = None  # further sheets to read, as a pattern
    answers_property: str | None = None


@dataclass(frozen=True, kw_only=True)
class JobTask:
    task: Task
    settings: Settings
    delivery: Delivery


def read_tables(path: Path) -> list[dict[str, Any]]:
    """Each task's settings, over any at the top of the file. They are checked one task at a time, by `job_task`."""
    defaults = with_plain_names(read_toml(path), str(path))
    tables = defaults.pop("task", None)
    tables = [tables] if isinstance(tables, dict) else tables
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        raise InputError(f"{path} has no task. Start each one with a line that says [[task]].")
    return [defaults | with_plain_names(table, str(path)) for table in tables]


def job_task(table: Mapping[str, Any], path: Path) -> JobTask:
    where = str(path)
    refuse_unknown(table, [*field_names(Task), *_TYPES, *field_names(Delivery)], where)

    def among(names: Any) -> dict[str, Any]:
        return {name: value for name, value in table.items() if name in names}

    delivery = convert(among(field_names(Delivery)), Delivery, where)
    base = with_plain_names(read_toml(path.parent / delivery.config), delivery.config) if delivery.config else {}
    settings = {name: convert(value, _TYPES[name], f"{where}, at `{name}`,") for name, value in among(_TYPES).items()}
    return JobTask(
        task=task_from(base | among(field_names(Task)), {}, where), settings=Settings(**settings), delivery=delivery
    )


def name_of(table: Mapping[str, Any], number: int) -> str:
    label = "-".join(str(table[part]) for part in ("node_label", "target") if part in table)
    return str(table.get("name") or label or f"task-{number}")


def named_tasks(path: Path) -> dict[str, Task]:
    """The file's tasks, by names that can be part of an address."""
    tables = read_tables(path)
    tasks = {
        name_of(table, number).replace("/", "_"): job_task(table, path).task for number, table in enumerate(tables, 1)
    }
    if len(tasks) < len(tables):
        raise InputError(
            f'Two tasks in {path} have the same name. Give each its own, with a line such as name = "fraud".'
        )
    return tasks


def only_task(path: Path) -> Task:
    """The task of a job file that is given as --config."""
    tasks = named_tasks(path)
    if len(tasks) > 1:
        raise InputError(
            f"{path} has the tasks {some(tasks)}, and --config takes one. Put each in a file of its own, and name that "
            "file in the job with `config`."
        )
    return next(iter(tasks.values()))
