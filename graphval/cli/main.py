"""The `graphval` program."""

import typer

from graphval.cli import audit, db, runs
from graphval.cli.browse import browse
from graphval.cli.classify import classify
from graphval.cli.command import command
from graphval.cli.compare import compare
from graphval.cli.demo import demo
from graphval.cli.evaluate import evaluate
from graphval.cli.features import features
from graphval.cli.generate import generate
from graphval.cli.inspect import inspect
from graphval.cli.job import job
from graphval.cli.load import load
from graphval.cli.report import report
from graphval.cli.validate import validate

app = typer.Typer(
    help="Predict the classes of nodes in Neo4j, with a guarantee on how many predictions are wrong.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks can show local variables, and so passwords
)
app.command()(command(demo))
app.command()(command(load))
app.command()(command(generate))
app.command()(command(inspect))
app.command()(command(features))
app.command()(command(validate))
app.command()(command(classify))
app.command()(command(evaluate))
app.command()(command(compare))
app.command()(command(report))
app.command()(command(browse))
app.command()(command(job))
app.add_typer(audit.app, name="audit")
app.add_typer(runs.app, name="runs")
app.add_typer(db.app, name="db")
