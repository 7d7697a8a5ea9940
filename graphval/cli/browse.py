"""`graphval browse`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.task_options import TaskOptions


def browse(
    task: TaskOptions,
    connection: ConnectionOptions,
    browser_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Browser's address. Default: the usual one for the server.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Save the favourites and the style, to drop on Browser.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ready queries for Neo4j Browser, filled in for a task, with links that open them."""
    where = task.task()
    with connection.connect() as db:
        browsing = db.browse(where, browser_url=browser_url)
    saved = [] if out is None else browsing.save(out)
    if as_json:
        print(json.dumps(asdict(browsing) | {"files": list(map(str, saved))}))
        return
    for query in browsing.queries:
        print(f"{query.text}\n\n{query.link}\n\n")
    print(f"// Colours by predicted class, for runs written with --add-labels\n{browsing.style_link}")
    if saved:
        print(f"\nSaved {len(saved)} files in {out}. Drop each on Browser's window.")
