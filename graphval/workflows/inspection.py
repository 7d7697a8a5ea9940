"""What a task's network is like, what would go wrong with it, and what to run next."""

import shlex
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from graphval.base.errors import InputError
from graphval.bounds.assumption.check import check_assumption
from graphval.classifiers.reach import reachable
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.predict.classify import require_something_to_predict
from graphval.store.connection import Connection
from graphval.store.read.snapshot import snapshot
from graphval.workflows.audit_store import current_audit

_HUBS_NAMED = 5


def inspect_task(connection: Connection, task: Task, seed: int) -> dict[str, Any]:
    problems: list[str] = []
    network = snapshot(connection, task, problems=problems)
    try:
        require_something_to_predict(network)
    except InputError as error:
        problems.append(str(error))
    known, working, degrees = network.known, network.working, network.links.degrees
    counts = np.bincount(network.codes[known], minlength=len(network.classes))
    shares = counts / max(counts.sum(), 1)
    check = check_assumption(network, seed)
    audit = current_audit(connection, task)
    following = [_command("validate", task) + " --write"]
    if problems:
        following = [_command("inspect", task)]
        if known.any() and not working.any():
            following = [_command("evaluate", task)]
    elif check.objects and audit is None:
        following = [
            _command("classify", task) + " --write",
            "graphval audit draw --run latest --size 400 --out sheet.csv",
        ]
    return {
        "nodes": len(network),
        "links": network.links.count,
        "labelled": int(network.labelled.sum()),
        "working": int(working.sum()),
        "out_of_scope": int((~network.design.scope).sum()),
        "isolated": int((degrees == 0).sum()),
        "unreachable": int((working & ~reachable(network.links, known)).sum()),
        "classes": [
            {"class": value, "labelled": int(count), "share": float(share)}
            for value, count, share in zip(network.classes, counts, shares, strict=True)
        ],
        "cohorts": network.design.cohort_counts(labelled=network.labelled, working=working),
        "relationships": [_homophily(network, name, float(shares @ shares)) for name in network.links.by_type],
        "hubs": [
            {"key": network.keys[[node]].tolist()[0], "neighbours": int(degrees[node])}
            for node in np.argsort(-degrees, kind="stable")[:_HUBS_NAMED]
        ],
        "median_neighbours": float(np.median(degrees)) if len(degrees) else 0.0,
        "features": [{"feature": name, "kind": attribute.kind} for name, attribute in network.attributes.items()],
        "check": asdict(check),
        "audit_id": audit and audit.audit_id,
        "problems": problems,
        "warnings": list(network.notes),
        "fingerprint": network.fingerprint,
        "next": " && ".join(following),
    }


def _homophily(network: Network, name: str, by_chance: float) -> dict[str, Any]:
    pairs = network.links.by_type[name].tocoo()
    source, target = network.codes[pairs.row], network.codes[pairs.col]
    both = (source >= 0) & (target >= 0)
    return {
        "type": name,
        "pairs": int(pairs.nnz),
        "both_labelled": int(both.sum()),
        "homophily": float((source == target)[both].mean()) if both.any() else None,
        "by_chance": by_chance,
    }


def _command(name: str, task: Task) -> str:
    words = ["graphval", name]
    for field in fields(task):
        value = getattr(task, field.name)
        option = "--class" if field.name == "classes" else "--" + field.name.replace("_", "-")
        if value is True:
            words.append(option)
        elif value != field.default:
            words += [word for each in (value if isinstance(value, tuple) else [value]) for word in (option, str(each))]
    return shlex.join(words)
