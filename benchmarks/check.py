"""How often the assumption check objects, and what it costs: python -m benchmarks.check [power [TRIALS]|cost]"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from itertools import product
from statistics import mode

import numpy as np
import pandas as pd
import psutil
from scipy import sparse

import graphval as gv
from graphval.bounds.assumption.check import LEVEL, check_assumption
from graphval.network.attributes import Attribute
from simulations.coverage import fails_too_often
from simulations.networks import real_network, showing, uniform_sample
from simulations.sampling import designed, errors_of, ring_network, snowball, weighted_sample, with_leads


def by_class(truth, share, code, times, rng):
    weights = np.where(truth.codes == code, float(times), 1.0)
    return showing(truth, weighted_sample(weights, round(share * len(truth)), rng))


def power(trials=200):
    """Prints the table, and returns whether a target was missed."""
    cora, (rings, scope), rng = real_network("cora", features=["words"]), ring_network(), np.random.default_rng(0)
    blogs, twitch, size = real_network("polblogs"), real_network("twitch-ptbr"), round(0.2 * len(cora))
    fair = {
        "cora, uniformly": (cora, lambda: showing(cora, uniform_sample(len(cora), 0.2, rng))),
        "polblogs, uniformly": (blogs, lambda: showing(blogs, uniform_sample(len(blogs), 0.3, rng))),
        "fraud rings, independent leads": (rings, lambda: with_leads(rings, scope, 0.3, rng, False)),
    }
    unfair = {  # truth, how it is labelled, and the largest share of false guarantees aimed at
        "cora, by degree": (cora, lambda: showing(cora, weighted_sample(cora.links.degrees, size, rng)), 0.05),
        "cora, by snowball": (cora, lambda: showing(cora, snowball(cora, size, rng)), 0.05),
        "cora, one class 4 times as often": (cora, partial(by_class, cora, 0.2, mode(cora.codes), 4, rng), 0.05),
        "fraud rings, leads from the sample": (rings, lambda: with_leads(rings, scope, 0.3, rng, True), 0.05),
    }
    for name, truth, aim in (("polblogs", blogs, 0.12), ("twitch-ptbr", twitch, 1)):
        for (code, value), times in product(enumerate(truth.classes), (3, 1.5)):
            draw = partial(by_class, truth, 0.3, code, times, rng)
            unfair[f"{name}, `{value}` {times} times as often"] = truth, draw, aim if times == 3 else 1
    print("| labels chosen | trials | figure too low | check objected | false guarantee |\n" + "|---" * 5 + "|")
    missed = False
    for name, (truth, draw, *aim) in (fair | unfair).items():
        count = trials if aim else 5 * trials
        broke, objected = np.empty((2, count), dtype=bool)
        for trial in range(count):
            result = gv.validate(draw(), "wvrn", seed=trial)  # with one seed, all trials would share their redraws
            broke[trial] = errors_of(result._prediction.codes, result.network, truth) > result.max_errors
            objected[trial] = not result.guaranteed
        missed |= (broke & ~objected).mean() > aim[0] if aim else fails_too_often(objected.sum(), count, LEVEL)
        shares = " | ".join(f"{outcome.mean():.1%}" for outcome in (broke, objected, broke & ~objected))
        print(f"| {name} | {count:,} | {shares} |", flush=True)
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
    if "power" in chosen and power(*map(int, filter(str.isdigit, chosen))):
        sys.exit("MISSED a target")
