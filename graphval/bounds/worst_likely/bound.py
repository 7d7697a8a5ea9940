"""The worst likely assignment bound (Li, Sonmez, Cataltepe and Bax), which withholds no label from the classifier.

Proof: docs/appendix/guarantees.md#the-worst-likely-assignment.
"""

from dataclasses import dataclass

import numpy as np

from graphval.base.errors import InputError
from graphval.base.memory import require_memory
from graphval.base.progress import log, stage
from graphval.bounds.splits import Sampler, split_stream
from graphval.bounds.worst_likely.budget import Budget, make_budget
from graphval.bounds.worst_likely.enumeration import Enumeration
from graphval.bounds.worst_likely.ranking import draw_ranking, partition
from graphval.bounds.worst_likely.vote_search import VoteSearch
from graphval.classifiers.protocol import Classifier, Prediction, fit_and_predict
from graphval.network.snapshot import Network

MOST_SECONDS = 3600.0
MOST_CLUSTER_SECONDS = 100 * MOST_SECONDS
SEARCH_STEPS = 100_000_000_000  # shared among the parts: about three minutes of CPU time


@dataclass(frozen=True, kw_only=True)
class PartBound:
    size: int
    max_errors: int
    exact: bool  # False if the search stopped at its budget: `max_errors` holds, but may be higher than need be


@dataclass(frozen=True, kw_only=True)
class WorstLikelyBound(Budget):
    """`prediction` is wrong on at most `max_errors` working nodes, with probability 1 - `delta`."""

    max_errors: int
    prediction: Prediction
    delta: float
    part_bounds: tuple[PartBound, ...]
    without_replacement: bool

    @property
    def exact(self) -> bool:
        return all(part.exact for part in self.part_bounds)


def worst_likely_bound(
    network: Network,
    classifier: Classifier,
    *,
    delta: float,
    seed: int,
    splits: int | None = None,
    parts: int | None = None,
    failed_parts: int = 0,
    without_replacement: bool = False,
    sampler: Sampler | None = None,
    scheduler: str | None = None,
    format_1: bool = False,
) -> WorstLikelyBound:
    """Predict with every known class, and bound the errors on the working nodes."""
    _refuse_invalid(network, parts, failed_parts, without_replacement, sampler)
    budget = make_budget(network, classifier, delta, splits, 1 if sampler is not None else parts, failed_parts)
    _refuse_hopeless(network, budget, scheduler)
    if budget.part_delta * budget.splits < 2:
        log.warning(
            "Warning: %s splits are too few for a delta of %.3g a part. The bound holds, but may say nothing. "
            "Leave --splits out, or raise it to %s.",
            *(f"{budget.splits:,}", budget.part_delta, f"{10 / budget.part_delta:,.0f}"),
        )
    # Every part's real split hides all the working nodes, so this one prediction is what each part's bound is about.
    prediction = fit_and_predict(classifier, network.view(), network.classes, seed)
    solver = (
        VoteSearch(network, seed, SEARCH_STEPS // budget.parts)
        if budget.compiled
        else Enumeration(network, classifier, seed, scheduler)
    )
    rng, bounds = split_stream(network, seed, "worst likely", format_1), []
    with stage("Bounding the errors by the worst likely assignment", budget.parts) as advance:
        for part in partition(network, budget.parts, rng):
            worst = None
            if len(part) and len(network.classes) > 1:
                ranking = draw_ranking(
                    network, part, budget.splits, budget.part_delta, rng, without_replacement, sampler, format_1
                )
                worst = solver.worst(ranking, prediction.codes)
                worst = worst or solver.worst(ranking.winning_ties(), prediction.codes)
            errors, exact = worst or (0, True)
            bounds.append(PartBound(size=len(part), max_errors=errors, exact=exact))
            advance(1)
    if not all(bound.exact for bound in bounds):
        log.warning(
            "Warning: the search stopped at its budget. The bound holds, but a full search might have lowered it. "
            "Use more --parts or --method holdout next time."
        )
    return WorstLikelyBound(
        max_errors=_total(bounds, budget.failed_parts),
        prediction=prediction,
        delta=delta,
        **vars(budget),
        part_bounds=tuple(bounds),
        without_replacement=without_replacement,
    )


def _total(bounds: list[PartBound], failed_parts: int) -> int:
    """The parts that are allowed to fail count as all wrong, and are taken to be those where that costs most."""
    shortfalls = sorted((bound.size - bound.max_errors for bound in bounds), reverse=True)
    return sum(bound.max_errors for bound in bounds) + sum(shortfalls[:failed_parts])


def _refuse_invalid(
    network: Network, parts: int | None, failed_parts: int, without_replacement: bool, sampler: Sampler | None
) -> None:
    if not network.declared:
        raise InputError(
            "--method worst-likely needs the classes declared, because a class that no labelled node has could still "
            "be among the working nodes. Give every class that can occur with --class (classes= in Python), or use "
            "--method holdout."
        )
    if without_replacement and (sampler is not None or network.design.kind == "probabilities"):
        raise InputError(
            "--without-replacement is valid only where all splits are equally likely, which they are not under "
            "--working-probability or a sampler. Leave it out."
        )
    if sampler is not None and (parts not in (None, 1) or failed_parts):
        raise InputError(
            "A sampler cannot be used with parts: it draws whole splits, and a part needs splits drawn given where "
            "the other parts fell. Leave out `parts` and `failed_parts`."
        )


def _refuse_hopeless(network: Network, budget: Budget, scheduler: str | None) -> None:
    working, classes = int(network.working.sum()), len(network.classes)
    size = -(-working // budget.parts)
    limit = MOST_SECONDS if scheduler is None or budget.compiled else MOST_CLUSTER_SECONDS
    if budget.seconds > limit:
        hours = f"about {budget.seconds / 3600:,.1f}" if budget.seconds < 3.6e12 else "over a billion"
        work = "to search" if budget.compiled else "to fit the classifier to"
        raise InputError(
            f"The worst likely assignment would take {hours} hours of CPU time, and the limit is {limit / 3600:.0f}: "
            f"{working:,} working nodes in {budget.parts:,} part(s) leave up to {classes}^{size} assignments a part "
            f"{work}, on each of {budget.splits:,} splits. Use --method holdout, which suits any size. For a few dozen "
            f"working nodes, more --parts{'' if budget.compiled else ' or --classifier vote'} may do."
        )
    degree = float(np.mean(network.links.degrees)) if budget.compiled and working else 0.0
    needed = budget.splits * size * (64 * (degree + classes) if budget.compiled else 16)
    require_memory(needed, f"Comparing with {budget.splits:,} splits", "Lower --splits, or use --method holdout.")
