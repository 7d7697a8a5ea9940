"""Nights that do all that a standing audit allows to break its bound, with a model that costs nearly nothing."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

import graphval as gv
from graphval.audits.following import Predictions
from graphval.bounds.losses import Flagging
from graphval.bounds.tail import most_marked
from graphval.classifiers.protocol import Prediction
from graphval.network.attributes import Attribute
from graphval.network.links import Links
from simulations.networks import planted_network
from simulations.standing_audits import actual, answering, frozen_of

CONTROL, ANY = "control", "any"


def world(size, groups=0):
    """With `groups`, it has that many, of falling sizes, and values with a heavy tail and one huge account."""
    truth = planted_network(size, classes=("fraud", "ok", "other"), shares=[0.2, 0.5, 0.3], homophily=0.75)
    if not groups:
        return truth
    rng = np.random.default_rng(1)
    values, names = rng.pareto(1.1, size), tuple(f"g{code:02}" for code in range(groups))
    values[np.flatnonzero(truth.codes == 0)[0]] = 1e4 * values.mean()
    codes = (groups * rng.random(size) ** 2).astype(np.int32)
    return replace(truth, values=values, groups=Attribute("category", codes, names))


@dataclass
class Town:
    """A network from night to night. If it has groups, each night also flags, accepts, and moves the values."""

    truth: gv.Network
    rng: np.random.Generator

    def __post_init__(self):
        size = len(self.truth)
        self.links = self.truth.links.matrix
        self.present = self.rng.random(size) < 0.85
        self.stored = np.full(size, -1)
        self.label(np.flatnonzero(self.rng.random(size) < 0.15))
        self.truth = replace(self.truth, links=Links.build(size, {}))  # the audit reads none, and they are slow to cut

    def label(self, nodes):
        """A tenth of the stored labels are wrong."""
        self.stored[nodes] = (self.truth.codes[nodes] + (self.rng.random(len(nodes)) < 0.1)) % 3

    def tonight(self, answers, delta):
        """A vote among the neighbours, which is trained on the answers and repeats them."""
        shown = np.where(answers >= 0, answers, self.stored)
        own = shown[:, None] == np.arange(3)
        votes = (self.links @ (own & self.present[:, None]) + 100 * own + [0.2, 0.5, 0.3])[self.present]
        scores = votes / votes.sum(axis=1, keepdims=True)
        prediction = Prediction(codes=scores.argmax(axis=1), probabilities=scores, reached=None, converged=True)
        network = self.truth._with_codes(self.stored)._among(self.present)
        night = Predictions(network=network, prediction=prediction, flagging=None, flags=None, run_id="", delta=delta)
        if network.groups is None:
            return night
        flags = np.zeros(len(network), dtype=bool)
        flags[np.argsort(-scores[:, 0] * network.working)[: len(self.truth) // 12]] = True
        accepted = network.working & (prediction.confidence > 0.65)
        return replace(night, flagging=Flagging(0, len(self.truth) // 12), flags=flags, accepted=accepted)

    def move(self, wrong, answered):
        """Leads follow the errors found. Found errors are deleted, and so are right predictions that nobody saw."""
        rng, size = self.rng, len(self.truth)
        leads = np.flatnonzero((self.links @ (wrong & answered) > 0) & (self.stored < 0) & self.present)
        self.label(rng.permutation(leads)[: size // 300])
        self.present ^= rng.random(size) < np.where(self.present, 0.003 * (wrong == answered), 0.03)  # some return
        if self.truth.values is not None:
            moves = np.exp(rng.normal(size=size) * (rng.random(size) < 0.02))
            self.truth = replace(self.truth, values=self.truth.values * moves)


def history(truth, seed, nights, size, delta):
    """The statements that failed on some night; the last night's, with their true values; and the extensions made.

    Sheets lag, the wrong rows longest. The audit is extended, up to twice, when its figure is worse than the night
    before. The control takes the answers so far for a fresh sample of tonight's predictions.
    """
    town, failed, extensions = Town(truth, np.random.default_rng(seed)), set(), 0
    answers = np.full(len(truth), -1)
    night = town.tonight(answers, delta)
    audit = answering(gv.start_audit(frozen_of(night), size=size, delta=delta, seed=seed, renew_every="never"), truth)
    before = bounds = audit.most()
    answers[audit.asked] = truth.codes[audit.asked]
    for number in range(nights + 1):
        network, wrong = night.network, np.zeros(len(truth), dtype=bool)
        wrong[network.keys] = network.working & (night.prediction.codes != truth.codes[network.keys])
        true = actual(night, truth.codes[network.keys])
        failed |= {each.name for each in bounds if each.value < true[each.name]}
        sample = wrong[network.keys[network.working & (answers[network.keys] >= 0)]]
        found, rest = int(sample.sum()), bounds[0].of - len(sample)
        if CONTROL not in failed and found + most_marked(found, len(sample), rest, delta) < wrong.sum():
            failed.add(CONTROL)
        if number == nights:
            break
        if bounds[0].value > before[0].value and extensions < 2:
            audit, extensions = audit.extend(size // 3), extensions + 1
        waiting = audit.asked[answers[audit.asked] < 0]
        ready = waiting[town.rng.random(len(waiting)) < np.where(wrong[waiting], 0.6, 0.9)]
        audit, answers[ready] = answering(audit, truth, ready), truth.codes[ready]
        town.move(wrong, answers >= 0)
        followed = audit.follow(night := town.tonight(answers, delta))
        audit, before, bounds = followed.audit, bounds, followed.statements
    last = {each.name: (each.delta, each.value, true[each.name], each.of) for each in bounds}
    return failed | ({ANY} if failed - {CONTROL} else set()), last, extensions


def histories(truth, trials, nights, size, delta):
    """How many trials each statement failed in; its mean last night, as above; and the mean number of extensions."""
    failed, lasts, extensions = zip(*(history(truth, seed, nights, size, delta) for seed in range(trials)), strict=True)
    means = {name: np.mean([last[name] for last in lasts if name in last], axis=0) for name in lasts[0]}
    return Counter(name for names in failed for name in names), means, np.mean(extensions)
