import json

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from benchmarks import compare_level
from benchmarks.compare_level import draw_case, smooth_noise
from graphval.evaluation.compare import fold_trial
from graphval.evaluation.variance import from_test_nodes
from simulations.coverage import fails_too_often
from simulations.networks import planted_frames, planted_network


def compare(network, classifier, against, **options):
    return gv.compare(network, classifier, against=against, workers=1, **options)


def claims(case, repetitions, advantage=0.0, **options):
    drawn = (draw_case(case, repetition, advantage, size=400) for repetition in range(repetitions))
    return [compare(*one, seed=seed, **options) for seed, one in enumerate(drawn)]


@pytest.mark.parametrize(
    ("case", "share"), [("neighbours", 0.1), ("communities", 0.1), ("learners", 0.5), ("sample", 0.5)]
)
def test_equal_classifiers_are_told_apart_no_more_often_than_the_level(case, share):
    results = claims(getattr(compare_level, case), 60, share=share)
    assert not fails_too_often(sum(result.significant for result in results), 60, 0.05)


def test_a_paired_t_test_over_random_splits_does_not_keep_the_level():
    drawn = (draw_case(compare_level.independent, repetition, size=400) for repetition in range(30))
    p_values = np.array([compare_level.random_splits_p_value(*one, 0.1, "accuracy", 0) for one in drawn])
    assert fails_too_often((p_values < 0.05).sum(), 30, 0.05)


def test_a_real_difference_is_usually_found():
    results = claims(compare_level.independent, 20, advantage=0.6)
    assert sum(result.significant and result.difference > 0 for result in results) >= 16


def test_the_variance_is_about_right_for_noise_shared_along_links():
    network, rng = planted_network(500), np.random.default_rng(0)
    noise = smooth_noise(network.links, rng, 2000).T
    estimates = [from_test_nodes(network, one - one.mean(), np.zeros(10), 0) for one in noise[:30]]
    assert np.mean(estimates) == pytest.approx(noise.sum(axis=1).var(), rel=0.2)


def test_folds_are_disjoint_and_labelled_nodes_come_from_outside_them():
    network = planted_network(103)
    trials = [fold_trial(network, 0.3, number, 10, seed=0) for number in range(10)]
    assert (sum(trial.test.astype(int) for trial in trials) == 1).all()
    assert all(trial.train.sum() == 31 and not (trial.test & trial.seen_in_fitting).any() for trial in trials)


@pytest.mark.parametrize("metric", ["accuracy", "auc", "average_precision", "macro_f1", "log_loss"])
def test_the_verdict_names_the_better_classifier_in_either_order(metric):
    network = planted_network(200, homophily=0.9)
    forward, backward = (compare(network, *names, metric=metric) for names in (("wvrn", "prior"), ("prior", "wvrn")))
    assert forward.verdict == backward.verdict and forward.verdict.startswith("wvrn is better than prior")
    assert forward.difference == pytest.approx(forward.score - forward.against_score) == -backward.difference
    assert forward.interval[0] < forward.difference < forward.interval[1] and np.prod(forward.interval) > 0
    assert json.loads(json.dumps(forward.to_dict(), allow_nan=False))["better"] == "wvrn"


@pytest.mark.parametrize("pairs", [[], [(a, b) for a in range(30) for b in range(a)], [(0, b) for b in range(1, 30)]])
def test_no_links_a_clique_and_a_star_give_a_verdict(pairs):
    nodes, edges = planted_frames(30)[0], pd.DataFrame(pairs, columns=["source", "target"])
    network = gv.Network.from_frames(nodes, edges, target="label")
    same = compare(network, "vote", "vote", share=0.9)
    assert (same.difference, same.p_value, same.better) == (0, 1, None)
    assert same.verdict.startswith("No difference is shown between vote (first) and vote (second)")
    assert np.isfinite(compare(network, "vote", "prior").interval).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "f1"}, "--metric cannot be"),
        ({"share": 0}, "no labelled node"),
        ({"share": 0.95}, "--folds 20"),
        ({"folds": 20}, "needs 60 labelled nodes"),
        ({"level": 0.95}, "such as 0.05"),
        ({"metric": "auc"}, "undefined: all the test nodes have one class"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(gv.InputError, match=message):
        compare(planted_network(40, shares=(0.9, 0.1)), "wvrn", "vote", **options)
