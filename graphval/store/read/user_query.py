"""Running a query that the user wrote, with no way for it to change the database."""

from collections.abc import Sequence
from itertools import islice

import neo4j
import pandas as pd

from graphval.base.errors import InputError, some
from graphval.base.memory import require_memory
from graphval.base.progress import stage
from graphval.network.task import WRITTEN_PREFIX
from graphval.store.connection import Connection, RefusedError

_ROWS_PER_STEP = 200_000
_BYTES_PER_ROW = 200


def read_user_query(
    connection: Connection, text: str, option: str, columns: Sequence[str], optional: Sequence[str] = ()
) -> "pd.DataFrame":
    """The query's rows. It runs in read access mode, once Neo4j's plan has shown that it only reads."""

    def read(tx: neo4j.Transaction) -> "pd.DataFrame":
        plan = tx.run(f"EXPLAIN {text}")
        returned = list(plan.keys())
        if plan.consume().query_type != "r":
            raise InputError(f"{option} would change the database. Give a query that only reads.")
        if not set(columns) <= set(returned):
            raise InputError(f"{option} must return the columns {some(columns)}, but returns {some(returned)}. Use AS.")
        wanted = [name for name in dict.fromkeys((*columns, *optional)) if name in returned]
        records, rows = iter(tx.run(text)), list[list[object]]()
        while step := [record.values(*wanted) for record in islice(records, _ROWS_PER_STEP)]:
            rows += step
            require_memory(len(rows) * _BYTES_PER_ROW, f"{option}, at {len(rows):,} rows,", "Make it return fewer.")
        return pd.DataFrame(rows, columns=wanted, dtype=object)

    if any(mark + WRITTEN_PREFIX in text for mark in ".`:'\""):
        raise InputError(f"{option} reads what graphval wrote ({WRITTEN_PREFIX}...), which would void the guarantee.")
    try:
        with stage(f"Running {option}"):
            table = connection.transact(read, neo4j.READ_ACCESS)
    except RefusedError as error:
        if ".Statement." not in error.code and ".Procedure." not in error.code:
            raise
        raise InputError(f"Neo4j cannot run {option}: {error.reason}") from error
    for name in columns:
        if stray := set(map(type, table[name])) - {str, int, float, bool, type(None)}:
            raise InputError(f"{option} returns a {stray.pop().__name__} as `{name}`. Return a property, such as n.id.")
    return table
