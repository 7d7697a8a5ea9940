"""What a task's network is like, what would go wrong with it, and what to run next."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from graphval.base.errors import InputError, some
from graphval.base.options import flag_of
from graphval.bounds.assumption.check import check_assumption
from graphval.bounds.assumption.giveaways import giveaways, objection_to
from graphval.classifiers.reach import reachable
from graphval.network.classes import as_text
from graphval.network.snapshot import Network
from graphval.network.task import Task
from graphval.network.task_file import given_options
from graphval.predict.classify import require_something_to_predict
from graphval.store.connection import Connection
from graphval.store.load.records import read_records
from graphval.store.read.snapshot import snapshot, snapshot_nodes
from graphval.workflows.proposal import Proposal, propose
from graphval.workflows.signals import GIVES_AWAY, Separation, has_one_class, likeness, sides
from graphval.workflows.state_store import read_state
from graphval.workflows.survey import likely_task, survey

_FEATURES_SHOWN = 3
_HUBS_NAMED = 5
_ALL_ALIKE = 0.99
_NO_LINKS = "The task has no links"
_FORWARD = (
    "The nodes to predict came later than the labelled ones, so graphval will learn forward in time. Such labels are "
    "no random sample: for a guarantee, follow the run with `graphval audit start --run latest --size 400 --out "
    "sheet.csv`."
)
_AUDIT = "graphval audit start --run latest --size 400 --out sheet.csv"


def inspect_task(connection: Connection, task: Task, seed: int) -> dict[str, Any]:
    problems: list[str] = []
    network = snapshot(connection, task, problems=problems)
    try:
        if network.lists is None and not (has_one_class(network) and network.working.any()):
            require_something_to_predict(network)
    except InputError as error:
        problems.append(str(error))
    known, working, degrees = network.known, network.working, network.links.degrees
    counts = np.bincount(network.codes[known], minlength=len(network.classes))
    shares = counts / max(counts.sum(), 1)
    check = check_assumption(network, seed)
    audit = read_state(connection, task).current_audit(task)
    codes = sides(network)
    separation = Separation(codes, seed)
    features = [
        {"feature": name, "kind": attribute.kind, "separation": separation(attribute)}
        for name, attribute in network.attributes.items()
    ]
    proposal = propose(connection, task, network, separation)
    advice, following = _next(network, task, proposal.task, bool(problems), check.objects and audit is None)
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
        "relationships": [{"type": name} | likeness(network.links, name, codes) for name in network.links.types],
        "hubs": [
            {"key": network.keys[[node]].tolist()[0], "neighbours": int(degrees[node])}
            for node in np.argsort(-degrees, kind="stable")[:_HUBS_NAMED]
        ],
        "median_neighbours": float(np.median(degrees)) if len(degrees) else 0.0,
        "features": features,
        "other_features": proposal.features,
        "other_links": proposal.links,
        "other_aggregates": proposal.aggregates,
        "proposal": given_options(proposal.task),
        "check": asdict(check),
        "audit_id": audit and audit.audit_id,
        "problems": problems,
        "warnings": [*_warnings(network, features), *proposal.warnings, *_whose_class(task, proposal)],
        "fingerprint": network.fingerprint,
        "advice": advice,
        "next": following,
    }


def inspect_database(connection: Connection, seed: int, node_label: str | None = None) -> dict[str, Any]:
    """What the database holds. After `load --link` that is one table, whose task is proposed at once."""
    found = survey(connection)
    if (task := likely_task([row for row in found["node_labels"] if node_label in (None, row["node_label"])])) is None:
        return found | {"next": None}
    found["next"] = _command("inspect", task, "--key", task.key) if task.key == Task.key else _command("inspect", task)
    own = [record for record in read_records(connection) if record["node_label"] == task.node_label]
    if not (linked := sorted({record["column"] for record in own if "column" in record})):
        return found
    facts = inspect_task(connection, task, seed)
    if facts["problems"]:
        return found
    proposed = Task(**facts["proposal"])
    # The keys of a flat table may be made up, so people need these to know a row by.
    proposed = replace(proposed, show=(*filter(None, [proposed.time]), *linked, *proposed.feature[:_FEATURES_SHOWN]))
    following = f"{_command('classify', proposed)} {_for_a_queue(snapshot_nodes(connection, task)[0])} --write"
    warnings = [text for text in facts["warnings"] if not text.startswith(_NO_LINKS)]
    advice = facts["advice"] if proposed.time else None
    return found | {"proposal": given_options(proposed), "warnings": warnings, "advice": advice, "next": following}


def _warnings(network: Network, features: list[dict[str, Any]]) -> Iterator[str]:
    yield from network.notes
    if not network.links.count:
        left = (
            "only its features can tell nodes apart" if features else "with no features either, nothing can be learnt"
        )
        yield f"{_NO_LINKS}, so {left}. Nodes that are joined through others need --path or --via."
    for name in (name for name in giveaways(network) if name not in network.attributes):
        yield objection_to([name])
    if telling := [row["feature"] for row in features if (row["separation"] or 0) >= GIVES_AWAY]:
        yield (
            f"{some(telling)} gives the class away{', each' * (len(telling) > 1)} on its own. If it is recorded with "
            "the class or because of it, the unlabelled nodes will not have it right: leave it out."
        )


def _next(network: Network, task: Task, proposed: Task, problems: bool, objects: bool) -> tuple[str | None, str]:
    """Advice, and the command to run next."""
    if problems:
        return None, _command("evaluate" if network.known.any() and not network.working.any() else "inspect", task)
    if network._comes_later or proposed.time != task.time:
        return _FORWARD, f"{_command('classify', proposed)} {_for_a_queue(network)} --write"
    advice, following = [], _command("validate", task) + " --write"
    if has_one_class(network):
        positive = as_text(network.classes[network.codes.max()])
        options = shlex.join(["--positives-only", "--positive", positive])
        advice.append(
            f"Only `{positive}` is recorded, so the figures above set those nodes against all the others. Rank the "
            f"others with {options}; an audit then gives the guarantee."
        )
        following = f"{_command('classify', task)} {options} --write && {_AUDIT}"
    elif objects:
        following = f"{_command('classify', task)} --write && {_AUDIT}"
    else:
        advice.append(
            "Tell `validate` how the labelled nodes were picked. Add --labels random if they were drawn at random, or "
            "--labels chosen if people or rules picked them: a guarantee then takes an audit."
        )
    if not network.links.count and (proposed.path, proposed.via, proposed.same) != (task.path, task.via, task.same):
        following = _command("inspect", proposed)
    return " ".join(advice) or None, following


def _for_a_queue(network: Network) -> str:
    """With two classes or one, the rarer is the one to look for."""
    counts = np.bincount(network.codes[network.known], minlength=len(network.classes))
    if np.count_nonzero(counts) > 2:
        return "--out predictions.csv"
    positive = as_text(network.classes[int(np.where(counts > 0, counts, np.inf).argmin())])
    return shlex.join([*["--positives-only"] * has_one_class(network), "--positive", positive, "--out", "queue.csv"])


def _whose_class(task: Task, proposal: Proposal) -> Iterator[str]:
    for row in proposal.links:
        shared = (
            row["option"] in ("--via", "--same") and row["nodes_linked"] > 0.5 and (row["both_labelled"] or 0) > 100
        )
        if shared and (row["beyond_chance"] or 0) >= _ALL_ALIKE:
            owner = row["value"].rpartition(":")[2]
            yield (
                f"The :{task.node_label} nodes of one `{owner}` all have the same `{task.target}`, so the class "
                f"seems to be the `{owner}`'s. To predict it there, store it on those nodes, and inspect them."
            )


def _command(name: str, task: Task, *more: str) -> str:
    words, flags = ["graphval", name], {each.name: flag_of(each) for each in fields(task)}
    for option, value in given_options(task).items():
        for each in value if isinstance(value, list) else [value]:
            words += [flags[option]] if value is True else [flags[option], as_text(each)]
    return shlex.join([*words, *more])
