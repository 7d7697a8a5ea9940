"""`graphval browse`."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from graphval.base.errors import printable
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
        text = re.sub("`[^`]*`", lambda name: printable(name[0]), query.text)  # a name may hold a line break
        _print_lines(*text.split("\n"), "", query.link, "", "")
    _print_lines("// Colours by predicted class, for runs written with --add-labels", browsing.style_link)
    if saved:
        _print_lines("", f"Saved {len(saved)} files in {out}. Drop each on Browser's window.")


def _print_lines(*lines: str) -> None:
    print("\n".join(map(printable, lines)))
