"""Learning forward in time, and counting through groups."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.classifiers.circles import Circles
from graphval.network import links as links_module
from graphval.network.groups import Groups
from graphval.network.links import Links
from simulations.cards import TASK, average_precision, made_up_payments, payments_until, scored
from simulations.networks import planted_frames

PAYMENTS = made_up_payments()
TRUTH = PAYMENTS[PAYMENTS["label"].isna()].set_index("id")["truth"]


@pytest.fixture
def crowded(monkeypatch):
    """After this is called, any groups count as crowded."""
    return lambda: [monkeypatch.setattr(links_module, name, 0) for name in ("_CROWD", "_PAIRS_PER_MEMBER")]


@pytest.mark.thorough
def test_it_finds_bad_terminals_and_unusual_amounts_and_says_how():
    result, forward = scored(PAYMENTS, TRUTH)
    assert result.learned_forward and "forward in time" in result.model
    assert forward > 0.7 and forward > scored(PAYMENTS, TRUTH, time=None)[1] + 0.1


def test_later_nodes_give_no_guarantee_without_an_audit():
    network = gv.Network.from_frames(PAYMENTS, **TASK)
    result = gv.validate(network, "logistic", positive="fraud", labels="random")
    assert (result.exit_code, result.method) == (4, "none") and "later than" in result.objection
    assert result.predictions["reasons"].str.contains("amount|linked").any()
    audit = gv.start_audit(result, size=300, seed=0)
    audited = gv.validate(network, "logistic", positive="fraud", audit=audit.answer(TRUTH[audit.asked]))
    assert audited.guaranteed and audited.max_errors >= (audited.predictions["predicted"] != TRUTH).sum()


def test_a_random_sample_of_dated_nodes_is_not_taken_for_the_past():
    table = PAYMENTS.assign(label=PAYMENTS["truth"].where(np.random.default_rng(0).random(len(PAYMENTS)) < 0.3))
    result = gv.validate(gv.Network.from_frames(table, **TASK), "wvrn")
    assert result.guaranteed and not result.network.view()._forward


@pytest.mark.thorough
@pytest.mark.parametrize("label_time", [None, "decided"])
@pytest.mark.parametrize("classifier", ["auto", "rrf"])
def test_nothing_later_than_a_node_changes_its_score(classifier, label_time):
    table = PAYMENTS.assign(decided=(PAYMENTS["at"] + pd.Timedelta(days=2)).where(PAYMENTS["label"].notna()))
    edges = (
        pd.DataFrame({"source": table["id"], "target": table.groupby("terminal")["id"].shift()}).dropna().astype(int)
    )
    task, cut = TASK | {"label_time": label_time}, TRUTH.index[len(TRUTH) // 2]
    model = gv.fit(gv.Network.from_frames(table, edges, **task), classifier)
    later = table["id"] > cut
    changed = table.assign(
        amount=table["amount"].mask(later, 1e4),
        label=table["label"].mask(later & (table["id"] % 2 == 0), "fraud"),
        decided=table["decided"].mask(later, table["at"]),
    )
    without, beside = (
        model.predict(gv.Network.from_frames(nodes, edges[edges["source"].isin(nodes["id"])], **task)).probabilities
        for nodes in (table[~later], changed)
    )
    np.testing.assert_allclose(without, beside.loc[without.index], atol=1e-6)
    assert without["fraud"].std() > 0.05


def test_a_class_that_arrives_after_a_node_is_not_seen_by_it():
    table = PAYMENTS.assign(decided=(PAYMENTS["at"] + pd.Timedelta(days=2)).where(PAYMENTS["label"].notna()))
    task, first = TASK | {"label_time": "decided"}, table.loc[TRUTH.index[:50]]
    model, pending = gv.fit(gv.Network.from_frames(table, **task), "logistic"), table["decided"] > first["at"].max()
    scores = [
        model.predict(gv.Network.from_frames(nodes, **task)).probabilities["fraud"]
        for nodes in (table, table.assign(label=table["label"].mask(pending, "fraud")))
    ]
    assert np.allclose(scores[0][first.index], scores[1][first.index]) and not np.allclose(*scores)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_looking_back_matches_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    nodes, groups, time = rng.integers(0, 30, 50), rng.integers(0, 6, 50), rng.integers(0, 20, 30).astype(float)
    links = Links.build(30, {"g": Groups.of(nodes, groups, 30, 1000)})
    values, until = np.where(rng.random((30, 2)) < 0.3, np.nan, rng.random((30, 2))).astype(np.float32), time - 1.5
    found = Circles.of(links, "g").in_order(time).recall(np.arange(30), until, time, values, np.array([4.0]))
    weights = links.matrix.toarray() * (time < until[:, None]) * np.exp(-(time[:, None] - time) / 4)
    np.testing.assert_allclose(found.sums[:, 0], weights @ np.nan_to_num(values), rtol=1e-6)
    np.testing.assert_allclose(found.weights[:, 0], weights @ ~np.isnan(values), rtol=1e-6)


@pytest.mark.parametrize("direction", ["undirected", "out"])
def test_counting_through_groups_matches_their_pairs(crowded, direction):
    nodes, edges = planted_frames(400, degree=2)
    rng = np.random.default_rng(0)
    club = nodes["label"] + rng.integers(0, 20, 400).astype(str)
    nodes = nodes.assign(club=club.mask(nodes["id"] % 9 == 0, "any"), town=rng.integers(0, 90, 400))
    nodes["label"] = nodes["label"].where(rng.random(400) < 0.3)
    task = {"target": "label", "same": ["club", "town"], "max_hub": 40, "direction": direction}
    spelled = gv.Network.from_frames(nodes, edges, **task)
    expected = {name: gv.classify(spelled, name).probabilities for name in ("wvrn", "vote")}
    crowded()
    counted, some, values = gv.Network.from_frames(nodes, edges, **task), np.arange(0, 400, 7), rng.random((400, 2))
    one, other = rng.random((2, 400)) < 0.3
    plain = replace(spelled.links, pairs=spelled.links.by_type, groups={}).without(one, other)
    for ours, theirs in ((counted.links, spelled.links), (counted.links.without(one, other), plain)):
        assert ours.crowded and not (ours.rows(some) != theirs.matrix[some]).nnz
        np.testing.assert_allclose(ours.add_up(values), theirs.matrix @ values, atol=1e-9)
    np.testing.assert_allclose(gv.classify(counted, "wvrn").probabilities, expected["wvrn"], atol=1e-4)
    result = gv.validate(counted, positive="a")
    assert "by_type" not in vars(counted.links) and result.guaranteed and result.estimated_error_rate < 0.25
    assert len(result.predictions["reasons"]) and "by_type" not in vars(counted.links)
    np.testing.assert_allclose(gv.classify(counted, "vote").probabilities, expected["vote"])


def test_same_links_equal_values_and_items_and_never_gaps():
    nodes = pd.DataFrame({"id": range(6), "label": "a", "tag": ["x", "x", None, None, " ", " "]})
    nodes["cards"] = [[1], [2], [1, 2], [], None, [3]]
    links = gv.Network.from_frames(nodes, target="label", same=["tag", "cards"]).links
    assert np.argwhere(np.triu(links.matrix.toarray())).tolist() == [[0, 1], [0, 2], [1, 2]]
    with pytest.raises(gv.InputError, match="is the target"):
        gv.Network.from_frames(nodes, target="label", same="label")


@pytest.mark.thorough
def test_card_payments_reach_the_hand_made_features():
    table, truth = payments_until()
    result = gv.classify(gv.Network.from_frames(table, **TASK))
    assert average_precision(result.probabilities["fraud"], truth) >= 0.68 and "boosted" in result.model
    assert "by_type" not in vars(result.network.links)
