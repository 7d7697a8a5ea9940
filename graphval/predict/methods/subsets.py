"""What a holdout states beyond its totals: accepted predictions, sets of classes, and groups."""

from dataclasses import replace

import numpy as np

from graphval.bounds import accepting, class_sets
from graphval.bounds.holdout import Tested
from graphval.bounds.losses import losses_of
from graphval.bounds.statements import GROUP, divide
from graphval.predict.methods.method import Bounded, Problem


def shares_of(problem: Problem, delta: float) -> tuple[float, dict[str, float]]:
    """The part of `delta` for the totals, and the share of each further statement."""
    network, settings, working = problem.network, problem.settings, problem.network.working
    totals = losses_of(working, network.codes, working if problem.flagging else None, 0)
    further = [
        name for name in losses_of(working, network.codes, None, None, None, network.groups) if name not in totals
    ]
    further += [accepting.NAME] * (settings.accept_at is not None) + [class_sets.NAME] * (settings.sets is not None)
    shares = divide(delta, [*totals, *further])
    return sum(shares[name] for name in totals) if further else delta, {name: shares[name] for name in further}


def with_subsets(bounded: Bounded, problem: Problem, tested: Tested, shares: dict[str, float]) -> Bounded:
    if not shares:
        return bounded
    network, settings, sample, guessed = problem.network, problem.settings, tested.sample, tested.prediction
    working, delivered, statements = network.working, bounded.prediction.codes, list(bounded.statements)
    if settings.accept_at is not None:
        sureness = guessed.confidence + 1e-9 * tested.blind.uniforms(1, settings.seed, "accept")[:, 0]
        unchanged = working & (delivered == guessed.codes)
        found = accepting.accept(sample, tested.wrong, sureness, unchanged, settings.accept_at, shares[accepting.NAME])
        statements.append(found.statement)
        needed = found.growth and round(found.growth * network.labelled.sum())
        bounded = replace(bounded, accepted=found.accepted, detail=bounded.detail | {"needed_to_accept": needed})
    if settings.sets is not None:
        strangeness = class_sets.strangeness_of(guessed.probabilities, guessed.codes)
        # A class that only held-out nodes have is known through them, so no set may hold it.
        strangeness[:, [value not in tested.blind.classes for value in network.classes]] = np.inf
        sets, statement = class_sets.class_sets(
            sample, strangeness, network.codes, network.declared, settings.sets, shares[class_sets.NAME]
        )
        sets[np.arange(len(network)), delivered] = True
        statements.append(statement)
        bounded = replace(bounded, sets=sets)
    before = losses_of(working | sample.drawn, guessed.codes, None, None, None, network.groups)
    for name, loss in losses_of(working, delivered, None, None, None, network.groups).items():
        if name.startswith(GROUP):
            most = sample.most_marked(tested.wrong, shares[name], before[name].among)
            statements.append(loss.statement(name, most + loss.beyond(before[name]).sum(), shares[name]))
    weights = (sample.counts(sample.drawn | sample.rest) / np.maximum(sample.counts(sample.drawn), 1))[sample.strata]
    return replace(bounded, statements=statements, checked=(weights * sample.drawn, tested.wrong))
