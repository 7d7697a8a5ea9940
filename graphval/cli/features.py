"""`graphval features`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphval.base.errors import some
from graphval.cli import options as shared
from graphval.cli.output import check_outputs, emit
from graphval.cli.task_options import TaskOptions


def features(
    task: TaskOptions,
    connection: shared.ConnectionOptions,
    write: Annotated[bool, typer.Option("--write", help="Store the columns as properties of the nodes.")] = False,
    out: Annotated[Path | None, typer.Option(help="Save a row per node as CSV, TSV or Parquet.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object, which holds the rows unless --out does.")
    ] = False,
) -> None:
    """Count each node's neighbours by class, in Cypher. The counts see every stored class: never evaluate on them."""
    where = task.task()
    check_outputs(out)
    with connection.connect() as db:
        result = db.features(where, write=write)
    facts = result.to_dict()
    if out is not None:
        from graphval.files.writing import write_table

        write_table(result.table, out)
    elif as_json:
        facts["rows"] = result.table.astype(object).where(result.table.notna(), None).reset_index().to_dict("records")

    def show(facts: dict[str, Any]) -> None:
        from graphval.report.terminal import say, show_pairs, show_warnings

        say(f"Aggregated the neighbours of {result.nodes:,} nodes over {result.links:,} links.", "bold")
        stored = f"on {result.written:,} nodes as gv_{where.target}_COLUMN, by run {result.run_id}"
        show_pairs(
            [
                ("Columns", some(result.columns, 12)),
                ("Saved", out),
                ("Stored", stored if write else None),
                ("Next", None if write or out else "Get the values with --out FILE, --json or --write."),
            ]
        )
        show_warnings(facts["warnings"])

    emit(facts, as_json, show)
