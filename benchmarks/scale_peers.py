"""What people use without graphval, for `scale.py` to time."""

import json
import pickle
import subprocess
import sys
import time

import networkx as nx
import numpy as np
from scipy import sparse

BATCH = 20_000
SLICE = 1_000_000  # links; slower peers are timed on this many, and scaled up

ONE_COMMAND = """
import typer
app = typer.Typer()
@app.command()
def hello(name: str): print(name)
"""

FIRST_CALL = """
import json, pickle, sys, time
import pandas as pd
name, file, truth = sys.argv[1:]
data = pickle.loads(pickle.load(open(file, "rb"))[name])
clock = [time.perf_counter()]
if name == "graphval":
    from graphval import classify
    call, answers = lambda: classify(data, "wvrn"), lambda result: result.predictions["predicted"]
else:
    from sknetwork.classification import DiffusionClassifier
    call, answers = lambda: DiffusionClassifier().fit_predict(*data[:2]), lambda c: pd.Series(c, data[2])[data[1] < 0]
for _ in range(2):
    clock.append(time.perf_counter())
    result = call()
clock.append(time.perf_counter())
predicted = answers(result)
accuracy = (pd.read_csv(truth, index_col="id")["label"][predicted.index] == predicted).mean()
print(json.dumps(dict(zip(("import", "first", "second"), pd.Series(clock).diff()[1:])) | {"accuracy": accuracy}))
"""


def row_per_link(connection, links):
    """Seconds to read the links' keys into a DataFrame, scaled from a slice. It reads no node's class."""
    text = "MATCH (a:Node)-[:LINK]->(b:Node) RETURN a.id AS source, b.id AS target LIMIT $most"
    with connection.driver.session() as session:
        session.run(text, most=50_000).to_df()
        started = time.perf_counter()
        table = session.run(text, most=SLICE // 2).to_df()
    return (time.perf_counter() - started) * links / len(table)


def set_loop(connection, result):
    table = result.predictions[["predicted", "confidence"]].assign(error_bound=result.max_error_rate, run=result.run_id)
    changes = ", ".join(f"n.gv_label_{name} = row.{name}" for name in table)
    _unwind(connection, f"MATCH (n:Node {{id: row.key}}) SET {changes}", table.reset_index())


def pickled(network, folder):
    """A file with `network` as it was read, and scikit-network's inputs."""
    ours = pickle.dumps(network)
    theirs = sparse.csr_matrix(network.links.symmetric), network.codes.astype(int), network.keys
    (file := folder / "inputs.pickle").write_bytes(
        pickle.dumps({"graphval": ours, "scikit-network": pickle.dumps(theirs)})
    )
    return file


def first_call(name, file, truth):
    """In a new process: the seconds of the import, of the first call and of the second, and the accuracy."""
    return json.loads(subprocess.check_output([sys.executable, "-c", FIRST_CALL, name, file, truth]))


def harmonic(network):
    graph = nx.from_scipy_sparse_array(network.links.symmetric)
    nx.set_node_attributes(
        graph, {int(node): int(network.codes[node]) for node in np.flatnonzero(network.known)}, "label"
    )
    return lambda: np.array(nx.node_classification.harmonic_function(graph))


def _unwind(connection, text, table):
    for start in range(0, len(table), BATCH):
        rows = table[start : start + BATCH].to_dict("records")
        connection.driver.execute_query(f"UNWIND $rows AS row {text}", rows=rows)
