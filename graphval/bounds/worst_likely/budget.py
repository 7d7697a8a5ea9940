"""Choosing the splits and parts of a worst likely assignment bound, and its cost, from sizes and settings alone."""

import math
from dataclasses import dataclass

from graphval.base.errors import InputError
from graphval.bounds.tail import require_computable
from graphval.classifiers.protocol import Classifier, name_of
from graphval.classifiers.vote import Vote
from graphval.network.snapshot import Network

_TAIL_SPLITS = 10  # delta * m by default: how many comparison splits decide whether an assignment is likely
_VOTE_SPLITS = 200
_COMFORTABLE_SECONDS = 60.0
_LARGEST_DEFAULT_PART = 512
_LARGEST_EXPONENT = 500.0  # keeps hopeless costs within a float

# Seconds for one fit and inference, as (fixed, per node or link and class), measured on networks of 60 to 38,000 nodes.
_FIT_SECONDS = {
    "prior": (3e-4, 1e-8),
    "vote": (5e-4, 2e-8),
    "wvrn": (5e-4, 2e-8),
    **dict.fromkeys(("attributes", "bayes", "logistic", "tree"), (1e-2, 1e-6)),
    "rrf": (0.2, 8e-6),
    "auto": (0.2, 2e-5),
}
_OTHER_FIT_SECONDS = (0.05, 3e-6)  # a guess


@dataclass(frozen=True, kw_only=True)
class Budget:
    splits: int
    parts: int
    failed_parts: int
    part_delta: float
    compiled: bool
    seconds: float  # a rough estimate of CPU time


def make_budget(
    network: Network,
    classifier: Classifier,
    delta: float,
    splits: int | None = None,
    parts: int | None = None,
    failed_parts: int = 0,
) -> Budget:
    """Fill in the defaults: the fewest parts that take about a minute at most, or else the quickest number."""
    require_computable(delta)
    working, labelled = int(network.working.sum()), int(network.labelled.sum())
    if parts is not None and parts > max(working, 1):
        raise InputError(f"--parts is {parts:,}, and there are only {working:,} working nodes. Give fewer parts.")
    if failed_parts >= (most := parts or max(working, 1)):
        raise InputError(f"--failed-parts is {failed_parts:,}. It must be less than the parts, at most {most:,} here.")
    compiled = type(classifier) is Vote  # a subclass may vote differently

    def budget(count: int) -> Budget:
        part_delta = (failed_parts + 1) * delta / count
        chosen = splits or max(math.ceil(round(_TAIL_SPLITS / part_delta, 6)), _VOTE_SPLITS if compiled else 2)
        size, larger = divmod(working, count)
        small, large = (
            _search_seconds(network, labelled, nodes, chosen)
            if compiled
            else _fits_seconds(network, classifier, nodes, chosen)
            for nodes in (size, size + 1)
        )
        return Budget(
            splits=int(chosen),
            parts=int(count),
            failed_parts=int(failed_parts),
            part_delta=part_delta,
            compiled=compiled,
            seconds=(count - larger) * small + larger * large,
        )

    if parts is not None:
        return budget(parts)
    counts = {max(math.ceil(working / size), failed_parts + 1) for size in range(1, _LARGEST_DEFAULT_PART + 1)}
    return min(map(budget, sorted(counts)), key=lambda option: max(option.seconds, _COMFORTABLE_SECONDS))


def _fits_seconds(network: Network, classifier: Classifier, size: int, splits: int) -> float:
    fixed, each = _FIT_SECONDS.get(name_of(classifier).partition("-")[0], _OTHER_FIT_SECONDS)
    classes = len(network.classes)
    return _power(classes, size) * splits * (fixed + each * classes * (len(network) + network.links.count))


def _search_seconds(network: Network, labelled: int, size: int, splits: int) -> float:
    """Fitted to measured searches, and high rather than low."""
    classes, degree = len(network.classes), 2 * network.links.count / max(len(network), 1)
    # A search is hard once a split has about six nodes that read an unknown class, their own or a neighbour's.
    readers = size**2 * (min(degree, 6) / max(len(network), 1) + 1 / max(labelled + size, 1))
    growth = 1.52 if classes <= 2 else 1.8  # further classes add little, as most are dominated
    preparing = 2e-3 + 1e-7 * (len(network) + splits * size * (degree + classes))
    return float(preparing + 2e-10 * splits * _power(growth, size * min(readers / 6, 1)))


def _power(base: float, exponent: float) -> float:
    return math.exp(min(exponent * math.log(max(base, 1)), _LARGEST_EXPONENT))
