"""Options that several commands share. Nothing heavy is imported until a command runs."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphval.predict.settings import CLASSIFIERS

if TYPE_CHECKING:
    from graphval.store.connection import Connection
    from graphval.workflows.database import Database

Seed = Annotated[int, typer.Option(min=0, help="The same data and seed give the same result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
Write = Annotated[bool, typer.Option("--write", help="Store the result in Neo4j.")]
ClassifierName = Annotated[str, typer.Option(help=CLASSIFIERS, rich_help_panel="Classifier")]
Positive = Annotated[str | None, typer.Option(help="The class of interest, such as fraud.")]
Out = Annotated[Path | None, typer.Option(help="Save the predictions as CSV, TSV or Parquet.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the fits on this Dask cluster, not on local cores.")
]


def in_panel(panel: str, text: str, *flags: str, **settings: Any) -> Any:
    """An option shown under the heading `panel` in the help."""
    return typer.Option(*flags, help=text, rich_help_panel=panel, show_default=False, **settings)


@dataclass(frozen=True)
class ConnectionOptions:
    uri: Annotated[str | None, in_panel("Neo4j", "Address. Default: NEO4J_URI, else the local server.")] = None
    username: Annotated[str | None, in_panel("Neo4j", "Default: NEO4J_USERNAME, else neo4j.")] = None
    password: Annotated[str | None, in_panel("Neo4j", "Prefer NEO4J_PASSWORD: other users can see options.")] = field(
        default=None, repr=False
    )
    database: Annotated[str | None, in_panel("Neo4j", "Default: NEO4J_DATABASE, else your home database.")] = None
    env_file: Annotated[Path | None, in_panel("Neo4j", "A file of NEO4J_* settings, such as Aura's.")] = None

    def connect(self) -> "Database":
        from graphval.workflows.database import connect

        return connect(**vars(self))

    def open(self) -> "closing[Connection]":
        from graphval.workflows.login import open_connection

        return closing(open_connection(**vars(self)))
