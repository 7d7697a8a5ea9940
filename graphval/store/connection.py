"""Transactions on one Neo4j database."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import ConfigurationError, DriverError, Neo4jError

from graphval.base.credentials import Credentials
from graphval.base.errors import DatabaseError, InputError
from graphval.base.progress import log, stage
from graphval.store.faults import (
    BatchTooLargeError as BatchTooLargeError,
    RefusedError as RefusedError,
    explained,
    may_pass,
)

T = TypeVar("T")
Row = dict[str, Any]

_OLDEST = (5, 23)  # the first with `CALL (x) { }`
_RETRY_SECONDS = 30.0
_SCHEMA_CHANGE = re.compile(r"(CYPHER 5\n)?(//.*\n)*(CREATE|DROP) (CONSTRAINT|INDEX) ")


class Connection:
    """One database, reached through the official driver. Safe to share between threads."""

    def __init__(self, credentials: Credentials, patience: float | None = None) -> None:
        """`patience` is the seconds for which a passing fault is retried."""
        self.credentials, self._patience = credentials, patience
        self._write_seconds = _write_seconds()
        self.forget_transactions()
        auth = (credentials.username, credentials.password) if credentials.password else None
        try:
            _check_address(credentials.uri)
            self.driver = neo4j.GraphDatabase.driver(
                credentials.uri, auth=auth, telemetry_disabled=True, connection_timeout=15
            )
            with ExitStack() as on_failure:
                on_failure.callback(self.close)
                self._check_version()
                on_failure.pop_all()
        except (ConfigurationError, ValueError) as error:  # a malformed host name shows only on connecting
            raise InputError(
                f"`{credentials.uri}` is not a Neo4j address. Give one such as bolt://localhost:7687 or "
                "neo4j+s://HOST, with --uri or NEO4J_URI."
            ) from error

    def close(self) -> None:
        self.driver.close()

    def forget_transactions(self) -> None:
        """Each transaction waits until the server has all the earlier ones. A database that was replaced never will."""
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def read(self, text: str, /, **parameters: object) -> list[Row]:
        """Run one query in read access mode, in which the server refuses writes."""
        # With no explicit transaction, it takes one trip to the server and not three.
        patience = self._patience or _RETRY_SECONDS
        return self._retrying(lambda session: rows(session, text, parameters), neo4j.READ_ACCESS, patience)

    @property
    def leader(self) -> "Leader":
        return Leader(self)

    def write(self, text: str, /, **parameters: object) -> list[Row]:
        """Run one query in a transaction of its own."""
        if not _SCHEMA_CHANGE.match(text):
            return self.transact(lambda tx: rows(tx, text, parameters))
        # An index takes as long as it takes. The server commits this by itself, so no pause of ours holds its locks.
        self._retrying(lambda session: session.run(text, parameters).consume(), neo4j.WRITE_ACCESS, _RETRY_SECONDS)
        return []

    def transact(
        self, work: Callable[[neo4j.Transaction], T], mode: str = neo4j.WRITE_ACCESS, *, retry: bool = True
    ) -> T:
        """Run `work` in one transaction, and again after a passing fault such as a deadlock or a restart.

        The server ends a write that takes too long, so that this process holds up nobody for ever if it is paused.
        """
        limit = self._write_seconds if mode == neo4j.WRITE_ACCESS else None

        def attempt(session: neo4j.Session) -> T:
            with _warning_if_slow(limit), session.begin_transaction(timeout=limit) as tx:
                return work(tx)

        return self._retrying(attempt, mode, (self._patience or _RETRY_SECONDS) if retry else 0)

    def _retrying(self, attempt: Callable[[neo4j.Session], T], mode: str, seconds: float) -> T:
        """The driver's own retries would repeat a batch that is too large, unchanged."""
        pause, deadline = 0.05, None
        with explained(self.credentials):
            while True:
                try:
                    with self.driver.session(
                        database=self.credentials.database,
                        default_access_mode=mode,
                        bookmark_manager=self._bookmarks,
                        notifications_min_severity="OFF",
                    ) as session:
                        return attempt(session)
                except (Neo4jError, DriverError) as error:
                    deadline = deadline or time.monotonic() + seconds
                    if time.monotonic() >= deadline or not may_pass(error):
                        raise
                    time.sleep(pause)
                    pause = min(2 * pause, 2.0)

    def _check_version(self) -> None:
        """In a plain session, since an old server refuses the settings of the others before it says how old it is."""
        session = self.driver.session(database=self.credentials.database, default_access_mode=neo4j.READ_ACCESS)
        with explained(self.credentials), session:
            version = session.run("RETURN 1").consume().server.agent.removeprefix("Neo4j/")
        if (numbers := tuple(map(int, re.findall(r"\d+", version)))) and numbers < _OLDEST:
            raise DatabaseError(
                f"Neo4j at {self.credentials.uri} is version {version}, and graphval needs "
                f"{_OLDEST[0]}.{_OLDEST[1]} or later. Upgrade the server."
            )


@dataclass(frozen=True)
class Leader:
    """Reads of graphval's own records. In a cluster, another member may not have the last run or answer yet."""

    connection: Connection

    def read(self, text: str, /, **parameters: object) -> list[Row]:
        if not self.connection.credentials.uri.startswith("neo4j"):  # only such an address is routed
            return self.connection.read(text, **parameters)
        return self.connection.transact(lambda tx: rows(tx, text, parameters))


def rows(tx: neo4j.Transaction | neo4j.Session, text: str, parameters: Mapping[str, object]) -> list[Row]:
    """The result of one query. `Result.data` would copy every list, item by item."""
    result = tx.run(text, dict(parameters))
    return [dict(zip(result.keys(), tuple.__iter__(record), strict=True)) for record in result]


def in_batches(work: Callable[[slice], T], count: int, size: int, description: str, threads: int = 2) -> list[T]:
    """Call `work` on slices of `range(count)`, and return its results in order.

    A slice that is too large for the server is halved until it fits, and later slices start that small.
    """
    largest = size

    def attempt(start: int, stop: int) -> list[T]:
        nonlocal largest
        if stop - start <= largest:
            try:
                return [work(slice(start, stop))]
            except BatchTooLargeError:
                if stop - start == 1:
                    raise
                largest = min(largest, max((stop - start + 1) // 2, size // 16))
        middle = (start + stop) // 2
        return attempt(start, middle) + attempt(middle, stop)

    with stage(description, count) as advance, ThreadPoolExecutor(threads) as pool:

        def batch(start: int) -> list[T]:
            stop = min(start + size, count)
            results = attempt(start, stop)
            advance(stop - start)
            return results

        return [result for results in pool.map(batch, range(0, count, size)) for result in results]


def _check_address(uri: str) -> None:
    """The driver would take a missing host for localhost, and wrap a port past 65535 round to another."""
    address = urlsplit(uri)
    if address.scheme.partition("+")[0] not in ("bolt", "neo4j") or not address.hostname or address.port == 0:
        raise ValueError(uri)


def _write_seconds() -> int:
    value = os.environ.get("GRAPHVAL_WRITE_SECONDS") or "60"
    if not re.fullmatch(r"[1-9][0-9]{0,5}", value):
        raise InputError(f"GRAPHVAL_WRITE_SECONDS cannot be `{value}`. Give a whole number from 1 to 999999.")
    return int(value)


@contextmanager
def _warning_if_slow(limit: int | None) -> Iterator[None]:
    message = "A write is waiting, perhaps for another transaction's locks. Neo4j ends it after %d s."
    timer = threading.Timer((limit or 0) / 4, log.warning, (message, limit))
    timer.daemon = True
    if limit:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
