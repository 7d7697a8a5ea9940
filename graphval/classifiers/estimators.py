"""Any scikit-learn classifier as a source of class probabilities, repeatable and on one thread."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse, special
from threadpoolctl import ThreadpoolController

from graphval.base.arrays import Floats, Ints
from graphval.base.errors import InputError
from graphval.base.memory import require_memory
from graphval.base.progress import log
from graphval.base.randomness import stream
from graphval.classifiers.encoding import Table
from graphval.classifiers.plain import Plain, as_plain

_NARROW = 64  # up to this many sparse columns, a dense matrix is faster for every estimator
_CELLS_PER_BLOCK = 20_000_000
_STOPPED = "fitting reached its limit of iterations before settling. Raise its parameter max_iter."


def logistic() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=500)


def quick_logistic(C: float, examples: int) -> Any:
    """Stops once half an example's pull is left, which is far below the noise of sampling."""
    return logistic().set_params(C=C, tol=min(0.5 / max(examples, 1), 1e-3))


def forest() -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(min_samples_leaf=2)


def boosted() -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    return HistGradientBoostingClassifier(
        max_leaf_nodes=16, max_features=0.15, l2_regularization=15, max_bins=63, early_stopping=False
    )


def extra_trees() -> Any:
    from sklearn.ensemble import ExtraTreesClassifier

    return ExtraTreesClassifier(60, min_samples_leaf=2, max_features=0.3)


def with_extra_trees(estimator: Any) -> Any:
    """The mean of `estimator` and extremely randomised trees, whose errors differ from those of boosting."""
    from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier

    return VotingClassifier([("given", estimator), ("extra", ExtraTreesClassifier(min_samples_leaf=2))], voting="soft")


def tree() -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(min_samples_leaf=5)


def bayes() -> Any:
    from graphval.classifiers.bayes import MixedBayes

    return MixedBayes()


@dataclass(frozen=True, eq=False)
class Fitted:
    estimator: Any  # None if there was nothing to learn
    shares: Floats  # of each class among the examples

    def probabilities(self, table: Table) -> Floats:
        """A row for each of `table`, and a column for each class, with examples or not."""
        result = np.tile(self.shares.astype(np.float32), (len(table), 1))
        if self.estimator is not None:
            present = np.flatnonzero(self.shares)
            step = _CELLS_PER_BLOCK // table.width + 1
            with _running(self.estimator):
                for start in range(0, len(table), step):
                    rows = slice(start, start + step)
                    result[rows, present] = self._scores(_input(self.estimator, table.of(rows)), len(present))
        return result

    def _scores(self, rows: Any, classes: int) -> Any:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(rows)
        if hasattr(self.estimator, "decision_function"):
            scores = from_margins(self.estimator.decision_function(rows))
            if scores.shape[1] == classes:  # not so if it has a margin for each pair of classes
                return scores
        return np.eye(classes)[np.asarray(self.estimator.predict(rows), dtype=int)]


def from_margins(margins: Floats) -> Floats:
    """Probabilities from a margin for each class, or from one margin of the second class over the first."""
    margins = margins.reshape(len(margins), -1)
    if margins.shape[1] == 1:
        margins = np.hstack([np.zeros_like(margins), margins])
    return np.asarray(special.softmax(margins, axis=1))


def fit_estimator(template: Any, table: Table, codes: Ints, classes: int, seed: int) -> Fitted:
    """Fit a copy of `template`. The classes that have examples are numbered from 0 for it."""
    from sklearn.base import clone
    from sklearn.exceptions import ConvergenceWarning

    counts = np.bincount(codes, minlength=classes) if len(codes) else np.ones(classes)
    present, targets = np.unique(codes, return_inverse=True)
    if len(present) < 2 or not table.width:
        return Fitted(None, counts / counts.sum())
    estimator = clone(template, safe=False)
    if hasattr(estimator, "get_params"):
        unseeded = [
            name for name, value in estimator.get_params().items() if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, int(stream(seed, "estimator").integers(2**31))))
    with _running(estimator), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # a guess that they are measurements
        estimator.fit(_input(estimator, table), targets)
    for warning in caught:
        stopped = issubclass(warning.category, ConvergenceWarning)
        _warn_once(type(estimator).__name__, _STOPPED if stopped else str(warning.message))
    return Fitted(as_plain(estimator), counts / counts.sum())


@cache
def _warn_once(estimator: str, message: str) -> None:
    """One run fits many times."""
    log.warning("Warning from %s: %s", estimator, message)


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads change the order of sums, and with it the last digits of a result."""
    with _thread_pools("sklearn" in sys.modules, "scipy.linalg" in sys.modules).limit(limits=1):
        yield


@cache
def _thread_pools(*loaded: bool) -> Any:
    """A controller knows only the libraries that were `loaded` when it was made."""
    return ThreadpoolController()


@contextmanager
def _running(estimator: Any) -> Iterator[None]:
    try:
        with one_thread():
            yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{type(estimator).__name__} refused its parameters or the data: {error} Change its parameters, or "
            "choose another --classifier."
        ) from error


def _input(estimator: Any, table: Table) -> Any:
    if getattr(estimator, "takes_tables", False):
        return table
    if not table.tokens.shape[1]:
        return table.dense
    takes_sparse = hasattr(estimator, "__sklearn_tags__") and estimator.__sklearn_tags__().input_tags.sparse
    if (takes_sparse or isinstance(estimator, Plain)) and table.tokens.shape[1] > _NARROW:
        return sparse.hstack([sparse.csr_array(table.dense), table.tokens], format="csr")
    require_memory(
        12.0 * len(table) * table.width,
        f"{type(estimator).__name__}, which takes no sparse input,",
        "Lower the parameter max_examples, or choose an estimator that takes sparse input.",
    )
    return np.hstack([table.dense, table.tokens.toarray()])
