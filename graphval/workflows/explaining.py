"""`explain`: for a result or a saved run, and with the database at hand, what links the nodes there."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from graphval.base.errors import InputError
from graphval.network.classes import UNKNOWN
from graphval.network.task import Task
from graphval.predict.explanation import Explanation, Reason, explain_node, working_node
from graphval.predict.results import Classification
from graphval.report.wording import not_in_graph
from graphval.saved import runs
from graphval.store.connection import Connection
from graphval.store.queries import render
from graphval.store.read.between import between, paths_of
from graphval.workflows.browser import link
from graphval.workflows.database import Database
from graphval.workflows.history import History
from graphval.workflows.models import predict_with
from graphval.workflows.replay import replay, saved_model

_MOST_NAMED = 3
_SAME_SCORE = 1e-3


def explain(
    result: Classification | str | Path, key: str | int, *, db: Database | None = None, browser_url: str | None = None
) -> Explanation:
    """The features and linked nodes that moved the prediction for `key`, found by hiding them in turn.

    `result` may be a saved run's id or file, whose stored model is then used. With `db`, the explanation also names
    the shared nodes and paths behind the links, and has a link to Neo4j Browser.
    """
    if isinstance(result, str | Path):
        result = _reopened(result, key)
    if not isinstance(result, Classification):
        raise InputError(
            f"`explain` takes a result of `classify` or `validate`, or a saved run's id, not {type(result).__name__}."
        )
    explanation, task = explain_node(result, working_node(result.network, key)), result.network.task
    if db is None:
        return explanation
    if task is None:
        raise InputError("This run's network was made from tables, so no database can name its links. Leave out `db`.")
    return _located(explanation, db._connection, task, browser_url)


def explain_stored(
    connection: Connection, key: str, run_id: str | None, narrowed: Mapping[str, str], browser_url: str | None
) -> Explanation:
    """For the run `run_id`, or else for the task's latest run whose predictions were written."""
    run = History(connection).predicting_run(run_id, narrowed, written=True)
    if run["task"].get("predictions"):
        raise InputError(f"Run {run['id']} has another tool's predictions, so graphval has no model to explain.")
    if "model_run" in run and run["standing"]["in_graph"] and not runs.is_saved(run["id"]):
        raise InputError(
            f"Run {run['id']} was made on another machine, which has the network as it then stood. Explain it there. "
            f"For the same model's reasons on the network as it is now, use `graphval score {key} --reasons`."
        )
    found = explain(run["id"], key, db=Database(connection), browser_url=browser_url)
    return replace(found, notes=[*found.notes, *filter(None, [not_in_graph(run)])])


def _reopened(run: str | Path, key: object) -> Classification:
    """A run of an older release has no stored model, and is fitted again."""
    saved = runs.load(run := runs.path_of(run))
    working_node(saved["network"], key)  # before any fit, which may be long
    if "model" in saved:
        return _with_its_model(saved)
    replayed = replay(run)
    now = replayed.result._prediction
    before = saved.get("confidence", now.confidence)  # format 1 kept none
    if (saved["predicted"] != now.codes).any() or np.abs(before - now.confidence).max() > _SAME_SCORE:
        raise InputError(
            f"Fitted again, the model of run {replayed.run_id} gives other predictions or scores, so its reasons "
            "would not be that run's. Use the versions of graphval and its libraries that made it, or make a new run."
        )
    return replace(replayed.result, run_id=replayed.run_id, _flags=saved["flags"])


def _with_its_model(saved: dict[str, Any]) -> Classification:
    trained, network, facts = saved_model(saved), saved["network"], saved["result"]
    codes = np.full(len(network), UNKNOWN)
    codes[saved["shown"]] = saved["shown_codes"]
    result = predict_with(trained, network._with_codes(codes), getattr(trained, saved["reused"] or "model"))
    return replace(
        result,
        run_id=facts["run_id"],
        network=network,
        settings=facts["settings"],
        _prediction=replace(result._prediction, codes=saved["predicted"]),
        _flags=saved["flags"],
    )


def _located(found: Explanation, connection: Connection, task: Task, browser_url: str | None) -> Explanation:
    lists = {name: getattr(found, name) for name in ("reasons", "against", "groups")}
    others = list(dict.fromkeys(key for reasons in lists.values() for reason in reasons for key in reason["keys"]))
    paths = paths_of(connection, task)
    ways = [(kind, between(connection, task, steps, found.key, others)) for kind in paths for steps in paths[kind]]

    def named(reason: Reason) -> Reason:
        passed = (
            way for kind, of in ways if kind in reason["links"] for key in reason["keys"] for way in of.get(key, ())
        )
        return reason | {"through": [way for way, _ in Counter(passed).most_common(_MOST_NAMED)]}

    walks = [steps for each in paths.values() for steps in each]
    title, _, rest = render("explain/browser", label=task.node_label, key=task.key, paths=walks).partition("\n")
    # A link can carry no parameters. JSON is also Cypher for strings, integers and lists.
    text = f"{title}\nCYPHER 5\nWITH {json.dumps(found.key)} AS wanted, {json.dumps(others)} AS others\n{rest}"
    lists = {name: list(map(named, reasons)) for name, reasons in lists.items()}
    return replace(found, **lists, browser_link=link(connection.credentials, text, browser_url))
