"""Which Neo4j to use: the one that options, a file or the environment name, and otherwise the local one."""

import os
import sys
import time
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from graphval.base.credentials import Credentials
from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.faults import NotAnsweringError, RefusedError

_WAIT_SECONDS = 180


def open_connection(uri: Any = None, *login: Any, **named: Any) -> Connection:
    """Takes the arguments of `find_credentials`, or a `py2neo.Graph` alone."""
    if uri is not None and not isinstance(uri, str):
        return Connection(credentials_of(uri, *login, *named.values()))
    return Connection(find_credentials(uri, *login, **named))


def find_credentials(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    env_file: str | Path | None = None,
) -> Credentials:
    """Arguments win over `env_file` or, without one, the environment. Starts the local server if needed."""
    settings = os.environ if env_file is None else _read_env_file(Path(env_file))
    uri = settings.get("NEO4J_URI") if uri is None else uri
    username = username or settings.get("NEO4J_USERNAME")
    password = password or settings.get("NEO4J_PASSWORD")
    database = database or settings.get("NEO4J_DATABASE") or None
    if uri:
        if "@" in uri:
            raise InputError(
                "The Neo4j address holds a login. Leave it out, and set NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        return Credentials(uri=uri, username=username or "neo4j", password=password, database=database)
    if uri is not None or username or password or database or env_file:
        # Half a configuration, or an address that expanded to nothing, must not land in another database.
        raise InputError(
            "A Neo4j server is partly configured, but its address is missing or empty. Set NEO4J_URI or "
            "--uri; or unset every NEO4J_* setting to use the local server."
        )
    return LocalServer().start()


def credentials_of(graph: Any, *others: object) -> Credentials:
    """The server, login and database of `graph`. The environment plays no part, and `others` must be None."""
    kind: Any = getattr(sys.modules.get("py2neo"), "Graph", ())  # whoever holds one has imported py2neo
    if not isinstance(graph, kind):
        raise InputError(f"`connect` takes an address as text or a py2neo.Graph, not a {type(graph).__name__}.")
    if any(other is not None for other in others):
        raise InputError("A py2neo.Graph names its own login and database. Give `connect` nothing beside it.")
    profile = graph.service.profile
    host = f"[{profile.host}]" if ":" in profile.host else profile.host
    uri = f"{profile.scheme}://{host}:{profile.port_number}"
    return Credentials(uri=uri, username=profile.user, password=profile.password, database=graph.name)


def _read_env_file(path: Path) -> dict[str, str | None]:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return dotenv_values(stream=stream, interpolate=False)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as a UTF-8 file of NAME=VALUE lines: {error}") from error


def open_when_ready(**login: Any) -> Connection:
    """For a job that starts with the machine: wait while Neo4j does not answer, or its database is not yet online."""
    if not (setting := os.environ.get("GRAPHVAL_WAIT_SECONDS") or str(_WAIT_SECONDS)).isdecimal():
        raise InputError(f"GRAPHVAL_WAIT_SECONDS is `{setting}`. Give a whole number of seconds, or 0 not to wait.")
    deadline, said = time.monotonic() + int(setting), False
    while True:
        try:
            return open_connection(**login)
        except (NotAnsweringError, RefusedError) as error:
            if time.monotonic() >= deadline or "DatabaseUnavailable" not in getattr(
                error, "code", "DatabaseUnavailable"
            ):
                raise
            if not said:
                log.info("Neo4j does not answer yet. Waiting for up to %s s (GRAPHVAL_WAIT_SECONDS).", setting)
            said = True
            time.sleep(1)
