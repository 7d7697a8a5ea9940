"""A network's links: kept directed and by relationship type, with the matrices derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from graphval.base.arrays import Array, Floats, Ints, Mask, Sparse, frozen
from graphval.base.errors import InputError, require_choice
from graphval.base.memory import require_memory
from graphval.network.groups import Groups

DIRECTIONS = ("undirected", "out", "in")
_LARGEST_WEIGHT = 1e30
_SMALLEST_WEIGHT = 1e-300  # other than 0. Smaller ones are raised to it, since dividing by them overflows
_CROWD, _PAIRS_PER_MEMBER = 5_000_000, 10
_BYTES_PER_LINK = 90  # while the matrices are built and a classifier runs
_FEWER_LINKS = "Follow fewer relationship types, lower --max-hub, or use `classify --in-database`."

Ends = tuple[Ints, Ints, Floats | None]  # source positions, target positions, weights


def require_room(links: int) -> None:
    require_memory(links * _BYTES_PER_LINK, f"A network with {links:,} links", _FEWER_LINKS)


@dataclass(frozen=True, kw_only=True, eq=False)
class Links:
    """Weighted links among `size` nodes. Every matrix is a read-only `scipy.sparse.csr_array` of float64.

    Links through shared nodes are held as groups. The matrices of the whole network spell out their pairs, which may
    not fit in memory if the links are `crowded`. `rows`, `around` and `add_up` never need that.
    """

    size: int
    pairs: Mapping[str, Sparse]  # [source, target], for the types that are not held as groups
    groups: Mapping[str, Groups] = field(default_factory=dict)
    direction: str = "undirected"  # "out": a node learns from those it points to; "in": the reverse
    count_once: bool = False  # a linked pair has its largest weight, not the sum
    self_loops: int = 0  # dropped
    count: int = 0  # relationships kept
    severed: tuple[tuple[Mask, Mask], ...] = ()  # a group does not link a node of the first set to one of the second

    @classmethod
    def build(
        cls,
        size: int,
        ends: Mapping[str, Ends | Groups],
        *,
        direction: str = "undirected",
        count_once: bool = False,
        default_weight: float | None = None,
    ) -> "Links":
        """Links from each type's ends, in any order, or from its groups."""
        require_choice("--direction", direction, DIRECTIONS)
        pairs, groups, loops, count = {}, {}, 0, 0
        for name, given in sorted(ends.items()):
            if isinstance(given, Groups):
                groups[name] = given
                continue
            source, target, weights = given
            proper = source != target
            if not proper.all():
                source, target = source[proper], target[proper]
                weights = None if weights is None else weights[proper]
            loops, count = loops + len(proper) - len(source), count + len(source)
            if len(source):
                weights = None if weights is None else _checked(weights, default_weight)
                pairs[name] = _read_only(_matrix(size, source, target, weights, count_once))
        links = cls(size=size, pairs=pairs, groups=groups, direction=direction, count_once=count_once, self_loops=loops)
        return links._counted(count)

    @cached_property
    def crowded(self) -> bool:
        """Whether the groups stand for so many pairs that a run should count through them."""
        pairs = sum(each.pairs for each in self.groups.values())
        return pairs > max(_CROWD, _PAIRS_PER_MEMBER * sum(each.members.nnz for each in self.groups.values()))

    @property
    def types(self) -> list[str]:
        """The names of the types that link any nodes."""
        return sorted([*self.pairs, *(name for name, each in self.groups.items() if each.pairs)])

    @cached_property
    def by_type(self) -> Mapping[str, Sparse]:
        """[source, target], with the types in name order."""
        if not self.groups:
            return self.pairs
        require_room(sum(each.pairs for each in self.groups.values()))
        by_type = dict(self.pairs)
        for name in self.groups.keys() & self.types:
            shared = self._shared_rows(name, np.arange(self.size))
            # Each pair is there both ways. Undirected, the two halves add up again.
            halved = self.direction == "undirected" and not self.count_once
            by_type[name] = _read_only(shared / 2 if halved else shared)
        return dict(sorted(by_type.items()))

    @cached_property
    def directed(self) -> Sparse:
        """[source, target], over all types."""
        empty = sparse.csr_array((self.size, self.size))
        return _read_only(reduce(self._merge, self.by_type.values()) if self.by_type else empty)

    @cached_property
    def symmetric(self) -> Sparse:
        """All links, with direction ignored."""
        return _read_only(self._merge(self.directed, self.directed.T.tocsr()))

    @cached_property
    def matrix(self) -> Sparse:
        """Row i holds the neighbours that node i learns from, following `direction`."""
        return self._oriented(self.direction)

    @cached_property
    def transposed(self) -> Sparse:
        """Row i holds the nodes that learn from node i."""
        return self._oriented({"out": "in", "in": "out"}.get(self.direction, self.direction))

    @cached_property
    def degrees(self) -> Ints:
        """Each node's number of distinct neighbours, in either direction. If `crowded`, one may count several times."""
        if self.crowded:
            shared = sum(each.add_up(np.ones((self.size, 1)))[:, 0] for each in self.groups.values())
            return frozen(self.direct.degrees + np.asarray(shared, dtype=np.int64))
        degrees: Ints = np.diff(self.symmetric.indptr)
        return frozen(degrees)

    @cached_property
    def strengths(self) -> Floats:
        """The total weight of each row of `matrix`."""
        strengths: Floats = self.add_up(np.ones((self.size, 1)))[:, 0] if self.crowded else self.matrix.sum(axis=1)
        return frozen(strengths)

    @cached_property
    def direct(self) -> "Links":
        """These links without the groups."""
        return replace(self, groups={}, severed=()) if self.groups else self

    def prepare(self) -> None:
        """Build now what nearly every classifier will ask for."""
        _ = (self.direct if self.crowded else self).matrix

    def rows(self, nodes: Ints) -> Sparse:
        """`matrix[nodes]`."""
        if not self.crowded:
            return self.matrix[nodes]
        shared = (self._shared_rows(name, nodes) for name in self.groups)
        return reduce(self._merge, shared, self.direct.matrix[nodes]).sorted_indices()

    def around(self, nodes: Ints) -> Sparse:
        """A row for each of `nodes`, with its neighbours in either direction."""
        if not self.crowded:
            return self.symmetric[nodes]
        return reduce(self._merge, self.around_by_type(nodes).values()).sorted_indices()

    def around_by_type(self, nodes: Ints) -> dict[str, Sparse]:
        direct = {name: (matrix[nodes] + matrix[:, nodes].T).tocsr() for name, matrix in self.pairs.items()}
        return {name: direct[name] if name in direct else self._shared_rows(name, nodes) for name in self.types}

    def add_up(self, values: Array) -> Floats:
        """`matrix @ values`, where `values` has a row for each node."""
        if not self.crowded or self.count_once:
            return np.asarray(self.matrix @ values)
        return np.asarray(self.direct.matrix @ values + self._add_up_shared(values, self.severed))

    def only(self, name: str | None, direction: str) -> "Links":
        """The links of one type, or of all, spelled out as pairs and followed in `direction`."""
        pairs = {kind: matrix for kind, matrix in self.by_type.items() if name in (kind, None)}
        return replace(self, pairs=pairs, groups={}, severed=(), direction=direction)

    def among(self, kept: Mask) -> "Links":
        """The links between the kept nodes, renumbered."""
        pairs = {name: _read_only(matrix[kept][:, kept]) for name, matrix in self.pairs.items()}
        groups = {name: each.among(kept) for name, each in self.groups.items()}
        severed = tuple((one[kept], other[kept]) for one, other in self.severed)
        links = replace(self, size=int(kept.sum()), pairs=pairs, groups=groups, severed=severed, self_loops=0)
        return links._counted(sum(matrix.nnz for matrix in pairs.values()))

    def without(self, one: Mask, other: Mask) -> "Links":
        """Without the links between any of `one` and any of `other`, in both directions."""
        pairs = {name: dropping(matrix, (one, other), (other, one)) for name, matrix in self.pairs.items()}
        if one.all():
            links = replace(self, pairs=pairs, groups={name: each.without(other) for name, each in self.groups.items()})
        else:
            links = replace(self, pairs=pairs, severed=(*self.severed, (one, other), (other, one)) * bool(self.groups))
        return links._counted(sum(matrix.nnz for matrix in pairs.values()))

    def _counted(self, direct: int) -> "Links":
        if self.crowded:
            return replace(self, count=direct + sum(each.pairs for each in self.groups.values()))
        links = replace(self, count=direct + sum(self.by_type[name].nnz for name in self.groups.keys() & self.types))
        vars(links)["by_type"] = self.by_type
        return links

    def _shared_rows(self, name: str, nodes: Ints) -> Sparse:
        rows = self.groups[name].rows(nodes)
        if self.count_once:
            rows.data[:] = 1.0
        return dropping(rows, *((one[nodes], other) for one, other in self.severed)) if self.severed else rows

    def _add_up_shared(self, values: Array, severed: tuple[tuple[Mask, Mask], ...]) -> Floats:
        if not severed:
            return np.asarray(sum(each.add_up(values) for each in self.groups.values()))
        (one, other), rest = severed[0], severed[1:]
        without_other = self._add_up_shared(values * ~other[:, None], rest)
        return np.where(one[:, None], without_other, self._add_up_shared(values, rest))

    def _oriented(self, direction: str) -> Sparse:
        if direction == "undirected":
            return self.symmetric
        return self.directed if direction == "out" else _read_only(self.directed.T.tocsr())

    def _merge(self, first: Sparse, second: Sparse) -> Sparse:
        return first.maximum(second) if self.count_once else first + second


