"""A batch that brings labels near as much doubt as it can. Method: docs/appendix/explaining.md#whom-to-label-next."""

import heapq

import numpy as np
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, Sparse
from graphval.classifiers.features import row_shares

_FLOOR = 0.005  # the nearness to labels at which a node gains half of what it would with none
_POOL, _POOL_PER_PICK = 4_000, 10
_MOST_INFORMED = 100  # a walk through a busier node leaves too little on each neighbour to count


def cover(matrix: Sparse, doubt: Floats, known: Mask, eligible: Mask, size: int, rng: np.random.Generator) -> Ints:
    """Greedily raise the sum of doubt * log(floor + nearness to labels). Returns the picks, in order.

    A node's nearness to another is the mean chance that a walk of 0, 1 or 2 steps along `matrix` ends there.
    """
    steps = row_shares(matrix)
    one_step = steps @ known.astype(np.float32)
    near = _FLOOR + (known + one_step + steps @ one_step) / 3
    back = steps.T.tocsr()
    pool = _pool(back, doubt, near, eligible, max(_POOL, _POOL_PER_PICK * size), rng)
    reach = _reach(back, pool)

    def row(at: int) -> tuple[Ints, Floats]:
        span = slice(reach.indptr[at], reach.indptr[at + 1])
        return reach.indices[span], reach.data[span]

    # Gains only shrink, so a node whose fresh gain still leads is the best.
    heap = [(-gain, at) for at, gain in enumerate(_gains(reach, doubt, near).tolist())]
    heapq.heapify(heap)
    picks: list[int] = []
    while heap and len(picks) < size:
        nodes, added = row(at := heapq.heappop(heap)[1])
        gain = float(doubt[nodes] @ np.log1p(added / near[nodes]))
        if heap and gain < -heap[0][0]:
            heapq.heappush(heap, (-gain, at))
        else:
            picks.append(at)
            near[nodes] += added
    return pool[picks]


def _pool(back: Sparse, doubt: Floats, near: Floats, eligible: Mask, size: int, rng: np.random.Generator) -> Ints:
    """Candidates drawn by their gain within one step. The best alone could all lie in one cluster."""
    nodes = np.flatnonzero(eligible)
    gains = (_gains(back / 3, doubt, near) + doubt * np.log1p(1 / 3 / near))[nodes]
    return nodes[np.argsort(-(gains**3) / rng.exponential(size=len(nodes)), kind="stable")[:size]]


def _reach(back: Sparse, pool: Ints) -> Sparse:
    """[candidate, node]: the node's nearness to the candidate."""
    itself = sparse.csr_array(
        (np.ones(len(pool), np.float32), (np.arange(len(pool)), pool)), (len(pool), back.shape[0])
    )
    first = back[pool]
    onward = first.copy()
    onward.data *= np.diff(back.indptr)[onward.indices] <= _MOST_INFORMED
    onward.eliminate_zeros()
    return sparse.csr_array((itself + first + onward @ back) / 3)


def _gains(reach: Sparse, doubt: Floats, near: Floats) -> Floats:
    each = doubt[reach.indices] * np.log1p(reach.data / near[reach.indices])
    return np.asarray(sparse.csr_array((each, reach.indices, reach.indptr), reach.shape).sum(axis=1))
