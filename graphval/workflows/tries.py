"""Warnings for a task that was tried in several ways, since picking the best try voids the guarantee."""

import json

from graphval.base.notices import Notice
from graphval.base.options import options_of
from graphval.bounds.wording import Facts, audit_of, confidence
from graphval.network.task import Task
from graphval.predict.settings import Settings
from graphval.workflows.state import State

_SAME_DATA = "This same data has been validated"
_SEVERAL = "This task has had"


def is_about_tries(warning: str) -> bool:
    """By its text, since older runs stored no codes."""
    return warning.startswith((_SAME_DATA, _SEVERAL))


def tries_warnings(state: State, task: Task, facts: Facts) -> list[Notice]:
    """Say so if the run is one of several tries on the same data, or rests on one of several audits."""
    if facts["kind"] != "validate":
        return []
    audits = [audit for audit in state.audits_of(task) if audit["status"] != "open"]
    others = [run["result"] for run in state.runs if run.get("fingerprint") == facts["fingerprint"]]
    # An audit bounds any predictions, however they were picked, so all the runs on it are one try.
    ways = {audit_of(each) or _way(each) for each in (facts, *others) if each.get("guaranteed")}
    if facts["guaranteed"]:
        ways |= {audit["id"] for audit in audits if audit.get("run_id") == facts["run_id"]}
    same_data = Notice(
        "several_tries",
        f"{_SAME_DATA} in {len(ways)} ways (seeds, classifiers, settings or audits). Picking the best of them voids "
        f"the guarantee. Keep the one chosen beforehand, or give each a --delta of 1/{len(ways)} of the whole.",
    )
    only_audits = ways <= {audit["id"] for audit in audits}
    several = audits_warnings(state, task) if audit_of(facts) else []
    return [same_data] * (len(ways) > 1 and not only_audits) + several


def audits_warnings(state: State, task: Task) -> list[Notice]:
    """Say so if the task's audits have spent more delta between them than the last one states."""
    audits = state.audits_of(task)
    spent = sum(audit["delta"] for audit in audits)
    if len(audits) < 2 or spent <= audits[0]["delta"] * audits[0].get("spread_over", 1) * (1 + 1e-9):
        return []
    together = f"only with {confidence(spent)} confidence" if spent < 1 else "with no confidence"
    text = (
        f"{_SEVERAL} {len(audits)} audits, and each is a new chance of a false guarantee: they hold together "
        f"{together}. Drawing again until a limit is met voids the guarantee. Extend a standing audit instead, or "
        "let the audits share one delta with --spread-over N."
    )
    return [Notice("several_audits", text)]


def _way(facts: Facts) -> str:
    tried = [
        facts["settings"].get(each.name, each.default) for each, about in options_of(Settings) if about.another_try
    ]
    return json.dumps([facts["classifier"], facts["method"], tried], sort_keys=True)
