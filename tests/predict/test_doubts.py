"""`doubts` finds changed labels, and judges each by a model that never saw it."""

import numpy as np
import pytest

import graphval as gv
from graphval.classifiers.wvrn import Wvrn
from graphval.workflows import doubting
from simulations.networks import planted_frames, planted_network, showing, uniform_sample
from simulations.wrong_labels import found_on_top, with_wrong_labels


def test_changed_labels_come_first_with_their_true_class_and_reasons(caplog):
    truth = planted_network(400, ("a", "b", "c"), degree=12, homophily=0.9, features="x")
    network, changed = with_wrong_labels(truth, 0.05, np.random.default_rng(0))
    found = gv.doubts(network, "smooth", folds=5)
    assert found_on_top(network._positions(found.index), changed) >= 0.9
    assert found.doubt.is_monotonic_decreasing and (found.label != found.likelier).all()
    first = found.iloc[0]
    assert first.likelier == truth.classes[truth.codes[found.index[0]]]
    assert sum(f"known as {row.likelier}" in row.reasons for row in found[:10].itertuples()) > 5
    assert "voids a holdout" in caplog.text


def test_a_feature_is_named_where_there_are_no_links():
    nodes, _ = planted_frames(200)
    found = gv.doubts(gv.Network.from_frames(nodes, target="label", features="x"), "attributes", folds=3)
    assert found.reasons.iloc[0].startswith("x = ")


def test_no_model_sees_the_label_that_it_judges():
    network = planted_network(120, homophily=0.7)
    before = gv.doubts(network, "wvrn", folds=4)
    key = before.index[0]
    codes = network.codes.copy()
    codes[key] = 1 - codes[key]
    seen = []

    class Watching:
        def fit(self, view, train, seed):
            seen.append(view.labelled)
            return Wvrn().fit(view, train, seed)

    assert key not in gv.doubts(network._with_codes(codes), Watching(), folds=4).index
    assert (np.sum(seen, axis=0) == 3).all()


def test_only_labels_in_scope_are_judged_and_a_lone_class_is_named():
    nodes, edges = planted_frames(150)
    nodes = nodes.assign(inside=nodes.id < 100)
    nodes.loc[:9, "label"], nodes.loc[20, "label"] = None, "a "
    found = gv.doubts(gv.Network.from_frames(nodes, edges, target="label", scope="inside"), "wvrn")
    assert set(found.index) <= set(range(10, 100))
    assert "no other node with this label" in found.reasons[20]


def test_one_class_is_refused():
    network = planted_network(60)
    with pytest.raises(gv.InputError, match="two classes"):
        gv.doubts(showing(network, network.codes == 0))


def test_a_holdout_is_warned_of_once_a_doubted_label_has_changed():
    task, truth = gv.Task(node_label="Paper", target="label", key="id"), planted_network(200)
    network = showing(truth, uniform_sample(200, 0.5, np.random.default_rng(0)))
    found = gv.doubts(network, "wvrn")
    doubting.remember_doubts(task, found.label.to_dict())
    codes = network.codes.copy()
    codes[found.index[:2]] = 1 - codes[found.index[:2]]
    doubting.remember_doubts(task, {int(found.index[0]): found.likelier.iloc[0]})  # listing it again forgets nothing
    doubted, corrected = doubting.remembered_doubts(task), network._with_codes(codes)
    assert not doubting.corrected_doubts(doubted, network, {"basis": "declared"})
    assert not doubting.corrected_doubts(doubted, corrected, {"basis": "audit"})
    (warning,) = doubting.corrected_doubts(doubted, corrected, {"basis": "declared"})
    assert warning.code == "doubted_labels_corrected" and warning.startswith(f"2 of the {len(found)} labels")
