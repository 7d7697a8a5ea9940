"""What the assumption check measures, on all its splits at once.

A node's byte says which of eight splits label it. Counting how often each byte value occurs therefore serves
eight splits with one addition. All sums are whole numbers, so none depends on the order of adding.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np

from graphval.base.arrays import Array, Floats, Ints, Mask
from graphval.base.compiled import in_threads, kernel
from graphval.base.formats import FORMAT
from graphval.base.randomness import stream
from graphval.network.attributes import Attribute
from graphval.network.snapshot import Network

SPLITS = 200
_BYTES = SPLITS // 8
_BITS_OF_BYTE = (np.arange(256) >> np.arange(8)[:, None]) & 1
_COLUMNS = 16  # categories, tokens or coordinates measured per feature
_FEWEST_EXPECTED = 3  # a rarer trait gives some redrawn split a huge score by chance, which would hide real bias
_ENOUGH_NODES = 20_000  # on the smaller side; past that, traits are measured on a fixed random share of the nodes
_LINKS_PER_BLOCK = 100_000
_NODES_PER_BLOCK = 100_000

Column = tuple[str, Array]  # a statistic's name, and each node's value from 0 to 100


def statistics(network: Network, bits: Array, format: int = FORMAT) -> dict[str, Floats]:
    """Each statistic's value on every split of `bits`."""
    measured, degrees = _link_statistics(network, bits)
    nodes = np.flatnonzero(network.design.scope)
    smaller_side = min(network.labelled.sum(), network.working.sum())
    smaller_share = smaller_side / len(nodes)
    if smaller_side > _ENOUGH_NODES:
        nodes = nodes[stream(0, "measured nodes").random(len(nodes)) < _ENOUGH_NODES / smaller_side]
    bits = bits[nodes]
    labelled = np.maximum(_sums(bits, np.ones((len(nodes), 1), dtype=np.uint8)), 1)
    every = chain(_columns(network, degrees, nodes), _key_order(len(nodes)) if format > 1 else ())
    every = chain(every, _kinds_of_link(network, nodes) if format > 2 else ())
    columns = (column for column in every if _is_common(column[1], smaller_share))
    while batch := dict(islice(columns, _COLUMNS)):
        measured.update(zip(batch, _sums(bits, np.stack(list(batch.values()), axis=1)) / labelled, strict=True))
    return measured


def _link_statistics(network: Network, bits: Array) -> tuple[dict[str, Floats], Ints]:
    scope = network.design.scope
    outside = network.known & ~scope
    sides = np.select([scope, outside], [0, 1], 2).astype(np.uint8)
    ends = np.zeros((len(network), 3), dtype=np.int32)  # a node's links, by the side that their other end is on
    pairs = np.zeros((_BYTES, 256), dtype=np.int64)
    links = network.links.direct if network.links.crowded else network.links  # groups then count only as degrees
    for matrix in links.by_type.values():
        _count_ends(matrix.indptr, matrix.indices, sides, ends)
        cuts = np.unique(np.searchsorted(matrix.indptr, [*range(0, matrix.nnz, _LINKS_PER_BLOCK), matrix.nnz]))
        pairs += sum(in_threads(partial(_count_pairs, matrix.indptr, matrix.indices, bits), pairwise(cuts)))
    among_labelled = _by_split(pairs)
    to_scope, to_outside, _ = _sums(bits, ends)
    measured = {
        "the number of links between labelled nodes": among_labelled,
        "the number of links between working nodes": ends[scope, 0].sum() // 2 - to_scope + among_labelled,
    }
    if outside.any():
        beside = np.zeros_like(bits)
        for matrix in links.by_type.values():
            _mark_neighbours(matrix.indptr, matrix.indices, outside, bits, beside)
        measured["the number of links from labelled nodes to known nodes outside the scope"] = to_outside
        measured["the number of known nodes outside the scope that link to a labelled node"] = _sums(
            beside, outside[:, None].astype(np.uint8)
        )[0]
    return measured, network.links.degrees if network.links.crowded else ends.sum(axis=1)


