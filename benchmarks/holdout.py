"""The default holdout with `auto`, beside predictions from all labels: python -m benchmarks.holdout [CASE...]"""

import sys

import graphval as gv
from graphval.classifiers.registry import resolve
from graphval.workflows import demo
from simulations.holdouts import rates
from simulations.networks import generated_network, real_network

MOST_ACCURACY_LOST = 0.02


def planted(nodes):
    return generated_network(gv.generate(nodes=nodes, links=10 * nodes, classes=list("0123"), homophily=0.55))


def demo_network():
    made = gv.generate(case="fraud", nodes=demo.ACCOUNTS, shares=[demo.FRAUD_SHARE])
    return generated_network(made, features=demo.TASK.feature)


CASES = {  # the network, the share labelled, the trials, and the highest bound aimed at
    "cora": (lambda: real_network("cora", features="words"), 0.2, 10, 0.275),
    "polblogs": (lambda: real_network("polblogs"), 0.3, 20, 0.18),
    "pubmed": (lambda: real_network("pubmed"), 0.1, 5, 0.245),
    "demo": (demo_network, demo.LABELLED, 2, 0.023),
    "100000": (lambda: planted(100_000), 0.1, 10, 0.28),
    "1000000": (lambda: planted(1_000_000), 0.1, 1, 0.275),
}


def main(names):
    print(
        "| network | labelled | trials | all labels: error / bound | default: error / bound | aim |\n"
        + "|---" * 6
        + "|"
    )
    missed = []
    for name in names:
        make, share, trials, aim = CASES[name]
        truth = make()
        whole, held = (rates(truth, resolve("auto"), share, each, trials).mean(axis=1) for each in (True, False))
        cells = " | ".join(f"{error:.3f} / {bound:.3f}" for error, bound in (whole, held))
        print(f"| {name} | {share:.0%} | {trials} | {cells} | {aim} |", flush=True)
        if held[1] > aim or held[0] - whole[0] > MOST_ACCURACY_LOST:
            missed.append(name)
    sys.exit(f"MISSED: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
