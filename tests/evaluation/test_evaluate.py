import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import graphval as gv
from graphval.classifiers.prior import Prior
from graphval.evaluation import between, temporal, within
from graphval.evaluation.figure import figure
from graphval.report.evaluation import print_evaluation
from simulations.networks import planted_frames, planted_network

HONEST = [name for name in within.PROTOCOLS if name not in within.LEAKY]


def evaluate(network, classifier="wvrn", **options):
    return gv.evaluate(network, classifier, workers=1, **options)


def network_of(nodes, edges=None, **options):
    return gv.Network.from_frames(nodes, edges, target="label", **options)


@dataclass
class Spy:
    """Records the keys that it is given, as sets."""

    fits: list = field(default_factory=list)
    inferences: list = field(default_factory=list)

    def fit(self, view, train, seed):
        self.fits.append({"train": set(view.keys[train]), **self._seen(view)})
        self.prior = Prior().fit(view, train, seed)
        return self

    def infer(self, view):
        self.inferences.append(self._seen(view))
        return self.prior.infer(view)

    def _seen(self, view):
        return {"nodes": set(view.keys), "shown": set(view.keys[view.labelled]), "classes": view.classes}


@dataclass(frozen=True)
class Memory:
    """Repeats any class that it saw in fitting, and otherwise guesses the first."""

    seen: dict = field(default_factory=dict)

    def fit(self, view, train, seed):
        return Memory(dict(zip(view.keys[view.labelled], view.codes[view.labelled], strict=True)))

    def infer(self, view):
        guesses = np.eye(2)[[self.seen.get(key, 0) for key in view.keys]]
        return gv.Inference(classes=("a", "b"), probabilities=guesses, reached=view.labelled)


def test_the_default_is_a_balanced_sweep_that_beats_the_baseline():
    result = evaluate(planted_network(203))
    trials = result.trials
    assert trials.groupby("share").size().to_dict() == {tenths / 10: 10 for tenths in range(1, 10)}
    assert set(trials.protocol) == {"balanced"} and not trials.leaky.any()
    assert result.summary.auc.iloc[-1] > 0.9 and (trials.baseline_auc == 0.5).all()
    means = trials.groupby("share").accuracy.agg(["mean", "std"]).to_numpy()
    assert result.summary[["accuracy", "accuracy_sd"]].to_numpy() == pytest.approx(means)


@settings(max_examples=40)
@given(size=st.integers(20, 137), folds=st.integers(2, 20), percent=st.integers(1, 95))
def test_balanced_tests_every_node_equally_often(size, folds, percent):
    share = min(percent / 100, (folds - 1) / folds)
    network = network_of(pd.DataFrame({"id": range(size), "label": np.arange(size) % 2}))
    trials = [plan(network) for plan in within.plans("balanced", [share], folds, seed=size)]
    times = sum(trial.test.astype(int) for trial in trials)
    assert times.min() == times.max() > 0
    for trial in trials:
        assert not (trial.test & trial.seen_in_fitting).any()
        assert abs(trial.train.sum() - share * size) <= folds / 4 + 1


def test_each_protocol_s_sets_and_leaks():
    result = evaluate(planted_network(200), "prior", protocol=within.PROTOCOLS, shares=0.3)
    summary = result.summary.set_index("protocol")
    assert summary[["trained", "shown", "tested"]].T.to_dict("list") == {
        "k-fold": [180, 180, 20],
        "random": [60, 60, 140],
        "overlapping": [60, 60, 140],
        "balanced": [60, 60, 140],
        "fixed-train": [20, 60, 140],
        "unlabel-test-all": [180, 60, 140],
        "unlabel-test-heldout": [180, 60, 20],
    }
    assert result.leaky_protocols == list(within.LEAKY)
    assert (summary.loc[HONEST, ["tested_and_trained", "hidden_neighbours_trained"]] == 0).all(axis=None)
    assert summary.tested_and_trained[list(within.LEAKY)].tolist() == pytest.approx([6 / 7, 0])
    assert summary.hidden_neighbours_trained[list(within.LEAKY)].tolist() == pytest.approx([6 / 7, 6 / 7], abs=0.03)
    assert list(summary.index[summary.unevenness > 0]) == ["random", "overlapping"]


