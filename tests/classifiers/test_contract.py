"""The contract, over every built-in classifier and over classifiers that break it; and users' own classifiers."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import graphval as gv
from graphval.classifiers.candidates import candidates
from graphval.classifiers.prior import Prior
from graphval.classifiers.registry import NAMES, resolve, without_inference
from graphval.classifiers.wvrn import Wvrn
from simulations.networks import planted_network, showing

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def network():
    return showing(planted_network(features="x", shares=[0.85, 0.15]), np.arange(300) < 120)


def case(name):
    """Each learner and each way of inference is always checked, and their other pairings are slow tests."""
    return pytest.param(name, marks=[pytest.mark.slow] if "-" in name and not name.startswith("logistic") else [])


@pytest.mark.thorough
@pytest.mark.parametrize("name", [case(name) for name in NAMES if not name.startswith("boosted")])
def test_every_built_in_keeps_the_contract(name):
    parameters = {"n_estimators": 2} if name.startswith("rrf") else {}
    if "-" in name:
        parameters |= {"max_iterations": 2, "folds": 2}
    gv.check_classifier(name, parameters=parameters)


@pytest.mark.thorough
def test_boosting_as_auto_uses_it_keeps_the_contract():
    """The contract's networks are too small for `auto` to try it."""
    trees = candidates(planted_network(classes=("a", "b", "c")).view(), 600, 100, boosted=True)[-1]
    trees.estimator.set_params(given__max_iter=1, given__min_samples_leaf=5, extra__n_estimators=1)
    gv.check_classifier(trees)


@pytest.mark.thorough
@pytest.mark.parametrize("estimator", [RidgeClassifier(), make_pipeline(StandardScaler(), GaussianNB())])
def test_estimators_without_probabilities_or_sparse_input_keep_it(estimator):
    gv.check_classifier(estimator, class_weight="balanced", threshold=0.3, positive="c")


class Unseeded:
    def fit(self, view, train, seed):
        return Prior().fit(view, np.random.default_rng().choice(train, 1000), seed)


class Remembering:
    def fit(self, view, train, seed):
        return RememberingModel(Wvrn().fit(view, train, seed))


class RememberingModel:
    def __init__(self, model):
        self.model, self.seen = model, None

    def infer(self, view):
        self.seen = view.codes if self.seen is None else np.maximum(self.seen, view.codes)
        return self.model.infer(replace(view, codes=self.seen))


class Favouring:
    def fit(self, view, train, seed):
        return Prior().fit(view, train[1:] if "a" in view.classes else train, seed)


@pytest.mark.parametrize(
    ("broken", "finding"), [(Unseeded, "fitting twice"), (Remembering, "hidden classes"), (Favouring, "renaming")]
)
def test_the_checks_name_what_is_broken(broken, finding):
    with pytest.raises(AssertionError, match=finding):
        gv.check_classifier(broken())


def test_the_example_runs(capsys, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    runpy.run_module("own_classifier", run_name="__main__", alter_sys=True)
    assert capsys.readouterr().out.startswith("pagerank: at most")


@pytest.mark.parametrize("path", ["own_classifier:PageRank", "own_classifier.PageRank"])
def test_an_import_path_is_found_in_the_current_folder(path, network, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.delitem(sys.modules, "own_classifier", raising=False)
    assert resolve(path, parameters={"steps": 3}).steps == 3
    assert gv.classify(network, path, positive="b", threshold=0).predictions["predicted"].eq("b").all()


def test_parameters_go_to_the_features_the_inference_or_the_estimator():
    parameters = {"degree": False, "estimator__degree": 2, "C": 3, "max_iterations": 7}
    learner = resolve("sklearn.svm:SVC", inference="ica", parameters=parameters)
    assert (learner.features.degree, learner.estimator.degree, learner.estimator.C) == (False, 2, 3)
    assert (learner.name, learner.collective.max_iterations) == ("SVC-ica", 7)
    assert without_inference(resolve("rrf-ica", class_weight="balanced")).name == "rrf"
    assert without_inference(resolve("rrf")) is None


@pytest.mark.parametrize(
    ("classifier", "options", "message"),
    [
        ("logistc-ica", {}, "Did you mean `logistic-ica`"),
        ("rrf", {"parameters": {"n_estimator": 3}}, "Did you mean `n_estimators`"),
        ("rrf", {"parameters": {"n_estimators": -3}}, "n_estimators"),
        ("tree", {"parameters": {"hops": 3}}, "from 0 to 2"),
        ("wvrn", {"parameters": {"max_iterations": "many"}}, "whole number"),
        ("vote", {"parameters": {"hops": 1}}, "takes none"),
        ("wvrn", {"inference": "ica"}, "is for a learner"),
        ("rrf-ica", {"inference": "gibbs"}, "disagree"),
        ("wvrn", {"threshold": 0.2}, "--positive"),
        ("wvrn", {"threshold": 2, "positive": "b"}, "from 0 to 1"),
        ("wvrn", {"class_weight": {"b": -1}}, "above 0"),
        ("sklearn.svm:SVCC", {}, "Did you mean `SVC`"),
        ("no_such_module:Model", {}, "cannot be imported"),
        ("sklearn.linear_model:Ridge", {}, "does not predict classes"),
        (42, {}, "neither"),
    ],
)
def test_bad_choices_are_refused_with_the_fix(classifier, options, message, network):
    with pytest.raises(gv.InputError, match=message):
        gv.classify(network, classifier, **options)


@pytest.mark.parametrize("name", ["wvrn", "logistic"])
def test_weights_and_thresholds_turn_toward_the_rare_class(name, network):
    def flagged(**options):
        return gv.classify(network, name, **options).predictions["predicted"].eq("b")

    plain = gv.classify(network, name).predictions
    chance = plain["confidence"].where(plain["predicted"] == "b", 1 - plain["confidence"])
    assert flagged(positive="b", threshold=0.2001).equals(chance >= 0.2001)
    assert flagged(class_weight={"b": 0.7999 / 0.2001}).equals(chance >= 0.2001)
    assert flagged(class_weight="balanced").sum() > flagged().sum()


def test_options_may_name_a_class_as_text_or_one_that_the_view_lacks():
    truth = planted_network(classes=(0, 1, 2))
    classifier = resolve("wvrn", "2", threshold=0, class_weight={"2": 5})
    for view, expected in ((truth.view(), {2}), (truth.view(truth.codes < 2), None)):
        predicted = classifier.fit(view, np.flatnonzero(view.labelled), 0).infer(view).predicted
        assert (None if predicted is None else set(predicted)) == expected
