import itertools
from dataclasses import replace
from math import comb

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import chisquare, hypergeom

from benchmarks.holdout import measure
from graphval.base.randomness import stream
from graphval.bounds.holdout import draw_holdout, holdout_bound
from graphval.bounds.losses import Flagging
from graphval.bounds.statements import figures
from graphval.bounds.strata import Sample, plan_pools
from graphval.bounds.tail import most_marked, most_marked_pooled
from graphval.classifiers.registry import resolve
from graphval.classifiers.wvrn import Wvrn
from simulations.coverage import fails_too_often
from simulations.networks import planted_network, real_network, showing, uniform_sample
from simulations.sampling import designed


@pytest.mark.parametrize(
    ("k", "v", "w", "delta", "expected"),
    [
        (0, 59, 1000, 0.05, 50),
        (20, 100, 1000, 0.05, 281),
        (20, 100, 16, 0.1, 6),
        (0, 300, 1_000_000, 0.05, 9937),
        (150, 3000, 1_940_000, 0.01, 116_481),
    ],
)
def test_exact_values(k, v, w, delta, expected):
    assert most_marked(k, v, w, delta) == expected


@given(st.integers(0, 12), st.integers(0, 12), st.integers(0, 25), st.sampled_from([0.013, 0.0517, 0.313]))
def test_the_search_equals_a_plain_scan(k, right, w, delta):
    v = k + right

    def tail(e):
        return sum(comb(k + e, j) * comb(v + w - k - e, v - j) for j in range(k + 1)) / comb(v + w, v)

    assert most_marked(k, v, w, delta) == max(e for e in range(w + 1) if tail(e) > delta)


@pytest.mark.parametrize(("v", "w"), [((4, 6), (10, 14)), ((2, 3, 5), (7, 8, 6))])
def test_the_pooled_bound_holds_for_every_allocation_of_errors(v, w):
    rate = min(a / (a + b) for a, b in zip(v, w, strict=True))
    bounds = np.array([most_marked_pooled(k, sum(v), sum(w), rate, 0.1) for k in range(sum(v) + 1)])
    tables = [[hypergeom.pmf(range(a + 1), a + b, e, a) for e in range(a + b + 1)] for a, b in zip(v, w, strict=True)]
    worst = 0
    for errors in itertools.product(*(range(len(table)) for table in tables)):
        chances = np.ones(1)
        for table, e in zip(tables, errors, strict=True):
            chances = np.convolve(chances, table[e])
        worst = max(worst, chances[sum(errors) - np.arange(len(bounds)) > bounds].sum())
    assert 0.01 < worst <= 0.1


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 3000)), min_size=1, max_size=70))
def test_pools_never_overlap_and_hold_only_sampled_strata(counts):
    v, w = np.array(counts).T
    pools = plan_pools(v, w, 0.05)
    pooled = [stratum for pool in pools for stratum in pool]
    assert len(set(pooled)) == len(pooled) and all(len(pool) for pool in pools)
    assert all(v[stratum] and w[stratum] for stratum in pooled)


def test_a_rarely_labelled_cohort_does_not_drag_down_the_others():
    pools = plan_pools(np.array([200, 200, 10, 0]), np.array([2000, 2000, 3000, 50]), 0.05)
    assert [sorted(pool) for pool in pools] == [[0, 1], [2]]


@pytest.mark.parametrize(("predict_with", "most_slack"), [("all-labels", 0.13), ("held-out", 0.09)])
def test_on_cora_it_holds_and_is_tight(predict_with, most_slack):
    failures, slack, accuracy = measure(real_network("cora"), predict_with, 200)
    assert not fails_too_often(failures, 200, 0.05)
    assert slack <= most_slack and accuracy >= 0.80


@pytest.mark.parametrize("top", [None, 40])
def test_errors_false_alarms_and_misses_hold_together_and_are_not_vacuous(top):
    truth = planted_network(1500, classes=("a", "b", "c"), homophily=0.85, shares=[0.15, 0.35, 0.5])
    failures, precisions = 0, []
    for trial in range(200):
        network = showing(truth, uniform_sample(1500, 0.6, np.random.default_rng(trial)))
        flagging, working = Flagging(0, top), network.working
        bound = holdout_bound(network, Wvrn(), delta=0.3, seed=0, flagging=flagging, predict_with="held-out")
        flags = flagging.flags(bound.prediction, working, working.sum(), network.view(), 0)[working]
        real = (truth.codes == 0)[working]
        failures += (
            (bound.prediction.codes != truth.codes)[working].sum() > bound.max_errors
            or (flags & ~real).sum() > bound.statements[1].value
            or (~flags & real).sum() > bound.statements[2].value
        )
        precisions.append(figures(bound.statements, 0.3)["min_precision"])
    assert not fails_too_often(failures, 200, 0.3)
    assert np.mean(precisions) > 0.5


@pytest.mark.parametrize("classifier", ["vote", "wvrn", "logistic-ica", "auto"])
def test_swapping_and_scrambling_held_out_nodes_changes_no_prediction(classifier):
    truth = planted_network(classes=("a", "b", "c"), features="x")
    truth = replace(truth, classes=("0 only held out", *truth.classes), codes=truth.codes + 1)
    rng = np.random.default_rng(0)
    network = showing(truth, uniform_sample(300, 0.4, rng))
    sample = draw_holdout(network, 0)
    hidden = np.flatnonzero(sample.drawn | sample.rest)
    swapped = np.isin(np.arange(300), rng.choice(hidden, sample.drawn.sum(), replace=False))
    codes = np.where(swapped, rng.integers(4, size=300), np.where(sample.drawn, -1, network.codes))
    other = network._with_codes(codes)
    first, second = (
        holdout_bound(net, resolve(classifier), delta=0.05, seed=0, predict_with="held-out", sample=drawn).prediction
        for net, drawn in ((network, sample), (other, Sample(strata=sample.strata, drawn=swapped, rest=other.working)))
    )
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    np.testing.assert_array_equal(first.codes, second.codes)


def test_the_draw_reads_no_class():
    network = showing(planted_network(), np.arange(300) < 100)
    flipped = network._with_codes(np.where(network.known, 1 - network.codes, -1))
    np.testing.assert_array_equal(draw_holdout(network, 0).drawn, draw_holdout(flipped, 0).drawn)


def test_under_probabilities_every_hidden_node_is_equally_likely_to_be_held_out():
    truth, q = planted_network(), np.tile([0.3, 0.5, 0.7], 100)
    held, hidden = np.zeros(3), np.zeros(3)
    for trial in range(300):
        sample = draw_holdout(designed(truth, stream(trial, "labels").random(300) > q, probabilities=q), 0)
        held += sample.drawn.reshape(-1, 3).sum(axis=0)
        hidden += (sample.drawn | sample.rest).reshape(-1, 3).sum(axis=0)
    assert chisquare(held, hidden * held.sum() / hidden.sum()).pvalue > 0.001


def test_nodes_that_are_never_labelled_count_as_wrong_and_spare_the_rest():
    truth, q = planted_network(2000, homophily=0.95), np.where(np.arange(2000) < 50, 1.0, 0.5)
    network = designed(truth, stream(0, "labels").random(2000) > q, probabilities=q)
    bound = holdout_bound(network, Wvrn(), delta=0.05, seed=0)
    assert 50 <= bound.max_errors < 150 and len(bound.written_off) == 1
