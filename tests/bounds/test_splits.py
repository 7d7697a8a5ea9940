from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

import graphval as gv
from graphval.bounds.assumption.check import labelled_bits
from graphval.bounds.splits import comparison_splits, sampled_splits, split_stream
from graphval.bounds.worst_likely.ranking import draw_ranking, partition
from simulations.networks import planted_network, showing
from simulations.sampling import designed

TRUTH = planted_network(9, degree=2)
NODES = np.arange(9)
COHORTS = np.array([0, 1, 0, 1, 0, 1, 0, 1, 2])


def network_with(working, **design):
    return designed(TRUTH, ~np.isin(NODES, working), **design)


def draw(network, part, count, distinct=False):
    rows = comparison_splits(network, np.array(part), count, np.random.default_rng(0), distinct)
    return Counter(map(tuple, np.sort(rows, axis=1).tolist()))


def assert_proportional(counts, weights):
    assert set(counts) <= set(weights)
    expected = np.array(list(weights.values())) * counts.total() / sum(weights.values())
    assert chisquare([counts[split] for split in weights], expected).pvalue > 0.001


def test_uniform_splits_are_equally_likely_and_leave_out_reserved_and_unscoped_nodes():
    network = network_with([1, 2, 3, 4], scope=NODES != 8)
    assert_proportional(draw(network, [1, 2], 6000), dict.fromkeys(combinations([0, 1, 2, 5, 6, 7], 2), 1))


def test_cohort_splits_keep_every_cohorts_count():
    possible = [split for split in combinations(range(9), 3) if sorted(COHORTS[list(split)]) == [0, 1, 1]]
    assert_proportional(draw(network_with([0, 1, 3], cohorts=COHORTS), [0, 1, 3], 6000), dict.fromkeys(possible, 1))


def test_a_splits_chance_is_the_product_of_its_odds_and_certain_nodes_never_move():
    q = np.array([0.1, 0.9, 0.5, 0.3, 0.7, 0.2, 0.6, 0.0, 1.0])
    weights = {(*some, 8): np.prod(q[list(some)] / (1 - q[list(some)])) for some in combinations(range(7), 3)}
    assert_proportional(draw(network_with([0, 2, 4, 8], probabilities=q), [0, 2, 4, 8], 40_000), weights)


def test_extreme_odds_neither_overflow_nor_vanish():
    q = np.array([1e-300] * 6 + [1 - 1e-16] * 3)
    weights = {(node, 6, 7, 8): 1 for node in range(6)}
    assert_proportional(draw(network_with([0, 6, 7, 8], probabilities=q), [0, 6, 7, 8], 2000), weights)


def test_without_replacement_no_split_repeats_or_is_the_real_one():
    network = network_with([1, 2])
    assert draw(network, [1, 2], 35, distinct=True) == Counter(set(combinations(range(9), 2)) - {(1, 2)})
    with pytest.raises(gv.InputError, match="needs 37 different splits, and only 36 exist"):
        draw(network, [1, 2], 36, distinct=True)


def test_parts_are_random_and_their_sizes_follow_from_counts():
    network, rng = network_with([0, 1, 2, 3, 4, 5], cohorts=COHORTS), np.random.default_rng(0)
    firsts = Counter()
    for _ in range(900):
        first, second = partition(network, 2, rng)
        assert sorted([*first, *second]) == [0, 1, 2, 3, 4, 5]
        firsts[tuple(first.tolist())] += 1
    possible = [tuple(sorted([*pair, other])) for pair in combinations([0, 2, 4], 2) for other in (1, 3, 5)]
    assert_proportional(firsts, dict.fromkeys(possible, 1))


@pytest.mark.parametrize(("splits", "delta"), [(20, 0.1), (7, 0.3), (4, 0.1)])
def test_when_all_splits_tie_the_truth_is_unlikely_with_chance_delta(splits, delta):
    network, rng = network_with([1, 2]), np.random.default_rng(0)
    rankings = [draw_ranking(network, np.array([1, 2]), splits, delta, rng) for _ in range(2000)]
    unlikely = sum((ranking.handicaps == 0).sum() < ranking.needed for ranking in rankings)
    assert_proportional(Counter(unlikely=unlikely, likely=2000 - unlikely), {"unlikely": delta, "likely": 1 - delta})


def test_one_seed_gives_each_real_split_its_own_draws():
    first, again, other = (split_stream(network_with(nodes), 0, "x").random() for nodes in ([1], [1], [2]))
    assert first == again != other
    assert split_stream(network_with([1])._among(NODES != 1), 0, "x").random() == first


@pytest.mark.parametrize("kind", [list, set, np.array, iter])
def test_a_sampler_may_return_any_collection_of_keys(kind):
    (nodes,) = sampled_splits(network_with([1, 2], scope=NODES != 0), lambda rng: kind([7, 3]), 1, None)
    assert nodes.tolist() == [3, 7]


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ([1, 2], "must be a function"),
        (lambda rng: None, "must be a function"),
        (lambda rng: [1, 2, 3], "returned 3 keys"),
        (lambda rng: [], "returned 0 keys"),
        (lambda rng: [1, 1], "1 of them different"),
        (lambda rng: [1, 99], "returned `99`"),
        (lambda rng: ["1", "2"], "only keys of nodes in scope"),
        (lambda rng: [1, 8], "returned `8`"),
        (lambda rng: NODES < 2, "only keys of nodes in scope"),
    ],
)
def test_a_bad_sampler_is_refused(sampler, message):
    with pytest.raises(gv.InputError, match=message):
        list(sampled_splits(network_with([1, 2], scope=NODES != 8), sampler, 1, None))


def test_a_sampler_cannot_be_combined_with_another_design():
    with pytest.raises(gv.InputError, match="sampler and cohorts"):
        list(sampled_splits(network_with([1, 2], cohorts=COHORTS), lambda rng: [1, 2], 1, None))


def test_one_more_unlabelled_node_leaves_the_other_splits_nearly_as_they_were():
    network = showing(planted_network(600), np.arange(600) % 10 > 0)
    fewer = network._among(np.arange(600) != 300)

    def drawn(network):
        rng = split_stream(network, 0, "worst likely")
        ranking = draw_ranking(network, partition(network, 1, rng)[0], 50, 0.1, rng)
        checked = np.unpackbits(labelled_bits(network, 0), axis=1).T[:50] == 0
        return ranking, [set(network.keys[row]) for row in (*ranking.working, *checked)]

    (first, before), (second, after) = drawn(network), drawn(fewer)
    assert (first.handicaps == second.handicaps).all() and first.needed == second.needed
    assert min(len(one & other) for one, other in zip(before, after, strict=True)) >= 55  # of 59
