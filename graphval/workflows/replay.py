"""Recomputing a saved run, with no database."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from graphval.base.errors import InputError
from graphval.bounds.limits import LIMITED
from graphval.bounds.wording import withdrawn
from graphval.predict.classify import classify
from graphval.predict.context import Context
from graphval.predict.results import Classification
from graphval.predict.settings import Settings
from graphval.predict.validate import run_validation
from graphval.saved import runs

_COMPARED = ("fingerprint", "method", "guaranteed", "max_errors", *LIMITED.values())


@dataclass(frozen=True, kw_only=True)
class Replay:
    run_id: str
    differences: list[str]
    result: Classification

    @property
    def same(self) -> bool:
        return not self.differences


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
    if saved["format"] == 1 and settings.get("classifier") == "auto":
        settings = settings | {"parameters": settings.get("parameters", {}) | {"boosted": False}}
    if before["kind"] == "validate":
        # What the database held against the labels is not in the file.
        detail = before.get("detail", {})
        then = datetime.fromisoformat(before["started_at"])
        context = Context(
            audit=saved["audit"],
            now=then,
            objection=before["objection"],
            format=saved["format"],
            coins=detail.get("coins", {}),
            draws=detail.get("followed", True),
        )
        result: Classification = run_validation(network, Settings(**settings), context)
    else:
        result = classify(network, **settings)
    after = result.to_dict()
    differences = [
        f"{name} was {before[name]} and is {after[name]}" for name in _COMPARED if before.get(name) != after.get(name)
    ]
    if changed := int((saved["predicted"] != result._prediction.codes).sum()):
        differences.append(f"{changed:,} predictions differ")
    if reason := saved["withdrawn"] or before.get("withdrawn"):
        result = replace(result, **withdrawn(after, reason))
    return Replay(run_id=before["run_id"], differences=differences, result=result)
