"""The tasks that a service offers, and its one connection, which it makes once Neo4j answers."""

import threading
from collections.abc import Collection, Mapping

from fastapi import HTTPException, Request

from graphval.base.credentials import Credentials
from graphval.network.task import Task
from graphval.store.connection import Connection
from graphval.workflows.review.desk import Desk

_PATIENCE = 2.0  # seconds. Someone is waiting.


class Service:
    def __init__(self, tasks: Mapping[str, Task], credentials: Credentials, trusted: Collection[str] = ()) -> None:
        self.tasks, self._credentials, self._trusted = tasks, credentials, trusted
        self._connection: Connection | None = None
        self._desks: dict[str, Desk] = {}
        self._lock = threading.RLock()

    @property
    def connection(self) -> Connection:
        with self._lock:
            self._connection = self._connection or Connection(self._credentials, _PATIENCE)
            return self._connection

    def desk(self, name: str) -> Desk:
        if name not in self.tasks:
            raise HTTPException(404, "This service has no task of that name.")
        with self._lock:
            if name not in self._desks:
                self._desks[name] = Desk(self.connection, self.tasks[name], self._trusted)
            return self._desks[name]

    def close(self) -> None:
        for desk in self._desks.values():
            desk.close()
        if self._connection is not None:
            self._connection.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