def dropping(matrix: Sparse, *blocks: tuple[Mask, Mask]) -> Sparse:
    """`matrix` without the entries in each block, which is a mask of rows and a mask of columns."""
    kept = matrix.copy()
    for rows, columns in blocks:
        kept.data[np.repeat(rows, np.diff(kept.indptr)) & columns[kept.indices]] = 0
    kept.eliminate_zeros()
    return kept


def bad_weights(weights: Floats) -> Mask:
    return ~((weights >= 0) & (weights <= _LARGEST_WEIGHT))


def _checked(weights: Floats, default: float | None) -> Floats:
    if default is not None and not 0 <= default <= _LARGEST_WEIGHT:
        raise InputError(f"--default-weight is {default}. Give a number from 0 to {_LARGEST_WEIGHT:g}.")
    bad = bad_weights(weights)
    if default is not None:
        weights = np.where(bad, default, weights)
    elif bad.any():
        raise InputError(
            f"{bad.sum():,} of {len(bad):,} links have a weight that is missing, negative, not a number or "
            f"over {_LARGEST_WEIGHT:g}. Correct them, or give them one with --default-weight."
        )
    tiny = (weights > 0) & (weights < _SMALLEST_WEIGHT)
    return np.where(tiny, _SMALLEST_WEIGHT, weights) if tiny.any() else weights


def _matrix(size: int, source: Ints, target: Ints, weights: Floats | None, count_once: bool) -> Sparse:
    if weights is None:
        values = np.ones(len(source))
    else:
        # A fixed order makes the sums of parallel weights the same to the last bit.
        order = np.lexsort((-weights, target, source))
        if count_once:
            order = order[np.r_[True, (np.diff(source[order]) != 0) | (np.diff(target[order]) != 0)]]
        source, target, values = source[order], target[order], weights[order].astype(np.float64)
    positions = (source.astype(np.int32, copy=False), target.astype(np.int32, copy=False))
    matrix = sparse.csr_array((values, positions), shape=(size, size))
    if count_once and weights is None:
        matrix.data[:] = 1.0
    matrix.eliminate_zeros()
    return matrix


def _read_only(matrix: Sparse) -> Sparse:
    matrix.sum_duplicates()
    for array in (matrix.data, matrix.indices, matrix.indptr):
        frozen(array)
    return matrix
