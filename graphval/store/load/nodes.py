"""The nodes of a load: matched by key with those already stored, then created or updated."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError, some
from graphval.base.progress import log
from graphval.files.numbers import INTEGER, matches, to_integers
from graphval.store.connection import Connection, RefusedError, in_batches
from graphval.store.lease import Lease
from graphval.store.load.stored import Stored, as_texts
from graphval.store.queries import query

_BATCH_ROWS = 5_000
_BATCH_BYTES = 4_000_000


class Nodes:
    """One node label as it will be after a load: the stored nodes first, then the new ones."""

    def __init__(self, stored: Stored, keys: list[Any], *, text_keys: bool, replaced: Sequence[Any] = ()) -> None:
        """`replaced` are the keys of the nodes that --replace will delete."""
        self.stored, self.label, self.key = stored, stored.label, stored.key
        self.old, self.texts, self._old_keys = len(keys), as_texts(keys), keys
        self._text_keys, self._replaced = text_keys, list(replaced)
        self._typed: Array | None = None
        if pc.count_distinct(self.texts).as_py() < len(keys):
            texts = self.texts.to_pandas()
            raise InputError(
                f"More than one :{self.label} node in the database has the `{self.key}` "
                f"{some(texts[texts.duplicated()].unique())}. Merge them, or name another property with --key."
            )

    def find(self, texts: Any) -> Ints:
        """The position of each key, or -1."""
        positions: Ints = pc.index_in(texts, self.texts).fill_null(-1).to_numpy()
        return positions

    def add(self, texts: Any) -> int:
        """Add those of the distinct keys `texts` that are new, and count them."""
        new = pa.chunked_array([texts] if isinstance(texts, pa.Array) else texts).filter(pa.array(self.find(texts) < 0))
        self.texts = pa.concat_arrays([self.texts, *new.chunks])
        self._typed = None
        return len(new)

    def keys(self) -> Array:
        """Every key as the database holds it, or will."""
        if self._typed is None:
            new = self._new_keys(self.texts[self.old :])
            self._typed = np.concatenate([np.fromiter(self._old_keys, object), new.astype(object)]) if self.old else new
        return self._typed

    def _new_keys(self, texts: Any) -> Array:
        """At first, keys are all integers or all text. Later ones follow, since audits and runs know nodes by key."""
        returning = bool(self._replaced) and pc.any(pc.is_in(texts, as_texts(self._replaced))).as_py()
        earlier = self._old_keys + (self._replaced if returning else [])
        were_text = [key for key in earlier if isinstance(key, str)]
        as_text: Array = texts.to_numpy(zero_copy_only=False)
        if len(were_text) == len(earlier):
            integers = None if earlier or self._text_keys else to_integers(texts)
            return as_text if integers is None else np.asarray(integers)
        whole = np.array(pc.and_not(matches(texts, INTEGER), pc.is_in(texts, as_texts(were_text))), bool)
        keys = [_integer_if_it_fits(text) if is_whole else text for text, is_whole in zip(as_text, whole, strict=True)]
        if odd := [key for key in keys if isinstance(key, str)]:
            log.warning(
                "Warning: the keys of :%s are integers, and %s is not. It is stored as text, and the others stay "
                "integers. If it is a slip, correct it and load with --replace.",
                *(self.label, some(odd, 3)),
            )
        return np.array(keys, object if odd else np.int64)


def _integer_if_it_fits(text: str) -> int | str:
    return int(text) if len(text) <= 20 and -(2**63) <= int(text) < 2**63 else text


def constraint_name(label: str, key: str) -> str:
    return "graphval_key_" + hashlib.sha256(repr((label, key)).encode()).hexdigest()[:16]


def make_key_unique(connection: Connection, label: str, key: str) -> None:
    try:
        connection.write(query("load/key_constraint", name=constraint_name(label, key), label=label, key=key))
    except RefusedError as error:
        if not error.code.endswith("IndexAlreadyExists"):  # the user's own index finds nodes just as well
            raise


def batch_size(properties: Mapping[str, Any]) -> int:
    row_bytes = sum(column.nbytes / max(len(column), 1) for column in properties.values())
    return int(np.clip(_BATCH_BYTES / max(row_bytes, 1), 1, _BATCH_ROWS))


def parallel_lists(properties: Mapping[str, Any], rows: Ints) -> dict[str, list[Any]]:
    return {f"p{number}": column.take(rows).to_pylist() for number, column in enumerate(properties.values())}


def create_nodes(lease: Lease, nodes: Nodes, keys: Array, properties: Mapping[str, Any], rows: Ints) -> None:
    """Create a node for each of `keys`, with the properties in the matching one of `rows`."""
    text = query("load/create_nodes", label=nodes.label, key=nodes.key, names=list(properties))

    def create(part: slice) -> None:
        lease.write(text, label=nodes.label, keys=keys[part].tolist(), **parallel_lists(properties, rows[part]))

    in_batches(create, len(keys), batch_size(properties), "Loading nodes")


def update_nodes(lease: Lease, nodes: Nodes, keys: Array, properties: Mapping[str, Any], rows: Ints) -> int:
    """Set the properties in `rows` on the nodes with `keys`, and count those that changed."""
    text, names = query("load/update_nodes", label=nodes.label, key=nodes.key), list(properties)

    def update(part: slice) -> dict[str, int]:
        cells = zip(*parallel_lists(properties, rows[part]).values(), strict=True)
        values = [{name: cell for name, cell in zip(names, row, strict=True) if cell is not None} for row in cells]
        return lease.write(text, label=nodes.label, names=names, keys=keys[part].tolist(), values=values)[0]

    counts = in_batches(update, len(keys) if names else 0, batch_size(properties) // 4 + 1, "Updating nodes")
    if kept := sum(count["kept"] for count in counts):
        log.warning(
            "Warning: %s :%s node(s) keep a value that the file lacks or contradicts. An empty cell removes nothing, "
            "and no value changes on a node that graphval did not create. To load afresh, give --replace.",
            f"{kept:,}",
            nodes.label,
        )
    return sum(count["changed"] for count in counts)
