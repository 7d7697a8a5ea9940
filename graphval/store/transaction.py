"""Whatever can run a query: a connection, a lease, or one open transaction in which several must succeed together."""

from dataclasses import dataclass
from typing import Protocol

import neo4j

from graphval.store.connection import Row, rows


class Reader(Protocol):
    def read(self, text: str, /, **parameters: object) -> list[Row]: ...


class Writer(Reader, Protocol):
    def write(self, text: str, /, **parameters: object) -> list[Row]: ...


@dataclass(frozen=True)
class Transaction:
    """An open transaction, with the `read` and `write` of a connection."""

    open: neo4j.Transaction

    def write(self, text: str, /, **parameters: object) -> list[Row]:
        return rows(self.open, text, parameters)

    read = write
