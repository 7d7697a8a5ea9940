"""Every stage of the main job beside its peer, on generated networks in a real Neo4j.

    python -m benchmarks.scale [--nodes 100000 1000000] [--stages load snapshot ...] [--folder KEEP]

With --folder the generated files and loaded databases are kept, so that later stages can be run again alone.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import graphval as gv
from benchmarks import gds, scale_peers
from graphval.classifiers.protocol import fit_and_predict
from graphval.classifiers.wvrn import Wvrn
from graphval.server.local import LocalServer
from graphval.store.connection import Connection

TASK = gv.Task(node_label="Node", target="label")
VALIDATE = ("validate", "--node-label", "Node", "--target", "label", "--json")


def timed(work, repeats=1):
    """The median seconds of `work`, and its last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), result


class Case:
    """A network with ten links a node, four classes and a tenth labelled, in a server with a 1 GB heap."""

    def __init__(self, folder, nodes):
        self.size, self.folder = nodes, folder / str(nodes)
        self.home = self.folder / "home"
        if not (self.folder / "truth.csv").exists():
            data = gv.generate(nodes=nodes, links=10 * nodes, classes=list("0123"), homophily=0.55, labelled=0.1)
            data.write(self.folder)
        self.truth = pd.read_csv(self.folder / "truth.csv", index_col="id")["label"]

    @contextmanager
    def serving(self, home=None):
        server = LocalServer(home or self.home)
        try:
            with closing(Connection(server.start())) as connection:
                yield connection
        finally:
            server.stop()

    def run(self, *arguments):
        """Seconds, peak GB and output of the program, from its start to its exit."""
        with tempfile.NamedTemporaryFile("r") as peak:
            # The peak is read by a small parent, since a child of this large process would inherit its peak.
            command = [sys.executable, "-c", MEASURE, peak.name, sys.executable, "-m", "graphval", *map(str, arguments)]
            environment = os.environ | {"GRAPHVAL_HOME": str(self.home)}
            seconds, output = timed(lambda: subprocess.check_output(command, env=environment))
            return seconds, int(peak.read()) * 1024 / 1e9, output

    def accuracy(self, connection, name):
        text = f"MATCH (n:Node) WHERE n.label IS NULL RETURN collect(n.id) AS ids, collect(coalesce(n.{name}, -1)) AS c"
        (row,) = connection.read(text)
        return float((self.truth[row["ids"]].to_numpy() == row["c"]).mean())

    def report(self, stage, ours, peer, theirs, **more):
        facts = {"nodes": self.size, "stage": stage, "seconds": ours, "peer": peer, "peer_seconds": theirs}
        facts |= {"times_faster": theirs / ours, **more}
        print(json.dumps({name: round(v, 4) if isinstance(v, float) else v for name, v in facts.items()}), flush=True)


MEASURE = """
import pathlib, resource, subprocess, sys
subprocess.run(sys.argv[2:], check=True)
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
"""


def load(case):
    files = case.folder / "nodes.csv", case.folder / "edges.csv"
    shutil.rmtree(case.home, ignore_errors=True)
    with case.serving():
        ours, peak, _ = case.run("load", *files, "--node-label", "Node", "--relationship", "LINK")
    with tempfile.TemporaryDirectory() as home, case.serving(Path(home)) as connection:
        theirs = scale_peers.create_loop(connection, *files)
    case.report("load", ours, "UNWIND CREATE loop", theirs, peak_gb=peak)


def snapshot(case):
    with case.serving() as connection, gv.connect(**_login(connection)) as db:
        db.snapshot(TASK)  # warms the server, for the peer too
        ours, network = timed(lambda: db.snapshot(TASK), 3)
        case.report("snapshot", ours, "a row per link", scale_peers.row_per_link(connection, 10 * case.size))

    def wvrn():
        return fit_and_predict(Wvrn(), network.view(), network.classes, 0).codes

    def accuracy(codes):
        return float((codes == case.truth[network.keys].to_numpy())[network.working].mean())

    wvrn()  # loads the kernels, and builds the symmetric matrix that every method is given
    ours, codes = timed(wvrn, 5)
    peers = {"scikit-network": (scale_peers.diffusion, 5), "NetworkX": (scale_peers.harmonic, 1)}
    for name, (prepare, repeats) in peers.items():
        if name != "NetworkX" or case.size <= 100_000:
            theirs, their_codes = timed(prepare(network), repeats)
            case.report("wvRN", ours, name, theirs, accuracy=accuracy(codes), peer_accuracy=accuracy(their_codes))


