"""Ways to choose the labelled nodes, fair and unfair, for tests and benchmarks of the bounds."""

from collections import deque
from dataclasses import replace

import numpy as np
import pandas as pd

import graphval as gv
from graphval.classifiers.vote import Vote
from graphval.network.design import Design
from simulations.networks import showing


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


def random_case(seed):
    """A tiny awkward network and settings: ties, isolated nodes, weights, directions, a scope and any design."""
    rng = np.random.default_rng(seed)
    size, classes = int(rng.integers(8, 25)), int(rng.choice([2, 2, 3, 4]))
    links = int(rng.integers(0, 4 * size))
    weights = [np.ones(links), rng.integers(0, 4, links), rng.choice([0.1, 0.2, 0.3, 1e-12, 1e12], links)]
    nodes = pd.DataFrame({"id": np.arange(size), "label": rng.integers(classes, size=size)})
    ends = rng.integers(size, size=(2, links))
    edges = pd.DataFrame({"source": ends[0], "target": ends[1], "weight": weights[rng.integers(3)]})
    direction = str(rng.choice(["undirected", "out", "in"]))
    truth = gv.Network.from_frames(
        nodes, edges, target="label", classes=range(classes), weight="weight", direction=direction
    )
    parts = int(rng.choice([1, 1, 2]))
    working = int(rng.integers(parts, {2: 5, 3: 3, 4: 2}[classes] * parts + 1))
    place = rng.permutation(size)
    scope = (place < working) | (rng.random(size) < 0.8)
    shown = (place >= working) & (scope | (rng.random(size) < 0.6))
    design = [{}, {"cohorts": rng.integers(3, size=size)}, {"probabilities": rng.uniform(0.1, 0.9, size)}]
    settings = {
        "delta": float(rng.choice([0.25, 0.4, 0.6])),
        "seed": seed,
        "splits": int(rng.integers(4, 13)),
        "parts": parts,
        "failed_parts": int(rng.integers(parts)),
    }
    return designed(truth, shown, scope=scope, **design[rng.integers(3)]), settings


class BlackBoxVote(Vote):
    """The vote, which only the classifier protocol can see into."""


def snowball(truth, size, rng):
    """A mask of `size` nodes, grown along the links from a random one, and from another whenever it runs dry."""
    matrix, taken, waiting = truth.links.symmetric, np.zeros(len(truth), dtype=bool), deque()
    for _ in range(size):
        while waiting and taken[waiting[0]]:
            waiting.popleft()
        node = waiting.popleft() if waiting else rng.choice(np.flatnonzero(~taken))
        taken[node] = True
        waiting.extend(rng.permutation(matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]].copy()).tolist())
    return taken


def weighted_sample(weights, size, rng):
    """A mask of `size` nodes, drawn one after another in proportion to `weights`."""
    return np.isin(np.arange(len(weights)), rng.choice(len(weights), size, replace=False, p=weights / weights.sum()))


def ring_network(rings=150, honest=450):
    """Fraud rings of one node in scope and three outside, among honest nodes. Returns it with its scope."""
    rng, inside = np.random.default_rng(0), rings + honest
    members = np.arange(inside, inside + 3 * rings)
    source = np.r_[np.repeat(np.arange(rings), 3), np.arange(inside), rng.integers(rings, inside, 2 * honest)]
    target = np.r_[members, rng.integers(rings, inside, inside + 2 * honest)]
    ids = np.arange(members[-1] + 1)
    nodes = pd.DataFrame({"id": ids, "label": ((ids < rings) | (ids >= inside)).astype(int)})
    edges = pd.DataFrame({"source": source, "target": target})
    return gv.Network.from_frames(nodes, edges, target="label", classes=[0, 1]), ids < inside


def with_leads(truth, scope, share, rng, from_sample):
    """A uniform sample in scope, and outside it the neighbours of frauds: those sampled, or as many others."""
    sample, other = (weighted_sample(scope * 1.0, round(share * scope.sum()), rng) for _ in range(2))
    followed = (sample if from_sample else other) & (truth.codes == 1)
    return designed(truth, sample | (~scope & (truth.links.symmetric @ followed > 0)), scope=scope)
