"""The record of each load in the database."""

from graphval.base.errors import InputError
from graphval.store.connection import Connection, Row
from graphval.store.lease import Lease
from graphval.store.queries import query

FORMAT = 1
ROWS_PER_LOAD = 2**32  # a link's `gv_load` is its load's number times this, plus its row


def read_records(connection: Connection) -> list[Row]:
    records = [row["record"] for row in connection.read(query("load/records"))]
    if any(record["format"] != FORMAT for record in records):
        raise InputError("A newer graphval has loaded data into this database. Upgrade graphval to load more.")
    return records


def set_status(lease: Lease, ids: list[str], status: str) -> None:
    lease.write(query("load/status"), ids=ids, status=status)


def begin(lease: Lease, record: Row) -> None:
    lease.write(query("load/begin"), record=record | {"format": FORMAT})
