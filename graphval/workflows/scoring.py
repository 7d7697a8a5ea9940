"""`score`: the stored model's opinion of some nodes, from their surroundings as Neo4j has them now."""

import shlex
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Ints
from graphval.base.errors import DatabaseError, InputError
from graphval.base.ids import now
from graphval.base.progress import log
from graphval.classifiers.protocol import predict
from graphval.network.classes import UNKNOWN, Class, as_text, plain, values_of
from graphval.network.keys import spellings
from graphval.network.task import Task
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.queue import reasons
from graphval.predict.trained import Trained
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.queries import query, quote
from graphval.store.read.surroundings import SurroundingsReader
from graphval.store.records import RUN, Record
from graphval.store.review import read_verdicts, standing_verdicts
from graphval.store.write.first_scores import write_first_scores
from graphval.workflows.models import AlreadyFitted, in_its_classes
from graphval.workflows.state_store import answers_of
from graphval.workflows.stored_models import get_model

NO_GUARANTEE = "An instant score is under no guarantee. The next run with --write bounds its own predictions."
MOST_KEYS = 100_000
_KEYS_AT_ONCE = 1_000

Score = dict[str, Any]


@dataclass(frozen=True)
class _InForce:
    run: Record
    task: Task
    trained: Trained
    reader: SurroundingsReader
    find: str
    said: dict[str | int, Class]  # what people had answered when the model was taken up
    learnt: dict[str | int, Class]  # those of them that such a run shows its model


