"""Transactions on one Neo4j database, with the driver's errors turned into ones that users can act on."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from graphval.base.credentials import Credentials
from graphval.base.errors import DatabaseError, InputError
from graphval.base.progress import stage

T = TypeVar("T")
Row = dict[str, Any]

_RETRY_PAUSES = (0.05, 0.2, 0.5, 1.0, 2.0, 4.0)


class BatchTooLargeError(DatabaseError):
    """The server ran out of memory for one transaction."""


class RefusedError(DatabaseError):
    """The server answered a query with an error."""

    def __init__(self, error: Neo4jError) -> None:
        super().__init__(f"Neo4j refused the request: {error.message} ({error.code})")
        self.code, self.reason = error.code or "", error.message or ""


class Connection:
    """One database, reached through the official driver. Safe to share between threads."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials
        auth = (credentials.username, credentials.password) if credentials.password else None
        try:
            _check_address(credentials.uri)
            self.driver = neo4j.GraphDatabase.driver(
                credentials.uri,
                auth=auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=15,
            )
            with ExitStack() as on_failure:
                on_failure.callback(self.close)
                with self._explained(), self._session(neo4j.READ_ACCESS) as session:
                    session.begin_transaction().close()
                on_failure.pop_all()
        except (ConfigurationError, ValueError) as error:  # a malformed host name shows only on connecting
            raise InputError(
                f"`{credentials.uri}` is not a Neo4j address. Give one such as bolt://localhost:7687 or "
                "neo4j+s://HOST, with --uri or NEO4J_URI."
            ) from error

    def close(self) -> None:
        self.driver.close()

    def read(self, text: str, /, **parameters: object) -> list[Row]:
        """Run one query in read access mode, in which the server refuses writes."""
        return self.transact(lambda tx: rows(tx, text, parameters), neo4j.READ_ACCESS)

    def write(self, text: str, /, **parameters: object) -> list[Row]:
        """Run one query in a transaction of its own."""
        return self.transact(lambda tx: rows(tx, text, parameters))

    def transact(self, work: Callable[[neo4j.Transaction], T], mode: str = neo4j.WRITE_ACCESS) -> T:
        """Run `work` in one transaction, and again after a passing fault such as a deadlock.

        The driver's own retries would repeat a batch that is too large, unchanged, for 30 seconds.
        """
        pauses = iter(_RETRY_PAUSES)
        with self._explained():
            while True:
                try:
                    with self._session(mode) as session, session.begin_transaction() as tx:
                        return work(tx)
                except (Neo4jError, DriverError) as error:
                    pause = next(pauses, None)
                    if pause is None or _out_of_memory(error) or not error.is_retryable():
                        raise
                    time.sleep(pause)

    def _session(self, mode: str) -> neo4j.Session:
        return self.driver.session(
            database=self.credentials.database,
            default_access_mode=mode,
            bookmark_manager=self.driver.execute_query_bookmark_manager,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        uri = self.credentials.uri
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"Neo4j at {uri} refused the password of user `{self.credentials.username}`. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD, or use --env-file."
            ) from error
        except Neo4jError as error:
            if _out_of_memory(error):
                raise BatchTooLargeError(
                    f"Neo4j ran out of memory for one transaction. Give the server a larger heap. ({error.code})"
                ) from error
            raise RefusedError(error) from error
        except DriverError as error:
            raise DatabaseError(
                f"Neo4j at {uri} does not answer. Check that it is running and that the address "
                f"(--uri or NEO4J_URI) is right. The driver said: {' '.join(str(error).splitlines())}"
            ) from error


def rows(tx: neo4j.Transaction, text: str, parameters: Mapping[str, object]) -> list[Row]:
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


def _out_of_memory(error: Exception) -> bool:
    return isinstance(error, Neo4jError) and "Memory" in (error.code or "")
