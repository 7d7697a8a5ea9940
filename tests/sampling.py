"""Ways to choose the labelled nodes, fair and unfair, for tests and benchmarks of the bounds."""

from dataclasses import replace

import numpy as np
import pandas as pd

import graphval as gv
from graphval.design import Design
from tests.networks import showing


def errors_of(predicted, network, truth):
    return int((predicted != truth.codes)[network.working].sum())


def designed(truth, shown, *, scope=None, cohorts=None, probabilities=None):
    """`truth` with only the `shown` classes known, under a declared design."""
    design = Design(
        scope=np.ones(len(truth), dtype=bool) if scope is None else scope,
        cohorts=cohorts,
        cohort_names=() if cohorts is None else tuple(f"c{code:03}" for code in range(cohorts.max() + 1)),
        working_probability=probabilities,
    )
    return showing(replace(truth, design=design), shown)


def paper_network(classes=2):
    """As in the paper: 1,000 nodes and 7,882 links, with enough of them within a class for an error rate near 0.216."""
    rng = np.random.default_rng(0)
    codes = np.arange(1000) % classes
    source, target = np.triu_indices(1000, 1)
    same = codes[source] == codes[target]
    within = round(0.665 * 7882)
    chosen = np.r_[
        rng.choice(np.flatnonzero(same), within, replace=False),
        rng.choice(np.flatnonzero(~same), 7882 - within, replace=False),
    ]
    nodes = pd.DataFrame({"id": np.arange(1000), "label": codes})
    edges = pd.DataFrame({"source": source[chosen], "target": target[chosen]})
    return gv.Network.from_frames(nodes, edges, target="label", classes=range(classes))


def paper_split(truth, working, rng, labelled=400):
    """Uniformly chosen labelled and working nodes. The rest are unlabelled and out of scope."""
    place = rng.permutation(len(truth))
    return designed(truth, place < labelled, scope=place < labelled + working)
