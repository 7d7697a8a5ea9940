"""Samples and folds of training examples. They depend on keys and the seed, never on order."""

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.snapshot import View


def at_most(size: int, view: View, examples: Ints, seed: int) -> Ints:
    """A uniform sample of `examples`, or all of them, in node order."""
    examples = np.sort(np.asarray(examples, dtype=np.int64))
    draws = view.uniforms(1, seed, "examples", nodes=examples)[:, 0]
    return examples[np.sort(np.argsort(draws, kind="stable")[:size])]


def sparing_rare_classes(size: int, view: View, examples: Ints, seed: int) -> Ints:
    """About `size` of `examples`, with the same cap on every class, in node order."""
    codes = view.codes[examples]
    counts = np.sort(np.bincount(codes, minlength=1))
    cap = int(((size - np.r_[0, np.cumsum(counts)[:-1]]) // np.arange(len(counts), 0, -1)).max())
    return np.sort(
        np.hstack([examples[:0], *(at_most(cap, view, examples[codes == c], seed) for c in np.unique(codes))])
    )


def deal(folds: int, view: View, examples: Ints, seed: int) -> Ints:
    """Each example's fold. Sizes differ by at most one."""
    draws = view.uniforms(1, seed, "folds", nodes=examples)[:, 0]
    return np.argsort(np.argsort(draws, kind="stable")) * folds // max(len(examples), 1)
