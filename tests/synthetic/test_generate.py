import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from typer.testing import CliRunner

import graphval as gv
from graphval.cli.main import app


def ends(made):
    position = pd.Index(made.truth["id"])
    return position.get_indexer(made.edges["source"]), position.get_indexer(made.edges["target"])


@pytest.mark.parametrize("homophily", [0, 0.15, 0.8, 1])
def test_sizes_shares_and_homophily_are_as_asked(homophily):
    made = gv.generate(nodes=2000, links=9000, classes=["x", "y", "z"], shares=[0.7, 0.2], homophily=homophily)
    source, target = ends(made)
    truth = made.truth["label"].to_numpy()
    assert made.truth["label"].value_counts().to_dict() == {"x": 1400, "y": 400, "z": 200}
    assert len(source) == 9000
    assert (source != target).all()
    assert (truth[source] == truth[target]).mean() == made.homophily == pytest.approx(homophily)
    shown = made.nodes["label"].notna()
    assert shown.sum() == 400
    assert (made.nodes["label"][shown] == made.truth["label"][shown]).all()


@pytest.mark.parametrize("case", ["plain", "fraud"])
def test_degrees_are_heavy_tailed_and_order_gives_nothing_away(case):
    made = gv.generate(case=case, nodes=20_000)
    source, target = ends(made)
    degrees = np.bincount(np.r_[source, target])
    assert degrees.max() > 30 * np.median(degrees)
    first = (made.truth["label"] == made.truth["label"].min()).to_numpy()
    assert made.nodes["id"].is_monotonic_increasing
    for flags in (first, first[source] & first[target], made.nodes["label"].notna().to_numpy()):
        assert stats.kstest(np.flatnonzero(flags) / len(flags), "uniform").pvalue > 0.001


def test_the_seed_decides_everything():
    first, again, other = (gv.generate(case="fraud", nodes=500, labelling="leads", seed=seed) for seed in (1, 1, 2))
    for table in ("nodes", "edges", "truth"):
        assert getattr(first, table).equals(getattr(again, table))
        assert not getattr(first, table).equals(getattr(other, table))


def test_fraud_can_be_learned_but_not_perfectly():
    made = gv.generate(case="fraud")
    fraud, shown = (made.truth["label"] == "fraud").to_numpy(), made.nodes["label"].notna().to_numpy()
    links = sparse.csr_array((np.ones(len(made.edges)), ends(made)), shape=(10_000, 10_000))
    own = scale(made.nodes.select_dtypes("number"))
    risk = LogisticRegression().fit(own[shown], fraud[shown]).predict_proba(own)[:, 1]
    near = (links + links.T) @ np.where(shown, fraud, risk) / np.maximum((links + links.T).sum(axis=1), 1)
    both = np.column_stack([own, scale(near)])
    wrong = LogisticRegression().fit(both[shown], fraud[shown]).predict(both[~shown]) != fraud[~shown]
    assert fraud.mean() == 0.02
    assert 0.001 < wrong.mean() < 0.01


def test_leads_label_fraud_far_more_often_than_chance():
    made = gv.generate(case="fraud", labelling="leads")
    assert made.nodes["label"].count() == 2000
    assert 80 < (made.nodes["label"] == "fraud").sum() < 190
    assert gv.generate(nodes=50, links=0, labelled=1, labelling="leads").nodes["label"].count() == 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"homophily": 1.5}, "--homophily"),
        ({"labelled": float("nan")}, "--labelled"),
        ({"shares": [0.5, 0.9]}, "add up to 1"),
        ({"classes": ["a", "a"]}, "different names"),
        ({"nodes": 3}, "fewer than two"),
        ({"case": "fraud", "homophily": 0.5}, "its own"),
        ({"nodes": 10**8, "attributes": 1000}, "GB of memory"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gv.InputError, match=message):
        gv.generate(**options)


def test_the_command_writes_what_the_library_returns(tmp_path):
    options = ["--out", str(tmp_path / "new"), "--nodes", "60", "--classes", "3", "--seed", "4", "--json"]
    files = json.loads(CliRunner().invoke(app, ["generate", *options]).stdout)["files"]
    made = gv.generate(nodes=60, classes=3, seed=4)
    for table, path in files.items():
        pd.testing.assert_frame_equal(pd.read_csv(path), getattr(made, table))
