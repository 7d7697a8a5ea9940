"""Every stage of the main job beside its peer, on generated networks in a real Neo4j.

    python -m benchmarks.scale [--nodes 100000 1000000] [--stages gds whole ...] [--repeats 3] [--folder KEEP]

With --folder the generated files and the stores are kept, so that a later run starts at once.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import graphval as gv
from benchmarks import gds, scale_peers
from benchmarks.scale_case import CLASSES, LINKS_PER_NODE, Case, median, serving, timed
from graphval.workflows.review.desk import Desk
from graphval.workflows.stored_models import get_model

TASK = gv.Task(node_label="Node", target="label")
NODES = ("--node-label", "Node", "--target", "label")
AUTO = ("validate", *NODES, "--write")
WVRN = (*AUTO, "--classifier", "wvrn")


def run_gds(case):
    """It needs a server of its own, so it goes first, and later stages are set beside it."""
    with gds.gds_server(case.home) as connection:
        marking, _ = timed(lambda: gds.mark(connection, "Node", "label", CLASSES))
        for name, tuned in (("tuned GDS", True),):
            # On a small network the first round only warms the server.
            rounds = [
                gds.run_pipeline(connection, "LINK", "label", "gds", tuned=tuned, seed=seed)
                for seed in range(case.repeats + (case.size < 1_000_000))
            ][-case.repeats :]
            each = [round(sum(stages.values()), 2) for stages in rounds]
            case.seconds[name] = float(np.median(each))
            case.seconds[f"{name} and its marking"] = case.seconds[name] + marking
            stages = {stage: round(seconds, 2) for stage, seconds in rounds[-1].items()}
            accuracy = case.accuracy(connection, "gds")
            case.report(name, case.seconds[name], accuracy=accuracy, each=each, stages=stages, marking=marking)
        gds.clean_up(connection, "Node", "gds")


def whole(case, connection, command=WVRN, name="validate wvrn"):
    runs = [case.run(*command) for _ in range(case.repeats)]
    accuracy = case.accuracy(connection, "gv_label_predicted")
    case.report(name, runs, case.seconds, accuracy=accuracy, bound=runs[-1].facts["max_error_rate"])


def auto(case, connection):
    whole(case, connection, AUTO, "validate auto")


def first_call(case, _):
    """Each side's first call in a new process, on a network or matrix that is already built."""
    with gv.connect() as db:
        file = scale_peers.pickled(db.snapshot(TASK), case.folder)
    seconds, truth = {"graphval": [], "scikit-network": []}, case.folder / "truth.csv"
    for _ in range(case.repeats):
        for name, rounds in seconds.items():
            rounds.append(scale_peers.first_call(name, file, truth))
    ours, theirs = (pd.DataFrame(rounds).median().round(3) for rounds in seconds.values())
    peer = {"scikit-network": theirs["first"]}
    case.report("classify wvrn", ours["first"], peer, graphval=dict(ours), peer=dict(theirs))


def snapshot(case, connection):
    with gv.connect() as db:
        ours, network = timed(lambda: db.snapshot(TASK), case.repeats)
    case.report("snapshot", ours, {"a row per link": scale_peers.row_per_link(connection, LINKS_PER_NODE * case.size)})
    if case.size <= 100_000:
        theirs, codes = timed(scale_peers.harmonic(network))
        case.report("NetworkX", theirs, accuracy=(codes == case.truth[network.keys])[network.working].mean())


def write(case, connection):
    with gv.connect() as db:
        network, ours, theirs = db.snapshot(TASK), [], []
        for seed in range(case.repeats):  # alternating, each overwriting the other's values
            result, other = (gv.validate(network, "wvrn", seed=seed + more) for more in (0, 10))
            theirs.append(timed(lambda other=other: scale_peers.set_loop(connection, other))[0])
            ours.append(timed(lambda result=result: db.write(result))[0])
    case.report("write-back", np.median(ours), {"UNWIND SET loop": np.median(theirs)})


def next_night(case, connection):
    night = (*AUTO, "--changed-only", "--refit-every", 7)
    case.run(*night)
    runs = []
    for _ in range(case.repeats):
        case.grow(connection)
        runs.append(case.run(*night))
    written = [round(ran.facts["written"] / ran.facts["working"], 3) for ran in runs]
    fitted = [ran.facts["fitted_at"] == ran.facts["started_at"] for ran in runs]
    case.report("next night", runs, case.seconds, written=written, fitted=fitted)


def warm(case, _):
    """The library's call in a process that has made it before, as GDS is timed in a warm server."""
    with gv.connect() as db:
        db.validate(TASK, write=True)
        case.report("warm db.validate", timed(lambda: db.validate(TASK, write=True), case.repeats)[0], case.seconds)


