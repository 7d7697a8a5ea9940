"""`next`: a sheet of nodes to label, and the way back into the database."""

import shlex
from pathlib import Path
from typing import Any

import pandas as pd

from graphval.base.errors import InputError
from graphval.files.writing import check_writable, protect, write_table
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.choosing.batch import next_to_label_with
from graphval.predict.choosing.settings import Choosing
from graphval.store.connection import Connection
from graphval.store.names import users_properties
from graphval.store.read.snapshot import snapshot

_COLUMN_TYPES = {str: "text", int: "integer", bool: "boolean"}


def next_for_task(connection: Connection, task: Task, settings: Choosing, out: Path | None) -> dict[str, Any]:
    if out is not None:
        check_writable(out)
        if out.exists():
            raise InputError(f"Will not overwrite {out}: it may hold labels. Name another file, or move it first.")
    network = snapshot(connection, task, needs_target=False)
    batch, warnings = next_to_label_with(network, settings), list(network.notes)
    if not network.known.any() and task._has_target_property:
        warnings.append(
            f"No node has a class in `{task.target}` yet, so links and features alone decided. If some should have, "
            f"check --target: the nodes have {', '.join(users_properties(connection, task.node_label)[:20])}."
        )
    if len(batch) < settings.size:
        warnings.append(f"Only {len(batch):,} nodes in scope are unlabelled.")
    if out is not None:
        # No guess goes on the sheet: it would sway the person labelling, and `load` would store it.
        write_table(pd.DataFrame({task.key: batch.index, task.target: None}), out)
        if out.suffix != ".parquet" and (quoted := sum(protect(str(key)) != str(key) for key in batch.index)):
            warnings.append(
                f"{quoted:,} keys look like formulas, so the sheet has a ' before each. Take it off before loading, "
                "or they will be loaded as new nodes."
            )
    return {
        "kind": "next",
        "labels": "chosen",
        "labelled": int(network.labelled.sum()),
        "working": int(network.working.sum()),
        "nodes": batch.reset_index().to_dict("records"),
        "target": task.target,
        "class_labels": list(task.class_label),
        "class_link": task.class_link,
        "sheet": out and str(out),
        "load_command": None
        if out is None or not task._has_target_property
        else _load_command(network, task, batch, out),
        "warnings": warnings,
    }


def _load_command(network: Network, task: Task, batch: "pd.DataFrame", out: Path) -> str:
    """With the columns' types, which a few rows could not tell: the key `007` is not 7."""
    words = ["graphval", "load", str(out), "--node-label", task.node_label, "--key", task.key, "--add-to-existing"]
    for name, values in ((task.key, batch.index.tolist()), (task.target, network.classes)):
        if len(types := set(map(type, values))) == 1:
            words += ["--column-type", f"{name}={_COLUMN_TYPES[types.pop()]}"]
    return shlex.join(words)
