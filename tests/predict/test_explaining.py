"""`explain` and the queue's reasons, against hiding the plain way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import graphval as gv
from graphval.classifiers.vote import Vote, VoteModel
from graphval.predict.explaining import probe
from graphval.saved import runs
from simulations.networks import planted_frames, planted_network, showing, uniform_sample
from simulations.reasons import hiding, score_without, thing_of


def sampled(size=300, **options):
    return showing(planted_network(size, **options), uniform_sample(size, 0.4, np.random.default_rng(0)))


def small(labels, links):
    nodes = pd.DataFrame({"id": list(labels), "label": list(labels.values())})
    return gv.Network.from_frames(
        nodes, pd.DataFrame(map(tuple, links.split()), columns=["source", "target"]), target="label"
    )


@pytest.fixture(scope="module")
def described():
    """Every kind of feature. Only `x` and the word `sign` say anything of the class."""
    nodes, edges = planted_frames(300, homophily=0.5, degree=3)
    rng, is_b = np.random.default_rng(1), nodes["label"] == "b"
    nodes = nodes.assign(
        x=nodes["x"] + 2 * is_b,
        words=[["sign"] * b + [f"w{rng.integers(5)}"] for b in is_b & (rng.random(300) < 0.5)],
        colour=rng.choice(["red", "blue", None], 300),
        place=list(rng.normal(size=(300, 2))),
        gappy=np.where(rng.random(300) < 0.3, np.nan, rng.normal(size=300)),
        flat=1.0,
        more=rng.normal(size=300),
        label=nodes["label"].where(uniform_sample(300, 0.6, rng)),
    )
    features = ["colour", "place", "gappy", "flat", "more", "words", "x"]
    network = gv.Network.from_frames(nodes, edges, target="label", features=features)
    return gv.classify(network, "logistic", positive="b", top=20)


def test_votes_worked_by_hand():
    network = small({"a": "bad", "b": "bad", "c": "good", "n": None, "z": None}, "na bn nc")
    result = gv.classify(network, "vote", positive="bad", top=2)
    why = gv.explain(result, "n")
    assert (why.about, why.flagged, why.score, why.without_reasons) == ("bad", True, pytest.approx(2 / 3), 0)
    assert [(each["text"], each["without"]) for each in (*why.reasons, *why.against, *why.groups)] == [
        ("linked node a, known as bad", 0.5),
        ("linked node b, known as bad", 0.5),
        ("linked node c, known as good", 1),
        ("2 linked nodes, known as bad (a, b)", 0),
        ("3 linked nodes, all that it has (a, b, c)", 0.5),
    ]
    assert result.predictions["reasons"].tolist() == [
        "2 linked nodes, known as bad (a, b) +0.667",
        "none: no evidence reached it",
    ]
    alone = gv.explain(result, "z")
    assert not alone.reasons and not alone.groups and "guess" in alone.notes[0]


def test_neighbours_that_each_suffice_are_a_reason_only_together():
    why = gv.explain(gv.classify(small({"a": "bad", "b": "bad", "c": "good", "n": None}, "na nb"), "vote"), "n")
    assert not why.reasons and [(each["keys"], each["effect"]) for each in why.groups] == [(["a", "b"], 0.5)]


def test_every_figure_is_what_plain_hiding_gives(described):
    for key in described.predictions.query("flagged").index[:3]:
        why = gv.explain(described, key)
        assert why.score == described.predictions.at[key, "probability"]
        assert why.reasons[0]["feature"] in ("x", "words")
        for each in (*why.reasons, *why.against):
            assert each["without"] == pytest.approx(
                score_without(described, key, "b", **hiding([thing_of(each)])), abs=1e-5
            )
        together = score_without(described, key, "b", **hiding(list(map(thing_of, why.reasons))))
        assert why.without_reasons == pytest.approx(together, abs=1e-5)


def test_the_queue_finds_the_feature_that_counts_among_many(described):
    table = described.predictions
    assert table.query("flagged")["reasons"].str.contains("x = ").all()
    assert not table["reasons"].str.contains("flat").any() and (table.query("~flagged")["reasons"] == "").all()


@pytest.mark.parametrize("direction", ["undirected", "out"])
def test_a_neighbourhood_gives_the_figures_of_the_whole(monkeypatch, direction):
    monkeypatch.setattr(probe, "_FIRST_SIZE", 100)
    result = gv.classify(sampled(3000, degree=4, direction=direction), "wvrn")
    found = [gv.explain(result, key) for key in result.predictions.query("reached").index[:6]]
    assert min(why.measured_on for why in found) < 500 and sum(len(why.reasons) for why in found) > 5
    for why in found:
        for each in why.reasons:
            assert each["without"] == pytest.approx(
                score_without(result, why.key, why.about, keys=each["keys"]), abs=0.03
            )


class Own:
    """Votes, counting its inferences. It may shade them by the network's size, or fail after the first."""

    def __init__(self, by_size=False, fails=False):
        self.by_size, self.fails, self.inferences = by_size, fails, 0

    def fit(self, view, train, seed):
        return self

    def infer(self, view):
        self.inferences += 1
        if self.fails and self.inferences > 1:
            raise ValueError("only once")
        votes, share = VoteModel(view.classes).infer(view), len(view) / 1000 if self.by_size else 1
        return replace(votes, probabilities=share * votes.probabilities + (1 - share) / 2)


