"""amlsim as tables, with its transactions as links, and with them as nodes: the predictions must be the same.

It fills the database that NEO4J_URI names, or else the local one, which must have no :Account or :Tx nodes.

    python -m benchmarks.transactions FOLDER_OF_AMLSIM
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

import graphval as gv
from simulations.transactions import turn_into_nodes


def main(folder):
    nodes, edges = (pd.read_csv(folder / f"{name}.csv.gz") for name in ("nodes", "edges"))
    fraud = nodes.set_index("id")["label"] == "fraud"
    nodes["label"] = nodes["label"].where(np.random.default_rng(0).random(len(nodes)) < 0.1)
    runs = []

    def run(name, read):
        start = time.perf_counter()
        network = read()
        seconds = time.perf_counter() - start
        runs.append(found := gv.classify(network, positive="fraud").predictions[["predicted", "probability"]])
        precision = average_precision_score(fraud[found.index], found["probability"])
        print(
            f"{name}: {network.links.count:,} links and {len(network.attributes)} features, read in {seconds:.1f} s; "
            f"average precision {precision:.3f}; equal to the first: {found.equals(runs[0])}",
            flush=True,
        )

    properties, task = ("amount", "time"), {"node_label": "Account", "target": "label", "feature": "balance"}
    with gv.connect() as db:
        if any(row["node_label"] in ("Account", "Tx") for row in db.inspect()["node_labels"]):
            sys.exit("This database already has :Account or :Tx nodes. Use an empty one.")
        run(
            "tables",
            lambda: gv.Network.from_frames(nodes, edges, target="label", features="balance", aggregate=properties),
        )
        db.load(nodes, edges, node_label="Account", relationship="PAID")
        run("links", lambda: db.snapshot(gv.Task(**task, aggregate=[f"PAID.{name}" for name in properties])))
        turn_into_nodes(db._connection)
        aggregate = [f"{kind}:Tx.{name}" for kind in ("SENT", "TO") for name in properties]
        run("nodes", lambda: db.snapshot(gv.Task(**task, path="-[:SENT]->(:Tx)-[:TO]->", aggregate=aggregate)))
    run("no aggregates", lambda: gv.Network.from_frames(nodes, edges, target="label", features="balance"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
