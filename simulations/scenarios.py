"""The cells of the coverage table: a network, a way of labelling it, and a bound."""

import zlib
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

import graphval as gv
from graphval.bounds.losses import Flagging
from graphval.bounds.worst_likely.bound import worst_likely_bound
from graphval.classifiers.vote import Vote
from graphval.classifiers.wvrn import Wvrn
from graphval.network.design import Design
from simulations.holdouts import bound_of
from simulations.networks import planted_frames, real_network, showing
from simulations.sampling import designed, errors_of, ring_network, snowball, weighted_sample, with_leads

DELTA = 0.1
REAL = ("cora", "polblogs")
NASTY = ("hard cohort", "giant hub", "rare class", "memoriser")
DESIGNS = ("uniform", "cohorts", "probabilities", "scope")
HOLDOUTS = ("all labels", "held-out", "per class")
SEARCHES = {
    "vote": {},
    "no replacement": {"without_replacement": True},
    "2 parts": {"parts": 2},
    "3 parts, 1 failed": {"parts": 3, "failed_parts": 1},
}
BLACK_BOX = "black box"


@dataclass(frozen=True)
class Memoriser:
    """Copies the class of the example with the nearest `x`, so it never errs on its own examples."""

    x: np.ndarray | None = None
    codes: np.ndarray | None = None
    classes: tuple = ()

    def fit(self, view, train, seed):
        return Memoriser(view.attributes["x"].values[train], view.codes[train], view.classes)

    def infer(self, view):
        nearest = np.abs(view.attributes["x"].values[:, None] - self.x).argmin(axis=1)
        probabilities = np.eye(len(self.classes))[self.codes[nearest]]
        return gv.Inference(classes=self.classes, probabilities=probabilities, reached=np.ones(len(view), bool))


@dataclass(frozen=True, eq=False)
class World:
    truth: gv.Network
    classifier: object
    seldom: np.ndarray  # the nodes that unequal designs rarely label


