"""The `graphval` program."""

import typer

from graphval.cli import db

app = typer.Typer(
    help="Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, and so passwords
)
app.add_typer(db.app, name="db")
