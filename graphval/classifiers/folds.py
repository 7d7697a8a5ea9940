"""Samples and folds of training examples. They depend on keys and the seed, never on classes or order."""

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.snapshot import View


def at_most(size: int, view: View, examples: Ints, seed: int) -> Ints:
    """A uniform sample of `examples`, or all of them, in node order."""
    examples = np.sort(np.asarray(examples, dtype=np.int64))
    draws = view.uniforms(1, seed, "examples", nodes=examples)[:, 0]
    return examples[np.sort(np.argsort(draws, kind="stable")[:size])]


def deal(folds: int, view: View, examples: Ints, seed: int) -> Ints:
    """Each example's fold. Sizes differ by at most one."""
    draws = view.uniforms(1, seed, "folds", nodes=examples)[:, 0]
    return np.argsort(np.argsort(draws, kind="stable")) * folds // max(len(examples), 1)
