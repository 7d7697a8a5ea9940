"""`graphval serve`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import InputError
from graphval.cli.help import HelpAll
from graphval.cli.options import ConnectionOptions
from graphval.cli.score import Trusted
from graphval.cli.task_options import TaskOptions

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]


def serve(
    task: TaskOptions,
    connection: ConnectionOptions,
    jobs: Annotated[Path | None, typer.Argument(metavar="[JOBS.toml]", help="A job file, or else give a task.")] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8470,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that people use, behind a proxy with TLS.")
    ] = None,
    trusted: Trusted = None,
    help_all: HelpAll = False,
) -> None:
    """Start the web service: a page to answer on, an overview, and an API for scores."""
    from graphval.web import serving
    from graphval.workflows.job_file import named_tasks
    from graphval.workflows.login import find_credentials

    if jobs and task.given:
        raise InputError("Give a job file or a task's options, and not both.")
    tasks = named_tasks(jobs) if jobs else {"-".join((where := task.task()).identity).replace("/", "_"): where}
    serving.serve(tasks, find_credentials(**vars(connection)), host, port, public_url, trusted or ())
