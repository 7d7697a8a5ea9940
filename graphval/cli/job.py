"""`graphval job`."""

import json
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from graphval.base import progress
from graphval.cli.options import AsJson, ConnectionOptions


def job(
    jobs: Annotated[Path, typer.Argument(metavar="JOBS.toml", help="A file of task tables.")],
    connection: ConnectionOptions,
    as_json: AsJson = False,
) -> None:
    """Validate one or more tasks unattended, with gates, plain logs and dated reports."""
    from graphval.workflows.jobs import run_job

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    progress.log.handlers = [handler]
    progress.show_on(None)
    result = run_job(jobs, **vars(connection))
    if as_json:
        print(json.dumps({"exit_code": result.exit_code, "tasks": result.tasks}, allow_nan=False))
    raise typer.Exit(result.exit_code)
