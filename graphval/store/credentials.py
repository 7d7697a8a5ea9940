"""Which Neo4j to use: the one that options, a file or the environment name, and otherwise the local one."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values

from graphval.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Credentials:
    """Where a database is and how to log in. `database` None means the user's home database."""

    uri: str
    username: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None
    browser_url: str | None = None  # known for the local server only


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
    from graphval.server.local import LocalServer

    return LocalServer().start()


def _read_env_file(path: Path) -> dict[str, str | None]:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            return dotenv_values(stream=stream, interpolate=False)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as a UTF-8 file of NAME=VALUE lines: {error}") from error