def test_a_model_that_looks_at_the_whole_network_is_measured_on_it(monkeypatch):
    monkeypatch.setattr(probe, "_FIRST_SIZE", 100)
    result = gv.classify(sampled(1000), Own(by_size=True))
    why = gv.explain(result, result.predictions["confidence"].idxmax())
    assert (why.measured_on, why.score) == (1000, 1)


def test_a_score_that_agrees_by_chance_does_not_pass_for_the_whole_network(monkeypatch):
    class Sure(Own):
        def infer(self, view):  # unanimous votes are the same at any size, and a node with none is not
            votes = VoteModel(view.classes).infer(view)
            guess = [len(view) / 4000, 1 - len(view) / 4000]
            return replace(votes, probabilities=np.where(votes.reached[:, None], votes.probabilities, guess))

    monkeypatch.setattr(probe, "_FIRST_SIZE", 100)
    network = sampled(1000, degree=2)
    key = network.keys[
        network.working & (network.links.degrees == 1) & (network.links.matrix @ (network.codes == 0) > 0)
    ][0]
    why = gv.explain(gv.classify(network, Sure()), key)
    assert (why.measured_on, why.score, why.without_reasons) == (1000, 1, 0.25)


def test_the_queue_takes_a_few_inferences_and_only_when_asked_for():
    result = gv.classify(sampled(), own := Own(), positive="b")
    assert own.inferences == 1 and result.flagged > 50
    assert result.predictions.query("flagged and reached")["reasons"].str.contains("known as b").all()
    assert own.inferences <= 7


def test_a_model_that_fails_on_a_changed_view_keeps_its_predictions(caplog):
    table = gv.classify(sampled(), Own(fails=True), positive="b").predictions
    assert table["flagged"].any() and (table["reasons"] == "").all() and "only once" in caplog.text


def test_a_held_out_class_is_never_a_reason():
    result = gv.validate(sampled(), "vote", positive="b", labels="random", holdout=0.5)
    network, table = result.network, result.predictions
    held_out = set(network.keys[network.known & ~result._fitted.view.labelled])
    found = [gv.explain(result, key) for key in table.query("flagged").index[:8]]
    assert [why.score for why in found] == table.query("flagged")["probability"][:8].tolist()
    named = {key for why in found for each in why.reasons + why.against for key in each["keys"]}
    assert named and len(held_out) == 60 and not named & held_out and any(why.notes for why in found)


def test_a_saved_run_says_which_predictions_a_standing_audit_held():
    truth, place = planted_network(300, homophily=0.65), np.random.default_rng(0).permutation(300)
    audit = gv.start_audit(gv.classify(showing(truth, place < 80), "wvrn"), size=30, seed=0)
    audit = audit.answer({key: truth.classes[truth.codes[key]] for key in audit.sheet["key"]})
    tonight = showing(truth, place < 120)
    result = gv.validate(tonight, "wvrn", audit=audit, change_margin=0.3, learn_from_answers=True)
    runs.save(result, gv.Task(node_label="N", target="label"))
    answered, differs = (
        result._fitted.view.labelled,
        result._fitted.prediction(truth.classes).codes != result._prediction.codes,
    )
    held, kept, told = (
        gv.explain(result.run_id, str(truth.keys[tonight.working & nodes][0]))
        for nodes in (differs & ~answered, ~differs & ~answered, answered)
    )
    assert held.held and held.score < 0.5 and "earlier run" in held.notes[0]
    assert not kept.held and kept.to_dict() == gv.explain(result, kept.key).to_dict()
    assert not told.reasons and "reviewer's answer" in told.notes[-1]


def test_a_ring_is_one_case():
    labels = dict.fromkeys("KLM", "bad") | dict.fromkeys("GH", "good") | dict.fromkeys("abcdez")
    # a and b are linked, and c shares K with a. d shares only a good node with c, and L is linked to K.
    table = gv.classify(small(labels, "aK ab bM cK cG dG dL LK zH"), Vote(), positive="bad", top=5).predictions
    assert table["case"].dropna().to_dict() == {"a": 1, "b": 1, "c": 1, "d": 2, "e": 3}


@pytest.mark.parametrize(("key", "message"), [(-5, "no node"), ("x", "no node"), ([1], "one node"), (None, "labelled")])
def test_keys_that_have_no_prediction(key, message):
    result = gv.classify(sampled(), "vote")
    with pytest.raises(gv.InputError, match=message):
        gv.explain(result, result.network.keys[result.network.known][0] if key is None else key)
