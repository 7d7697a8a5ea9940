"""`doubts` for a task, and noticing later that doubted labels were corrected.

The list is remembered in graphval's own folder, since the command stores nothing in the database.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.base.errors import some
from graphval.base.notices import Notice, as_notices, warning_facts
from graphval.base.paths import drafting, home
from graphval.files.writing import check_writable, write_table
from graphval.network.classes import as_text
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.doubting.ranking import VOIDS_A_HOLDOUT, rank_doubts
from graphval.predict.doubting.settings import Doubting
from graphval.store.connection import Connection
from graphval.store.read.snapshot import snapshot

Doubted = dict[str | int, str]  # each doubted node's label when it was first listed


def doubts_for_task(connection: Connection, task: Task, settings: Doubting, out: Path | None) -> dict[str, Any]:
    if out is not None:
        check_writable(out)
    network = snapshot(connection, task)
    found, warnings = rank_doubts(network, settings), [*as_notices(network.notes, "reading"), VOIDS_A_HOLDOUT]
    if out is not None:
        write_table(found, out)
    try:
        remember_doubts(task, dict(zip(found.index.tolist(), map(as_text, found["label"].tolist()), strict=True)))
    except OSError as error:
        text = f"`validate` will not notice corrections of these labels: {home()} cannot be written ({error.strerror})."
        warnings.append(Notice("doubts_not_remembered", text))
    return {
        "kind": "doubts",
        "labelled": int(network.labelled.sum()),
        "doubted": len(found),
        "nodes": found.reset_index().to_dict("records"),
        "out": out and str(out),
        **warning_facts(warnings),
    }


def remember_doubts(task: Task, doubted: Doubted) -> None:
    """Add to the task's list. A node keeps the label that it was first doubted with."""
    path, whole = _path(task), doubted | remembered_doubts(task)
    path.parent.mkdir(parents=True, exist_ok=True)
    with drafting(path, 0o600) as draft:
        draft.write_text(json.dumps(list(whole.items())), encoding="utf-8")


def remembered_doubts(task: Task) -> Doubted:
    try:
        return dict(json.loads(_path(task).read_text(encoding="utf-8")))
    except (OSError, ValueError):  # there is none, or none that can be read: then nobody can tell
        return {}


def corrected_doubts(doubted: Doubted, network: Network, facts: Mapping[str, Any]) -> list[Notice]:
    """A warning if the run's guarantee rests on the labels, and doubted ones have since been changed or removed."""
    if not doubted or facts.get("basis") not in ("assumed", "declared"):
        return []
    places = network._positions(pd.Index(list(doubted), dtype=object).infer_objects())
    labels = [*map(as_text, network.classes), None]  # the last is for no class
    changed = [
        key
        for (key, label), at in zip(doubted.items(), places, strict=True)
        if at >= 0 and labels[network.codes[at]] != label
    ]
    if not changed:
        return []
    text = (
        f"{len(changed):,} of the {len(doubted):,} labels that `graphval doubts` listed have since been changed or "
        f"removed ({some(changed, 3)}). Correcting only doubted labels hides held-out errors, so this guarantee is "
        "void unless every label was checked again. Give --labels chosen, and take the guarantee from an audit."
    )
    return [Notice("doubted_labels_corrected", text)]


def _path(task: Task) -> Path:
    name = hashlib.sha256(json.dumps([task.node_label, task.target, task.key]).encode()).hexdigest()[:16]
    return home() / "doubts" / f"{name}.json"
