"""A node's linked nodes."""

import numpy as np

from graphval.base.arrays import Ints, Sparse
from graphval.network.links import Links


def row_of(matrix: Sparse, row: int) -> Ints:
    """The row's columns, the heaviest first."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return np.asarray(matrix.indices[span][np.argsort(-matrix.data[span], kind="stable")])


def neighbours_of(links: Links, node: int) -> Ints:
    """In either direction, the heaviest first."""
    return row_of(links.around(np.array([node])), 0)
