"""A file per run, with its snapshot and predictions, since the next run overwrites the nodes."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from graphval.base.errors import InputError
from graphval.base.ids import is_id
from graphval.base.paths import home
from graphval.base.progress import stage
from graphval.network.classes import recode
from graphval.network.task import Task
from graphval.saved import archive, documents

if TYPE_CHECKING:
    from graphval.predict.results import Classification

_KEPT = 10


def contents(result: "Classification") -> dict[str, Any]:
    """What is saved of a run, as `load` gives it back. The arrays cover all the nodes."""
    prediction, classes = result._prediction, result.network.classes
    return {
        "result": result.to_dict(),
        "network": result.network,
        "predicted": prediction.codes,
        "confidence": prediction.confidence,
        "probability": None if result.positive is None else prediction.probabilities[:, classes.index(result.positive)],
        "flags": result._flags,
        "accepted": result._accepted,
        "probabilities": prediction.probabilities if "sets" in result.settings else None,
        "audit": getattr(result, "_followed", None),
        "verdicts": getattr(result, "_verdicts", []),
        "earlier_answers": getattr(result, "_earlier_answers", []),
    }


def save(result: "Classification", task: Task, model: bytes | None = None) -> None:
    from graphval.saved import audits

    kept_runs()
    document = contents(result)
    document["result"], document["network"] = json.dumps(document["result"]), documents.from_network(result.network)
    document["audit"] = document["audit"] and audits.to_document(document["audit"])
    if model is not None and (fitted := result._fitted) is not None:
        reused = fitted.reused
        document["model"], document["shown"] = np.frombuffer(model, dtype=np.uint8), fitted.view.labelled
        document["shown_codes"] = recode(
            fitted.view.codes[fitted.view.labelled], fitted.view.classes, result.network.classes
        )
        document["reused"] = reused and ("fixed" if fitted.kept is reused.fixed else "model")
    with stage("Saving the run"):
        archive.write(_folder(task) / f"{result.run_id}.npz", document)


def load(run: str | Path) -> dict[str, Any]:
    """The run with this id, or in this file."""
    from graphval.saved import audits

    saved = archive.read(path := path_of(run))
    if "network" not in saved:
        raise InputError(f"{run} is not a saved run.")
    note = path.with_suffix(".withdrawn")
    return saved | {
        "result": json.loads(saved["result"]),
        "withdrawn": note.read_text(encoding="utf-8") if note.exists() else None,
        "network": documents.to_network(saved["network"]),
        "audit": saved["audit"] and audits.from_document(saved["audit"]),
    }


def path_of(run: str | Path) -> Path:
    if Path(run).is_file():
        return Path(run)
    pattern = "*" if run == "latest" else str(run) if is_id(str(run)) else None
    if pattern and (found := _by_age(list((home() / "runs").glob(f"*/{pattern}.npz")))):
        return found[-1]
    raise InputError(
        f"There is no saved run `{run}` under {home()}. `classify` and `validate` save one with --write, on the "
        f"machine that ran them, and the newest {kept_runs()} of a task are kept (GRAPHVAL_KEEP_RUNS)."
    )


def is_saved(run_id: str) -> bool:
    return any((home() / "runs").glob(f"*/{run_id}.npz"))


def pin(run_id: str) -> None:
    """Keep this run's file for as long as its audit exists."""
    for path in (home() / "runs").glob(f"*/{run_id}.npz"):
        path.with_suffix(".audited").touch()


def note_withdrawals(reasons: Mapping[str, str]) -> None:
    """By run id. So that a replay, which has no database, does not repeat a withdrawn guarantee."""
    for path in (home() / "runs").glob("*/*.npz") if reasons else ():
        if path.stem in reasons and not (note := path.with_suffix(".withdrawn")).exists():
            note.write_text(reasons[path.stem], encoding="utf-8")


def prune(task: Task) -> None:
    for path in _by_age(list(_folder(task).glob("*.npz")))[: -kept_runs()]:
        if not path.with_suffix(".audited").exists():
            delete(path.stem)


def delete(run_id: str) -> None:
    for path in (home() / "runs").glob(f"*/{run_id}.*") if is_id(run_id) else ():
        path.unlink(missing_ok=True)


def kept_runs() -> int:
    setting = os.environ.get("GRAPHVAL_KEEP_RUNS") or str(_KEPT)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"GRAPHVAL_KEEP_RUNS is `{setting}`. Give a whole number of at least 1.")
    return int(setting)


def last_predictions(node_label: str, target: str) -> Path:
    """The folder that mirrors the task's last predictions."""
    return home() / "last" / hashlib.sha256(json.dumps([node_label, target]).encode()).hexdigest()[:16]


def _folder(task: Task) -> Path:
    return home() / "runs" / hashlib.sha256(json.dumps(task.identity).encode()).hexdigest()[:16]


def _by_age(paths: list[Path]) -> list[Path]:
    # An id gives the time to the second, and survives copying; the file's time orders runs within a second.
    return sorted(paths, key=lambda path: (path.stem[:15], path.stat().st_mtime_ns))
