"""`graphval db`: the local Neo4j. These commands never touch a configured server."""

import os

import typer

from graphval.base.progress import log
from graphval.cli.command import command


def start() -> None:
    """Start the local Neo4j, fetching it on first use. It runs until you stop it."""
    from graphval.server.local import LocalServer

    credentials = LocalServer().start()
    print(f"The local Neo4j is running at {credentials.uri}.")
    print(f"To use Browser, open {credentials.browser_url} and log in as `{credentials.username}`.")
    print("`graphval db env` prints the password, and `graphval db stop` stops the server.")
    if os.environ.get("NEO4J_URI", credentials.uri) != credentials.uri:
        log.warning("NEO4J_URI names another server, which other commands use until you unset it.")


def stop() -> None:
    """Stop the local Neo4j. Its data stays."""
    from graphval.server.local import LocalServer

    print("Stopped the local Neo4j." if LocalServer().stop() else "The local Neo4j is not running.")


def status() -> None:
    """Say whether the local Neo4j is running, and where."""
    from graphval.server.local import LocalServer

    server = LocalServer()
    now = server.status()
    if now.pid is None:
        print("The local Neo4j is not running. `graphval db start` starts it.")
    elif not now.ready:
        print(f"The local Neo4j is starting (pid {now.pid}).")
    else:
        print(f"The local Neo4j is running at {now.uri} (pid {now.pid}).")
        print(f"Browser: {now.browser_url}")
    print(f"Files: {server.folder}")


def env() -> None:
    """Print the local Neo4j's settings, with its password, as NAME=VALUE lines. Starts it if needed."""
    from graphval.server.local import LocalServer

    credentials = LocalServer().start()
    print(f"NEO4J_URI={credentials.uri}")
    print(f"NEO4J_USERNAME={credentials.username}")
    print(f"NEO4J_PASSWORD={credentials.password}")
    print("NEO4J_DATABASE=neo4j")


app = typer.Typer(help="The local Neo4j, which is used when no other is configured.", no_args_is_help=True)
for action in (start, stop, status, env):
    app.command()(command(action))
