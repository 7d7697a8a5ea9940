"""The keys that the ends of links stand for, where they are not written as the keys are."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.progress import log
from graphval.files.node_table import NodeTable
from graphval.files.numbers import INTEGER, all_match
from graphval.store.connection import Row
from graphval.store.load.nodes import Nodes


def by_ids(ends: Any, nodes: Nodes, table: NodeTable | None, records: list[Row]) -> Any:
    """The keys of neo4j-admin's `ends`, if the nodes have ids besides their keys. An unknown id gives a null.

    `table` is the part of `nodes` that this load brings, and `records` are the loads of the rest.
    """
    pairs = []
    if table and table.id_column:
        pairs.append((table.properties[table.id_column].cast(pa.large_string()), table.keys.combine_chunks()))
    elif table:  # its ids are its keys
        return ends
    for name in sorted({record.get("id_column", ":ID") for record in records if "relationship" not in record}):
        pairs += nodes.stored.ids(name)
    if not pairs:
        return ends
    ids, keys = (pa.concat_arrays(part) for part in zip(*pairs, strict=True))
    found = keys.take(pc.index_in(ends, ids))
    return found if found.null_count < len(found) else ends


def respelled(ends: Any, nodes: Nodes) -> Any:
    """Ends that match no key may do so with or without the `.0` that pandas adds to a column that has had a gap."""
    if ends.null_count or (nodes.find(ends) >= 0).any():
        return ends
    if all_match(ends, rf"{INTEGER}\.0"):
        other = pc.utf8_slice_codeunits(ends, 0, -2)
    elif all_match(ends, INTEGER) and all_match(nodes.texts, rf"{INTEGER}\.0"):
        other = pc.replace_substring_regex(ends, "(.+)", r"\1.0")
    else:
        return ends
    if not (known := nodes.find(other) >= 0).any():
        return ends
    at = int(known.argmax())
    log.warning("Warning: ends of links such as `%s` are read as keys such as `%s`.", ends[at], other[at])
    return other
