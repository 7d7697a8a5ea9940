"""The record of each load in the database, and the lock that lets one load run at a time."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from graphval.errors import DatabaseError, InputError
from graphval.progress import stage
from graphval.store.connection import Connection, Row, rows
from graphval.store.queries import query

T = TypeVar("T")

FORMAT = 1
ROWS_PER_LOAD = 2**32  # a link's `gv_load` is its load's number times this, plus its row


def read_records(connection: Connection) -> list[Row]:
    records = [row["record"] for row in connection.read(query("load/records"))]
    if any(record["format"] != FORMAT for record in records):
        raise InputError("A newer graphval has loaded data into this database. Upgrade graphval to load more.")
    return records


def set_status(connection: Connection, ids: list[str], status: str) -> None:
    connection.write(query("load/status"), ids=ids, status=status)


def alone(connection: Connection, work: Callable[[], T]) -> T:
    """Do `work` once no other load is running. A load that is killed holds up nobody."""

    def locked(tx: neo4j.Transaction) -> T:
        with stage("Waiting for another load"):
            rows(tx, query("load/lock"), {})
        try:
            return work()
        finally:
            with suppress(Neo4jError, DriverError):  # the server may have timed the transaction out
                tx.close()

    connection.write(query("load/record_constraint"))
    return connection.transact(locked)


class Recorded:
    """A load under way. Its batches commit only while it owns its record, even if it has lost the lock."""

    def __init__(self, connection: Connection, record: Row) -> None:
        self._connection, self._id, self._owner = connection, record["id"], secrets.token_hex(8)
        connection.write(query("load/begin"), record=record | {"format": FORMAT}, owner=self._owner)

    def write(self, text: str, /, **parameters: Any) -> list[Row]:
        def work(tx: neo4j.Transaction) -> list[Row]:
            if rows(tx, query("load/hold"), {"id": self._id}) != [{"owner": self._owner}]:
                raise DatabaseError("Another load took this one over. Run it again to check that it is complete.")
            return rows(tx, text, parameters)

        return self._connection.transact(work)

    def finish(self) -> None:
        set_status(self._connection, [self._id], "complete")
