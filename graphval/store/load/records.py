"""The record of each load in the database, and the lock that lets one load run at a time."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from graphval.base.errors import DatabaseError, InputError
from graphval.base.progress import stage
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


def begin(connection: Connection, record: Row) -> None:
    connection.write(query("load/begin"), record=record | {"format": FORMAT})


@dataclass(frozen=True)
class Turn:
    """The right to write links. A batch commits only if no other load has taken it, and so read the database."""

    connection: Connection
    owner: str
    _committing: threading.Lock = field(default_factory=threading.Lock)

    def write(self, text: str, /, **parameters: Any) -> list[Row]:
        def work(tx: neo4j.Transaction) -> list[Row]:
            result = rows(tx, text, parameters)
            # Last, so that one batch is built while another commits. Waiting on the server would cost it a core.
            with self._committing:
                if rows(tx, query("load/hold"), {}) != [{"owner": self.owner}]:
                    raise DatabaseError("Another load took over from this one. Run it again when that has ended.")
                tx.commit()
            return result

        return self.connection.transact(work)


def alone(connection: Connection, work: Callable[[Turn], T]) -> T:
    """Do `work` once no other load is running. A load that is killed holds up nobody."""
    turn = Turn(connection, secrets.token_hex(8))

    def locked(tx: neo4j.Transaction) -> T:
        with stage("Waiting for any other load"):
            rows(tx, query("load/lock"), {})
        try:
            connection.write(query("load/take_turn"), owner=turn.owner)
            return work(turn)
        finally:
            with suppress(DatabaseError):
                connection.write(query("load/end_turn"), owner=turn.owner)
            with suppress(Neo4jError, DriverError):  # the server may have timed the transaction out
                tx.close()

    connection.write(query("load/record_constraint"))
    return connection.transact(locked)
