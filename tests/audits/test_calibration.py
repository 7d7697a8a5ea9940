from dataclasses import replace

import numpy as np
import pytest

import graphval as gv
from graphval.audits.calibration import positive_share, recalibrated
from simulations.networks import showing
from simulations.standing_audits import answering, frozen_of, made_up_night, unlinked


@pytest.fixture(scope="module")
def world():
    """Scores far above the real chances, as from leads. The flagged nodes are drawn many times as often."""
    rng = np.random.default_rng(0)
    scores = rng.random(6000)
    truth = unlinked((rng.random(6000) >= scores**4).astype(int), ("fraud", "ok"))
    night = made_up_night(showing(truth, np.arange(6000) < 50), (scores < 0.5).astype(int), scores > 0.95)
    return truth, night, scores


@pytest.mark.parametrize(
    "draw",
    [
        lambda frozen: gv.draw_audit(frozen, size=1200, stratify=True, seed=0),
        lambda frozen: gv.start_audit(frozen, size=900, flagged_weight=6, seed=0).extend(300),
    ],
    ids=["fixed", "standing"],
)
def test_answers_weighted_by_their_chances_correct_the_scores(world, draw):
    truth, night, scores = world
    audit = answering(draw(frozen_of(night)), truth)
    better, table = recalibrated(audit, night.network, scores, 0)
    assert np.abs(better - scores**4)[50:].mean() < 0.04 and np.array_equal(better[:50], scores[:50])
    assert (np.diff(better[50:][np.argsort(scores[50:])]) >= 0).all()
    assert sum(row["answers"] for row in table) == len(audit.asked)
    for row in table:
        assert row["low"] < row["stated"] < row["high"]
        assert row["observed"] == pytest.approx(np.mean(np.linspace(row["low"], row["high"]) ** 4), abs=0.1)
    assert positive_share(audit, night.network, 0) == pytest.approx(0.2, abs=0.03)
    assert np.mean(truth.codes[audit.asked] == 0) > 0.28  # which is what leaving the weights out would give

    backwards, _ = recalibrated(audit, night.network, 1 - scores, 0)
    assert backwards[50:] == pytest.approx(positive_share(audit, night.network, 0), abs=0.01)
    few = replace(audit, log=audit.log[:6])
    assert recalibrated(few, night.network, scores, 0)[0] is scores and positive_share(few, night.network, 0) is None
