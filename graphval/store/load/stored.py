"""What the database already holds under the names that a load is to use."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from graphval.base.errors import InputError
from graphval.network.classes import plain
from graphval.store.connection import Connection, Row
from graphval.store.load.records import ROWS_PER_LOAD
from graphval.store.queries import query

_NODES_A_READ = 250_000
_SOURCES_A_READ = 20_000


@dataclass(frozen=True)
class Stored:
    """Reads of one node label. With no connection, it is empty."""

    connection: Connection | None
    label: str
    key: str

    def keys(self, *, without_loaded: bool, add_to_existing: bool) -> list[Any]:
        blocks = self._read("blocks", {}, size=_NODES_A_READ)
        if (foreign := sum(block["foreign"] for block in blocks)) and not add_to_existing:
            raise InputError(
                f"The database has {foreign:,} :{self.label} node(s) that graphval did not create. Choose another "
                "node label, or give --add-to-existing, which also makes their key unique."
            )
        found = self._in_blocks("keys", {}, _NODES_A_READ, without_loaded=without_loaded)
        return [plain(key) for block in found for key in block["keys"]]

    def ids(self, name: str) -> list[tuple[Any, Any]]:
        """In blocks, the values of the property `name` and the keys of the nodes that have it."""
        blocks = self._in_blocks("ids", {}, _NODES_A_READ, name=name)
        return [(as_texts(block["ids"]), as_texts(block["keys"])) for block in blocks if block["ids"]]

    def additions(self, keys: list[str]) -> Iterator[Row]:
        return self._in_blocks("additions", {}, _NODES_A_READ, keys=keys)

    def link_properties(self, kind: str, number: int) -> dict[str, int]:
        return {row["name"]: row["links"] for row in self._read("link_properties", {"type": kind}, number=number)}

    def count_links(self, kind: str, number: int) -> Row:
        """All the `links` of this type, and those that are load `number`'s `own`."""
        counts = self._read("count_links", {"type": kind}, number=number)
        return counts[0] if counts else {"links": 0, "own": 0}

    def link_rows(self, kind: str, number: int) -> Iterator[list[int]]:
        return (block["rows"] for block in self._in_blocks("link_rows", {"type": kind}, _SOURCES_A_READ, number=number))

    def link_ends(self, kind: str, targets: "Stored") -> Iterator[tuple[Any, Any]]:
        names = {"type": kind, "target_label": targets.label, "target_key": targets.key}
        for block in self._in_blocks("link_ends", names, _SOURCES_A_READ):
            yield as_texts(block["sources"]), as_texts(block["targets"])

    def _in_blocks(self, file: str, names: Row, size: int, **parameters: object) -> Iterator[Row]:
        for block in self._read("blocks", {}, size=size):
            yield from self._read(file, names, size=size, block=block["block"], **parameters)

    def _read(self, file: str, names: Row, **parameters: object) -> list[Row]:
        if self.connection is None:
            return []
        text = query(f"load/{file}", label=self.label, key=self.key, **names)
        return self.connection.read(text, label=self.label, rows_per_load=ROWS_PER_LOAD, **parameters)


def as_texts(keys: list[Any]) -> Any:
    return pa.array([key if isinstance(key, str) else str(plain(key)) for key in keys], pa.large_string())
