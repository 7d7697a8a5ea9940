"""What the classifiers achieve: on planted networks, and in quick versions of the tables for real ones."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import graphval as gv
from graphval.classifiers.candidates import candidates
from graphval.classifiers.protocol import fit_and_predict
from graphval.classifiers.registry import resolve
from simulations import accuracy
from simulations.accuracy import a_few_of_each_class
from simulations.networks import (
    generated_network,
    planted_frames,
    planted_network,
    real_network,
    showing,
    uniform_sample,
)


@pytest.mark.parametrize("homophily", [0.9, 0.1])
@pytest.mark.parametrize("name", ["auto", "bp", "logistic-ica", "logistic-gibbs", "logistic-relaxation", "bayes"])
def test_learns_whether_like_or_unlike_nodes_link(name, homophily):
    assert accuracy.accuracy(name, planted_network(homophily=homophily), [np.arange(300) < 90]) > 0.85


@pytest.mark.parametrize("way", ["ica", "gibbs", "relaxation"])
def test_collective_inference_helps_where_labels_are_sparse(way):
    truth, shown = planted_network(1500, degree=6, homophily=0.9), [np.arange(1500) < 120]
    assert accuracy.accuracy(f"logistic-{way}", truth, shown) > accuracy.accuracy("logistic", truth, shown) + 0.02


@pytest.mark.parametrize("name", ["auto", "wvrn", "bp", "smooth", "attributes", "logistic", "tree-ica"])
def test_islands_get_the_most_common_class_and_are_marked(name):
    nodes, edges = planted_frames(100, shares=[0.25, 0.75])
    nodes = pd.concat([nodes, pd.DataFrame({"id": [100, 101, 102]})])
    edges.loc[len(edges)] = [100, 101]
    network = gv.Network.from_frames(nodes, edges, target="label", features="x")
    prediction = accuracy.predictions(name, network, network.known)
    assert prediction.codes[100:].tolist() == [1, 1, 1]
    assert not prediction.reached[100:].any()


@pytest.mark.parametrize("name", ["auto", "bp", "smooth", "logistic-ica", "logistic-gibbs", "logistic-relaxation"])
def test_stopping_early_is_reported(name):
    view = planted_network(600, degree=4).view(np.arange(600) < (120 if name == "auto" else 60))
    hurried = resolve(name, parameters={"max_iterations": 1})
    assert not fit_and_predict(hurried, view, view.classes, 0).converged
    assert fit_and_predict(resolve(name), view, view.classes, 0).converged


def test_auto_says_what_it_chose_and_why():
    truth = planted_network(homophily=0.1)
    assert "labelled nodes hidden in turn" in gv.classify(showing(truth, np.arange(300) < 90)).model
    assert gv.classify(showing(truth, np.arange(300) < 7)).model.startswith("wvrn, because")


@pytest.mark.thorough
def test_auto_hides_one_fold_of_a_large_network_and_still_beats_wvrn():
    truth = generated_network(gv.generate(nodes=60_000, links=600_000, classes=4, homophily=0.55))
    shown = uniform_sample(len(truth), 0.2, np.random.default_rng(0))
    result = gv.classify(showing(truth, shown))
    assert "2,400 labelled nodes hidden in turn" in result.model
    assert (result._prediction.codes == truth.codes)[~shown].mean() > accuracy.accuracy("wvrn", truth, [shown])


@pytest.mark.thorough
def test_auto_ranks_a_rare_class_on_any_number_of_threads():
    made = gv.generate(case="fraud", nodes=10_000)
    truth = generated_network(made, features=list(made.nodes.columns[2:]))
    shown, fraud = uniform_sample(len(truth), 0.03, np.random.default_rng(0)), truth.classes.index("fraud")
    scores = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            scores.append(accuracy.predictions("auto", truth, shown).probabilities[~shown, fraud])
    assert np.array_equal(*scores)
    assert roc_auc_score(truth.codes[~shown] == fraud, scores[0]) > 0.9


@pytest.mark.slow
def test_auto_boosts_its_way_through_minesweeper_and_can_be_told_not_to():
    grid = nx.to_scipy_sparse_array(nx.strong_product(nx.path_graph(36), nx.path_graph(36)))
    rng = np.random.default_rng(0)
    mines, shown = rng.random(36**2) < 0.2, rng.random(36**2) < 0.8
    nodes = pd.DataFrame(
        {"id": range(36**2), "label": mines, "near": np.where(rng.random(36**2) < 0.5, grid @ mines, -1)}
    )
    edges = pd.DataFrame(np.argwhere(np.triu(grid.toarray())), columns=["source", "target"])
    truth = gv.Network.from_frames(nodes, edges, target="label", features="near")
    result = gv.classify(showing(truth, shown))
    assert "boosted" in result.model.split(",")[0]
    assert roc_auc_score(mines[~shown], result._prediction.probabilities[~shown, 1]) > 0.96
    assert [each.name for each in candidates(truth.view(), 1000, 100, boosted=False)][-1] == "rrf"


@pytest.mark.parametrize("name", ["logistic", "smooth", "bayes", "boosted"])
@pytest.mark.parametrize("share", [0.05, 0.9])
def test_the_largest_numbers_leave_the_other_features_usable(name, share):
    nodes, edges = planted_frames(200, homophily=0.95)
    nodes["huge"] = np.random.default_rng(0).choice([1e308, -1e308, 1], 200, p=[0.8 * share, 0.2 * share, 1 - share])
    truth = gv.Network.from_frames(nodes, edges, target="label", features=["x", "huge"])
    classifier = resolve(name, parameters={"max_iter": 20} if name == "boosted" else {})
    with np.errstate(over="raise", invalid="raise"):
        assert accuracy.accuracy(classifier, truth, [np.arange(200) < 120]) > 0.8


@pytest.mark.slow
def test_auto_keeps_up_with_its_rivals_on_links_alone():
    rivals = ("NetworkX harmonic", "logistic on class counts", "wvrn")
    scores = accuracy.links(2, ("cora", "enron-2001"), rivals)
    assert scores.loc["auto minus the best"].min() > -0.01
    assert scores["mean"].idxmax() == "auto"


@pytest.mark.slow
def test_auto_with_words():
    scores = accuracy.words(1, ["auto"]).loc["auto"]
    assert scores["cora"] > 0.83  # the targets, less twice the spread of one split
    assert scores["citeseer"] > 0.71


@pytest.mark.slow
def test_logistic_ica_under_cross_validation():
    scores = accuracy.cross_validation(1, ["logistic-ica"], folds=1).loc["logistic-ica"]
    assert scores["cora"] > 0.83  # the targets, less twice the spread of one fold
    assert scores["citeseer"] > 0.71


@pytest.mark.slow
def test_autos_bound_on_cora_is_tight():
    assert 0 < accuracy.slack(20, ["auto"]).loc["auto", "slack"] <= 0.15


@pytest.mark.parametrize(("homophily", "least_gain"), [(0.6, 0.1), (0.35, -0.005)])
def test_centring_helps_wvrn_where_links_tell_and_does_no_harm_where_they_do_not(homophily, least_gain):
    made = gv.generate(nodes=15_000, links=150_000, classes=3, shares=[0.45, 0.35, 0.2], homophily=homophily)
    truth = generated_network(made)
    shown = [uniform_sample(len(truth), 0.1, np.random.default_rng(0))]
    plain, centred = (accuracy.accuracy(resolve("wvrn", parameters={"centre": c}), truth, shown) for c in (False, True))
    assert centred - plain > least_gain


@pytest.mark.thorough
@pytest.mark.parametrize("way", ["ica", "gibbs", "relaxation"])
@pytest.mark.parametrize("share", [0, 0.03])
def test_a_learner_fitted_on_a_fully_labelled_network_does_not_flood_one_that_shows_little(share, way):
    full, truth = (planted_network(300, degree=12, seed=seed, features="x") for seed in (0, 1))
    result = gv.classify(showing(truth, np.arange(300) < share * 300), f"logistic-{way}", train_on=full)
    assert (result._prediction.codes == truth.codes).mean() > 0.9


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "count"), [("pubmed", 20), ("citeseer", 5), ("aminer", 20)])
def test_with_few_labels_auto_keeps_up_with_wvrn(name, count):
    truth = real_network(name)
    shown = [a_few_of_each_class(truth, count, seed) for seed in range(2)]
    assert accuracy.accuracy("auto", truth, shown) > accuracy.accuracy("wvrn", truth, shown) - 0.02
