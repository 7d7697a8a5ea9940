"""A generated network in a real Neo4j, and the ways of timing work on it, for `scale.py`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import graphval as gv
from graphval.server.local import LocalServer
from graphval.store.connection import Connection

CLASSES, HOMOPHILY, LINKS_PER_NODE, REGIONS = 4, 0.55, 10, 10

# The peak is read by a small parent, since a child of this large process would inherit its peak.
MEASURE = """
import pathlib, resource, subprocess, sys
code = subprocess.run(sys.argv[2:]).returncode
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(code)
"""


class Ran(NamedTuple):
    seconds: float
    peak_gb: float
    facts: dict


def timed(work, repeats=1):
    """The median seconds of `work`, and its last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), result


class Case:
    """Ten links a node, four classes and a tenth labelled. The store is made once, and each case works on a copy."""

    def __init__(self, folder, nodes, repeats=3, links=LINKS_PER_NODE):
        self.size, self.repeats, self.folder = nodes, repeats, folder.resolve() / str(nodes)
        self.home, stored = self.folder / "home", self.folder / "stored"
        self.seconds = {}  # of the peers that are timed apart
        if not (self.folder / "truth.csv").exists():
            classes = [str(code) for code in range(CLASSES)]
            gv.generate(nodes=nodes, links=links * nodes, classes=classes, homophily=HOMOPHILY, labelled=0.1).write(
                self.folder
            )
        self.truth = pd.read_csv(self.folder / "truth.csv", index_col="id")["label"]
        LocalServer(self.home).stop()
        shutil.rmtree(self.home, ignore_errors=True)
        if stored.exists():
            shutil.copytree(stored, self.home)
        else:
            self._import()
            shutil.copytree(self.home, stored)

    def _import(self):
        nodes = pd.read_csv(self.folder / "nodes.csv", dtype={"label": "Int64"})
        nodes.assign(region=nodes["id"] % REGIONS).to_csv(self.folder / "regions.csv", index=False)
        with serving(self.home):
            files = self.folder / "regions.csv", self.folder / "edges.csv"
            self.report("first load", [self.run("load", *files, "--node-label", "Node", "--relationship", "LINK")])

    def run(self, *arguments, home=None):
        """The program, from its start to its exit."""
        with tempfile.NamedTemporaryFile("r") as peak:
            program = [sys.executable, "-m", "graphval", *map(str, arguments), "--json"]
            command = [sys.executable, "-c", MEASURE, peak.name, *program]
            environment = os.environ | {"GRAPHVAL_HOME": str(home or self.home)}
            seconds, done = timed(lambda: subprocess.run(command, env=environment, stdout=subprocess.PIPE))
            if done.returncode not in (0, 4):  # the assumption check objects to one random sample in a hundred
                raise RuntimeError(f"{program} failed.")
            return Ran(seconds, int(peak.read()) * 1024 / 1e9, json.loads(done.stdout))

    def accuracy(self, connection, name):
        text = f"MATCH (n:Node) WHERE n.label IS NULL RETURN collect(n.id) AS ids, collect(coalesce(n.{name}, -1)) AS c"
        (row,) = connection.read(text)
        return float((self.truth[row["ids"]].to_numpy() == row["c"]).mean())

    def grow(self, connection):
        """A day: 1% more nodes, unlabelled, each with its ten links to older nodes."""
        rng, old = np.random.default_rng(len(self.truth)), self.truth
        new = pd.Series(rng.choice(old, self.size // 100), index=len(old) + np.arange(self.size // 100))
        alike = rng.random((len(new), LINKS_PER_NODE)) < HOMOPHILY
        far = (new.to_numpy()[:, None] + np.where(alike, 0, rng.integers(1, CLASSES, alike.shape))) % CLASSES
        ends = np.zeros_like(far)
        for code in range(CLASSES):
            ends[far == code] = rng.choice(old.index[old == code], (far == code).sum())
        connection.write(
            """UNWIND range(0, size($ids) - 1) AS i CREATE (n:Node {id: $ids[i], region: $ids[i] % $regions})
            WITH n, i UNWIND $ends[i] AS end MATCH (m:Node {id: end}) CREATE (n)-[:LINK]->(m)""",
            ids=new.index.tolist(),
            ends=ends.tolist(),
            regions=REGIONS,
        )
        self.truth = pd.concat([old, new])

    def report(self, stage, ours, peers=None, **more):
        """One line of JSON. `ours` is seconds, or several runs of the program. `peers` gives each one's seconds."""
        if isinstance(ours, list):
            more |= {"each": [round(ran.seconds, 2) for ran in ours], "peak_gb": max(ran.peak_gb for ran in ours)}
            ours = median(ours)
        against = {name: f"{theirs:.3g} s, {theirs / ours:.2f} times ours" for name, theirs in (peers or {}).items()}
        facts = {"nodes": self.size, "stage": stage, "seconds": ours, **against, **more, "load": os.getloadavg()[0]}
        print(json.dumps({name: round(v, 4) if isinstance(v, float) else v for name, v in facts.items()}), flush=True)


def median(runs):
    return float(np.median([ran.seconds for ran in runs]))


@contextmanager
def serving(home: Path):
    """A server with its default memory: a 1 GB heap and a 1 GB page cache."""
    server = LocalServer(home)
    try:
        with closing(Connection(server.start())) as connection:
            yield connection
    finally:
        server.stop()
