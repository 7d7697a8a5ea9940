"""What each run predicted for each node, kept for ever as the changes since the run before it.

A run's changes are the hashes of some keys, and for each a number: twice the class's position, plus one if flagged.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError
from graphval.network.classes import Classes, recode
from graphval.network.task import Task
from graphval.saved import archive
from graphval.saved.runs import last_predictions
from graphval.store import pieces
from graphval.store.lease import Lease
from graphval.store.records import Record
from graphval.store.transaction import Reader
from graphval.workflows.state import State

if TYPE_CHECKING:
    from graphval.predict.results import Classification

NOT_PREDICTED = -4  # not among the run's nodes. One that another tool gave no class has -2.


class Predicted(NamedTuple):
    hashes: Array  # in order
    states: Ints
    classes: Classes

    def at(self, hashes: Array) -> Ints:
        """The state of each of these keys."""
        places = np.searchsorted(self.hashes, hashes)
        found = np.append(self.hashes, np.uint64(0))[places] == hashes
        return np.where(found, np.append(self.states, np.int16(NOT_PREDICTED))[places], np.int16(NOT_PREDICTED))

    def in_terms_of(self, classes: Classes) -> "Predicted":
        """A class that is not among them equals none that is."""
        codes = recode(np.maximum(self.states >> 1, -1), self.classes, classes)
        states = np.where(codes < 0, -6, 2 * codes + (self.states & 1))
        return Predicted(self.hashes, np.where(self.states < 0, self.states, states).astype(np.int16), classes)


_NOTHING = Predicted(np.zeros(0, np.uint64), np.zeros(0, np.int16), ())


def put_changes(lease: Lease, state: State, task: Task, result: "Classification") -> Record:
    """Store the run's changes, and return what its record should say of them."""
    having = [run for run in state.runs if "changes" in run]
    for run in having:
        if run["id"] == result.run_id:  # it is stored again, and later runs' changes may build on its own
            return {name: run[name] for name in ("changes", "changes_since", "changes_number")}
    working = result.network.working
    hashes, flags = result.network._key_hashes[working], 0 if result._flags is None else result._flags[working]
    order = np.argsort(hashes)
    states = (2 * result._prediction.codes[working] + flags).astype(np.int16)
    tonight = Predicted(hashes[order], states[order], result.network.classes)
    last, before = _last_predicted(lease, state, task)
    before = before.in_terms_of(tonight.classes)
    changed, gone = before.at(tonight.hashes) != tonight.states, tonight.at(before.hashes) == NOT_PREDICTED
    both = np.r_[tonight.hashes[changed], before.hashes[gone]]
    states = np.r_[tonight.states[changed], np.full(gone.sum(), NOT_PREDICTED, np.int16)]
    order = np.argsort(both, kind="stable")
    digests = pieces.put_bytes(
        lease, result.run_id, both[order].astype("<u8").tobytes() + states[order].astype("<i2").tobytes()
    )
    with suppress(InputError):  # without it, the next run reads all the changes
        archive.write(mirror_of(task), {"run_id": result.run_id, **tonight._asdict()})
    number = max((run["changes_number"] for run in having), default=0) + 1
    return {"changes": digests, "changes_since": last or "", "changes_number": number}


def changes_of(reader: Reader, run: Record) -> Predicted:
    data = pieces.get_bytes(reader, run["id"], run["changes"])
    count, classes = len(data) // 10, tuple(row["class"] for row in run["result"]["classes"])
    return Predicted(np.frombuffer(data, "<u8", count), np.frombuffer(data, "<i2", count, 8 * count), classes)


def mirror_of(task: Task) -> Path:
    """A copy of the last run's predictions, which spares a run the reading of every earlier one's changes."""
    return (
        last_predictions(*task.identity)
        / f"{hashlib.sha256(repr((task.key, task.scope)).encode()).hexdigest()[:16]}.npz"
    )


def _last_predicted(reader: Reader, state: State, task: Task) -> tuple[str | None, Predicted]:
    """The last run with changes, and all its predictions. If some changes are lost, the record starts afresh."""
    runs = {run["id"]: run for run in state.runs_of(task) if "changes" in run}
    chain = list(_chain(runs))
    if not chain or chain[-1]["changes_since"]:
        return None, _NOTHING
    with suppress(InputError):
        if (saved := archive.read(mirror_of(task)))["run_id"] == chain[0]["id"]:
            return chain[0]["id"], Predicted(saved["hashes"], saved["states"], tuple(saved["classes"]))
    try:
        parts = [changes_of(reader, run) for run in chain]
    except pieces.MissingPieceError:
        return None, _NOTHING
    parts = [part.in_terms_of(parts[0].classes) for part in parts]
    hashes, newest = np.unique(np.concatenate([part.hashes for part in parts]), return_index=True)
    states = np.concatenate([part.states for part in parts])[newest]
    kept = states != NOT_PREDICTED
    return chain[0]["id"], Predicted(hashes[kept], states[kept], parts[0].classes)


def _chain(runs: dict[str, Record]) -> Iterator[Record]:
    run = max(runs.values(), key=lambda each: each["changes_number"], default=None)
    while run is not None:
        yield run
        run = runs.get(run["changes_since"])
