"""The options that say where a network is: the fields of a `Task`, any of which a file may give instead."""

from dataclasses import dataclass, make_dataclass
from pathlib import Path
from typing import Annotated, Any, cast

from graphval.base.options import options_of
from graphval.cli.command import typer_option
from graphval.cli.options import in_panel
from graphval.network.task import REPEATABLE, Task

_fields: Any = [
    (each.name, typer_option(each, list[str] | None if each.name in REPEATABLE else cast(Any, each.type) | None), None)
    for each, _ in options_of(Task)
]
_TaskFields: Any = make_dataclass("_TaskFields", _fields, frozen=True)


@dataclass(frozen=True)
class TaskOptions(_TaskFields):  # type: ignore[misc]
    config: Annotated[
        Path | None, in_panel("Task", "A TOML file of these options, or a job file. Options given here win.")
    ] = None

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value not in (None, [])}

    def naming(self) -> dict[str, str]:
        """Those of the options that tell one stored task from another. Any of them may be left out."""
        options = vars(self.task()) if self.config else self.given
        return {name: options[name] for name in ("node_label", "target", "predictions", "scope") if options.get(name)}

    def shown(self) -> tuple[str, ...]:
        return tuple(self.task().show if self.config else self.show or ())

    def task(self) -> Task:
        from graphval.network.task_file import given_options, read_toml, task_from

        given = {name: value for name, value in self.given.items() if name != "config"}
        table = read_toml(self.config) if self.config else {}
        if self.config and "task" in table:
            from graphval.workflows.job_file import only_task

            table = given_options(only_task(self.config))
        return task_from(table, given, str(self.config))
