"""`graphval report`."""

from pathlib import Path
from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.runs import RunId


def report(
    run: RunId,
    connection: ConnectionOptions,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: report-RUN.html.")] = None,
    as_json: AsJson = False,
) -> None:
    """Save a stored run as one self-contained HTML page."""
    from graphval.files.writing import write_text

    with connection.connect() as db:
        run_id = db.run(run)["id"]
        page = db.report(run_id)
    path = out or Path(f"report-{run_id}.html")
    write_text(page, path)
    emit({"run_id": run_id, "file": str(path)}, as_json, lambda facts: print(facts["file"]))