class Scorer:
    """Scores for one task. It takes up each new run's model by itself, and is safe to share between threads."""

    def __init__(self, connection: Connection, task: Task, trusted: Collection[str] = ()) -> None:
        if task.predictions:
            raise InputError("With --predictions graphval has no model to score with. Leave that out.")
        self._connection, self._task, self._trusted = connection, task, trusted
        self._loaded: _InForce | None = None
        self._loading, self._which = threading.Lock(), query("score/in_force")

    def score(self, keys: Sequence[str | int], *, with_reasons: bool = False, write: bool = False) -> list[Score]:
        """A row for each key, in their order. That of a key which no node has says `found: false`."""
        if len(keys) > MOST_KEYS:
            raise InputError(f"There are {len(keys):,} keys, and the limit is {MOST_KEYS:,}. For more, run `classify`.")
        model, scores = self._in_force(), dict[str | int, Score]()
        distinct = list(dict.fromkeys(keys))
        for start in range(0, len(distinct), _KEYS_AT_ONCE):
            ids = self._find(model, distinct[start : start + _KEYS_AT_ONCE])
            by_id = self._scored(model, np.unique(list(ids.values())), with_reasons, write) if ids else {}
            scores |= {key: by_id[node] for key, node in ids.items() if node in by_id}
        return [
            scores.get(key, {"key": key, "found": False}) | {"run_id": model.run["id"], "guaranteed": False}
            for key in keys
        ]

    def _find(self, model: _InForce, keys: list[str | int]) -> dict[str | int, int]:
        rows = self._connection.read(model.find, keys=[each for key in keys for each in spellings(key)], properties=[])
        ids = {plain(row["key"]): row["id"] for row in rows}
        if len(ids) < len(rows):
            twice = pd.Series([row["key"] for row in rows]).mode()[0]
            raise InputError(
                f"Several :{model.task.node_label} nodes have the key `{twice}`. Merge them, or change one."
            )
        return {key: ids[found[0]] for key in keys if (found := [each for each in spellings(key) if each in ids])}

    def _scored(self, model: _InForce, ids: Ints, with_reasons: bool, write: bool) -> dict[int, Score]:
        trained, run = model.trained, model.run
        one_ring = bool(run.get("one_ring"))
        network, nodes, cut = model.reader.read(ids, one_ring)
        network, ids, nodes = in_its_classes(trained, network), ids[nodes >= 0], nodes[nodes >= 0]
        classes, seed, stored = network.classes, trained.settings["seed"], network.codes[nodes]
        codes = network.codes.copy()
        for at in np.flatnonzero(~network.known) if model.learnt else ():
            answer = model.learnt.get(plain(network.keys[at]))
            codes[at] = classes.index(answer) if answer is not None and answer in classes else UNKNOWN
        codes[nodes] = UNKNOWN  # a node with a class gets the model's opinion all the same
        network = network._with_codes(codes)
        view = replace(network.view(), _cut=cut)
        found = predict(trained.fixed, view, classes, seed)
        chances = found.probabilities[nodes].astype(np.float64).round(6)
        columns: dict[str, Any] = {
            "key": network.keys[nodes],
            "found": np.ones(len(nodes), dtype=bool),
            "predicted": values_of(found.codes[nodes], classes),
            "confidence": chances[np.arange(len(nodes)), found.codes[nodes]],
            "reached": found.reached[nodes],
            "known_class": values_of(stored, classes),
            "answered": np.array([model.said.get(key) for key in network.keys[nodes].tolist()], dtype=object),
        }
        about = found.codes[nodes]
        if (positive := run["result"].get("positive")) is not None:
            code = classes.index(positive)
            flags = found.probabilities[nodes, code] >= np.float32(run["cutoff"]) if "cutoff" in run else about == code
            columns |= {"score" if run["result"]["scores_only"] else "probability": chances[:, code], "flagged": flags}
            about = np.where(flags, code, about)
        if with_reasons:
            fitted = Fitted(AlreadyFitted(trained.classifier, trained.fixed), view, seed, trained.fixed)
            columns["reasons"] = np.full(len(nodes), "", dtype=object)
            for code in np.unique(about).tolist():
                asked = np.isin(np.arange(len(network)), nodes[about == code])
                columns["reasons"][about == code] = reasons(network, fitted, asked, code)[nodes[about == code]]
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        scores = {
            node: dict(zip(columns, row, strict=True)) | {"probabilities": dict(zip(classes, each, strict=True))}
            for node, row, each in zip(ids.tolist(), rows, chances.tolist(), strict=True)
        }
        if write:
            kept = [
                {"id": node, "key": each["key"], "flagged": each.get("flagged")} | _acted_on(each, positive)
                for node, each in scores.items()
                if each["known_class"] is None
            ]
            write_first_scores(self._connection, model.task, run["id"], now(), kept)
        return scores

    def _in_force(self) -> _InForce:
        task = self._task
        found = self._connection.read(self._which, **task.identity._asdict(), scope=task.scope or "")
        if not found:
            run = shlex.join(["graphval", "classify", "--node-label", task.node_label, "--target", task.target])
            raise InputError(f"The task has no stored predictions, and so no model. Run `{run} ... --write` first.")
        with self._loading:
            if self._loaded is None or self._loaded.run["id"] != found[0]["id"]:
                self._loaded = self._load(records.find_one(self._connection, RUN, found[0]["id"]))
            return self._loaded

    def _load(self, run: Record) -> _InForce:
        task, trained = Task(**run["task"]), get_model(self._connection, run, self._trusted)
        if self._loaded is None:
            self._advise_on_indexes(task)
        reader = SurroundingsReader(self._connection, task, trained.kinds)
        answers = answers_of(self._connection, task)
        verdicts, settings = standing_verdicts(read_verdicts(self._connection, task.identity)), run["settings"]
        learnt = verdicts | (answers if settings.get("positives_only") or settings.get("learn_from_answers") else {})
        find = query("review/find", label=task.node_label, key=task.key)
        return _InForce(run, task, trained, reader, find, verdicts | answers, learnt if "rests_on" in run else {})

    def _advise_on_indexes(self, task: Task) -> None:
        with suppress(DatabaseError):  # this user may not be allowed to list them
            indexed = self._connection.read(query("score/indexed"), label=task.node_label)[0]["names"]
            for name in (name for name in (task.key, *task.same) if name not in indexed):
                log.warning(
                    "Warning: with no index on %s, each score reads every node. To make one, run in Neo4j: "
                    "CREATE INDEX FOR (n:%s) ON (n.%s)",
                    *(quote(name), quote(task.node_label), quote(name)),
                )


def _acted_on(score: Score, positive: Class | None) -> Score:
    """The class that a score stands for, and its probability. Under --top the flag decides, not the likeliest class."""
    chances, chosen = score["probabilities"], score["predicted"]
    if positive is not None and score["flagged"] != (chosen == positive):
        chosen = positive if score["flagged"] else max((each for each in chances if each != positive), key=chances.get)
    return {"class": chosen, "confidence": chances[chosen]}


def as_table(scores: list[Score]) -> "pd.DataFrame":
    """Indexed by key, with a column `probability_CLASS` for each class."""
    rows = [
        {name: value for name, value in score.items() if name != "probabilities"}
        | {f"probability_{as_text(name)}": chance for name, chance in score.get("probabilities", {}).items()}
        for score in scores
    ]
    names = dict.fromkeys(["key", "found", "predicted", "confidence", *(name for row in rows for name in row)])
    # A gap must not turn whole numbers into fractions.
    gapped = ["known_class", "answered"] + ["predicted"] * (not all(score["found"] for score in scores))
    columns = {name: [row.get(name) for row in rows] for name in names}
    kept = {name: pd.Series(columns[name], dtype=object) for name in gapped if name in names}
    return pd.DataFrame(columns | kept).set_index("key")
