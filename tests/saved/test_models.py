"""A model is a value: it can be saved, and what it read from its network as a whole is fixed."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import graphval as gv
from graphval.classifiers import estimators
from graphval.classifiers.plain import Plain, as_plain
from graphval.saved import models
from simulations.networks import planted_frames

NODES, EDGES = planted_frames(700, classes=("a", "b", "c"), homophily=0.7)
NODES = NODES.assign(label=NODES["label"].where(NODES["id"] % 10 > 0), kind=(NODES["id"] % 3).map("k{}".format))
TASK = {"target": "label", "features": ["x", "kind"]}
NETWORK = gv.Network.from_frames(NODES, EDGES, **TASK)
POSITIVES = {"positive": "a", "positives_only": True}


class Mine:
    def fit(self, view, train, seed):
        self.classes = view.classes
        return self

    def infer(self, view):
        return gv.Inference(classes=self.classes, probabilities=np.eye(3)[view.keys % 3], reached=view.labelled)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("classifier", "options"),
    [
        *(
            (name, {})
            for name in [
                "auto",
                "wvrn",
                "vote",
                "bp",
                "smooth",
                "prior",
                "attributes",
                "boosted",
                "bayes",
                "tree-gibbs",
                "rrf-ica",
            ]
        ),
        ("logistic-relaxation", {"class_weight": "balanced", "positive": "a", "threshold": 0.3}),
        ("logistic", POSITIVES),
        (KNeighborsClassifier(), {}),
    ],
    ids=str,
)
def test_a_loaded_model_predicts_exactly_what_the_fitted_one_did(classifier, options, tmp_path):
    model = gv.fit(NETWORK, classifier, **options)
    model.save(tmp_path / "model")
    loaded = gv.load_model(tmp_path / "model")
    pd.testing.assert_frame_equal(
        loaded.predict(NETWORK).probabilities, gv.classify(NETWORK, classifier, **options).probabilities
    )
    later = gv.Network.from_frames(NODES.assign(label=NODES["label"][50:], kind="new"), EDGES[100:], **TASK)
    assert loaded.predict(later).probabilities.equals(model.predict(later).probabilities)
    assert loaded.predict(later).fitted_at == model.fitted_at


@pytest.mark.thorough
@pytest.mark.parametrize(("classifier", "options"), [("auto", {}), ("bp", {}), ("wvrn", {}), ("logistic", POSITIVES)])
def test_a_far_part_of_the_network_changes_no_score(classifier, options):
    nodes, edges = planted_frames(4000, shares=[0.7, 0.3], homophily=0.8)
    nodes["label"] = nodes["label"].where(nodes["id"] % 3 == 0)
    model = gv.fit(gv.Network.from_frames(nodes, edges, target="label", features="x"), classifier, **options)
    far = nodes.assign(id=nodes["id"] + 4000, x=nodes["x"] + 9, label=nodes["label"].where(nodes["label"] == "b"))
    parts = (nodes, edges), (pd.concat([nodes, far]), pd.concat([edges, edges + 4000]))
    alone, beside = (
        model.predict(gv.Network.from_frames(*each, target="label", features="x")).probabilities for each in parts
    )
    assert (alone - beside.loc[alone.index]).abs().to_numpy().mean() < 0.003


@pytest.mark.thorough
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("make", ["logistic", "forest", "boosted", "tree", "voting"])
def test_plain_estimators_match_scikit_learns(make, classes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(600, 8)).round(1).astype(np.float32)
    estimator = estimators.with_extra_trees(estimators.boosted()) if make == "voting" else getattr(estimators, make)()
    plain = as_plain(estimator.fit(rows[:300], (rows[:300, :classes] + rng.normal(size=(300, classes))).argmax(axis=1)))
    assert isinstance(plain, Plain)
    np.testing.assert_allclose(plain.predict_proba(rows), estimator.predict_proba(rows), atol=1e-6)


def test_a_users_class_loads_only_when_it_is_trusted(tmp_path):
    gv.fit(NETWORK, Mine()).save(tmp_path / "model")
    with pytest.raises(gv.InputError, match=r"Mine.*trusted"):
        gv.load_model(tmp_path / "model")
    predicted = gv.load_model(tmp_path / "model", trusted=f"{__name__}.Mine").predict(NETWORK).predictions["predicted"]
    assert predicted.tolist() == ["abc"[key % 3] for key in predicted.index]


def test_another_scikit_learn_works_or_is_refused_with_the_fix(tmp_path, monkeypatch):
    gv.fit(NETWORK, "boosted").save(tmp_path / "plain")
    gv.fit(NETWORK, KNeighborsClassifier()).save(tmp_path / "theirs")
    monkeypatch.setattr(models.metadata, "version", lambda _: "9.0.0")
    assert gv.load_model(tmp_path / "plain").predict(NETWORK).working == 70
    with pytest.raises(gv.InputError, match="Install scikit-learn=="):
        gv.load_model(tmp_path / "theirs")


def test_other_files_are_refused(tmp_path):
    gv.fit(NETWORK, "wvrn").save(tmp_path / "model")
    for content in (pickle.dumps(print), (tmp_path / "model").read_bytes()[:-40], b""):
        (tmp_path / "other").write_bytes(content)
        with pytest.raises(gv.InputError, match="damaged"):
            gv.load_model(tmp_path / "other")


def test_a_model_of_a_fully_labelled_network_predicts_one_with_no_labels():
    nodes, edges = planted_frames(300)
    model = gv.fit(gv.Network.from_frames(nodes, edges, target="label", features="x"), "logistic")
    result = model.predict(gv.Network.from_frames(nodes.assign(label=None), edges, target="label", features="x"))
    assert (result.predictions["predicted"] == nodes["label"]).mean() > 0.6
