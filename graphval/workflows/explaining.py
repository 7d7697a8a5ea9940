"""`explain`: for a result or a saved run, and with the database at hand, what links the nodes there."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphval.base.errors import InputError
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
from graphval.workflows.replay import replay

_MOST_NAMED = 3
_SAME_SCORE = 1e-3


def explain(
    result: Classification | str | Path, key: str | int, *, db: Database | None = None, browser_url: str | None = None
) -> Explanation:
    """The features and linked nodes that moved the prediction for `key`, found by hiding them in turn.

    `result` may be a saved run's id or file, whose model is then fitted again. With `db`, the explanation also names
    the shared nodes and paths behind the links, and has a link to Neo4j Browser.
    """
    if isinstance(result, str | Path):
        result = _refitted(result, key)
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
    found = explain(run["id"], key, db=Database(connection), browser_url=browser_url)
    return replace(found, notes=[*found.notes, *filter(None, [not_in_graph(run)])])


def _refitted(run: str | Path, key: object) -> Classification:
    saved = runs.load(run := runs.path_of(run))
    working_node(saved.pop("network"), key)  # before the fit, which may be long
    replayed = replay(run)
    now = replayed.result._prediction
    if (saved["predicted"] != now.codes).any() or np.abs(saved["confidence"] - now.confidence).max() > _SAME_SCORE:
        raise InputError(
            f"Fitted again, the model of run {replayed.run_id} gives other predictions or scores, so its reasons "
            "would not be that run's. Use the versions of graphval and its libraries that made it, or make a new run."
        )
    return replace(replayed.result, run_id=replayed.run_id, _flags=saved["flags"])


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
