"""Stored runs as they stand today, with what later runs have shown about them."""

import json
from typing import Any

from graphval.base.options import options_of
from graphval.bounds.wording import Facts, audit_of
from graphval.predict.settings import Settings
from graphval.store import records
from graphval.store.connection import Connection

_SAME_DATA = "This same data has been validated"


def list_runs(connection: Connection, node_label: str | None, target: str | None, most: int) -> dict[str, Any]:
    runs = records.find(connection, records.RUN, most, node_label=node_label, target=target)
    by_network = {run.get("fingerprint"): run["result"] for run in runs if run["kind"] == "validate"}
    return {
        "runs": [{name: value for name, value in run.items() if name != "result"} for run in runs],
        "warnings": sorted(filter(None, {tries_warning(connection, result) for result in by_network.values()})),
    }


def current_facts(connection: Connection, run_id: str, **latest: object) -> dict[str, Any]:
    """A run's JSON object with its task and status, and any warning that later runs have earned it."""
    run = records.find_one(connection, records.RUN, run_id, status="complete", **latest)
    facts: dict[str, Any] = {
        "started_at": run["started_at"],
        **run["result"],
        "status": run["status"],
        "task": run["task"],
    }
    if warning := tries_warning(connection, facts):
        facts["warnings"] = [*(text for text in facts["warnings"] if not text.startswith(_SAME_DATA)), warning]
    return facts


def earlier_runs(connection: Connection, facts: Facts, most: int = 90) -> list[dict[str, Any]]:
    """The task's complete validations that started before this run, oldest first."""
    where = {name: facts["task"][name] for name in ("node_label", "target")}
    runs = records.find(connection, records.RUN, **where, kind="validate", status="complete")
    return [run["result"] for run in runs if run["started_at"] < facts["started_at"]][:most][::-1]


def tries_warning(connection: Connection, facts: Facts) -> str | None:
    """Say so if the same network has been validated in other ways, since picking the best voids the guarantee."""
    if facts["kind"] != "validate" or audit_of(facts):
        return None  # an audit bounds any later predictions, however they were picked
    others = records.find(connection, records.RUN, fingerprint=facts["fingerprint"], kind="validate")
    ways = {_way(result) for result in (facts, *(run["result"] for run in others)) if not audit_of(result)}
    if len(ways) == 1:
        return None
    return (
        f"{_SAME_DATA} in {len(ways)} ways (seeds, classifiers or settings). Picking the best of "
        f"them voids the guarantee. Keep the one chosen beforehand, give each a --delta of 1/{len(ways)} of the "
        "whole, or audit the winner."
    )


def _way(facts: Facts) -> str:
    tried = [
        facts["settings"].get(each.name, each.default) for each, about in options_of(Settings) if about.another_try
    ]
    return json.dumps([facts["classifier"], facts["method"], tried], sort_keys=True)
