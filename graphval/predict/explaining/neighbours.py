"""A node's linked nodes, and the kinds of link that join them to it."""

import numpy as np

from graphval.base.arrays import Ints, Sparse
from graphval.network.links import Links


def row_of(matrix: Sparse, row: int) -> Ints:
    """The row's columns, the heaviest first."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return np.asarray(matrix.indices[span][np.argsort(-matrix.data[span], kind="stable")])


def rows_by_type(links: Links, nodes: Ints) -> dict[str, Sparse]:
    """For each kind of link, a row for each of `nodes` with its neighbours in either direction."""
    return {name: (matrix[nodes] + matrix[:, nodes].T).tocsr() for name, matrix in links.by_type.items()}
