"""Smoothed attributes, then propagation, in the manner of Correct and Smooth (Huang and others, 2021)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, Sparse
from graphval.base.memory import require_memory
from graphval.base.progress import stage
from graphval.classifiers import estimators
from graphval.classifiers.encoding import Encoding, Table
from graphval.classifiers.features import row_shares
from graphval.classifiers.folds import at_most
from graphval.classifiers.prior import Prior, PriorModel
from graphval.classifiers.protocol import Inference
from graphval.classifiers.reach import reachable
from graphval.network.classes import UNKNOWN, recode
from graphval.network.links import Links
from graphval.network.snapshot import View

_MAX_CELLS = 20_000_000  # of the examples' smoothed attributes, which are nearly dense
_COLUMNS_PER_BLOCK = 2000


@dataclass(frozen=True, kw_only=True)
class Smooth:
    """Logistic regression on attributes averaged over two hops. Its errors, and then its scores, are propagated."""

    name = "smooth"
    C: float = 10.0  # the inverse of the regression's penalty
    spread: float = 0.8  # the neighbours' part in a node's score; the rest is the regression's
    max_iterations: int = 100
    tolerance: float = 1e-3

    def fit(self, view: View, train: Ints, seed: int) -> "SmoothModel":
        encoding = Encoding.fit(view)
        own, _ = encoding.encode(view)
        examples = at_most(min(50_000, _MAX_CELLS // max(own.width, 1)), view, train, seed)
        with stage("Fitting smooth"):
            table = _smoothed_rows(_averaging(view.links), own, examples)
            template = estimators.quick_logistic(self.C, len(examples))
            fitted = estimators.fit_estimator(template, table, view.codes[examples], len(view.classes), seed)
        return SmoothModel(self, Prior().fit(view, train, seed), encoding, fitted)


@dataclass(frozen=True, eq=False)
class SmoothModel:
    settings: Smooth
    prior: PriorModel
    encoding: Encoding
    fitted: estimators.Fitted

    def infer(self, view: View) -> Inference:
        classes = len(self.prior.classes)
        require_memory(32.0 * len(view) * classes, "Propagating scores", "Use --classifier wvrn.")
        codes = recode(view.codes, view.classes, self.prior.classes)
        shown = codes != UNKNOWN
        truth = (codes[:, None] == np.arange(classes)).astype(np.float32)
        own, described = self.encoding.encode(view)
        averaging = _averaging(view.links)
        with stage("Propagating scores"):
            scores = self._regression(averaging, own)
            errors, corrected = self._propagate(averaging, (truth - scores) * shown[:, None], shown)
            scores = np.where(shown[:, None], truth, np.maximum(scores + errors, 1e-6))
            scores, smoothed = self._propagate(averaging, scores / scores.sum(axis=1, keepdims=True), shown)
        reached = reachable(view.links, shown | described)
        return self.prior.completing(view, scores, reached, corrected and smoothed)

    def _regression(self, averaging: Sparse, own: Table) -> Floats:
        """The model is linear, so smoothing its few scores is the same as smoothing the many attributes."""
        shares, estimator = self.fitted.shares, self.fitted.estimator
        scores = np.tile(shares.astype(np.float32), (len(own), 1))
        if estimator is not None:
            weights, split = estimator.coef_.T, own.dense.shape[1]
            with estimators.one_thread():
                margins = own.dense @ weights[:split] + own.tokens @ weights[split:]
            margins = _two_hops(averaging, averaging, margins, margins) + estimator.intercept_
            scores[:, shares > 0] = estimators.from_margins(margins)
        return scores

    def _propagate(self, averaging: Sparse, anchor: Floats, fixed: Mask) -> tuple[Floats, bool]:
        spread = np.where(fixed, 0, self.settings.spread).astype(np.float32)[:, None]
        current, kept = anchor, (1 - spread) * anchor
        for _ in range(self.settings.max_iterations):
            last, current = current, kept + spread * (averaging @ current)
            if np.abs(current - last).max(initial=0) < self.settings.tolerance:
                return current, True
        return current, False


def _averaging(links: Links) -> Sparse:
    """Rows that sum to 1, in which hubs count for less. A node with no neighbour averages itself."""
    matrix = links.matrix
    damping = 1 / np.sqrt(1 + np.diff(matrix.indptr))
    shares = row_shares(
        sparse.csr_array((matrix.data * damping[matrix.indices], matrix.indices, matrix.indptr), shape=matrix.shape)
    )
    return sparse.csr_array(shares + sparse.diags_array(np.diff(matrix.indptr) == 0, dtype=np.float32))


def _two_hops(rows: Sparse, averaging: Sparse, own_rows: Floats, values: Floats) -> Floats:
    """The mean of some nodes' own values and their averages over one and two hops."""
    return (own_rows + rows @ (values + averaging @ values)) / 3  # type: ignore[no-any-return]


def _smoothed_rows(averaging: Sparse, own: Table, nodes: Ints) -> Table:
    rows = averaging[nodes]
    tokens = [
        own.tokens[:, start : start + _COLUMNS_PER_BLOCK] for start in range(0, own.tokens.shape[1], _COLUMNS_PER_BLOCK)
    ]
    return Table.beside(
        len(nodes),
        [_two_hops(rows, averaging, own.dense[nodes], own.dense)],
        [_two_hops(rows, averaging, block[nodes], block) for block in tokens],
    )
