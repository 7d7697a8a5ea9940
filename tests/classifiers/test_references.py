"""Each fast path against a slow, plain one."""

import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.classifiers import counting
from graphval.classifiers.bp import BeliefModel, BeliefPropagation
from graphval.classifiers.encoding import Encoding
from graphval.classifiers.features import FeatureSettings
from graphval.classifiers.neighbours import Aggregates, LinkedNeighbours, as_beliefs
from graphval.classifiers.prior import PriorModel
from graphval.classifiers.reach import reachable
from graphval.classifiers.registry import resolve
from graphval.classifiers.surroundings import counts_by_kind, extremes
from graphval.classifiers.trial import trials_of
from graphval.network.links import Links
from simulations.networks import planted_frames, planted_network

SIZE = 9
quickly = settings(max_examples=25, deadline=None, derandomize=True)


@st.composite
def views(draw):
    node = st.integers(0, SIZE - 1)
    rows = draw(st.lists(st.tuples(node, node, st.sampled_from("PQ"), st.integers(1, 4)), min_size=1, max_size=25))
    labels = ["a", *draw(st.lists(st.sampled_from(["a", "b", None, None]), min_size=SIZE - 1, max_size=SIZE - 1))]
    return gv.Network.from_frames(
        pd.DataFrame({"id": range(SIZE), "label": labels}),
        pd.DataFrame(rows, columns=["source", "target", "type", "weight"]),
        target="label",
        classes=["a", "b"],
        relationship="type",
        weight="weight",
        direction=draw(st.sampled_from(["undirected", "out", "in"])),
    ).view()


def infer(classifier, view):
    return classifier.fit(view, np.flatnonzero(view.labelled), 0).infer(view)


class DenseNeighbours:
    """The seam, implemented plainly and apart from any view."""

    def __init__(self, links):
        self.links, self.relationships, self.direction = links, list(links.by_type), links.direction

    def weights(self, channel):
        out = np.zeros((self.links.size, self.links.size))
        for name, matrix in self.links.by_type.items():
            out += matrix.toarray() * (channel.relationship in (name, None))
        return {"out": out, "in": out.T, "undirected": out + out.T}[channel.direction]

    def degrees(self, channels):
        return np.column_stack([(self.weights(channel) > 0).sum(axis=1) for channel in channels])

    def aggregate(self, channels, codes, classes):
        shown = (codes[:, None] == np.arange(classes)).astype(float)
        weights = np.array([self.weights(channel) for channel in channels])
        return Aggregates(*((matrix @ shown).swapaxes(0, 1).astype(np.float32) for matrix in (weights > 0, weights)))


@quickly
@given(views())
def test_vote_is_a_weighted_count(view):
    inference, weights = infer(resolve("vote"), view), view.links.matrix.toarray()
    for node in range(SIZE):
        votes = np.array([weights[node, view.codes == code].sum() for code in (0, 1)])
        assert inference.reached[node] == votes.any()
        assert inference.probabilities[node] == pytest.approx(votes / votes.sum() if votes.any() else 0.5)


@quickly
@given(views())
def test_reach_is_a_search(view):
    informs = nx.from_numpy_array(view.links.matrix.toarray().T, create_using=nx.DiGraph)
    found = set().union(*nx.bfs_layers(informs, np.flatnonzero(view.labelled).tolist()))
    assert set(np.flatnonzero(reachable(view.links, view.labelled))) == found


def test_wvrn_solves_the_harmonic_equations():
    view = planted_network(100, classes=("a", "b", "c")).view(np.arange(100) < 30)
    weights = view.links.matrix.toarray()
    laplacian = np.diag(weights.sum(axis=1)) - weights
    exact = np.linalg.solve(laplacian[30:, 30:], weights[30:, :30] @ np.eye(3)[view.codes[:30]])
    assert infer(resolve("wvrn", parameters={"tolerance": 1e-6}), view).probabilities[30:] == pytest.approx(
        exact, abs=1e-4
    )


@quickly
@given(views())
def test_aggregates_count_the_paths_that_do_not_return(view):
    plain = DenseNeighbours(view.links)
    channels = FeatureSettings().channels(plain)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "_CELLS_PER_BLOCK", 20)
        fast = LinkedNeighbours(view.links).aggregate(channels, view.codes, 2, hops=2)
    near, onward = plain.aggregate(channels, view.codes, 2), plain.weights(channels[0]) > 0
    counts, sums = np.zeros((2, SIZE, len(channels), 2))
    for column, channel in enumerate(channels):
        weights = plain.weights(channel)
        for node, middle in zip(*np.nonzero(weights), strict=True):
            ends = [end for end in np.flatnonzero(onward[middle]) if end != node]
            for end in filter(view.labelled.__getitem__, ends):
                counts[node, column, view.codes[end]] += 1
                sums[node, column, view.codes[end]] += weights[node, middle] / len(ends)
    assert np.array_equal(fast.counts, np.hstack([near.counts, counts]))
    assert fast.sums == pytest.approx(np.hstack([near.sums, sums]), rel=1e-6)


