"""`next_to_label`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.predict.choosing import coverage
from simulations.labelling import accuracies
from simulations.networks import planted_network, real_network, showing, uniform_sample
from simulations.sampling import designed


def stars(labels=(), count=6, size=10):
    """Node 0, 10, 20... is the centre of the nine after it."""
    nodes = pd.DataFrame({"id": range(count * size)}).assign(label=pd.Series(dict(labels), dtype=object))
    return gv.Network.from_frames(
        nodes, pd.DataFrame({"source": nodes["id"] // size * size, "target": nodes["id"]}), target="label"
    )


def test_with_nothing_labelled_it_takes_the_centre_of_each_cluster():
    batch = gv.next_to_label(stars(), size=6)
    assert sorted(batch.index) == [0, 10, 20, 30, 40, 50] and list(batch) == ["links"]


def test_it_goes_where_the_classifier_is_in_doubt():
    labels = {1: "a", 2: "a", 11: "b", 12: "b", 21: "a", 22: "b", 31: "a", 41: "b"}
    assert set(gv.next_to_label(stars(labels), 2, "wvrn").index) == {20, 50}


def test_without_links_it_spreads_over_the_features():
    x = np.arange(200) % 5 * 10 + np.random.default_rng(0).normal(size=200) / 10
    network = gv.Network.from_frames(
        pd.DataFrame({"id": range(200), "x": x, "label": None}), target="label", features="x"
    )
    assert set(gv.next_to_label(network, 5).index % 5) == set(range(5))


@settings(max_examples=15)
@given(seed=st.integers(0, 1000), direction=st.sampled_from(["undirected", "out"]))
def test_each_pick_is_the_best_by_plain_arithmetic(seed, direction):
    rng, matrix = (
        np.random.default_rng(seed),
        planted_network(40, degree=3, seed=seed, direction=direction).links.matrix,
    )
    known, doubt = rng.random(40) < 0.2, rng.random(40)
    steps = matrix.toarray() / np.maximum(matrix.sum(axis=1), 1)[:, None]
    nearness = (np.eye(40) + steps + steps @ steps) / 3
    for pick in coverage.cover(matrix, doubt, known, ~known, 8, rng):
        gains = doubt @ np.log1p(nearness / (coverage._FLOOR + nearness @ known)[:, None]) * ~known
        assert gains[pick] == pytest.approx(gains.max(), rel=1e-4)
        known[pick] = True


def test_only_unlabelled_nodes_in_scope_are_chosen_and_each_once():
    network = designed(
        planted_network(100), uniform_sample(100, 0.3, np.random.default_rng(0)), scope=np.arange(100) < 50
    )
    batch = gv.next_to_label(network, 1000, "vote")
    assert sorted(batch.index) == network.keys[network.working].tolist()
    assert batch.equals(gv.next_to_label(network, 1000, "vote"))


@pytest.mark.parametrize(
    "x", [[1.0] * 60, range(60), [f"only{n}" for n in range(60)]], ids=["equal", "spread", "useless"]
)
def test_linked_and_unlinked_nodes_share_the_batch(x):
    nodes, edges = pd.DataFrame({"id": range(60), "x": x, "label": None}), {"source": range(20), "target": [0, 1] * 10}
    network = gv.Network.from_frames(nodes, pd.DataFrame(edges), target="label", features="x")
    batch = gv.next_to_label(network, 6)
    assert batch.index.is_unique and sorted(batch["links"]) == [0, 0, 0, 0, 9, 9]
    assert sorted(gv.next_to_label(network, 100).index) == list(range(60))


def test_refusals():
    with pytest.raises(gv.InputError, match="nothing to label"):
        gv.next_to_label(planted_network(20))
    with pytest.raises(gv.InputError, match="--size"):
        gv.next_to_label(showing(planted_network(20), False), size=0)


def test_chosen_labels_beat_random_ones_on_cora():
    truth = real_network("cora")
    chosen, random = np.mean([accuracies(truth, "wvrn", seed, 20, [60, 60]) for seed in range(4)], axis=0)
    assert chosen > random + 0.04