def score(case, connection):
    """Nodes that arrived after the last run, scored one at a time and as a batch, and by its model on the whole."""
    case.grow(connection)
    keys = case.truth.index[-1000:].tolist()
    with gv.connect() as db:
        batch, scores = timed(lambda: db.score(TASK, keys), 3)
        each = [timed(lambda key=key: db.score(TASK, key))[0] for key in keys[:400]][100:]
        model, whole = get_model(connection, db.run("latest")), db.snapshot(TASK)
    theirs, truth = gv.Model(model).predict(whole).predictions["predicted"][keys], case.truth[keys]
    same = {"same_class": (scores["predicted"] == theirs).mean()}
    same |= {"accuracy": (scores["predicted"] == truth).mean(), "whole_accuracy": (theirs == truth).mean()}
    case.report("score one", np.median(each), p99=np.quantile(each, 0.99), batch_of_1000=batch, **same)
    case.report("score, the command", [case.run("score", keys[0], *NODES) for _ in range(case.repeats)])


def standing(case, connection):
    """Nights that rest on a standing audit and bound the accepted nodes and ten groups, beside plain nights."""
    deciding, sheet = (*WVRN, "--accept-at", 0.15, "--by", "region"), case.home / "sheet.csv"
    case.run(*deciding)
    audit = case.run("audit", "start", "--run", "latest", "--size", 2000, "--out", sheet).facts["audit_id"]
    pd.read_csv(sheet).assign(answer=lambda rows: rows["key"].map(case.truth)).to_csv(sheet, index=False)
    case.run("audit", "answer", audit, "--answers", sheet)
    runs, plain = [], []
    for _ in range(case.repeats):
        case.grow(connection)
        runs.append(case.run(*deciding))
        plain.append(case.run(*WVRN, "--method", "holdout"))
    facts = {name: runs[-1].facts[name] for name in ("method", "guaranteed", "accepted")}
    case.report("standing audit", runs, {"plain night": median(plain)}, **facts, plain=[ran.seconds for ran in plain])


def review(case, connection):
    """On the review page: storing an answer, and getting the next row with its neighbours."""
    case.run("audit", "start", "--run", "latest", "--size", 300, "--out", case.home / "review.csv")
    desk, each = Desk(connection, TASK), []
    first, turn = timed(lambda: desk.turn("audit", "reviewer", []))

    def answer(turn):
        desk.answer("audit", turn.item, str(case.truth[turn.key]), "reviewer", None)
        return desk.turn("audit", "reviewer", [])

    for _ in range(100):
        seconds, turn = timed(lambda turn=turn: answer(turn))
        each.append(seconds)
    desk.close()
    case.report("the next row", np.median(each), p99=np.quantile(each, 0.99), first=first)


def hub(case, connection):
    """One more node, linked to every other."""
    connection.write("MERGE (:Node {id: -1, region: 0})")
    for start in range(0, case.size, 20_000):
        connection.write(
            "MATCH (hub:Node {id: -1}), (n:Node) WHERE $start <= n.id < $start + 20000 CREATE (hub)-[:LINK]->(n)",
            start=start,
        )
    case.report("hub", [case.run(*WVRN, "--method", "holdout")])


def start_up(case, _):
    ours, theirs = [], []
    for _ in range(15):
        for seconds, program in ((ours, "from graphval.cli.main import app"), (theirs, scale_peers.ONE_COMMAND)):
            command = [sys.executable, "-c", f"{program}\napp()", "--help"]
            seconds.append(timed(lambda command=command: subprocess.check_output(command))[0])
    case.report("--help", np.median(ours), {"one-command typer app": np.median(theirs)})


# In the order in which they run: the last five change the network.
STAGES = {
    stage.__name__: stage
    for stage in (whole, auto, first_call, snapshot, write, start_up, warm, next_night, score, standing, review, hub)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--stages", nargs="*", choices=["gds", *STAGES], default=["gds", *STAGES])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--links-a-node", type=int, default=LINKS_PER_NODE)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    # An installed package has its bytecode.
    for name in [name for name in os.environ if name.startswith("NEO4J_") or name == "PYTHONDONTWRITEBYTECODE"]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        for nodes in arguments.nodes:
            case = Case(arguments.folder or Path(scratch), nodes, arguments.repeats, arguments.links_a_node)
            os.environ["GRAPHVAL_HOME"] = str(case.home)
            if "gds" in arguments.stages:
                run_gds(case)
            if stages := [stage for name, stage in STAGES.items() if name in arguments.stages]:
                with serving(case.home) as connection:
                    case.report("first run, on a cold server", [case.run(*WVRN)])
                    for stage in stages:
                        stage(case, connection)


if __name__ == "__main__":
    main()
