import itertools
import json

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.evaluation.compare import fold_trial
from graphval.evaluation.metrics import Answers, average_precision, macro_f1
from graphval.evaluation.over_folds import over_folds
from graphval.evaluation.variance import from_test_nodes
from simulations import equal_skill
from simulations.coverage import fails_too_often
from simulations.equal_skill import draw_case, guessing_against_prior, smooth_noise
from simulations.networks import planted_frames, planted_network


def compare(network, classifier, against, **options):
    return gv.compare(network, classifier, against=against, workers=1, **options)


def claims(case, repetitions, advantage=0.0, **options):
    drawn = (draw_case(case, repetition, advantage, size=400) for repetition in range(repetitions))
    return [compare(*one, seed=seed, **options) for seed, one in enumerate(drawn)]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("case", "share"), [("neighbours", 0.1), ("communities", 0.1), ("learners", 0.5), ("sample", 0.5)]
)
def test_equal_classifiers_are_told_apart_no_more_often_than_the_level(case, share):
    results = claims(getattr(equal_skill, case), 60, share=share)
    assert not fails_too_often(sum(result.significant for result in results), 60, 0.05)


def test_a_paired_t_test_over_random_splits_does_not_keep_the_level():
    drawn = (draw_case(equal_skill.independent, repetition, size=400) for repetition in range(30))
    p_values = np.array([equal_skill.random_splits_p_value(*one, 0.1, "accuracy", 0) for one in drawn])
    assert fails_too_often((p_values < 0.05).sum(), 30, 0.05)


def test_random_scores_have_no_higher_average_precision_than_the_prior():
    differences = [guessing_against_prior(each, "average_precision", 1000).difference for each in range(12)]
    assert abs(np.mean(differences)) < 0.015  # a plain mean over the folds is 0.04 too high


def ranked(truth, scores):
    return Answers(truth=np.array(truth), predicted=np.array(truth), probabilities=np.c_[scores, scores], positive=1)


@pytest.mark.parametrize("scores", [range(7), [9, 5, 5, 5, 1, 1, 0], [3, 3, 2, 2, 2, 1, 1]])
def test_over_all_orders_of_a_fold_any_scores_have_the_average_precision_of_constant_ones(scores):
    folds = [ranked(truth, scores) for truth in set(itertools.permutations([1, 1, 1, 0, 0, 0, 0]))]
    constant = ranked(folds[0].truth, np.zeros(7))
    mean, baseline = (over_folds("average_precision", each).by_fold.mean() for each in (folds, [constant]))
    assert mean == pytest.approx(baseline)
    assert np.mean([average_precision(fold).value for fold in folds]) > average_precision(constant).value + 0.05
    assert over_folds("average_precision", [ranked([1, 1, 1, 0, 0], [5, 4, 3, 2, 1])]).by_fold == 1


def test_macro_f1_does_not_depend_on_which_classes_a_fold_lacks():
    rng = np.random.default_rng(0)
    truth, guesses = rng.integers(20, size=(2, 200))
    predicted = np.where(rng.random(200) < 0.7, truth, guesses)
    whole, *folds = (
        Answers(truth=truth[at], predicted=predicted[at], probabilities=np.eye(20)[predicted[at]], positive=None)
        for at in (slice(None), *np.split(np.arange(200), 10))
    )
    assert over_folds("macro_f1", folds).by_fold.mean() == pytest.approx(macro_f1(whole).value)
    assert np.mean([macro_f1(fold).value for fold in folds]) < macro_f1(whole).value - 0.05


def test_a_real_difference_is_usually_found():
    results = claims(equal_skill.independent, 20, advantage=0.6)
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
