"""The `graphval` program."""

from importlib import import_module
from typing import Annotated

import typer

from graphval import __version__
from graphval.cli import audit, db, runs, token
from graphval.cli.command import command
from graphval.cli.help import Commands

# Each is the function of that name in the module of that name.
_COMMANDS = (
    "demo load generate inspect features validate classify score explain history next doubts evaluate compare report "
    "browse job serve"
)

app = typer.Typer(
    cls=Commands,
    help="Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, and so passwords
)


@app.callback(invoke_without_command=True)
def _main(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        print("graphval", __version__)
        raise typer.Exit


for name in _COMMANDS.split():
    app.command()(command(getattr(import_module(f"graphval.cli.{name}"), name)))
app.add_typer(audit.app, name="audit", cls=Commands)
app.add_typer(runs.app, name="runs", cls=Commands)
app.add_typer(token.app, name="token", cls=Commands)
app.add_typer(db.app, name="db", cls=Commands)
