"""Nodes that share a device, a customer or a value. They are kept as groups, which are far smaller than their pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from graphval.base.arrays import Array, Floats, Ints, Mask, Sparse


@dataclass(frozen=True, eq=False)
class Groups:
    """Two nodes are linked once for each group that both are in, unless that group is a hub."""

    members: Sparse  # [node, group]: 1 for each membership
    hubs: Mask  # the groups that are larger than --max-hub

    @staticmethod
    def of(nodes: Ints, groups: Ints, size: int, max_hub: int) -> "Groups":
        """From a row for each membership. Groups are numbered by their members, so the rows' order plays no part."""
        places = nodes.astype(np.int32), groups.astype(np.int32)
        members = sparse.csr_array((np.ones(len(nodes)), places), shape=(size, int(groups.max(initial=-1)) + 1))
        members.data[:] = 1.0
        sizes = np.bincount(members.indices, minlength=members.shape[1])
        positions = np.arange(size, dtype=np.float64)
        order = np.lexsort((np.sqrt(positions) @ members, positions @ members, sizes))
        order = order[sizes[order] > 1]
        return Groups(members[:, order].sorted_indices(), sizes[order] > max_hub)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.members.indices, minlength=self.members.shape[1])

    @property
    def pairs(self) -> int:
        """How many links the groups stand for. Each pair counts both ways, and once for each group that it shares."""
        sizes = self.sizes[~self.hubs]
        return int(sizes @ (sizes - 1))

    def among(self, kept: Mask) -> "Groups":
        return Groups(self.members[kept], self.hubs)

    def without(self, nodes: Mask) -> "Groups":
        """With these nodes in no group."""
        members = self.members.copy()
        members.data[np.repeat(nodes, np.diff(members.indptr))] = 0
        members.eliminate_zeros()
        return Groups(members, self.hubs)

    def rows(self, nodes: Ints) -> Sparse:
        """For each of `nodes`, how many groups it shares with every other node."""
        shared = self._linking[nodes] @ self._by_group
        shared.data[shared.indices == np.repeat(nodes, np.diff(shared.indptr))] = 0
        shared.eliminate_zeros()
        return shared

    def add_up(self, values: Array) -> Floats:
        """`rows` of all the nodes times `values`, which has a row for each node. No pair is made."""
        own = np.diff(self._linking.indptr)[:, None] * values
        return np.asarray(self._linking @ (self._by_group @ values) - own)

    @cached_property
    def _linking(self) -> Sparse:
        return self.members[:, np.flatnonzero(~self.hubs)] if self.hubs.any() else self.members

    @cached_property
    def _by_group(self) -> Sparse:
        return self._linking.T.tocsr()
