"""The models of stored runs, as pieces in the database, where any machine can get them."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.network.task import Task
from graphval.predict.settings import Predicting, setup_of
from graphval.saved.runs import kept_runs
from graphval.store import pieces
from graphval.store.lease import Lease
from graphval.store.records import Record
from graphval.store.transaction import Reader
from graphval.workflows.standing import run_in_graph
from graphval.workflows.state import State

if TYPE_CHECKING:
    from graphval.predict.results import Classification
    from graphval.predict.trained import Trained

_EARLY = timedelta(hours=1)  # a nightly job does not start on the same second every night


def model_bytes(result: "Classification") -> bytes | None:
    from graphval.saved import models

    try:
        return None if result._trained is None else models.to_bytes(result._trained)
    except InputError as error:
        log.warning("Warning: the run's model is not stored, so `score` cannot use it. %s", error)
        return None


def put_model(lease: Lease, state: State, result: "Classification", data: bytes | None) -> Record:
    """Store the run's model, unless it is an earlier run's. Returns what the run's record should say."""
    if data is None:
        return {}
    same = (run for run in state.runs if "model_run" in run and run.get("fitted_at") == result.fitted_at)
    if result._fitted and result._fitted.reused and (earlier := next(same, None)):
        return {name: earlier[name] for name in ("model_run", "model_pieces")} | _for_scoring(result)
    digests = pieces.put_bytes(lease, pieces.model_owner(result.run_id), data)
    return {"model_run": result.run_id, "model_pieces": digests} | _for_scoring(result)


def prune_models(lease: Lease, state: State) -> None:
    """Keep the models of the newest runs, and of each scope's last run and predictions in force."""
    having = [run for run in state.runs if "model_run" in run]
    last = {run["task"]["scope"]: run for run in reversed(having)}
    in_force = (run_in_graph(state, scope) or {} for scope in last)
    kept = {run.get("model_run") for run in (*having[: kept_runs()], *last.values(), *in_force)}
    pieces.drop(lease, sorted({pieces.model_owner(run["model_run"]) for run in having if run["model_run"] not in kept}))


def get_model(reader: Reader, run: Record, trusted: Collection[str] = ()) -> "Trained":
    from graphval.saved import models

    if "model_run" not in run:
        raise InputError(
            f"Run {run['id']} stored no model: it is of an older release, or used --in-database or --predictions. Run "
            "`classify` or `validate` with --write."
        )
    try:
        data = pieces.get_bytes(reader, pieces.model_owner(run["model_run"]), run["model_pieces"])
    except pieces.MissingPieceError as error:
        raise InputError(
            f"The model of run {run['id']} is no longer stored. Run the task again with --write."
        ) from error
    return models.from_bytes(data, f"The model of run {run['id']}", trusted)


def reusable_model(
    reader: Reader, state: State, task: Task, settings: Predicting, days: float | None, now: datetime
) -> "Trained | None":
    """The last run's model, if --refit-every allows it and it was made from the same task and settings."""
    run = next((run for run in state.runs_of(task) if "model_run" in run), None)
    recorded = settings.record()
    if not days or run is None or "python_object" in str(recorded):  # whose parameters are not recorded
        return None
    age, span = now - datetime.fromisoformat(run["fitted_at"]), timedelta(days=days)
    if age >= span - min(_EARLY, span / 20) or setup_of(run["settings"], Task(**run["task"])) != setup_of(
        recorded, task
    ):
        return None
    try:
        return get_model(reader, run, named_module(recorded))
    except InputError as error:
        log.warning("Warning: the model is fitted again. %s", error)
        return None


def named_module(settings: dict[str, Any]) -> list[str]:
    """The module of a classifier that the user gives by its import path, and so runs anyway."""
    path = str(settings.get("classifier"))
    return [path.rpartition(":" if ":" in path else ".")[0]]


def _for_scoring(result: "Classification") -> Record:
    """Whether the model looks no further than a node's own groups; and with --top, the least score that was flagged."""
    found = {"one_ring": result.learned_forward and not result.network.links.pairs}
    if not (top := result.settings.get("top")):
        return found
    scores = result._prediction.probabilities[result.network.working, result.network.classes.index(result.positive)]
    return found | {"cutoff": float(np.sort(scores)[-min(top, len(scores))])}
