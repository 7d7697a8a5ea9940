"""Learning from positive and unlabelled nodes."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import graphval as gv
from graphval.classifiers.positives import PositivesOnly
from graphval.classifiers.protocol import Inference, fit_and_predict, predict
from graphval.classifiers.registry import resolve
from simulations.networks import planted_network


def task(size=600, known=0.4, **options):
    """The truth, and a mask of some of its positives, which are `b`."""
    truth = replace(planted_network(size, shares=[0.8, 0.2], homophily=0.9, features="x", **options), declared=True)
    return truth, (truth.codes == 1) & (np.random.default_rng(1).random(size) < known)


def predictions(name, truth, shown, share=None):
    return fit_and_predict(PositivesOnly(resolve(name), "b", share), truth.view(shown), truth.classes, 0)


@pytest.mark.parametrize("name", ["auto", "wvrn", "vote", "logistic", "tree"])
def test_it_ranks_the_unknown_positives_and_flags_about_as_many(name):
    truth, shown = task()
    found, positive = predictions(name, truth, shown), truth.codes[~shown] == 1
    assert roc_auc_score(positive, found.probabilities[~shown, 1]) > (0.9 if name in ("auto", "logistic") else 0.65)
    assert 0.25 < found.codes[~shown].sum() / positive.sum() < 2


@pytest.mark.parametrize("name", ["wvrn", "bayes"])
def test_with_the_share_scores_are_probabilities_in_the_same_order(name):
    truth, shown = task(6000, degree=4)
    positive = truth.codes[~shown] == 1
    ranking, chances = (predictions(name, truth, shown, s).probabilities[~shown, 1] for s in (None, positive.mean()))
    assert chances.mean() == pytest.approx(positive.mean(), abs=0.002)
    gaps = [abs(chances[tenth].mean() - positive[tenth].mean()) for tenth in np.array_split(np.argsort(chances), 10)]
    assert np.mean(gaps) < 0.04
    assert max(gaps) < 0.2  # the mean of the models ranks better than each, so the highest chances are understated
    assert roc_auc_score(positive, chances) == pytest.approx(roc_auc_score(positive, ranking), abs=1e-4)


class Memorising:
    """Gives 0 to what it was told is negative, and 0.5 to every other node."""

    def fit(self, view, train, seed):
        model = Memorising()
        model.negatives = train[view.codes[train] == 0]
        return model

    def infer(self, view):
        chances = np.where(np.isin(np.arange(len(view)), self.negatives), 0, 0.5)
        return Inference(classes=view.classes, probabilities=np.c_[1 - chances, chances], reached=chances >= 0)


def test_no_node_is_scored_by_a_model_that_took_it_as_a_negative_and_all_take_the_true_ones():
    truth, shown = task()
    answers = np.flatnonzero(truth.codes == 0)[:30]
    shown[answers] = True
    view = truth.view(shown)
    model = PositivesOnly(Memorising(), "b").fit(view, np.flatnonzero(shown), 0)
    assert all(len(part.model.negatives) > 100 and set(answers) < set(part.model.negatives) for part in model.parts)
    assert np.ptp(model.infer(view).probabilities[~shown, 1]) == 0
    assert np.ptp(model.infer(truth.view(shown & (truth.codes == 1))).probabilities[~shown, 1]) == 0


def test_a_model_is_repeatable_and_applies_to_another_network():
    (truth, shown), (other, _) = task(), task(seed=1)
    view = truth.view(shown)
    model = pickle.loads(pickle.dumps(PositivesOnly(resolve("logistic"), "b").fit(view, np.flatnonzero(shown), 0)))
    assert np.array_equal(
        predict(model, view, truth.classes, 0).probabilities, predictions("logistic", truth, shown).probabilities
    )
    known = (other.codes == 1) & (np.arange(600) < 240)
    scores = predict(model, replace(other, declared=False).view(known), truth.classes, 0).probabilities[~known, 1]
    assert roc_auc_score(other.codes[~known], scores) > 0.9


def test_what_cannot_work_is_refused():
    truth, shown = task()
    three = planted_network(classes=("a", "b", "c"))
    for arguments, message in [
        (("prior", truth, shown), "scores all alike"),
        (("wvrn", truth, shown, 1), "above 0 and below 1"),
        (("wvrn", truth, shown & (shown.cumsum() <= 3)), "at least 4 nodes known to be `b`"),
        (("wvrn", truth, np.arange(600) > 5), "20 unlabelled"),
        (("wvrn", three, np.arange(300) < 100), "needs two classes"),
    ]:
        with pytest.raises(gv.InputError, match=message):
            predictions(*arguments)
