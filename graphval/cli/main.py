"""The `graphval` program."""

import typer

from graphval.cli import db, generate
from graphval.cli.command import command
from graphval.cli.compare import compare
from graphval.cli.evaluate import evaluate
from graphval.cli.load import load

app = typer.Typer(
    help="Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, and so passwords
)
app.add_typer(db.app, name="db")
app.command()(command(load))
app.command()(command(generate.generate))
app.command()(command(evaluate))
app.command()(command(compare))
