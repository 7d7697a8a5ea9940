"""Recomputing a saved run, with no database."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from graphval.base.errors import InputError
from graphval.bounds.limits import LIMITED
from graphval.bounds.wording import withdrawn
from graphval.predict.classify import run_classification
from graphval.predict.context import Context
from graphval.predict.results import Classification
from graphval.predict.settings import Predicting, Settings
from graphval.predict.trained import Trained
from graphval.predict.validate import run_validation
from graphval.saved import models, runs
from graphval.workflows.stored_models import named_module

_COMPARED = ("fingerprint", "method", "guaranteed", "max_errors", *LIMITED.values())


@dataclass(frozen=True, kw_only=True)
class Replay:
    run_id: str
    differences: list[str]
    result: Classification

    @property
    def same(self) -> bool:
        return not self.differences


def saved_model(saved: dict[str, Any]) -> Trained:
    """The model in a saved run. A replay would import and run the module that the run names in any case."""
    result = saved["result"]
    return models.from_bytes(
        saved["model"].tobytes(), f"The model of run {result['run_id']}", named_module(result["settings"])
    )


def replay(run: str | Path) -> Replay:
    """Run the saved run with this id, or in this file, again, and compare its predictions and figures."""
    saved = runs.load(run)
    before, network = saved["result"], saved["network"]
    settings = before["settings"]
    if '"python_object"' in json.dumps(settings) or "train_on" in settings or "in_database" in settings:
        raise InputError(
            f"Run {before['run_id']} cannot be replayed: it used a Python object, another network or links that stayed "
            "in the database, and those are not saved. A classifier given by its import path can be replayed."
        )
    if saved["format"] < 3 and settings.get("classifier") == "auto":
        as_then = {"older": True} | ({"boosted": False} if saved["format"] == 1 else {})
        settings = settings | {"parameters": settings.get("parameters", {}) | as_then}
    stored = saved_model(saved) if saved.get("reused") else None
    if before["kind"] == "validate":
        # What the database held against the labels is not in the file.
        detail = before.get("detail", {})
        then = datetime.fromisoformat(before["started_at"])
        context = Context(
            audit=saved["audit"],
            now=then,
            objection=before["objection"],
            format=saved["format"],
            stored=stored,
            verdicts=dict(saved.get("verdicts", ())),
            earlier_answers=dict(saved.get("earlier_answers", ())),
            coins=detail.get("coins", {}),
            draws=detail.get("followed", True),
        )
        result: Classification = run_validation(network, Settings(**settings), context)
    else:
        result = run_classification(network, Predicting(**settings), stored=stored)
    after = result.to_dict()
    differences = [
        f"{name} was {before[name]} and is {after[name]}" for name in _COMPARED if before.get(name) != after.get(name)
    ]
    if changed := int((saved["predicted"] != result._prediction.codes).sum()):
        differences.append(f"{changed:,} predictions differ")
    if reason := saved["withdrawn"] or before.get("withdrawn"):
        result = replace(result, **withdrawn(after, reason))
    return Replay(run_id=before["run_id"], differences=differences, result=result)
