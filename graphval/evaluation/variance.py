"""The variance of a difference between two classifiers, measured by network cross-validation.

The spread of the folds misses whatever all folds have in common. They are drawn from one network, where linked nodes
tend to be wrong together, and they train on one pool of labelled nodes.
"""

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from graphval.base.arrays import Floats, Ints, Sparse
from graphval.base.randomness import stream
from graphval.classifiers.estimators import one_thread
from graphval.network.links import Links
from graphval.network.snapshot import Network

_REGIONS = 16  # enough units for a variance, and few enough that each can hold a community
_LARGEST_REGION = 2 / _REGIONS
_SIGNALS = 32  # of noise, each smoothed along the links, that place a node among the regions
_SMOOTHING_STEPS = 12
_PROBES = 16  # random vectors that estimate the size of a matrix too dense to hold
_LEAST_DEGREES_OF_FREEDOM = 4

# The jackknife's spread includes the luck of which nodes were hidden, which `from_test_nodes` has counted already.
# Removing all of that would be unbiased, but the rest is then a difference of two noisy estimates, often 0 when the
# truth is not, and the test rejects too often. Any share under 1 errs toward caution. A half is the empirical choice
# that keeps the level in benchmarks/compare_level.py.
_DOUBLE_COUNT_REMOVED = 0.5


def from_test_nodes(network: Network, influence: Floats, by_fold: Floats, seed: int) -> float:
    """The variance of the mean of `by_fold`, given each labelled node's `influence` on it."""
    # Doing better on a whole class is skill. Left in, it would pass for luck wherever a class is also a community.
    residuals = _centred(influence, _members(network))
    from_class_mix = float(np.sum((influence - residuals) ** 2))
    from_links = max(among_neighbours(network, residuals, seed), among_regions(network, residuals, seed))
    return max(float(by_fold.var(ddof=1) / len(by_fold)), from_class_mix + from_links)


def from_training_pool(by_sample: Floats, influence: Floats, share: float) -> float:
    """The delete-d jackknife over samples of `share`. `by_sample` is each one's difference on all that it hid."""
    odds = share / (1 - share)  # the jackknife's factor, and that by which scoring only the hidden nodes adds spread
    from_hidden_nodes = odds * float(influence @ influence)
    return odds * max(0.0, float(by_sample.var(ddof=1)) - _DOUBLE_COUNT_REMOVED * from_hidden_nodes)


def among_neighbours(network: Network, residuals: Floats, seed: int) -> float:
    """The variance of a sum over labelled nodes, if they covary in proportion to how their neighbourhoods overlap."""
    links, tested, members = network.links, network.labelled, _members(network)
    circles = (_unweighted(links) + sparse.eye_array(links.size)).tocsr()[tested]
    circles = sparse.diags_array((links.degrees[tested] + 1.0) ** -0.5) @ circles

    def overlap(values: Floats) -> Floats:
        """Multiply by the cosines between different nodes' neighbourhoods, a matrix too dense to hold."""
        return np.asarray(circles @ (circles.T @ values) - values)

    nodes, independent = len(residuals), float(residuals @ residuals)
    total = float(overlap(np.ones(nodes)).sum())
    probes = stream(seed, "probes").choice([-1.0, 1.0], (nodes, _PROBES))
    squares = float(np.sum(_centred(overlap(_centred(probes, members)), members) ** 2)) / _PROBES
    if total < 1e-6 or nodes**2 * squares < _LEAST_DEGREES_OF_FREEDOM * total**2:
        return independent  # no neighbourhoods overlap, or nearly all do, and there is no slope to estimate
    # Residuals sum to zero in each class, which makes even independent ones covary a little.
    expected = -independent / nodes * ((members.T @ circles).power(2).sum() - members.shape[1])
    return independent + float(residuals @ overlap(residuals) - expected) / squares * total


def among_regions(network: Network, residuals: Floats, seed: int) -> float:
    """The variance of a sum over labelled nodes, if whole regions of the network are the independent units."""
    region = _indicators(regions(network, seed))
    # The share of each region's sum that centring took away; dividing by the rest restores it, as n - 1 does.
    leverage = (region.T @ _members(network)).power(2).sum(axis=1) / region.sum(axis=0)
    return float(np.sum((region.T @ residuals) ** 2 / np.maximum(1 - leverage, 1e-6)))


def regions(network: Network, seed: int) -> Ints:
    """Each labelled node's region. Noise that is smoothed along the links ends up alike within a community."""
    matrix, sizes = _unweighted(network.links), network.links.degrees[:, None].astype(np.float32) + 1
    rng = stream(seed, "regions")
    signals = rng.standard_normal((len(network), _SIGNALS), dtype=np.float32)
    for _ in range(_SMOOTHING_STEPS):
        signals = (signals + matrix @ signals) / sizes
    signals = signals[network.labelled]
    places = normalize(signals - np.median(signals, axis=0))
    places += rng.normal(scale=1e-3, size=places.shape)  # a clique's nodes all land on one point
    with one_thread():
        region = KMeans(min(_REGIONS, len(places)), random_state=rng.integers(2**31)).fit_predict(places)
    # One or two huge regions would leave too few units to show any difference, so those are cut up.
    pieces = np.ceil(np.bincount(region) / len(region) / _LARGEST_REGION).astype(np.int64)
    return np.asarray(region + _REGIONS * rng.integers(pieces[region]))


def _members(network: Network) -> Sparse:
    """A unit-length column for each class, over the labelled nodes."""
    return normalize(_indicators(network.codes[network.labelled]), axis=0)


def _centred(values: Floats, members: Sparse) -> Floats:
    return np.asarray(values - members @ (members.T @ values))


def _indicators(groups: Ints) -> Sparse:
    columns = np.unique(groups, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), columns)))


def _unweighted(links: Links) -> Sparse:
    return (links.symmetric > 0).astype(np.float32)
