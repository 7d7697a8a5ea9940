"""What trees can use and a linear model cannot: extremes around a node, and classes counted by neighbours' kinds."""

from dataclasses import dataclass

import numpy as np

from graphval.base.arrays import Floats, Ints, Mask, Sparse
from graphval.base.compiled import kernel
from graphval.classifiers.encoding import Table
from graphval.classifiers.estimators import one_thread

_COMMONEST, _COMPONENTS = 16, 24  # what is kept of many categories and tokens
_MOST_SUMMARISED = 96
_MOST_VALUES, _MOST_KINDS = 10, 24
_SAMPLE = 20_000
# A count leaves out the node's own class. If one neighbour gave its count to enough examples to fill a leaf,
# a tree would read their classes from what is missing.
_MOST_LINKS = 20


@dataclass(frozen=True, eq=False)
class Digest:
    """Encoded attributes as few dense columns. A *kind* is one value of a column that has few. It reads no class."""

    kept: Ints  # the sparse columns that stay, as 0 or 1
    topics: Floats | None  # the main directions of all sparse columns, if some do not stay
    columns: Ints  # of each kind
    values: Floats
    directions: Floats | None  # the main directions of the result, if it is too wide to summarise around every node

    @staticmethod
    def fit(table: Table) -> "Digest":
        table = table.of(slice(None, None, 1 + len(table) // _SAMPLE))
        holders = np.bincount(table.tokens.indices, minlength=table.tokens.shape[1])
        kept, topics = np.arange(len(holders)), None
        if len(holders) > _COMMONEST + _COMPONENTS:
            kept, topics = np.argsort(-holders, kind="stable")[:_COMMONEST], _main_directions(table.tokens)
        dense = _dense(table, kept, topics)
        kinds = [
            (column, value)
            for column, values in enumerate(map(np.unique, dense.T))
            if 1 < len(values) <= _MOST_VALUES
            for value in (values if len(values) > 2 else values[1:])
        ]
        columns, values = np.array(kinds[:_MOST_KINDS], dtype=np.float32).reshape(-1, 2).T
        directions = _main_directions(dense) if dense.shape[1] > _MOST_SUMMARISED else None
        return Digest(kept, topics, columns.astype(np.int64), values, directions)

    def of(self, table: Table) -> tuple[Floats, Floats, Mask]:
        """Each node's own columns, those that its neighbours see, and its kinds."""
        own = _dense(table, self.kept, self.topics)
        kinds = own[:, self.columns] == self.values
        with one_thread():
            shown = own if self.directions is None else own @ self.directions
        among_several = np.bincount(self.columns)[self.columns] > 1  # the others are a column already
        return own, np.hstack([shown, kinds[:, among_several]], dtype=np.float32), kinds


def extremes(rows: Sparse, values: Floats) -> list[Floats]:
    """The least and the greatest of `values` over each row's neighbours, or 0 if it has none."""
    least, greatest = np.zeros((2, rows.shape[0], values.shape[1]), dtype=np.float32)
    _extremes(rows.indptr, rows.indices, values, least, greatest)
    return [least, greatest]


def counts_by_kind(transposed: Sparse, kinds: Mask, beliefs: Floats) -> Floats:
    """[node, kind, class]: the most other nodes of that class that learn from any one neighbour of that kind."""
    most = np.zeros((len(kinds), kinds.shape[1], beliefs.shape[1]), dtype=np.float32)
    _most_by_kind(transposed.indptr, transposed.indices, kinds, beliefs, most)
    return most


def _dense(table: Table, kept: Ints, topics: Floats | None) -> Floats:
    parts = [table.dense, table.tokens[:, kept].toarray() > 0]
    return np.hstack(parts if topics is None else [*parts, table.tokens @ topics], dtype=np.float32)


def _main_directions(matrix: Floats | Sparse) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    with one_thread():
        return np.ascontiguousarray(randomized_svd(matrix, _COMPONENTS, n_iter=2, random_state=0)[2].T)


@kernel
def _extremes(starts: Ints, neighbours: Ints, values: Floats, least: Floats, greatest: Floats) -> None:
    for row in range(len(least)):
        low, high = least[row], greatest[row]
        if starts[row] < starts[row + 1]:
            low[:], high[:] = np.inf, -np.inf
        for at in range(starts[row], starts[row + 1]):
            theirs = values[neighbours[at]]
            for column in range(len(theirs)):
                low[column] = min(low[column], theirs[column])
                high[column] = max(high[column], theirs[column])


@kernel
def _most_by_kind(starts: Ints, informed: Ints, kinds: Mask, beliefs: Floats, most: Floats) -> None:
    for middle in range(len(kinds)):
        around = informed[starts[middle] : starts[middle + 1]]
        if len(around) > _MOST_LINKS:
            continue
        for c in range(beliefs.shape[1]):
            total = 0.0
            for node in around:
                total += beliefs[node, c]
            for kind in range(kinds.shape[1]):
                if kinds[middle, kind]:
                    for node in around:
                        most[node, kind, c] = max(most[node, kind, c], total - beliefs[node, c])
