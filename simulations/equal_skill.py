"""Networks with two classifiers of equal true skill, for tests and benchmarks of `compare`."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

import graphval as gv
from graphval.classifiers.wvrn import Wvrn
from graphval.evaluation import within
from graphval.evaluation.metrics import METRICS
from graphval.evaluation.runner import Experiment
from graphval.network.links import Links

SIZE = 600


@dataclass(frozen=True, eq=False)
class Scripted:
    """Knows the truth, and is wrong where its `margins` are negative. Its examples' mean `sway` shifts them all."""

    truth: np.ndarray
    margins: np.ndarray
    sway: np.ndarray | None = None

    def fit(self, view, train, seed):
        return self if self.sway is None else replace(self, margins=self.margins + self.sway[train].mean())

    def infer(self, view):
        second = stats.norm.cdf(np.where(self.truth == 1, self.margins, -self.margins))
        return gv.Inference(classes=(0, 1), probabilities=np.c_[1 - second, second], reached=np.ones(len(view), bool))


@dataclass(frozen=True, eq=False)
class WvrnOn:
    """wvRN on links of its own."""

    links: Links
    model: object = None

    def fit(self, view, train, seed):
        return replace(self, model=Wvrn().fit(view, train, seed))

    def infer(self, view):
        return self.model.infer(replace(view, links=self.links))


@dataclass(frozen=True, eq=False)
class LeastSquaresOn:
    """Least squares on attributes of its own, which are many for the examples it gets."""

    attributes: np.ndarray
    weights: np.ndarray | None = None

    def fit(self, view, train, seed):
        signs = 2.0 * view.codes[train] - 1
        return replace(self, weights=np.linalg.lstsq(self.attributes[train], signs)[0])

    def infer(self, view):
        second = stats.norm.cdf(self.attributes @ self.weights)
        return gv.Inference(classes=(0, 1), probabilities=np.c_[1 - second, second], reached=np.ones(len(view), bool))


def links_within(groups, homophily, degree, rng):
    """Random links, of which the share `homophily` is made to stay within a group."""
    size, order = len(groups), np.argsort(groups, kind="stable")
    counts = np.bincount(groups)
    source = rng.integers(size, size=size * degree // 2)
    inside = order[(counts.cumsum() - counts)[groups[source]] + rng.integers(counts[groups[source]])]
    return source, np.where(rng.random(len(source)) < homophily, inside, rng.integers(size, size=len(source)))


def as_links(size, *pairs):
    return Links.build(size, {str(number): (*ends, None) for number, ends in enumerate(pairs)})


def smooth_noise(links, rng, columns=1):
    """Standard normal noise, of which each node's is the sum of its own and its neighbours' draws."""
    draws = rng.normal(size=(links.size, columns))
    return (draws + (links.symmetric > 0) @ draws) / np.sqrt(links.degrees[:, None] + 1)


def independent(truth, margins, rng):
    links = as_links(len(truth), links_within(truth, 0.6, 6, rng))
    return links, [Scripted(truth, margin + rng.normal(size=len(truth))) for margin in margins]


def neighbours(truth, margins, rng):
    links = as_links(len(truth), links_within(truth, 0.6, 6, rng))
    return links, [Scripted(truth, margin + smooth_noise(links, rng)[:, 0]) for margin in margins]


def communities(truth, margins, rng):
    groups = rng.integers(20, size=len(truth))
    links = as_links(len(truth), links_within(groups, 0.9, 6, rng))
    noise = (0.6 * rng.normal(size=20)[groups] + 0.8 * rng.normal(size=len(truth)) for _ in margins)
    return links, [Scripted(truth, margin + errors) for margin, errors in zip(margins, noise, strict=True)]


def sample(truth, margins, rng):
    links = as_links(len(truth), links_within(truth, 0.6, 6, rng))
    return links, [Scripted(truth, m + rng.normal(size=len(truth)), 2 * rng.normal(size=len(truth))) for m in margins]


def wvrn(truth, margins, rng):
    pairs = [links_within(truth, 0.6 * margin, 4, rng) for margin in margins]
    return as_links(len(truth), *pairs), [WvrnOn(as_links(len(truth), ends)) for ends in pairs]


def learners(truth, margins, rng):
    links = as_links(len(truth), links_within(truth, 0.6, 6, rng))
    signs = 2.0 * truth[:, None] - 1
    return links, [LeastSquaresOn(0.25 * margin * signs + smooth_noise(links, rng, 15)) for margin in margins]


CASES = (independent, neighbours, communities, wvrn, learners, sample)


def draw_case(case, repetition, advantage=0.0, size=SIZE):
    """A network and two classifiers, of which the first has an `advantage` in its margin."""
    rng = np.random.default_rng([CASES.index(case), repetition])
    truth = rng.integers(2, size=size)
    links, pair = case(truth, (0.7 + advantage, 0.7), rng)
    return replace(_nodes(size)._with_codes(truth), links=links), *pair


@cache
def _nodes(size):
    return gv.Network.from_frames(pd.DataFrame({"id": range(size), "label": np.arange(size) % 2}), target="label")


def random_splits_p_value(network, first, second, share, metric, seed):
    experiment = Experiment(network=network, classifiers={"both": [first, second]}, positive=1, seed=seed)
    differences = []
    for plan in within.plans("random", [share], 10, seed):
        trial = plan(network)
        outcomes = experiment.infer(trial, experiment.fit(trial))["both"]
        differences.append(np.subtract(*(METRICS[metric](outcome.answers(trial.test)).value for outcome in outcomes)))
    return stats.ttest_1samp(differences, 0).pvalue


@dataclass(frozen=True)
class Guessing:
    """Random scores, which rank no better than the prior's constant ones."""

    seed: int

    def fit(self, view, train, seed):
        return self

    def infer(self, view):
        second = view.uniforms(1, self.seed, "guesses")[:, 0]
        return gv.Inference(classes=(0, 1), probabilities=np.c_[1 - second, second], reached=np.ones(len(view), bool))


def guessing_against_prior(repetition, metric, size=1500):
    """A tenth of the nodes are positive."""
    rng = np.random.default_rng([len(CASES), repetition])
    truth = (rng.permutation(size) < size // 10).astype(int)
    network = replace(_nodes(size)._with_codes(truth), links=as_links(size, links_within(truth, 0.6, 6, rng)))
    return gv.compare(network, Guessing(repetition), against="prior", metric=metric, seed=repetition, workers=1)
