"""The life of the local Neo4j: one detached process for each graphval home."""

import os
import secrets
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import psutil
from filelock import FileLock

from graphval.base import paths
from graphval.base.credentials import Credentials
from graphval.base.errors import DatabaseError
from graphval.base.paths import drafting
from graphval.base.progress import log, stage
from graphval.server.java import Installation, Release, cause_in, server_arguments
from graphval.server.system import ask_to_stop

_START_SECONDS = 600  # recovery after a crash replays the transaction log
_STOP_SECONDS = 120
_PORT_ATTEMPTS = 3


@dataclass(frozen=True, kw_only=True)
class Status:
    """`pid` is None when the server is stopped. The addresses are None until it is `ready`."""

    pid: int | None = None
    ready: bool = False
    uri: str | None = None
    browser_url: str | None = None


class _LastStart(msgspec.Struct):
    """Kept after the server ends, for its ports. The pid may by then be another process's."""

    pid: int = 0
    bolt_port: int = 0
    http_port: int = 0
    ready: bool = False


class LocalServer:
    """Neo4j Community with Browser, on loopback, with its files in `home`/neo4j."""

    def __init__(self, home: Path | None = None, *, release: Release | None = None) -> None:
        self.home = paths.home() if home is None else home.resolve()
        self.folder = self.home / "neo4j"
        self._release = release or Release()
        self._password_file = self.folder / "password"
        self._record = self.folder / "server.json"
        self._imported = self.folder / "imported"
        self._output = self.folder / "console.log"

    def start(self) -> Credentials:
        """Start the server unless it is running, and wait until it answers."""
        with self._exclusively():
            if not self.status().ready:
                self._start()
            status = self.status()
            if status.uri is None:
                raise self._failure(cause_in(self._said()))
            return Credentials(uri=status.uri, password=self._password(), browser_url=status.browser_url)

    def stop(self) -> bool:
        """Stop the server and keep its data. Returns whether it was running."""
        if not self.folder.is_dir():
            return False
        with self._exclusively():
            return self._stop()

    def replace_empty_database(
        self, write_files: Callable[[Path], Sequence[str]], is_empty: Callable[[], bool]
    ) -> bool:
        """Build a database offline, and start again with it if the running server's still `is_empty`.

        `write_files` fills a folder, and returns the importer's arguments. Until the server has stopped, an
        interruption changes nothing. After that, the next start finishes the swap.
        """
        for leftover in self.folder.glob("building-*"):
            if not psutil.pid_exists(int(leftover.name.split("-")[1])):
                shutil.rmtree(leftover, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=f"building-{os.getpid()}-", dir=self.folder) as name:
            installation = Installation(building := Path(name), self._release)
            installation.configure(7687, 7474)  # the importer listens on neither
            with stage("Building the database offline"):
                installation.import_files(write_files(building))
            with self._exclusively():
                if not is_empty():
                    return False
                self._stop()
                (building / "data").rename(self._imported)
        self.start()
        return True

    def _finish_swap(self) -> None:
        """The empty database is kept, in case a write reached it in the last moment."""
        for part in ("databases", "transactions"):
            if (new := self._imported / part / "neo4j").exists():
                if (old := self.folder / "data" / part / "neo4j").exists():
                    old.rename(self.folder / f"replaced-{part}-{secrets.token_hex(4)}")
                new.rename(old)
        shutil.rmtree(self._imported, ignore_errors=True)

    def _stop(self) -> bool:
        if (process := self._process()) is None:
            return False
        with stage("Stopping Neo4j"), suppress(psutil.NoSuchProcess):
            ask_to_stop(process)
            if not self._ends_within(_STOP_SECONDS):
                log.warning("Neo4j did not stop in %d s and was killed. Its next start recovers.", _STOP_SECONDS)
                process.kill()
                self._ends_within(_STOP_SECONDS)
        return True

    def status(self) -> Status:
        last = self._last_start()
        if self._process() is None:
            return Status()
        if not last.ready:
            return Status(pid=last.pid)
        return Status(
            pid=last.pid,
            ready=True,
            uri=f"bolt://127.0.0.1:{last.bolt_port}",
            browser_url=f"http://127.0.0.1:{last.http_port}/browser/",
        )

    def _start(self) -> None:
        if self._process() is not None:  # the command that launched it was interrupted
            with stage("Starting Neo4j"):
                if self._becomes_ready():
                    return
        self._finish_swap()
        installation = Installation(self.folder, self._release)
        with stage("Starting Neo4j"):
            for _ in range(_PORT_ATTEMPTS):  # a port can be taken between our choice and the server's bind
                last = self._last_start()
                bolt_port, http_port = _free_ports(last.bolt_port, last.http_port)
                installation.configure(bolt_port, http_port)
                self._ensure_password(installation)
                self._save(_LastStart(installation.launch(self._output), bolt_port, http_port))
                if self._becomes_ready() or "BindException" not in self._said():
                    return

    def _becomes_ready(self) -> bool:
        """Wait for the launched server. False if it ends instead."""
        deadline = time.monotonic() + _START_SECONDS
        while not self._ends_within(0.1):
            if " Started." in self._said():
                self._save(msgspec.structs.replace(self._last_start(), ready=True))
                return True
            if time.monotonic() > deadline:
                raise self._failure(f"it is still starting after {_START_SECONDS} s; `graphval db stop` ends it")
        return False

    def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            time.sleep(0.05)
            if self._process() is None:
                return True
        return False

    def _process(self) -> psutil.Process | None:
        """The recorded process, if it still is this folder's server."""
        arguments = server_arguments(self.folder)
        with suppress(psutil.Error, ValueError):
            process = psutil.Process(self._last_start().pid)
            if process.cmdline()[-len(arguments) :] == arguments:
                return process
        return None

    def _ensure_password(self, installation: Installation) -> None:
        if self._password_file.exists() or (self.folder / "data" / "databases" / "system").exists():
            self._password()
            return
        # Takes its final name only once Neo4j knows it, so that an interrupted first start begins afresh.
        with drafting(self._password_file, 0o600) as draft:
            draft.write_text(secrets.token_hex(16) + "\n")
            installation.set_initial_password(draft)

    def _password(self) -> str:
        if not self._password_file.exists():
            raise DatabaseError(
                f"The local Neo4j's password file {self._password_file} is gone. Put it back; or run "
                f"`graphval db stop` and delete {self.folder}, to begin again with an empty database."
            )
        return self._password_file.read_text(encoding="utf-8").strip()

    def _last_start(self) -> _LastStart:
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=_LastStart)
        except (OSError, msgspec.DecodeError):
            return _LastStart()

    def _save(self, start: _LastStart) -> None:
        with drafting(self._record) as draft:
            draft.write_bytes(msgspec.json.encode(start))

    def _said(self) -> str:
        return self._output.read_text(encoding="utf-8", errors="replace")

    def _failure(self, cause: str) -> DatabaseError:
        return DatabaseError(f"The local Neo4j did not start: {cause}. Its full output is in {self._output}.")

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        """One start or stop at a time. The system drops the lock when its holder dies."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with stage("Waiting for another command that is starting or stopping Neo4j"):
                locked = FileLock(self.folder / "server.lock").acquire()
            with locked:
                yield
        except OSError as error:
            raise DatabaseError(
                f"Cannot run the local Neo4j in {self.folder}: {error}. GRAPHVAL_HOME chooses another folder."
            ) from error


def _free_ports(*preferred: int) -> list[int]:
    """Each preferred port if it is free, and otherwise one that the system picks."""
    ports = []
    with ExitStack() as held:
        for port in preferred:
            try:
                listener = socket.create_server(("127.0.0.1", port))
            except OSError:
                listener = socket.create_server(("127.0.0.1", 0))
            ports.append(held.enter_context(listener).getsockname()[1])
    return ports
