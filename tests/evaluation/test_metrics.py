import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sklearn import metrics as reference

from graphval.evaluation.metrics import METRICS, Answers, all_metrics


def random_answers(seed, classes, size, positive):
    """Every class is present, and scores are coarse enough to tie."""
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), rng.integers(classes, size=size)]
    scores = rng.integers(1, 4, (len(truth), classes)) + np.eye(classes)[truth]
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    return Answers(truth=truth, predicted=scores.argmax(axis=1), probabilities=probabilities, positive=positive)


def expected(answers, weights=None):
    truth, scores, by = answers.truth, answers.probabilities, {"sample_weight": weights}
    codes = range(scores.shape[1]) if answers.positive is None else [answers.positive]
    return {
        "accuracy": reference.accuracy_score(truth, answers.predicted, **by),
        "auc": np.mean([reference.roc_auc_score(truth == c, scores[:, c], **by) for c in codes]),
        "average_precision": np.mean(
            [reference.average_precision_score(truth == c, scores[:, c], **by) for c in codes]
        ),
        "macro_f1": reference.f1_score(truth, answers.predicted, average="macro", **by),
        "log_loss": reference.log_loss(truth, scores, **by),
    }


cases = st.builds(
    random_answers, st.integers(0, 999), st.integers(2, 4), st.integers(0, 40), st.sampled_from([None, 1])
)


@settings(max_examples=25)
@given(cases)
def test_metrics_agree_with_scikit_learn(answers):
    classes = tuple(range(answers.probabilities.shape[1]))
    values, reasons = all_metrics(answers, classes)
    per_class = reference.precision_recall_fscore_support(answers.truth, answers.predicted, zero_division=np.nan)
    wanted = expected(answers)
    for code in classes:
        wanted |= {f"precision[{code}]": per_class[0][code], f"recall[{code}]": per_class[1][code]}
    assert values == pytest.approx(wanted, nan_ok=True)
    assert set(reasons) == {name for name, value in values.items() if np.isnan(value)}


@settings(max_examples=15)
@given(cases)
def test_influence_is_the_derivative_by_a_node_s_weight(answers):
    nudge = np.random.default_rng(0).normal(size=len(answers.truth))
    above, below = (expected(answers, 1 + step * nudge) for step in (1e-5, -1e-5))
    for name, metric in METRICS.items():
        assert metric(answers).influence @ nudge == pytest.approx((above[name] - below[name]) / 2e-5, abs=1e-6)


def test_an_absent_positive_class_is_undefined_and_a_sure_mistake_is_finite():
    codes = np.array([0, 1])
    answers = Answers(truth=codes, predicted=codes[::-1], probabilities=np.eye(3)[codes[::-1]], positive=2)
    values, reasons = all_metrics(answers, ("a", "b", "c"))
    assert reasons["auc"] == reasons["average_precision"] == "no test node has the positive class"
    assert values["log_loss"] == pytest.approx(-np.log(1e-15))
