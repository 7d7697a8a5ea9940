"""The driver's errors, turned into ones that users can act on."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graphval.base.credentials import Credentials
from graphval.base.errors import DatabaseError


class BatchTooLargeError(DatabaseError):
    """The server ran out of memory for one transaction."""


class NotAnsweringError(DatabaseError):
    """The server is down, or still starting."""


class RefusedError(DatabaseError):
    """The server answered a query with an error."""

    def __init__(self, error: Neo4jError) -> None:
        super().__init__(f"Neo4j refused the request: {error.message} ({error.code})")
        self.code, self.reason = error.code or "", error.message or ""


def may_pass(error: Neo4jError | DriverError) -> bool:
    """Whether the same transaction might succeed later. The driver thinks so even of one that is too large."""
    return _timed_out(error) or (error.is_retryable() and not _out_of_memory(error))


@contextmanager
def explained(credentials: Credentials) -> Iterator[None]:
    uri = credentials.uri
    try:
        yield
    except AuthError as error:
        raise DatabaseError(
            f"Neo4j at {uri} refused the password of user `{credentials.username}`. "
            "Set NEO4J_USERNAME and NEO4J_PASSWORD, or use --env-file."
        ) from error
    except Neo4jError as error:
        if _out_of_memory(error):
            raise BatchTooLargeError(
                f"Neo4j ran out of memory for one transaction. Give the server a larger heap. ({error.code})"
            ) from error
        if _timed_out(error):
            raise DatabaseError(
                "Neo4j ended a write that took too long. If another transaction holds its locks (SHOW TRANSACTIONS "
                "lists them), run this again when that has ended. If the server is slow, raise GRAPHVAL_WRITE_SECONDS."
            ) from error
        raise RefusedError(error) from error
    except DriverError as error:
        causes = list(_causes(error))
        for cause in causes:
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise DatabaseError(
                    f"The certificate of Neo4j at {uri} is not trusted: {cause.verify_message.rstrip('.')}. Use the "
                    "host name that it was issued for, and set SSL_CERT_FILE to the PEM file of its issuer."
                ) from error
        if any(isinstance(cause, ssl.SSLError) for cause in causes):
            raise DatabaseError(
                f"Neo4j at {uri} does not take encrypted connections. Turn TLS on there, or use bolt:// or neo4j://."
            ) from error
        raise NotAnsweringError(
            f"Neo4j at {uri} does not answer. Check that it is running, and that the address (--uri or NEO4J_URI) is "
            f"right, with +s if it needs TLS. The driver said: {' '.join(str(error).splitlines())}"
        ) from error


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The driver buries a cause under one error for each address and each router that it tried."""
    while error is not None:
        yield error
        for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
            yield from _causes(member)
        error = error.__cause__


def _out_of_memory(error: Exception) -> bool:
    return isinstance(error, Neo4jError) and "Memory" in (error.code or "")


def _timed_out(error: Exception) -> bool:
    """By our own limit. The second code is that of a transaction that was waiting for a lock."""
    codes = ("TransactionTimedOutClientConfiguration", "LockClientStopped")
    return isinstance(error, Neo4jError) and (error.code or "").endswith(codes)
