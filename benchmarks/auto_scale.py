"""The time and memory that `auto` adds on a large network: one fit and two inferences, as in a holdout.

python -m benchmarks.auto_scale [--nodes 1000000] [--case fraud]
"""

import argparse
import threading
import time

import numpy as np
import psutil
from sklearn.metrics import average_precision_score, roc_auc_score

import graphval as gv
from graphval.classifiers.registry import resolve
from graphval.synthetic.generate import generate
from simulations.networks import generated_network, planted_network, showing, uniform_sample

CASES = {
    "plain": ({"classes": 4}, 0.1),
    "mixed": ({"classes": 4, "homophily": 0.55}, 0.1),
    "fraud": ({"case": "fraud"}, 0.03),
}


def measure(name, truth, shown):
    process, done = psutil.Process(), threading.Event()
    held_out = shown & uniform_sample(len(truth), 0.03, np.random.default_rng(1))
    view, sizes = truth.view(shown & ~held_out), [process.memory_info().rss]

    def watch():
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    wall, cpu = time.perf_counter(), time.process_time()
    model = resolve(name).fit(view, np.flatnonzero(view.labelled), 0)
    inferences = [model.infer(view), model.infer(truth.view(shown))]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    done.set()
    codes, scores = truth.codes[~shown], inferences[1].probabilities[~shown]
    line = f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU, {(max(sizes) - sizes[0]) / 1e6:.0f} MB more"
    line += f", accuracy {(scores.argmax(axis=1) == codes).mean():.3f}"
    if len(truth.classes) == 2:
        rare = np.bincount(codes).argmin()
        line += f", AUC {roc_auc_score(codes == rare, scores[:, rare]):.3f}"
        line += f", average precision {average_precision_score(codes == rare, scores[:, rare]):.3f}"
    print(line, getattr(model, "description", ""), sep="\n  ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("classifiers", nargs="*", default=["auto", "wvrn"])
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--case", choices=CASES, default="plain")
    parser.add_argument("--links-only", action="store_true")
    arguments = parser.parse_args()
    options, share = CASES[arguments.case]
    made = generate(nodes=arguments.nodes, links=10 * arguments.nodes, **options)
    features = [] if arguments.links_only else list(made.nodes.columns[2:])
    truth = generated_network(made, features=features)
    print(f"{truth}, {truth.links.matrix.nnz:,} neighbours, features {features}")
    gv.classify(showing(planted_network(), np.arange(300) < 100))  # loads the compiled code
    gv.classify(showing(planted_network(features="x"), np.arange(300) < 100), "boosted", parameters={"max_iter": 1})
    for name in arguments.classifiers:
        measure(name, truth, uniform_sample(len(truth), share, np.random.default_rng(0)))


if __name__ == "__main__":
    main()
