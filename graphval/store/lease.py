"""A lease in the database, which keeps two runs from writing to one task, and two loads from running at once."""

import contextlib
import os
import secrets
import socket
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import neo4j
import psutil

from graphval.base.errors import DatabaseError
from graphval.base.progress import log
from graphval.store.connection import Connection, RefusedError, Row, rows
from graphval.store.queries import query

T = TypeVar("T")

SECONDS = 30.0

_held_here: set[str] = set()


class LeaseHeldError(DatabaseError):
    """Another run holds the lease."""


class Lease:
    """Held inside a `with` block and renewed in the background. It expires if its holder dies.

    Every write goes through `write`, which commits only while the lease is ours. So a holder that was paused for
    longer than the lease lasts cannot write over its successor.
    """

    def __init__(
        self, connection: Connection, node_label: str, target: str, seconds: float = SECONDS, wait: float = 0
    ) -> None:
        """It waits for up to `wait` seconds if another run holds the lease."""
        self.connection = connection
        self._wait = wait
        self._task = {"node_label": node_label, "target": target}
        self._name = f"the task (:{node_label}, {target})"
        self._seconds = seconds
        self._owner = secrets.token_hex(16)
        self._terms = {"owner": self._owner, "millis": round(seconds * 1000)}
        self._committing = threading.Lock()
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)

    def __enter__(self) -> Self:
        _held_here.add(self._owner)
        try:
            self._take()
        except BaseException:
            _held_here.discard(self._owner)
            raise
        self._renewer.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._released.set()
        self._renewer.join()
        _held_here.discard(self._owner)
        self._try_once("lease/release")  # or it expires by itself

    def read(self, text: str, /, **parameters: object) -> list[Row]:
        return self.connection.read(text, **parameters)

    def write(self, text: str, /, **parameters: object) -> list[Row]:
        return self.transact(lambda tx: rows(tx, text, parameters))

    def transact(self, work: Callable[[neo4j.Transaction], T]) -> T:
        def while_held(tx: neo4j.Transaction) -> T:
            result = work(tx)
            # Last, so that one batch is built while another commits. Waiting on the server would cost it a core.
            with self._committing:
                if not rows(tx, query("lease/renew"), self._terms)[0]["held"]:
                    raise DatabaseError(f"Another run took over {self._name} while this one stalled. Run it again.")
                tx.commit()
            return result

        return self.connection.transact(while_held)

    def _take(self) -> None:
        until = time.monotonic() + self._wait
        while True:
            try:
                if self._try_to_take():
                    return
            except LeaseHeldError:
                if time.monotonic() >= until:
                    raise
                time.sleep(0.2)

    def _try_to_take(self) -> bool:
        """False if the last holder deleted the lease node just now.

        This needs no uniqueness constraint. Each contender commits its node before it looks, so of any two, the
        later to look locks a node that the earlier one also locks.
        """

        def take(tx: neo4j.Transaction) -> bool:
            leases = rows(tx, query("lease/lock"), self._task)
            for lease in leases:
                if lease["remaining"] > 0 and lease["owner"] != self._owner and not _has_died(lease):
                    raise LeaseHeldError(
                        f"Another run holds {self._name}: process {lease['pid']} on {lease['host']}. Wait for it to "
                        f"finish. If it has died, its lease expires within {lease['remaining'] // 1000 + 1} s."
                    )
            holder = {
                "owner": self._owner,
                "host": socket.gethostname(),
                "pid": os.getpid(),
                "pid_space": _pid_space(),
                "born": _born(os.getpid()),
            }
            ids = [lease["id"] for lease in leases]
            taken = rows(tx, query("lease/take"), self._terms | {"ids": ids, "holder": holder})[0]["taken"]
            return bool(taken == len(ids) > 0)

        try:
            self.connection.write(query("lease/create"), **self._task)
            return self.connection.transact(take)
        except RefusedError as error:
            if "EntityNotFound" not in error.code:
                raise
            return False

    def _keep_renewing(self) -> None:
        while not self._released.wait(self._seconds / 3):
            self._try_once("lease/renew")  # or the next write finds out

    def _try_once(self, file: str) -> None:
        with contextlib.suppress(DatabaseError):
            self.connection.transact(lambda tx: rows(tx, query(file), self._terms), retry=False)


class LoadLease(Lease):
    """The right to load into the database. Unlike a task's lease, it is waited for."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, "", "load")  # no task has an empty node label
        self._name = "the loading of this database"

    def _take(self) -> None:
        with contextlib.suppress(LeaseHeldError):
            return super()._take()
        log.info("Waiting for another load to end.")
        self._wait = float("inf")
        return super()._take()


def _has_died(lease: dict[str, Any]) -> bool:
    """Whether the holder was a process that we could see, and is gone, so that there is no need to wait."""
    if (lease["host"], lease["pid_space"]) != (socket.gethostname(), _pid_space()):
        return False
    if (born := _born(lease["pid"])) is None or abs(born - lease["born"]) > 2:
        return True
    return lease["pid"] == os.getpid() and lease["owner"] not in _held_here


def _pid_space() -> str:
    """The same for processes that see each other under the same ids. Containers and clones can share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()} {os.getuid()}"
    except OSError:  # not Linux
        return str(uuid.getnode())


def _born(pid: int) -> float | None:
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else float(process.create_time())
    except psutil.NoSuchProcess:
        return None
