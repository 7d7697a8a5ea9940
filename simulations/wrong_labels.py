"""Labels changed at random, and how many of them a ranking finds."""

import numpy as np


def with_wrong_labels(truth, share, rng):
    """`truth` with that share of its labels changed to another class, and a mask of those."""
    changed, count = rng.permutation(len(truth)) < round(share * len(truth)), len(truth.classes)
    others = (truth.codes + rng.integers(1, count, len(truth))) % count
    return truth._with_codes(np.where(changed, others, truth.codes)), changed


def found_on_top(ranked, changed):
    """Of as many top positions as there are changed labels, the share that were changed."""
    return changed[np.asarray(ranked)[: changed.sum()]].sum() / changed.sum()