def write(case):
    with case.serving() as connection, gv.connect(**_login(connection)) as db:
        network = db.snapshot(TASK)
        ours, theirs = [], []
        for seed in range(3):  # alternating, each overwriting the other's values; the first round warms up
            result = gv.validate(network, "wvrn", seed=seed)
            ours.append(timed(lambda result=result: db.write(result))[0])
            other = gv.validate(network, "wvrn", seed=seed + 10)
            theirs.append(timed(lambda other=other: scale_peers.set_loop(connection, other))[0])
        case.report("write-back", np.mean(ours[1:]).item(), "UNWIND SET loop", np.mean(theirs[1:]).item())


def whole(case):
    figures = {}
    with case.serving() as connection:
        case.run(*VALIDATE, "--classifier", "wvrn", "--write")  # warms the server
        for classifier in ("wvrn", "auto"):
            dry = case.run(*VALIDATE, "--classifier", classifier)[0]
            seconds, peak, output = case.run(*VALIDATE, "--classifier", classifier, "--write")
            figures[classifier] = (
                seconds,
                {
                    "peak_gb": peak,
                    "without_write": dry,
                    "accuracy": case.accuracy(connection, "gv_label_predicted"),
                    "bound": json.loads(output)["max_error_rate"],
                },
            )
    case.report("validate auto", figures["auto"][0], "validate wvrn", figures["wvrn"][0], **figures["auto"][1])
    with gds.gds_server(case.home) as connection:
        for _ in range(2):  # the first round warms the server
            stages = gds.run_pipeline(connection, "Node", "LINK", "label", "gds")
            accuracy = case.accuracy(connection, "gds")
            gds.clean_up(connection, "Node", "gds")
    ours, more = figures["wvrn"]
    case.report("validate wvrn", ours, "GDS", sum(stages.values()), **more, peer_accuracy=accuracy, peer_stages=stages)


def hub(case):
    """One more node, linked to every other. It runs last, since it changes the network."""
    with case.serving() as connection:
        connection.write("MERGE (:Node {id: -1})")
        for start in range(0, case.size, 20_000):
            connection.write(
                "MATCH (hub:Node {id: -1}), (n:Node) WHERE $start <= n.id < $start + 20000 CREATE (hub)-[:LINK]->(n)",
                start=start,
            )
        seconds, peak, output = case.run(*VALIDATE, "--classifier", "wvrn", "--write")
        facts = json.loads(output)
        print(json.dumps({"stage": "hub", "seconds": seconds, "peak_gb": peak, "links": facts["links"]}), flush=True)


def start_up(case):
    ours, theirs = [], []
    for _ in range(15):
        for seconds, program in ((ours, "from graphval.cli.main import app"), (theirs, scale_peers.ONE_COMMAND)):
            command = [sys.executable, "-c", f"{program}\napp()", "--help"]
            seconds.append(timed(lambda command=command: subprocess.check_output(command))[0])
    case.report("--help", np.median(ours).item(), "one-command typer app", np.median(theirs).item())


def _login(connection):
    return {"uri": connection.credentials.uri, "password": connection.credentials.password}


STAGES = {stage.__name__: stage for stage in (load, snapshot, write, whole, start_up, hub)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        for nodes in arguments.nodes:
            case = Case(arguments.folder or Path(scratch), nodes)
            os.environ["GRAPHVAL_HOME"] = str(case.home)
            for stage in arguments.stages:
                STAGES[stage](case)


if __name__ == "__main__":
    main()
