"""What a run says about each working node. The DataFrame, `--out`, write-back, clearing and Browser read this table."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.bounds.wording import Facts
from graphval.classifiers.protocol import Prediction
from graphval.network.classes import as_text, values_of
from graphval.network.snapshot import Network
from graphval.predict.explaining.fitted import Fitted
from graphval.predict.explaining.queue import cases, reasons

_NEIGHBOURS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Run:
    network: Network
    prediction: Prediction
    flags: Mask | None
    accepted: Mask | None
    sets: Mask | None  # [node, class]
    answers: Ints | None  # what an audit was told of each node's class, or -1
    calibrated: Floats | None  # the scores for the positive class, as an audit's answers correct them
    facts: Facts
    fitted: Fitted | None

    def working(self, values: Any) -> Any:
        return values[self.network.working]

    @property
    def positive(self) -> int:
        return self.network.classes.index(self.facts["positive"])


@dataclass(frozen=True)
class Output:
    name: str
    values: Callable[[Run], Any]  # an array over the working nodes, or one value for them all
    present: Callable[[Run], object] = lambda run: True
    shown: bool = True  # as a column of `predictions` and of --out
    stored: bool = True  # as the property gv_TARGET_NAME
    promise: bool = False  # whether it comes off the nodes when the guarantee is withdrawn


def _rounded(probabilities: Floats) -> Floats:
    return probabilities.astype(np.float64).round(6)


def _score(run: Run) -> Floats:
    return _rounded(run.working(run.prediction.probabilities[:, run.positive]))


def _flagging(run: Run) -> bool:
    return run.flags is not None


def _scored(run: Run) -> bool:
    return run.prediction.stated != "classes"


def _evidence(run: Run) -> Array:
    """Each flagged node's labelled neighbours with the heaviest links, those of the positive class first."""
    network, flagged = run.network, np.flatnonzero(np.asarray(run.flags))
    matrix = network.links.rows(flagged)
    texts = np.full(len(network), "", dtype=object)
    for at, node in enumerate(flagged):
        row = slice(matrix.indptr[at], matrix.indptr[at + 1])
        neighbours, weights = matrix.indices[row], matrix.data[row]
        codes = network.codes[neighbours]
        order = np.lexsort((-weights, codes != run.positive))
        named = neighbours[order[codes[order] >= 0][:_NEIGHBOURS_NAMED]]
        texts[node] = "; ".join(f"{network.keys[n]} ({as_text(network.classes[network.codes[n]])})" for n in named)
    return texts[network.working]


def _explainable(run: Run) -> bool:
    return run.flags is not None and run.fitted is not None


def _reasons(run: Run) -> Any:
    assert run.flags is not None and run.fitted is not None
    return run.working(reasons(run.network, run.fitted, run.flags, run.positive))


def _cases(run: Run) -> Any:
    probabilities = run.prediction.probabilities[:, run.positive]
    return run.working(cases(run.network, np.asarray(run.flags), run.positive, probabilities))


def _listed(run: Run) -> Array:
    """Each node's set of plausible classes, as a list."""
    distinct, which = np.unique(run.working(run.sets), axis=0, return_inverse=True)
    lists = np.empty(len(distinct), dtype=object)
    for at, members in enumerate(distinct):
        lists[at] = list(compress(run.network.classes, members))
    return lists.take(which.ravel())


OUTPUTS = (
    Output("predicted", lambda run: values_of(run.working(run.prediction.codes), run.network.classes)),
    Output("confidence", lambda run: _rounded(run.working(run.prediction.confidence)), _scored),
    Output("reached", lambda run: run.working(run.prediction.reached), stored=False),
    Output(
        "unreached",
        lambda run: np.array([True, None])[run.working(run.prediction.reached).astype(int)],
        lambda run: run.facts["unreached"],
        shown=False,
    ),
    Output(
        "cohort",
        lambda run: values_of(run.working(run.network.design.cohorts), run.network.design.cohort_names),
        lambda run: run.network.design.cohorts is not None,
        stored=False,  # here: it goes on the labelled nodes too
    ),
    Output("probability", _score, lambda run: _flagging(run) and _scored(run) and not run.facts["scores_only"]),
    Output("score", _score, lambda run: _flagging(run) and _scored(run) and run.facts["scores_only"]),
    Output("calibrated", lambda run: _rounded(run.working(run.calibrated)), lambda run: run.calibrated is not None),
    Output("flagged", lambda run: run.working(run.flags), _flagging),
    Output(
        "accepted",
        lambda run: run.working(run.accepted) & run.facts["guaranteed"],
        lambda run: run.accepted is not None,
        promise=True,
    ),
    Output("classes", _listed, lambda run: run.sets is not None and run.facts["guaranteed"], promise=True),
    Output(
        "answered",
        lambda run: values_of(run.working(run.answers), run.network.classes),
        lambda run: run.answers is not None,
        stored=False,
    ),
    Output("evidence", _evidence, lambda run: _flagging(run) and not run.network.supplied, stored=False),
    Output("reasons", _reasons, _explainable, stored=False),
    Output("case", _cases, _explainable, stored=False),
    Output(
        "error_bound",
        lambda run: run.facts["max_error_rate"],
        lambda run: run.facts.get("guaranteed"),
        shown=False,
        promise=True,
    ),
    Output("run", lambda run: run.facts["run_id"], shown=False),
)
SHOWN = tuple(each for each in OUTPUTS if each.shown)
STORED = tuple(each for each in OUTPUTS if each.stored)


def queue(predictions: "pd.DataFrame") -> "pd.DataFrame":
    """The order of `--out`: flagged nodes first, the likeliest on top, and open cases before answered ones."""
    order = [name for name in ("accepted", "flagged", "probability", "score") if name in predictions]
    ordered = predictions.sort_values(order, ascending=[name == "accepted" for name in order], kind="stable")
    if "answered" not in ordered:
        return ordered
    unflagged = ~ordered["flagged"].to_numpy(bool) if "flagged" in ordered else np.zeros(len(ordered), dtype=bool)
    return ordered.iloc[np.lexsort((ordered["answered"].notna().to_numpy(), unflagged))]
