"""Instant scores of new nodes, beside the same model on the whole network: python -m benchmarks.scoring

Target: the same class for 97%, and accuracy or average precision within .01. The million is in `benchmarks.scale`.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import graphval as gv
from benchmarks.scale_case import serving
from graphval.workflows.database import Database
from graphval.workflows.stored_models import get_model
from simulations.cards import TASK, payments_until
from simulations.networks import real_frames, shared

NEW, SINGLY = 2000, 150


def cases():
    """For each: its nodes with a `label` for some, its links, how to load those, the task's options, and the truth."""

    def hiding(nodes, share):
        shown = np.random.default_rng(0).random(len(nodes)) < share
        return nodes.assign(label=nodes["label"].where(shown)), nodes.set_index("id")["label"]

    nodes, edges = real_frames("cora")
    yield "Cora", *hiding(nodes, 0.2), edges, {}, {"features": "words"}
    nodes, edges = real_frames("amlsim")
    yield "Amlsim", *hiding(nodes, 0.1), edges, {"append": True}, {"aggregate": ["Amlsim.amount", "Amlsim.time"]}
    nodes, uses = (pd.read_csv(shared("data", "shop", name)) for name in ("nodes.csv.gz", "uses.csv.gz"))
    devices = {"target_node_label": "Device", "unknown_nodes": "create"}
    yield "Shop", *hiding(nodes, 0.1), uses, devices, {"via": "Shop:Device", "features": ["minutes_to_buy", "amount"]}
    table, truth = payments_until()
    yield "Cards", table, truth, None, {}, {name: TASK[name] for name in ("features", "time", "same")}


def main(db):
    print("| network | same class | one at a time | score | on the whole network |\n" + "|---" * 5 + "|")
    for name, nodes, truth, edges, loading, options in cases():
        unlabelled = nodes[nodes["label"].isna()]
        new = (unlabelled if name == "Cards" else unlabelled.sample(frac=1, random_state=0))["id"][
            -min(NEW, len(nodes) // 10) :
        ]
        task, late = gv.Task(node_label=name, target="label", **options), nodes["id"].isin(new)
        later = None if edges is None else edges["source"].isin(new) | edges["target"].isin(new)
        db.load(nodes[~late], None if edges is None else edges[~later], node_label=name, relationship=name, **loading)
        db.write(gv.classify(db.snapshot(task)))
        db.load(nodes[late], None if edges is None else edges[later], node_label=name, relationship=name, **loading)
        for shared_value in task.same:
            db._connection.write(f"CREATE INDEX FOR (n:{name}) ON (n.{shared_value})")
        db._connection.read("CALL db.awaitIndexes()")
        whole = gv.Model(get_model(db._connection, db.run("latest"))).predict(db.snapshot(task))
        scores, singly = db.score(task, new), pd.concat(db.score(task, key) for key in new[:SINGLY])
        truth, theirs = truth[new].to_numpy(), whole.predictions["predicted"][scores.index]
        found = [(each == truth).mean() for each in (scores["predicted"], theirs)]
        if "probability_fraud" in scores:
            chances = scores["probability_fraud"], whole.probabilities["fraud"][scores.index]
            found = [average_precision_score(truth == "fraud", each) for each in chances]
        same = [(each["predicted"] == theirs[each.index]).mean() for each in (scores, singly)]
        print(f"| {name.lower()} | " + " | ".join(f"{value:.3f}" for value in (*same, *found)) + " |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, serving(Path(home)) as connection:
        os.environ["GRAPHVAL_HOME"] = home
        main(Database(connection))
