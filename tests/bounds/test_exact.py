"""Each bound's chance of failing, summed over every sample of a small population, at its worst count of errors."""

import itertools
from functools import reduce
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import binom, hypergeom

from graphval.base.errors import InputError
from graphval.bounds import holdout, tail, weighted
from graphval.bounds.losses import Flagging, losses_of
from graphval.bounds.statements import divide
from graphval.bounds.strata import Plan, Sample, allocate, plan_for

DELTA = 0.15


def table(v, bound):
    """`bound(k)` for every outcome k, with an axis for each stratum."""
    return np.array([bound(np.array(k)) for k in np.ndindex(*(np.array(v) + 1))]).reshape(np.array(v) + 1)


def chances_by_stratum(v, w):
    """For each stratum, [marked, seen]: the chance of seeing so many."""
    return [hypergeom.pmf(np.arange(a + 1), a + b, np.arange(a + b + 1)[:, None], a) for a, b in zip(v, w, strict=True)]


def failures(v, w, most_in_rest):
    """The chance of failing, with an axis for each stratum's number of marked nodes."""
    totals, chances = most_in_rest + sum(np.indices(most_in_rest.shape)), chances_by_stratum(v, w)
    return table(
        np.add(v, w),
        lambda marked: reduce(np.multiply.outer, map(np.ndarray.__getitem__, chances, marked))[
            totals < marked.sum()
        ].sum(),
    )


def failures_of(v, w, delta, pool):
    """Through `Sample`, as holdouts and audits go."""
    strata = np.repeat(np.arange(len(v)), np.add(v, w))
    place = np.arange(len(strata)) - np.searchsorted(strata, strata)
    sample = Sample(strata=strata, drawn=place < np.array(v)[strata], rest=place >= np.array(v)[strata], pool=pool)
    return failures(v, w, table(v, lambda k: sample.most_marked(place < k[strata], delta)))


@pytest.mark.parametrize(
    ("v", "w", "pool"),
    [((12,), (40,), True), ((59,), (9,), False), ((5, 7), (30, 42), True), ((3, 4, 3), (12, 16, 12), "weighted")],
)
def test_one_pool_keeps_its_delta_and_would_not_with_twice_as_much(v, w, pool):
    assert failures_of(v, w, DELTA, pool).max() <= DELTA < failures_of(v, w, 2 * DELTA, pool).max()


@pytest.mark.parametrize("pool", [False, True])
def test_strata_bounded_apart_each_keep_their_share(pool):
    v, w = (30, 12), (6, 90)
    assert len(plan_for(np.array(v), np.array(w), DELTA, pool).groups) == 2
    fair, doubled = (failures_of(v, w, delta, pool) for delta in (DELTA, 2 * DELTA))
    # A wholly marked stratum has no slack to lend, so the other one's own chance of failing shows.
    assert fair.max() <= DELTA
    assert fair[-1].max() <= DELTA / 2 < doubled[-1].max() and fair[:, -1].max() <= DELTA / 2 < doubled[:, -1].max()


@pytest.mark.parametrize(("v", "w"), [((8, 5), (4, 40)), ((3, 4, 2), (3, 12, 14)), ((14, 3), (2, 9))])
def test_the_weighted_bound_keeps_its_delta(v, w):
    plan = Plan([np.arange(len(v))], weighted=True)
    assert 0.005 < failures(v, w, table(v, lambda k: plan.most_marked(k, *np.array([v, w]), DELTA))).max() <= DELTA


def test_the_weighted_bounds_gain_is_at_least_the_exact_one_and_its_delta_is_spent_once():
    """Markov's inequality has room to hide a doubled delta, so the two steps before it are checked exactly."""
    v, w = np.array([4, 9, 30]), np.array([40, 3, 30])
    for tilt, price in itertools.product([0.01, 0.1, 1], [0.005, 0.02, 0.1, 0.7]):
        steps = tilt * (v + w) / v
        exact = [
            (np.log(chances @ np.exp(-step * np.arange(chances.shape[1]))) + price * np.arange(len(chances))).max()
            for chances, step in zip(chances_by_stratum(v, w), steps, strict=True)
        ]
        assert (weighted._largest_gains(np.array(price), -np.expm1(-steps), v, v + w) >= np.array(exact) - 1e-9).all()
    # With nothing seen in a vast population Markov's step loses nothing, and the bound meets the exact one.
    v, w = np.array([50, 50]), np.array([50_000, 50_000])
    found, exact = weighted.most_marked_weighted(0 * v, v, w, DELTA), tail.most_marked(0, 100, 100_000, DELTA)
    assert exact <= found <= 1.01 * exact


