"""The lists beside an audit: the queue, whom to label next, and doubted labels. Their nodes are chosen, not drawn."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field

from graphval.audits.answers import Key
from graphval.network.classes import Classes, as_text
from graphval.network.task import Task
from graphval.predict.choosing.batch import next_to_label_with
from graphval.predict.choosing.settings import Choosing
from graphval.predict.doubting.ranking import rank_doubts
from graphval.predict.doubting.settings import Doubting
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.read.snapshot import snapshot
from graphval.store.write.runs import stored_names
from graphval.workflows.doubting import remember_doubts
from graphval.workflows.state_store import answers_of

_LONGEST = 2_000
_TO_LABEL = 100


@dataclass(frozen=True)
class Listed:
    """Each node in its turn, with what the model makes of it, by heading."""

    nodes: dict[Key, dict[str, str]] = field(default_factory=dict)
    classes: Classes = ()
    flagged: bool = False  # whether these are flagged nodes, which form cases


class Lists:
    """Each is worked out once for each run. Those that need a fit are worked out in the background."""

    def __init__(self, connection: Connection, task: Task) -> None:
        self._connection, self._task = connection, task
        self._made: dict[str, tuple[str | None, Future[Listed]]] = {}

    def get(self, name: str) -> Listed | None:
        """None while it is being worked out."""
        task = self._task
        found = self._connection.read(query("score/in_force"), **task.identity._asdict(), scope=task.scope or "")
        run_id = found[0]["id"] if found else None
        if name not in self._made or self._made[name][0] != run_id:
            self._made[name] = run_id, Future()
            threading.Thread(target=self._make, args=(name, *self._made[name]), daemon=True).start()
        future = self._made[name][1]
        try:
            return future.result(timeout=30 if name == "queue" else 0.2)
        except TimeoutError:
            return None
        except Exception:
            del self._made[name]  # so that the next request tries again
            raise

    def _make(self, name: str, run_id: str | None, future: "Future[Listed]") -> None:
        try:
            future.set_result(
                self._queue(run_id) if name == "queue" else self._next() if name == "next" else self._doubts()
            )
        except Exception as error:
            future.set_exception(error)

    def _queue(self, run_id: str | None) -> Listed:
        if run_id is None:
            return Listed()
        task, result = self._task, records.find_one(self._connection, records.RUN, run_id)["result"]
        positive = result.get("positive")
        names = stored_names(task.identity.target) | {"label": task.node_label, "key": task.key, "scope": task.scope}
        rows = self._connection.read(query("review/queue", **names, positive=positive is not None), most=_LONGEST)
        answered = answers_of(self._connection, task)
        heading = "Confidence" if positive is None else f"Score for {as_text(positive)}"
        nodes = {
            row["key"]: {"Predicted": as_text(row["predicted"])}
            | ({} if row["score"] is None else {heading: f"{row['score']:.2f}"})
            for row in rows
            if row["key"] not in answered
        }
        return Listed(nodes, tuple(row["class"] for row in result["classes"]), positive is not None)

    def _next(self) -> Listed:
        network = snapshot(self._connection, self._task, needs_target=False)
        batch = next_to_label_with(network, Choosing(size=_TO_LABEL))
        return Listed({key: {} for key in batch.index.tolist()}, network.classes)

    def _doubts(self) -> Listed:
        network = snapshot(self._connection, self._task)
        found = rank_doubts(network, Doubting())[:_LONGEST]
        with suppress(OSError):  # it only lets `validate` warn later
            remember_doubts(
                self._task, dict(zip(found.index.tolist(), map(as_text, found["label"].tolist()), strict=True))
            )
        nodes = {
            key: {
                "Stored class": as_text(row["label"]),
                "Likelier class": as_text(row["likelier"]),
                "Reasons": row["reasons"],
            }
            for key, row in found.to_dict("index").items()
        }
        return Listed(nodes, network.classes)
