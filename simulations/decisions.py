"""Runs that accept, give sets and compare groups, and which of their statements are false."""

from dataclasses import replace

import numpy as np

import graphval as gv
from graphval.network.attributes import Attribute
from simulations.networks import showing, uniform_sample


def grouped(truth, count):
    """`truth` with groups by degree, so that some err more than others."""
    rank = np.argsort(np.argsort(truth.links.degrees, kind="stable"))
    codes = (rank * count // len(truth)).astype(np.int32)
    return replace(truth, groups=Attribute("category", codes, tuple(f"g{at:03}" for at in range(count))))


def under_holdout(truth, trial, classifier, share=0.5, **settings):
    shown = uniform_sample(len(truth), share, np.random.default_rng(trial))
    return gv.validate(showing(truth, shown), classifier, labels="random", **settings)


def under_audit(truth, trial, classifier, size=600, **settings):
    """Labels on the first fifth, a fixed audit of that run, and the next run, which has a few more labels."""
    ids = np.arange(len(truth))
    first = gv.validate(showing(truth, ids < len(truth) // 5), classifier, labels="chosen", **settings)
    audit = gv.draw_audit(first, size=size, delta=first.delta, seed=trial)
    audit = audit.answer({truth.keys[at]: truth.classes[truth.codes[at]] for at in truth._positions(audit.asked)})
    return gv.validate(showing(truth, ids < len(truth) // 5 + 5), classifier, audit=audit, **settings)


def failures(result, truth):
    """Whether each kind of statement is false. The result's classes are in the order of the truth's."""
    working, codes = result.network.working, truth.codes
    wrong = working & (result._prediction.codes != codes)
    found = {"errors": wrong.sum() > result.max_errors}
    if result.positive is not None:
        real = codes == truth.classes.index(result.positive)
        found["false alarms"] = (result._flags & ~real).sum() > result.max_false_alarms
        found["misses"] = (working & ~result._flags & real).sum() > result.max_misses
    if result.accepted is not None:
        found["accepted"] = (wrong & result._accepted).sum() > result.max_accepted_errors
    if result.max_sets_missing is not None:
        found["sets"] = (working & ~result._sets[np.arange(len(codes)), codes]).sum() > result.max_sets_missing
    if result.groups is not None:
        errors = dict(zip(truth.groups.names, np.bincount(truth.groups.values, wrong), strict=True))
        found["groups"] = any(errors[row["group"]] > row["max_errors"] for row in result.groups)
    return {name: bool(failed and result.guaranteed) for name, failed in found.items()}