FLAGGED, OTHERS = 40, 46
PREDICTED = np.repeat([1, 0], [FLAGGED, OTHERS])
PLACE = np.r_[np.arange(FLAGGED), np.arange(OTHERS)]


def by_holdout(sample, truth, delta):
    prediction, network = SimpleNamespace(codes=PREDICTED), SimpleNamespace(codes=truth)
    tested = holdout.Tested(network=network, seed=0, sample=sample, blind=None, prediction=prediction)
    return [each.value for each in holdout.holdout_bound(tested, prediction, delta, Flagging(1)).statements]


def by_audit(sample, truth, delta):
    losses = losses_of(np.ones(len(truth), dtype=bool), PREDICTED, PREDICTED == 1, 1)
    shares = divide(delta, losses)
    return [sample.most_marked(loss.possible(truth), shares[name], loss.among) for name, loss in losses.items()]


def per_class_failures(bound, stratified, delta, size=12):
    """The worst chances that the errors, the false alarms, the misses, and any of them, pass their bounds."""
    failing = np.zeros((4, FLAGGED + 1, OTHERS + 1))
    alarms, misses = np.indices(failing.shape[1:])
    for flagged in [size // 2] if stratified else range(size + 1):
        v = np.array([flagged, size - flagged])
        drawn = v[1 - PREDICTED] > PLACE
        sample = Sample(strata=PREDICTED * stratified, drawn=drawn, rest=~drawn)
        weight = 1 if stratified else hypergeom.pmf(flagged, FLAGGED + OTHERS, FLAGGED, size)
        seen_alarms, seen_misses = chances_by_stratum(v, [FLAGGED, OTHERS] - v)
        for k in map(np.array, np.ndindex(*(v + 1))):
            most = bound(sample, np.where(drawn, PREDICTED ^ (k[1 - PREDICTED] > PLACE), -1), delta)
            failed = np.array([alarms + misses - k.sum() > most[0], alarms - k[0] > most[1], misses - k[1] > most[2]])
            failing += weight * np.outer(seen_alarms[:, k[0]], seen_misses[:, k[1]]) * [*failed, failed.any(axis=0)]
    return failing.max(axis=(1, 2))


@pytest.mark.thorough
@pytest.mark.parametrize(("bound", "stratified"), [(by_holdout, False), (by_audit, False), (by_audit, True)])
def test_errors_false_alarms_and_misses_each_keep_a_third_and_hold_together(bound, stratified):
    fair, doubled = (per_class_failures(bound, stratified, delta) for delta in (0.45, 0.9))
    assert fair[:3].max() <= 0.15 + 1e-12 < doubled[:3].min() and fair[3] <= 0.45


@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(1, 2_000_000), st.sampled_from([0.0517, 1e-9, 1e-150]))
def test_the_tails_agree_with_scipys(k, right, w, delta):
    v = k + right
    most = tail.most_marked(k, v, w, delta)
    if v:
        assert hypergeom.cdf(k, v + w, k + most, v) > delta * 0.999999
        assert most == w or hypergeom.cdf(k, v + w, k + most + 1, v) <= delta * 1.000001
    assert tail._binomial_cdf(k, v, 0.4) == pytest.approx(binom.cdf(k, v, 0.4), rel=1e-9, abs=1e-200)


def test_a_delta_that_would_round_to_nothing_is_refused():
    with pytest.raises(InputError, match="--delta"):
        tail.most_marked(3, 5000, 100_000, 1e-320)


@given(st.lists(st.integers(0, 500), min_size=1, max_size=12), st.floats(0, 1))
def test_an_allocation_has_the_size_asked_for_and_fits_its_strata(counts, share):
    sizes = allocate(size := int(share * sum(counts)), np.array(counts))
    assert sizes.sum() == size and (sizes >= 0).all() and (sizes <= counts).all()


def test_a_stratified_sample_of_400_has_little_slack():
    """The strata and errors of cora's predictions from a snowball sample."""
    counts, wrong = np.array([386, 286, 1107, 0, 212, 17, 430]), np.array([175, 98, 453, 0, 49, 1, 227])
    v = allocate(400, counts)
    k, slack = np.rint(wrong * v / np.maximum(counts, 1)).astype(int), {}
    for pool in (False, "weighted"):
        most = plan_for(v, counts - v, 0.05 / 3, pool).most_marked(k, v, counts - v, 0.05 / 3)
        slack[pool] = (k.sum() + most - wrong.sum()) / counts.sum()
    assert 0 < slack["weighted"] <= 0.08 and slack[False] > 0.13
