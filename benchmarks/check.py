"""How often the assumption check objects, and what it costs: python -m benchmarks.check [power|cost]"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
from scipy import sparse

import graphval as gv
from graphval.bounds.assumption.check import LEVEL, check_assumption
from graphval.classifiers.wvrn import Wvrn
from graphval.network.attributes import Attribute
from simulations.coverage import fails_too_often
from simulations.holdouts import bound_of
from simulations.networks import real_network, showing, uniform_sample
from simulations.sampling import designed, errors_of, ring_network, snowball, weighted_sample, with_leads


def power():
    """Prints the table, and returns whether a target was missed."""
    cora, (rings, scope), rng = real_network("cora", features=["words"]), ring_network(), np.random.default_rng(0)
    size, favoured = round(0.2 * len(cora)), np.where(cora.codes == np.bincount(cora.codes).argmax(), 4.0, 1.0)
    rows = {  # truth, how it is labelled, and the least share of objections; None where the sample is fair
        "cora, uniformly": (cora, lambda: showing(cora, uniform_sample(len(cora), 0.2, rng)), None),
        "cora, by degree": (cora, lambda: showing(cora, weighted_sample(cora.links.degrees, size, rng)), 0.95),
        "cora, by snowball": (cora, lambda: showing(cora, snowball(cora, size, rng)), 0.95),
        "cora, one class four times as often": (cora, lambda: showing(cora, weighted_sample(favoured, size, rng)), 0),
        "fraud rings, independent leads": (rings, lambda: with_leads(rings, scope, 0.3, rng, False), None),
        "fraud rings, leads from the sample": (rings, lambda: with_leads(rings, scope, 0.3, rng, True), 0.95),
    }
    print(
        "| labels chosen | trials | 95% holdout bound broke | check objected | broke unnoticed |\n" + "|---" * 5 + "|"
    )
    missed = False
    for name, (truth, draw, least) in rows.items():
        trials = 1000 if least is None else 200
        broke, objected = np.empty((2, trials), dtype=bool)
        for trial in range(trials):
            network = draw()
            bound = bound_of(network, Wvrn(), 0.05)
            broke[trial] = errors_of(bound.prediction.codes, network, truth) > bound.max_errors
            objected[trial] = check_assumption(network, 0).objects
        missed |= fails_too_often(objected.sum(), trials, LEVEL) if least is None else objected.mean() < least
        shares = " | ".join(f"{outcome.mean():.1%}" for outcome in (broke, objected, broke & ~objected))
        print(f"| {name} | {trials:,} | {shares} |", flush=True)
    return missed


def measured(network):
    """Wall seconds, CPU seconds and the most extra megabytes of one check."""
    process = psutil.Process()
    before = peak = process.memory_info().rss
    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(check_assumption, network, 0)
        while wait([running], timeout=0.01).not_done:
            peak = max(peak, process.memory_info().rss)
    running.result()
    return f"{time.perf_counter() - wall:.2f} | {time.process_time() - cpu:.2f} | {(peak - before) / 1e6:.0f}"


def cost(size=1_000_000):
    rng = np.random.default_rng(0)
    features = {"x": rng.normal(size=size), "region": rng.choice(list("abcdefgh"), size)}
    nodes = pd.DataFrame({"id": np.arange(size), "label": rng.integers(2, size=size), **features})
    edges = pd.DataFrame(rng.integers(size, size=(10 * size, 2)), columns=["source", "target"])
    large = gv.Network.from_frames(nodes, edges, target="label", features=list(features))
    words = sparse.random_array((size, 5000), density=0.002, format="csr", dtype=np.float32, rng=rng)
    more = {
        "embedding": Attribute("vector", rng.random((size, 64), dtype=np.float32)),
        "words": Attribute("tokens", words, tuple(map(str, range(5000)))),
    }
    large = replace(large, attributes={**large.attributes, **more})
    print("| network | design | s | CPU s | extra MB |\n" + "|---" * 5 + "|")
    for name, truth in (("cora", real_network("cora", features=["words"])), (f"{size:,} nodes", large)):
        chances = rng.uniform(0.85, 0.95, len(truth))
        shown = rng.random(len(truth)) >= chances
        designs = {
            "uniform": {},
            "cohorts": {"cohorts": np.arange(len(truth)) % 10},
            "probabilities": {"probabilities": chances},
        }
        for design, declared in designs.items():
            network = designed(truth, shown, **declared)
            if truth is not large:
                check_assumption(network, 0)  # loads the compiled code
            print(f"| {name} | {design} | {measured(network)} |", flush=True)


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["cost", "power"]
    if "cost" in chosen:
        cost()
    if "power" in chosen and power():
        sys.exit("MISSED a target")