def _columns(network: Network, degrees: Ints, nodes: Ints) -> Iterator[Column]:
    yield from _number("degree", degrees[nodes])
    if network.design.working_probability is not None:
        yield from _number("working probability", network.design.working_probability[nodes])
    if network.time is not None:
        yield from _number("time", (network.time[nodes] - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    for name, attribute in network.attributes.items():
        yield from _feature(f"`{name}`", attribute, nodes)


def _kinds_of_link(network: Network, nodes: Ints) -> Iterator[Column]:
    """A kind of link that only the labelled nodes have, or only the others, is lost in the degree among many."""
    links = network.links
    for name in links.types[:_COLUMNS] if len(links.types) > 1 else ():
        matrix = links.groups[name].members if name in links.groups else links.pairs[name]
        has_one = np.diff(matrix.indptr) > 0
        if name in links.pairs:
            has_one[matrix.indices] = True
        yield _percentage(f"a link of the kind `{name}`", has_one[nodes])


def _key_order(nodes: int) -> Iterator[Column]:
    """Keys often follow age or source, and people label a run of them: the first, the last, or some between."""
    place = (np.arange(nodes) * 200 + 100) // (2 * nodes)
    yield "the labelled nodes' mean percentile of key order", place.astype(np.uint8)
    yield "the labelled nodes' mean distance from the middle of the key order", np.abs(place - 50).astype(np.uint8)


def _feature(name: str, attribute: Attribute, nodes: Ints) -> Iterator[Column]:
    if attribute.kind == "vector":  # never copied whole: an embedding can be most of the memory in use
        width = attribute.values.shape[1]
        yield _percentage(f"no {name}", np.isnan(attribute.values[nodes, 0]))
        for at in range(0, width, -(-width // _COLUMNS)):
            coordinate = attribute.values[nodes, at]
            if len(sample := _sample(coordinate)):
                yield _percentage(f"{name}[{at}] over its mean", coordinate > sample.mean(dtype=np.float64))
        return
    values = attribute.values[nodes]
    if attribute.kind == "number":
        yield from _number(name, values)
    elif attribute.kind == "category":
        yield _percentage(f"no {name}", values < 0)
        for code in _commonest(values[values >= 0]):
            yield _percentage(f"{name} equal to `{attribute.names[code]}`", values == code)
    else:
        yield from _number(f"the number of tokens in {name}", np.diff(values.indptr))
        codes = _commonest(values.indices)
        holders = values[:, codes].astype(bool).toarray()
        for at, code in enumerate(codes):
            yield _percentage(f"`{attribute.names[code]}` in {name}", holders[:, at])


def _number(name: str, values: Array) -> Iterator[Column]:
    yield _percentage(f"no {name}", gaps := np.isnan(values))
    if not gaps.all():
        yield f"the labelled nodes' mean percentile of {name}", percentiles(values)


def percentiles(values: Array) -> Array:
    """They stand in for the values, so that one hub or outlier cannot drown the rest. A gap is in the middle."""
    cuts = np.quantile(_sample(values), np.arange(0.005, 1, 0.01), method="lower")
    places = (np.searchsorted(cuts, values, "left") + np.searchsorted(cuts, values, "right")) // 2
    return np.where(np.isnan(values), 50, places).astype(np.uint8)


def _percentage(trait: str, holds: Mask) -> Column:
    return f"the percentage of labelled nodes with {trait}", holds * np.uint8(100)


def _sample(values: Array) -> Array:
    present: Array = values[~np.isnan(values)]
    return present[:: 1 + len(present) // 20_000]


def _commonest(codes: Ints) -> Ints:
    return np.argsort(-np.bincount(codes), kind="stable")[:_COLUMNS]


def _is_common(values: Array, smaller_share: float) -> bool:
    unusual = len(values) - np.bincount(values).max()
    return bool(unusual * smaller_share >= _FEWEST_EXPECTED)


def _sums(bits: Array, columns: Array) -> Floats:
    """[column, split]: the column's sum over the nodes that the split labels."""
    blocks = pairwise([*range(0, len(bits), _NODES_PER_BLOCK), len(bits)])
    return _by_split(np.moveaxis(np.sum(in_threads(partial(_add_by_byte, bits, columns), blocks), axis=0), 2, 0))


def _count_pairs(starts: Ints, targets: Ints, bits: Array, block: tuple[int, int]) -> Ints:
    """[byte, value]: how many of the block's links have that value as the bits common to both ends."""
    first, last = block
    # Gathered beforehand, the neighbours' rows come from memory many at a time and not one by one.
    neighbour_bits = bits.take(targets[starts[first] : starts[last]], axis=0)
    return _count_bytes(bits[first:last], np.diff(starts[first : last + 1]), neighbour_bits)


def _by_split(by_byte: Ints) -> Floats:
    totals: Floats = (by_byte @ _BITS_OF_BYTE.T).reshape(*by_byte.shape[:-2], SPLITS).astype(np.float64)
    return totals


@kernel
def _add_by_byte(bits: Array, columns: Array, block: tuple[int, int]) -> Ints:
    sums = np.zeros((_BYTES, 256, columns.shape[1]), dtype=np.int64)
    for node in range(block[0], block[1]):
        for byte in range(_BYTES):
            value = bits[node, byte]
            if value:
                for column in range(columns.shape[1]):
                    sums[byte, value, column] += columns[node, column]
    return sums


@kernel
def _count_bytes(bits: Array, links: Ints, neighbour_bits: Array) -> Ints:
    counts = np.zeros((_BYTES, 256), dtype=np.int64)
    link = 0
    for node in range(len(bits)):
        for _ in range(links[node]):
            for byte in range(_BYTES):
                counts[byte, bits[node, byte] & neighbour_bits[link, byte]] += 1
            link += 1
    return counts


@kernel
def _count_ends(starts: Ints, targets: Ints, sides: Array, ends: Ints) -> None:
    for node in range(len(sides)):
        for other in targets[starts[node] : starts[node + 1]]:
            ends[node, sides[other]] += 1
            ends[other, sides[node]] += 1


@kernel
def _mark_neighbours(starts: Ints, targets: Ints, outside: Mask, bits: Array, beside: Array) -> None:
    for node in range(len(outside)):
        for other in targets[starts[node] : starts[node + 1]]:
            if outside[node] != outside[other]:
                lead, inner = (node, other) if outside[node] else (other, node)
                for byte in range(_BYTES):
                    beside[lead, byte] |= bits[inner, byte]