def test_only_a_leak_lets_a_classifier_remember_the_answers():
    summary = evaluate(planted_network(200), Memory(), protocol=within.PROTOCOLS, shares=0.3).summary
    assert summary.set_index("protocol").auc.to_dict() == pytest.approx(
        dict.fromkeys(within.PROTOCOLS, 0.5) | {"unlabel-test-all": 13 / 14}, abs=0.01
    )


def test_a_class_that_only_hidden_nodes_have_is_not_in_the_view():
    nodes, edges = planted_frames(50)
    nodes.loc[7, "label"] = "rare"
    evaluate(network_of(nodes, edges), spy := Spy(), shares=0.5)
    views = spy.fits + spy.inferences
    assert [("rare" in view["classes"]) for view in views] == [7 in view["shown"] for view in views]
    assert sum(7 in view["shown"] for view in views) == 10


@pytest.mark.parametrize("protocol", within.PROTOCOLS)
def test_nodes_out_of_scope_always_train_and_working_nodes_are_never_scored(protocol):
    nodes, edges = planted_frames(130)
    nodes = nodes.assign(inside=nodes.id >= 20, label=nodes.label.where(nodes.id < 120))
    network = network_of(nodes, edges, scope="inside")
    for plan in within.plans(protocol, [0.4], 10, seed=0):
        trial = plan(network)
        assert trial.train[:20].all() and trial.seen_in_inference[:20].all() and not trial.test[:20].any()
        assert not (trial.test | trial.seen_in_fitting)[120:].any()
        assert trial.seen_in_inference.sum() == 20 + (90 if protocol == "k-fold" else 40)


def test_a_result_depends_on_the_seed_and_not_on_row_order_or_the_other_protocols():
    nodes, edges = planted_frames(80)
    first = evaluate(network_of(nodes, edges), protocol="random", shares=0.3).trials
    again = evaluate(network_of(nodes[::-1], edges[::-1]), protocol=["random", "balanced"], shares=[0.3, 0.6]).trials
    pd.testing.assert_frame_equal(again[:10], first)
    assert not evaluate(network_of(nodes, edges), protocol="random", shares=0.3, seed=1).trials.auc.equals(first.auc)


def test_a_collective_learner_is_scored_beside_its_plain_twin():
    network, options = planted_network(100, features="x"), {"shares": 0.3, "trials": 3}
    both, plain = (evaluate(network, name, **options).trials for name in ("logistic-ica", "logistic"))
    assert both.without_inference_auc.tolist() == plain.auc.tolist() != both.auc.tolist()
    assert "without_inference_auc" not in plain


def test_an_undefined_metric_is_explained_everywhere(capsys):
    nodes = pd.DataFrame({"id": range(20), "label": ["[red]rare"] + ["usual"] * 19})
    result = evaluate(network_of(nodes), "prior", protocol="k-fold")
    assert result.trials.auc.isna().sum() == 9
    assert result.trials.undefined.str.contains("auc: all the test nodes have one class").sum() == 9
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert {"metric": "auc", "reason": "all the test nodes have one class", "trials": 9} in plain["undefined"]
    print_evaluation(result)
    text = " ".join(capsys.readouterr().out.split())
    assert "because all the test nodes have one class: auc in 9" in text and "[red]rare undefined" in text


