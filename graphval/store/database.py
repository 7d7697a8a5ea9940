"""The library's door to Neo4j."""

from pathlib import Path
from typing import Self

from graphval.store.connection import Connection
from graphval.store.credentials import find_credentials


class Database:
    """An open connection. Use it in a `with` block, or call `close`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    uri: str | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    env_file: str | Path | None = None,
) -> Database:
    """Connect to the server that the arguments or the NEO4J_* variables name, or else to the local one."""
    return Database(Connection(find_credentials(uri, username, password, database, env_file)))