@cache
def world(name, size):
    if name in REAL:
        truth = replace(real_network(name), declared=True)
        return World(truth, Wvrn(), truth.links.degrees <= 2)
    nodes, edges = planted_frames(size, degree=8, homophily=0.9)
    ids, rng = np.arange(size), np.random.default_rng(1)
    seldom = ids < size // 4
    if name == "hard cohort":  # a cohort whose classes have nothing to do with its links
        nodes.loc[seldom, "label"] = rng.choice(["a", "b"], seldom.sum())
    elif name == "giant hub":  # one node that outweighs all other neighbours, so that errors come all at once
        edges = pd.concat([edges.assign(weight=1), pd.DataFrame({"source": 0, "target": ids[1:], "weight": 10})])
    elif name == "rare class":  # often in no labelled node
        nodes["label"] = np.where(ids < max(2, size // 50), "b", "a")
    weight = "weight" if name == "giant hub" else None
    truth = gv.Network.from_frames(nodes, edges, target="label", features="x", classes=["a", "b"], weight=weight)
    return World(truth, Memoriser() if name == "memoriser" else Wvrn(), seldom)


def labeller(place, design, working):
    """A function from a generator to a network with `working` working nodes, labelled by `design`."""
    truth, ids = place.truth, np.arange(len(place.truth))
    if design == "uniform":
        return lambda rng: showing(truth, rng.permutation(ids) >= working)
    if design == "snowball":
        return lambda rng: showing(truth, ~snowball(truth, working, rng))
    if design == "scope":  # fixed beforehand, as are the known nodes outside it
        scope, outside = ids % 5 > 0, ids % 10 == 0
        return lambda rng: designed(truth, outside | (scope & ~weighted_sample(scope * 1.0, working, rng)), scope=scope)
    lift = 2.5 * place.seldom + (np.sin(ids) if design == "probabilities" else 0)
    chances = expit(lift + brentq(lambda shift: expit(lift + shift).sum() - working, -30, 30))
    if design == "cohorts":
        count = round(chances[place.seldom].sum())
        cohorts = ((place.seldom, count), (~place.seldom, working - count))
        return lambda rng: designed(
            truth,
            ~np.any([weighted_sample(cohort * 1.0, size, rng) for cohort, size in cohorts], axis=0),
            cohorts=place.seldom.astype(int),
        )

    def toss(rng):
        while (hidden := rng.random(len(ids)) < chances).sum() != working:
            pass
        return designed(truth, ~hidden, probabilities=chances)

    return toss


def bound_holds(method, network, place, sampler=None):
    """Whether the bound held, and the share of the working nodes by which it exceeded the errors."""
    truth, settings, per_class = place.truth, {"delta": DELTA, "seed": 0}, True
    if method in HOLDOUTS:
        flagging = Flagging(1) if method == "per class" else None
        bound = bound_of(network, place.classifier, DELTA, method == "all labels", flagging)
        if method == "per class":
            flagged, positive = (codes[network.working] == 1 for codes in (bound.prediction.codes, truth.codes))
            per_class = (flagged & ~positive).sum() <= bound.statements[1].value
            per_class &= (~flagged & positive).sum() <= bound.statements[2].value
    elif method == BLACK_BOX:
        bound = worst_likely_bound(network, place.classifier, splits=20, parts=1, sampler=sampler, **settings)
    else:
        splits = None if sampler is None else 20
        bound = worst_likely_bound(network, Vote(), splits=splits, sampler=sampler, **SEARCHES[method], **settings)
    spare = bound.max_errors - errors_of(bound.prediction.codes, network, truth)
    return spare >= 0 and per_class, spare / network.working.sum()


def run_cell(name, design, method, trials, declared=True):
    """(failures, mean slack). The product's seed stays at its default; only the labelling varies."""
    sampler = None
    if name == "fraud rings":
        truth, scope = ring_network()
        place = World(truth, Wvrn(), scope)

        def draw(rng):
            return with_leads(truth, scope, 0.3, rng, from_sample=design == "leads from the sample")
    else:
        place = world(name, 40 if method == BLACK_BOX else 600)
        working = 4 if method == BLACK_BOX else 12 if method in SEARCHES else len(place.truth) // 2
        draw = labeller(place, design, working)
        if design == "snowball" and declared:

            def sampler(rng):
                return place.truth.keys[snowball(place.truth, working, rng)]

    rng, outcomes = np.random.default_rng(zlib.crc32(f"{name} {design} {method}".encode())), []
    for _ in range(trials):
        network = draw(rng)
        if not declared:
            network = replace(network, design=Design(scope=network.design.scope))
        outcomes.append(bound_holds(method, network, place, sampler))
    held, slack = np.array(outcomes, dtype=float).T
    return int(trials - held.sum()), slack.mean()


def cells():
    """Every valid combination that the table runs."""
    for name in (*REAL, *NASTY):
        for design in DESIGNS:
            methods = [*HOLDOUTS]
            if name != "memoriser":  # which is about a classifier, not a network
                methods.append("vote")
            if name in ("polblogs", "hard cohort"):
                methods += [m for m in list(SEARCHES)[1:] if (m, design) != ("no replacement", "probabilities")]
            if name == "memoriser" or (name, design) == ("rare class", "uniform"):
                methods.append(BLACK_BOX)
            yield from ((name, design, method) for method in methods)
    yield from [("polblogs", "snowball", "vote"), ("memoriser", "snowball", BLACK_BOX)]
    yield from (("fraud rings", "independent leads", method) for method in HOLDOUTS)


# Misuses that must fail, each with whether its design is declared.
CONTROLS = [
    ("hard cohort", "probabilities", "held-out", False),
    ("hard cohort", "cohorts", "held-out", False),
    ("hard cohort", "probabilities", "vote", False),
    ("cora", "snowball", "vote", False),
    ("fraud rings", "leads from the sample", "all labels", True),
]
