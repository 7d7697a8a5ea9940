"""Gallagher and Eliassi-Rad's Figure 1: the relational random forest on Enron e-mail, under four protocols.

python -m benchmarks.enron_protocols [--plot docs/images/enron-protocols.png]
"""

import argparse

import graphval as gv
from simulations.networks import real_network

PROTOCOLS = ["balanced", "fixed-train", "unlabel-test-all", "unlabel-test-heldout"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", default="docs/images/enron-protocols.png")
    parser.add_argument("--shares", type=float, nargs="+", default=[0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--hops", type=int, default=1, help="1 uses the neighbours alone")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    result = gv.evaluate(
        real_network("enron-2001", features="first_seen"),
        "rrf-ica",
        parameters={"degree": False, "hops": options.hops, "n_estimators": options.trees},
        protocol=PROTOCOLS,
        shares=options.shares,
        workers=options.workers,
    )
    result.plot(options.plot)
    trials = result.trials.assign(gain=result.trials.auc - result.trials.without_inference_auc)
    table = trials.groupby(["protocol", "leaky", "share"], sort=False).agg(
        without=("without_inference_auc", "mean"),
        collective=("auc", "mean"),
        gain=("gain", "mean"),
        gain_sd=("gain", "std"),
        tested_and_trained=("tested_and_trained", "mean"),
        hidden_neighbours_trained=("hidden_neighbours_trained", "mean"),
    )
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
