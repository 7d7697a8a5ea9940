"""Naive Bayes over both kinds of column: Gaussian for measurements, multinomial for categories and tokens."""

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB, MultinomialNB

from graphval.base.arrays import Floats, Ints
from graphval.classifiers.encoding import Table


class MixedBayes(BaseEstimator):  # type: ignore[misc]
    takes_tables = True

    def __init__(self, alpha: float = 0.3, var_smoothing: float = 0.05) -> None:
        self.alpha = alpha
        self.var_smoothing = var_smoothing

    def fit(self, table: Table, targets: Ints) -> "MixedBayes":
        self.log_prior_ = np.log(np.bincount(targets) / len(targets))
        self.parts_ = {}
        if np.ptp(table.dense, axis=0).any():
            self.parts_["dense"] = GaussianNB(var_smoothing=self.var_smoothing).fit(table.dense, targets)
        if table.tokens.shape[1]:
            self.parts_["tokens"] = MultinomialNB(alpha=self.alpha).fit(table.tokens, targets)
        return self

    def predict_proba(self, table: Table) -> Floats:
        scores = np.tile(self.log_prior_, (len(table), 1))
        for name, part in self.parts_.items():
            scores += part.predict_joint_log_proba(getattr(table, name)) - self.log_prior_
        return np.asarray(special.softmax(scores, axis=1))
