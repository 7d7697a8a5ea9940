"""How often each protocol tests each node, at every share, for node counts that ten does and does not divide.

python -m benchmarks.balanced_evenness
"""

import pandas as pd

import graphval as gv
from simulations.networks import planted_network

SIZES = (100, 101, 137, 1009, 1567)
SHARES = (0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def main():
    protocols = ["balanced", "overlapping", "random"]
    sweeps = [gv.evaluate(planted_network(size), "prior", protocol=protocols, shares=SHARES) for size in SIZES]
    summary = pd.concat(sweep.summary for sweep in sweeps)
    times = summary.groupby(["share", "protocol"]).agg(least=("least_tested", "min"), most=("most_tested", "max"))
    print(f"Times a node is tested in ten trials, over networks of {SIZES} nodes")
    print((times.least.astype(str) + " to " + times.most.astype(str)).unstack().to_string())
    if summary.unevenness[summary.protocol == "balanced"].any():
        raise SystemExit("`balanced` tested some nodes more often than others.")


if __name__ == "__main__":
    main()
