"""What a holdout states beyond its totals: accepted predictions, sets of classes, groups, and each class."""

from dataclasses import replace

import numpy as np

from graphval.base.arrays import Ints
from graphval.bounds import accepting, class_sets
from graphval.bounds.holdout import Tested
from graphval.bounds.losses import class_codes, losses_of
from graphval.bounds.statements import CLASS_ALARMS, CLASS_MISSES, GROUP, Statement, divide, family_of
from graphval.predict.methods.method import Bounded, Checked, Problem


def shares_of(problem: Problem, delta: float) -> tuple[float, dict[str, float]]:
    """The part of `delta` for the totals, and the share of each further statement."""
    network, settings, working = problem.network, problem.settings, problem.network.working
    totals = losses_of(working, network.codes, working if problem.flagging else None, 0)
    further = [
        name for name in losses_of(working, network.codes, None, None, None, network.groups) if name not in totals
    ]
    further += [accepting.NAME] * (settings.accept_at is not None) + [class_sets.NAME] * (settings.sets is not None)
    further += [CLASS_ALARMS, CLASS_MISSES] * settings.per_class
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
    if settings.per_class:
        statements += _by_class(tested, delivered, shares)
    weights = (sample.counts(sample.drawn | sample.rest) / np.maximum(sample.counts(sample.drawn), 1))[sample.strata]
    drawn = np.flatnonzero(sample.drawn)
    checked = Checked(drawn, weights[drawn], guessed.codes[drawn], network.codes[drawn])
    return replace(bounded, statements=statements, checked=checked)


def _by_class(tested: Tested, delivered: Ints, shares: dict[str, float]) -> list[Statement]:
    """The shares go to the classes that are known without the held-out labels, so that they do not depend on those."""
    network, sample, guessed = tested.network, tested.sample, tested.prediction.codes
    predicted = (network.classes[code] for code in np.unique(guessed[guessed >= 0]))
    bounded = class_codes(tuple({*tested.blind.classes, *predicted}), network.classes)
    before = losses_of(network.working | sample.drawn, guessed, None, None, per_class=bounded)
    losses = losses_of(network.working, delivered, None, None, per_class=class_codes(network.classes, network.classes))
    statements = []
    for name, loss in list(losses.items())[1:]:
        share, most = 0.0, len(network)
        if name in before:
            share = shares[family_of(name)] / len(bounded)
            most = sample.most_marked(before[name].known(network.codes), share, before[name].among)
            most += int(loss.beyond(before[name]).sum())
        statements.append(loss.statement(name, most, share))
    return statements
