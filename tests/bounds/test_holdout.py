from dataclasses import replace
from functools import cache
from math import comb

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import chisquare

import graphval as gv
from graphval.base.randomness import stream
from graphval.bounds import sizing
from graphval.bounds.hiding import draw_holdout
from graphval.bounds.losses import Flagging
from graphval.bounds.pools import plan_pools
from graphval.bounds.sizing import learning_curve, small_size
from graphval.bounds.statements import figures
from graphval.bounds.strata import Sample
from graphval.bounds.tail import most_marked
from graphval.classifiers.registry import resolve
from graphval.classifiers.wvrn import Wvrn
from graphval.predict.hidden import hide_and_predict
from simulations.coverage import fails_too_often
from simulations.holdouts import bound_of, rates
from simulations.networks import generated_network, planted_network, real_network, showing, uniform_sample
from simulations.sampling import designed, snowball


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


@pytest.mark.thorough
@pytest.mark.parametrize(("all_labels", "most_slack", "most_errors"), [(True, 0.14, 0.20), (False, 0.065, 0.24)])
def test_on_cora_it_holds_and_is_tight(all_labels, most_slack, most_errors):
    errors, bounds = rates(real_network("cora"), Wvrn(), 0.2, all_labels, 100)
    assert not fails_too_often((errors > bounds).sum(), 100, 0.05)
    assert (bounds - errors).mean() <= most_slack and errors.mean() <= most_errors


def test_the_bounds_on_the_top_40_hold_together_and_are_not_vacuous():
    truth = planted_network(1500, classes=("a", "b", "c"), homophily=0.85, shares=[0.15, 0.35, 0.5])
    failures, precisions = 0, []
    for trial in range(200):
        network = showing(truth, uniform_sample(1500, 0.6, np.random.default_rng(trial)))
        flagging, working = Flagging(0, 40), network.working
        bound = bound_of(network, Wvrn(), 0.3, flagging=flagging)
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
        hide_and_predict(net, resolve(classifier), drawn, 0).prediction
        for net, drawn in ((network, sample), (other, Sample(strata=sample.strata, drawn=swapped, rest=other.working)))
    )
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    np.testing.assert_array_equal(first.codes, second.codes)


@cache
def well_labelled(homophily):
    made = gv.generate(nodes=12_000, links=40_000, classes=4, homophily=homophily)
    return showing(generated_network(made), uniform_sample(12_000, 0.5, np.random.default_rng(0)))


def test_a_steep_learning_curve_gives_back_a_part_of_the_largest_holdout():
    flat, steep = (draw_holdout(well_labelled(homophily), 0).drawn for homophily in (0.25, 0.8))
    assert flat.sum() == 2400 and small_size(6000) < steep.sum() <= 1200 and not (steep & ~flat).any()


def test_the_size_reads_no_class_that_could_be_held_out(monkeypatch):
    network, curves = well_labelled(0.8), []
    monkeypatch.setattr(sizing, "learning_curve", lambda *given: curves.append(learning_curve(*given)) or curves[-1])
    largest = draw_holdout(network, 0, 2400).drawn
    for codes in (network.codes, np.where(largest, 0, network.codes)):
        draw_holdout(network._with_codes(codes), 0)
    assert curves[0] == curves[1]


@pytest.mark.parametrize("size", [None, 200])
@pytest.mark.parametrize("design", ["uniform", "cohorts", "probabilities"])
def test_the_same_labelled_keys_give_the_same_holdout(design, size):
    network, rng = well_labelled(0.8), np.random.default_rng(0)
    declared = {"cohorts": rng.integers(5, size=12_000), "probabilities": rng.uniform(0.1, 0.9, 12_000)}
    network = designed(network, network.known, **{name: each for name, each in declared.items() if name == design})
    fewer = network._among(network.known | (rng.random(12_000) < declared["cohorts"] / 10 + 0.1))
    before, after = (each.keys[draw_holdout(each, 0, size).drawn].tolist() for each in (network, fewer))
    assert before == after and len(before) > 150


def test_the_share_is_as_asked_and_selects_the_method():
    network = showing(replace(planted_network(), declared=True), np.arange(300) % 30 > 0)
    assert gv.validate(network, "vote").method == "worst-likely"
    result = gv.validate(network, "vote", holdout=0.1)
    assert (result.method, result.detail["held_out"], result.detail["changed"]) == ("holdout", 29, 0)
    assert gv.validate(network, "vote", holdout=0.9999).detail["held_out"] == 289


def test_after_an_objection_the_predictions_use_every_label():
    truth = planted_network(600)
    network = showing(truth, snowball(truth, 120, np.random.default_rng(0)))
    result = gv.validate(network, "wvrn")
    assert result.objection and result.detail["predict_with"] == "all-labels"
    assert result.predictions["predicted"].equals(gv.classify(network, "wvrn").predictions["predicted"])


def test_under_probabilities_every_hidden_node_of_a_band_is_equally_likely_to_be_held_out():
    truth, q = planted_network(), np.tile([0.5, 0.58, 0.66], 100)
    held, hidden = np.zeros(3), np.zeros(3)
    for trial in range(300):
        sample = draw_holdout(designed(truth, stream(trial, "labels").random(300) > q, probabilities=q), 0)
        held += sample.drawn.reshape(-1, 3).sum(axis=0)
        hidden += (sample.drawn | sample.rest).reshape(-1, 3).sum(axis=0)
    assert np.ptp(sample.strata) == 0 and chisquare(held, hidden * held.sum() / hidden.sum()).pvalue > 0.001


def test_nodes_that_are_never_labelled_count_as_wrong_and_spare_the_rest():
    truth, q = planted_network(2000, homophily=0.95), np.where(np.arange(2000) < 50, 1.0, 0.5)
    network = designed(truth, stream(0, "labels").random(2000) > q, probabilities=q)
    bound = bound_of(network, Wvrn(), 0.05)
    assert 50 <= bound.max_errors < 150 and len(bound.written_off) == 1
