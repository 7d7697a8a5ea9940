"""Stored runs as they stand today, with what later runs have shown about them."""

import json
from typing import Any

from graphval.base.options import options_of
from graphval.bounds.wording import Facts, audit_of, confidence
from graphval.predict.settings import Settings
from graphval.store import records
from graphval.store.connection import Connection

_SAME_DATA = "This same data has been validated"
_SEVERAL = "This task has had"


def list_runs(connection: Connection, node_label: str | None, target: str | None, most: int) -> dict[str, Any]:
    runs = records.find(connection, records.RUN, most, node_label=node_label, target=target)
    by_network = {run["fingerprint"]: run for run in reversed(runs) if run["kind"] == "validate"}
    return {
        "runs": [{name: value for name, value in run.items() if name != "result"} for run in runs],
        "warnings": sorted(
            {text for run in by_network.values() for text in tries_warnings(connection, run["task"], run["result"])}
        ),
    }


def current_facts(connection: Connection, run_id: str, **latest: object) -> dict[str, Any]:
    """A run's JSON object with its task and status, its audits, and any warning that later runs have earned it."""
    run = records.find_one(connection, records.RUN, run_id, status="complete", **latest)
    facts: dict[str, Any] = {"started_at": run["started_at"], **run["result"]}
    facts |= {"status": run["status"], "task": run["task"]}
    if run["kind"] in records.PREDICTING:
        older = [text for text in facts["warnings"] if not text.startswith((_SAME_DATA, _SEVERAL))]
        facts["warnings"] = older + tries_warnings(connection, run["task"], facts)
        facts["audits"] = [audit["result"] for audit in records.find(connection, records.AUDIT, run_id=run["id"])]
    return facts


def earlier_runs(connection: Connection, facts: Facts, most: int = 90) -> list[dict[str, Any]]:
    """The task's complete validations that started before this run, oldest first."""
    runs = records.about(connection, records.RUN, facts["task"], kind="validate", status="complete")
    return [run["result"] for run in runs if run["started_at"] < facts["started_at"]][:most][::-1]


def tries_warnings(connection: Connection, task: Facts, facts: Facts) -> list[str]:
    """Say so if the run is one of several tries, since picking the best of them voids the guarantee."""
    if facts["kind"] != "validate":
        return []
    others = records.find(connection, records.RUN, fingerprint=facts["fingerprint"], kind="validate")
    # An audit bounds any predictions, however they were picked, so all the runs on it are one try.
    ways = {audit_of(each) or _way(each) for each in (facts, *(run["result"] for run in others)) if each["guaranteed"]}
    if facts["guaranteed"]:
        ways |= {audit["id"] for audit in _audits(connection, task) if audit["run_id"] == facts["run_id"]}
    same_data = (
        f"{_SAME_DATA} in {len(ways)} ways (seeds, classifiers, settings or audits). Picking the best of them voids "
        f"the guarantee. Keep the one chosen beforehand, or give each a --delta of 1/{len(ways)} of the whole."
    )
    several = audits_warning(connection, task) if audit_of(facts) else None
    only_audits = ways <= {audit["id"] for audit in _audits(connection, task)}
    return [same_data] * (len(ways) > 1 and not only_audits) + ([several] if several else [])


def audits_warning(connection: Connection, task: Facts) -> str | None:
    """Say so if the task's audits have spent more delta between them than the last one states."""
    audits = _audits(connection, task, begun=True)
    spent = sum(audit["delta"] for audit in audits)
    if len(audits) < 2 or spent <= audits[0]["delta"] * audits[0].get("spread_over", 1) * (1 + 1e-9):
        return None
    together = f"only with {confidence(spent)} confidence" if spent < 1 else "with no confidence"
    return (
        f"{_SEVERAL} {len(audits)} audits, and each is a new chance of a false guarantee: they hold together "
        f"{together}. Drawing again until a limit is met voids the guarantee. Extend a standing audit instead, or "
        "let the audits share one delta with --spread-over N."
    )


def _audits(connection: Connection, task: Facts, begun: bool = False) -> list[records.Record]:
    """The task's audits of its own runs that have given a figure or, with `begun`, may yet."""
    found = records.about(connection, records.AUDIT, task)
    return [audit for audit in found if "run_id" in audit and (begun or audit["status"] != "open")]


def _way(facts: Facts) -> str:
    tried = [
        facts["settings"].get(each.name, each.default) for each, about in options_of(Settings) if about.another_try
    ]
    return json.dumps([facts["classifier"], facts["method"], tried], sort_keys=True)