def test_leaky_protocols_are_marked_in_text_json_and_figures(capsys, tmp_path):
    result = evaluate(planted_network(60), protocol=["balanced", "unlabel-test-heldout"], shares=0.9)
    assert [row["leaky"] for row in result.to_dict()["trials"]] == [False] * 10 + [True] * 10
    assert [panel.get_title() for panel in figure(result.summary, "", "auc").axes] == [
        "balanced",
        "unlabel-test-heldout (LEAKY)",
    ]
    print_evaluation(result)
    text = capsys.readouterr().out
    assert text.count("unlabel-test-heldout") == text.count("unlabel-test-heldout (LEAKY)") == text.count("LEAKY") > 0
    with pytest.raises(gv.InputError, match="Cannot write"):
        result.plot(tmp_path / "absent" / "curves.png")


def test_temporal_never_sees_the_future():
    nodes, edges = planted_frames(90)
    nodes["year"] = [2001] * 20 + [2002] * 20 + [2005] * 30 + [2006] * 19 + [None]
    result = evaluate(network_of(nodes, edges, time="year"), spy := Spy(), protocol="temporal", shares=0)
    assert result.trials[["name", "tested"]].to_numpy().tolist() == [["2002", 20], ["2005", 30], ["2006", 19]]
    assert (spy.fits[1]["train"], spy.fits[1]["nodes"]) == (set(range(20, 40)), set(range(40)))
    assert (spy.inferences[1]["shown"], spy.inferences[1]["nodes"]) == (set(range(40)), set(range(70)))
    assert result.summary.accuracy[0] == pytest.approx(np.average(result.trials.accuracy, weights=[20, 30, 19]))


@pytest.mark.parametrize(
    ("period", "start"),
    [
        ("year", "2024"),
        ("5 years", "2020"),
        ("quarter", "2024-04"),
        ("week", "2024-05-13"),
        ("6 hours", "2024-05-16T12"),
    ],
)
@pytest.mark.parametrize("time", ["2024-05-16T13:30:00", 1715866200])
def test_periods_follow_the_calendar(period, start, time):
    network = network_of(pd.DataFrame({"id": [0, 1], "label": "a", "at": [time, None]}), time="at")
    assert list(map(str, temporal.period_starts(network, period))) == [start, "NaT"]


@pytest.fixture(scope="module")
def pair():
    nodes, edges = planted_frames(100, seed=1)
    return planted_network(60, features="x"), network_of(nodes.assign(id=nodes.id + 60), edges + 60, features="x")


@pytest.mark.parametrize(
    ("use", "trained", "shown"), [("inference", 0, 30), ("training", 30, 30), ("validation", 0, 0)]
)
def test_between_uses_the_test_network_s_classes_only_as_told(pair, use, trained, shown):
    options = {"train_on": pair[0], "use_shown": use, "candidates": ["prior"] * (use == "validation")}
    result = evaluate(pair[1], spy := Spy(), shares=0.3, **options)
    assert {len(fit["shown"]) for fit in spy.fits} == {len(fit["train"]) for fit in spy.fits} == {60 + trained}
    assert {(len(view["nodes"]), len(view["shown"])) for view in spy.inferences} == {(100, shown)}
    row = result.summary.iloc[0]
    assert (row.protocol, row.tested, row.least_tested, row.most_tested, row.leaky) == ("between", 70, 7, 7, False)


def test_between_transfers_a_model_and_validation_chooses_it(pair):
    alone = evaluate(pair[1], "attributes", train_on=pair[0], shares=0, trials=2)
    assert alone.summary.auc[0] > 0.7
    options = {"train_on": pair[0], "use_shown": "validation", "shares": 0.5, "trials": 2}
    assert set(evaluate(pair[1], "prior", candidates="attributes", **options).trials.chosen) == {"attributes"}


