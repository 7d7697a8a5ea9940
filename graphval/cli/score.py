"""`graphval score`."""

from typing import Annotated

import typer

from graphval.base.errors import InputError, some
from graphval.cli.options import AsJson, ConnectionOptions
from graphval.cli.output import emit
from graphval.cli.task_options import TaskOptions

Trusted = Annotated[
    list[str] | None, typer.Option(metavar="CLASS", help="A class of your own that a model may hold. Repeatable.")
]


def score(
    keys: Annotated[list[str], typer.Argument(metavar="KEY...", help="The keys of the nodes.")],
    task: TaskOptions,
    connection: ConnectionOptions,
    reasons: Annotated[bool, typer.Option("--reasons", help="Say what each score rests on.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Keep each unlabelled node's first score on it.")] = False,
    trusted: Trusted = None,
    as_json: AsJson = False,
) -> None:
    """Score nodes now, with the model of the stored predictions. That run's own links and features count."""
    from graphval.base.compiled import start_compiler
    from graphval.base.overlap import meanwhile

    where = task.task()
    with meanwhile(start_compiler):
        from graphval.report.scores import show_scores
        from graphval.workflows.scoring import NO_GUARANTEE, Scorer

        with connection.open() as db:
            scores = Scorer(db, where, trusted or ()).score(keys, with_reasons=reasons, write=write)
    if not any(each["found"] for each in scores):
        raise InputError(f"No :{where.node_label} node has the key {some(keys)}.")
    emit(
        {"run_id": scores[0]["run_id"], "guaranteed": False, "note": NO_GUARANTEE, "scores": scores},
        as_json,
        show_scores,
    )