@quickly
@given(views())
def test_extremes_and_counts_by_kind(view):
    rng, linked = np.random.default_rng(0), view.links.matrix.toarray() > 0
    values, kinds = rng.normal(size=(SIZE, 2)).astype(np.float32), rng.random((SIZE, 3)) < 0.5
    least, greatest = extremes(view.links.matrix, values)
    most = counts_by_kind(view.links.transposed, kinds, as_beliefs(view.codes, 2))
    for node in range(SIZE):
        around = values[linked[node]] if linked[node].any() else np.zeros((1, 2))
        assert np.array_equal([least[node], greatest[node]], [around.min(axis=0), around.max(axis=0)])
        for kind, code in itertools.product(range(3), range(2)):
            others = (view.codes == code) & (np.arange(SIZE) != node)
            counts = linked[others][:, linked[node] & kinds[:, kind]].sum(axis=0)
            assert most[node, kind, code] == counts.max(initial=0)


def test_counts_by_kind_pass_over_hubs():
    for leaves, expected in ((20, 19), (21, 0)):
        star = Links.build(22, {"P": (np.zeros(leaves, int), np.arange(1, leaves + 1), None)})
        assert counts_by_kind(star.transposed, np.ones((22, 1), bool), np.ones((22, 1), np.float32))[1] == expected


@pytest.mark.parametrize("name", ["logistic", "boosted", "smooth"])
def test_autos_trial_of_a_candidate_is_its_fit_and_inference(name):
    view, tested = planted_network(150, features="x").view(np.arange(150) < 100), np.arange(80, 100)
    candidate = resolve(name, parameters={"max_iter": 3} if name == "boosted" else {})
    probabilities, reached = trials_of(candidate, view, 0)(view.hiding(tested), np.arange(80), tested)
    inference = infer(candidate, view.hiding(tested))
    assert probabilities == pytest.approx(inference.probabilities[tested], abs=1e-6)
    assert np.array_equal(reached, inference.reached[tested])


@pytest.mark.parametrize("name", ["logistic-ica", "tree-gibbs"])
def test_a_learner_needs_no_links_beyond_the_seam(name):
    view = planted_network(120, features="x").view(np.arange(120) < 40)
    learner = resolve(name, parameters={"hops": 1, "neighbour_means": False, "max_iterations": 10})
    unlinked, seam = replace(view, links=Links.build(120, {})), DenseNeighbours(view.links)
    through_seam = learner.fit(unlinked, np.arange(40), 0, seam).infer(unlinked, seam)
    assert np.array_equal(through_seam.probabilities, infer(learner, view).probabilities)


@pytest.mark.parametrize("name", ["logistic-ica", "tree-relaxation", "logistic-gibbs", "boosted-relaxation"])
def test_an_examples_own_class_never_comes_back_to_it(name):
    nodes, edges = planted_frames(80)
    network = gv.Network.from_frames(nodes.assign(kind=nodes["id"] % 3), edges, target="label", features=["x", "kind"])
    view, examples = network.view(np.arange(80) < 25), np.arange(25)
    learner = resolve(name, parameters={"max_iter": 2, "min_samples_leaf": 3} if "boosted" in name else {})

    def rows(view):
        _, features = learner._features(view, None)
        guessed = learner.provisional_aggregates(view, view, features, examples, 0)
        return features.table(examples, features.aggregate(view.codes).of(examples), guessed).dense

    before = rows(view)
    for node in range(4):
        after = rows(replace(view, codes=np.where(np.arange(80) == node, 1 - view.codes, view.codes)))
        assert np.array_equal(after[node], before[node])
        assert not np.array_equal(after, before)


def test_belief_propagation_is_exact_on_a_tree():
    # A long labelled chain elsewhere, half of each class, holds the average neighbour at even odds.
    tree, labels = [(0, 1), (1, 2), (1, 3), (3, 4), (2, 5)], ["a", None, None, None, "b", "b"] + ["a", "b"] * 2000
    edges = pd.DataFrame([*tree, *itertools.pairwise(range(6, len(labels)))], columns=["source", "target"])
    view = gv.Network.from_frames(
        pd.DataFrame({"id": range(len(labels)), "label": labels}), edges, target="label"
    ).view()
    compatible, exact = np.array([[0.4, 1.6], [1.6, 0.4]]), np.zeros((3, 2))
    for free in itertools.product((0, 1), repeat=3):
        codes = [0, *free, 1, 1]
        exact[range(3), free] += np.prod([compatible[codes[i], codes[j]] for i, j in tree])
    model = BeliefModel(BeliefPropagation(tolerance=1e-6), PriorModel(view.classes, np.full(2, 0.5)), compatible, None)
    assert model.infer(view).probabilities[1:4] == pytest.approx(exact / exact.sum(axis=1, keepdims=True), abs=2e-3)


def test_another_networks_vocabulary_is_aligned_by_name():
    def view(kinds):
        nodes = pd.DataFrame({"id": range(len(kinds)), "label": "a", "kind": list(kinds)})
        return gv.Network.from_frames(nodes, target="label", features="kind").view()

    table, described = Encoding.fit(view("mmzz")).encode(view("azm"))
    assert (table.tokens.toarray() > 0).tolist() == [[False, False], [False, True], [True, False]]
    assert described.tolist() == [False, True, True]