def test_joining_lines_up_classes_categories_and_tokens():
    def part(labels, colours, words):
        nodes = pd.DataFrame({"id": [0, 1], "label": labels, "colour": colours, "words": words})
        return network_of(nodes, pd.DataFrame({"source": [0], "target": [1]}), features=["colour", "words"])

    whole = between.joined(
        part(["b", "c"], ["red", None], [["y"], ["z", "y"]]), part(["a", "b"], ["blue", "red"], [["x"], ["z"]])
    )
    assert (whole.classes, whole.codes.tolist()) == (("a", "b", "c"), [1, 2, 0, 1])
    assert whole.attributes["colour"].values.tolist() == [1, -1, 0, 1]
    assert whole.attributes["words"].values.toarray().tolist() == [[0, 1, 0], [0, 1, 1], [1, 0, 0], [0, 0, 1]]
    assert np.transpose(whole.links.directed.nonzero()).tolist() == [[0, 1], [2, 3]]


def test_a_user_s_split_gets_the_same_accounting():
    nodes = pd.DataFrame({"id": list("abcdef"), "label": list("xyxyxy")})
    network = network_of(nodes, pd.DataFrame({"source": list("ccd"), "target": list("abe")}))
    roles = {"e": "validation", "d": "Test", "c": ["train", "test"], "b": "train,hidden", "a": "train"}
    row = evaluate(network, split=pd.Series(roles)).trials.iloc[0]
    assert (row.leaky, row.trained, row.shown, row.tested) == (True, 3, 1, 2)
    assert (row.tested_and_trained, row.hidden_neighbours_trained) == (0.5, 0.5)  # c of c, d; b of b, e

    folds = evaluate(network, split=pd.Series([0, 0, 1, 1, 2, 2], index=nodes.id, name="fold")).trials
    assert list(folds.name) == ["fold=0", "fold=1", "fold=2"]
    assert not folds.leaky.any() and (folds.unevenness == 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"protocol": "balance"}, "--protocol cannot be"),
        ({"shares": [10]}, "such as 0.1"),
        ({"shares": [float("nan")]}, "such as 0.1"),
        ({"shares": 0}, "nothing to learn"),
        ({"shares": 0.95}, "--trials 20"),
        ({"shares": 0.001}, "no node to train on"),
        ({"shares": 0.05, "protocol": "fixed-train"}, "cannot show only"),
        ({"trials": 100}, "there are 40"),
        ({"positive": "c"}, "not a class"),
        ({"protocol": "temporal"}, "--time"),
        ({"protocol": "between"}, "--train-on"),
        ({"train_on": planted_network(40)}, "itself"),
        ({"train_on": planted_network(30, classes=(1, 2))}, "same class values"),
        ({"train_on": planted_network(30, features="x")}, "same features"),
        ({"train_on": planted_network(30), "use_shown": "validation"}, "--candidate"),
        ({"split": pd.Series(["train", "test"] * 20)}, "indexed by key"),
        ({"split": pd.Series({0: "train", 99: "test"})}, "`99`"),
        ({"split": pd.Series({0: "train", 5: "tset", 2: "test"})}, "`tset`"),
        ({"split": pd.Series({0: "train", 5: "train", 2: "train"})}, "as `test`"),
    ],
)
def test_bad_input_is_refused_before_any_fit(options, message):
    with pytest.raises(gv.InputError, match=message):
        evaluate(planted_network(40), spy := Spy(), **options)
    assert not spy.fits


def test_several_classifiers_give_one_table_with_their_predictions():
    network = planted_network(300)
    both, alone = (gv.evaluate(network, which, shares=[0.3, 0.5], trials=4) for which in (["wvrn", "vote"], "vote"))
    assert both.summary["classifier"].tolist() == ["wvrn", "wvrn", "vote", "vote"]
    assert both.summary["accuracy"].tolist()[2:] == alone.summary["accuracy"].tolist()
    right = (both.predictions["true"] == both.predictions["predicted"]).groupby(
        [both.predictions[name] for name in ("classifier", "share", "trial")], sort=False
    )
    assert right.mean().tolist() == pytest.approx(both.trials["accuracy"].tolist())
    assert len(both.per_class) == 8 and both.per_class["recall"].between(0.5, 1).all()
    assert len(both.plot().axes[0].get_lines()) == 3 and "vote" in both._repr_html_()
