"""Networks for tests and benchmarks: the real ones in ../shared/data, and small made-up ones."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import graphval as gv

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(*parts):
    """A path under ../shared. The test is skipped where it is absent."""
    path = SHARED.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"needs ../shared/{'/'.join(parts)}")
    return path


def real_frames(name):
    nodes = pd.read_csv(shared("data", name, "nodes.csv.gz"), dtype={"id": str})
    edges = pd.read_csv(shared("data", name, "edges.csv.gz"), dtype={"source": str, "target": str})
    return nodes, edges


def real_network(name, **options):
    """A real network with every class known."""
    return gv.Network.from_frames(*real_frames(name), key="id", target="label", **options)


def planted_frames(size=300, classes=("a", "b"), degree=8, homophily=0.8, seed=0, shares=None):
    """Fully labelled nodes with a noisy attribute `x`, and links of which about `homophily` stay in a class."""
    rng = np.random.default_rng(seed)
    codes = rng.choice(len(classes), size, p=shares)
    source = rng.integers(size, size=size * degree // 2)
    members = [np.flatnonzero(codes == code) for code in range(len(classes))]
    others = [np.flatnonzero(codes != code) for code in range(len(classes))]
    pools = [members if rng.random() < homophily else others for _ in source]
    target = [rng.choice(pool[codes[node]]) for pool, node in zip(pools, source, strict=True)]
    labels = np.array(classes, dtype=object)[codes]
    nodes = pd.DataFrame({"id": np.arange(size), "label": labels, "x": codes + rng.normal(size=size)})
    return nodes, pd.DataFrame({"source": source, "target": target})


def planted_network(size=300, classes=("a", "b"), degree=8, homophily=0.8, seed=0, shares=None, **options):
    frames = planted_frames(size, classes, degree, homophily, seed, shares)
    return gv.Network.from_frames(*frames, key="id", target="label", **options)


def generated_network(made, **options):
    """What `gv.generate` made, with every class known."""
    return gv.Network.from_frames(made.nodes.assign(label=made.truth["label"]), made.edges, target="label", **options)


def showing(truth, shown):
    """`truth` with only the classes of the `shown` nodes (a mask) known."""
    return truth._with_codes(np.where(shown, truth.codes, -1))


def uniform_sample(size, share, rng):
    """A mask of round(share * size) nodes."""
    return rng.permutation(size) < round(share * size)
