"""Real runs, as the page and the terminal get them."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import graphval as gv
from graphval.bounds.wording import withdrawn
from simulations.graphs import papers

NASTY = ("<script>alert(1)</script>", "=1+1", "$x$", "'}) DETACH DELETE n //", '"><img src=//example.invalid/x>{{ 7 }}')
PROTOCOLS = ("balanced", "unlabel-test-all")


def network(nodes, edges, **options):
    return gv.Network.from_frames(nodes, edges, key="id", target="label", **options)


def stored(result, node_label="Paper", target="label"):
    return result.to_dict() | {"task": asdict(gv.Task(node_label=node_label, target=target)), "status": "complete"}


@cache
def make_runs():
    """A real run in each state."""
    nodes, edges, truth = papers(600, homophily=0.9)
    fair = network(nodes, edges)
    degree = edges.stack().value_counts().reindex(nodes["id"], fill_value=0).to_numpy()
    hubs = network(nodes.assign(label=np.where(degree > np.quantile(degree, 0.6), truth, None)), edges)
    estimate = gv.validate(hubs, "wvrn", positive="a", max_error=0.9)
    audit = gv.draw_audit(estimate, size=150, seed=0)
    audit = audit.close(truth[audit.sheet["key"]])
    nodes = nodes.assign(region=np.where(nodes.index < 20, "isle", "main"), balance=100.0)
    parted = network(nodes, edges, by="region", value="balance")
    deciding = gv.validate(parted, "wvrn", positive="a", accept_at=0.3, sets=0.2, labels="random")
    standing = gv.start_audit(deciding, size=200, seed=0)
    keys = standing.sheet["key"]
    standing = standing.answer(pd.DataFrame({"key": keys, "answer": truth[keys].to_numpy(), "by": NASTY[0]}))
    nodes, edges, _ = papers(600, classes=NASTY, homophily=0.9)
    nodes["group"] = np.where(nodes["label"].isna() & (nodes.index < 20), NASTY[0], "W" * 200)
    results = {
        "guaranteed": gv.validate(fair, "wvrn", labels="random"),
        "assumed": gv.validate(fair, "wvrn", max_error=0.4),
        "met": gv.validate(fair, "wvrn", positive="a", max_error=0.4, min_recall=0.5, labels="random"),
        "over": gv.validate(fair, "wvrn", positive="a", max_error=0.4, max_misses=0),
        "estimate": estimate,
        "weak": gv.validate(fair, "wvrn", positive="a", top=20, max_error=0.4, labels="random"),
        "deciding": deciding,
        "standing": gv.validate(parted, "wvrn", positive="a", accept_at=0.3, audit=standing),
        "vacuous": gv.validate(network(*papers(600, homophily=0.5)[:2]), "wvrn", max_error=1.0),
        "audit": gv.validate(hubs, "wvrn", audit=audit, positive="a", max_error=0.4),
        "due": gv.validate(hubs, "wvrn", audit=audit, max_error=0.001),
        "unbounded": gv.classify(fair, "wvrn", positive="a"),
        "leaky": gv.evaluate(fair, classifier="wvrn", protocol=list(PROTOCOLS), shares=[0.2, 0.5], trials=2),
        "scored": gv.compare(fair, classifier="wvrn", against="prior"),
    }
    runs = {name: stored(result) for name, result in results.items()}
    nasty = gv.validate(network(nodes, edges, cohort="group"), "wvrn", positive=NASTY[0])
    runs["withdrawn"] = runs["deciding"] | withdrawn(runs["deciding"], "An audit disproved it.")
    runs["withdrawn"]["audits"] = [standing.to_dict()]
    return runs | {"unfinished": runs["met"] | {"status": "writing"}, "nasty": stored(nasty, NASTY[4], NASTY[0])}


def of_format_1():
    records = json.loads((Path(__file__).parents[1] / "formats/1/graph.json").read_text())["nodes"]["GraphvalRun"]
    return [json.loads(run["result"]) | {"task": json.loads(run["task"]), "status": "complete"} for run in records]
