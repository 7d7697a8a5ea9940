"""What people have added to loaded nodes and links, and `load --replace` would delete."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from graphval.base.errors import InputError
from graphval.files.dataset import Dataset
from graphval.files.node_table import NodeTable
from graphval.store.connection import Row
from graphval.store.load.replace import Replaced
from graphval.store.load.stored import Stored, as_texts

_SHOWN = 8
_UNSURE = " (or loaded by an older graphval, which kept no list)"


def refuse_losses(stored: Stored, replaced: Replaced, data: Dataset) -> None:
    """A value is no loss if a load set it, or if the new files give that node or type of link its property."""
    losses = [*_on_nodes(stored, replaced, data.nodes)] if replaced.nodes_too else []
    for record in replaced.records:
        if "relationship" in record:
            losses += _on_links(stored, record, data)
    if losses:
        more = f"; and {len(losses) - _SHOWN:,} more" if len(losses) > _SHOWN else ""
        raise InputError(
            f"--replace would delete what was added since :{stored.label} was loaded: {'; '.join(losses[:_SHOWN])}"
            f"{more}. To keep it, put it in the files, or update the nodes without --replace and replace the links "
            "with --edges alone. To delete it, give --discard-added."
        )


def _on_nodes(stored: Stored, replaced: Replaced, table: NodeTable | None) -> Iterator[str]:
    groups = list(stored.additions([stored.key, *(record["key"] for record in replaced.records)]))
    if not groups:
        return
    counts: Counter[tuple[str, str]] = Counter()
    keys = as_texts([key for group in groups for key in group["keys"]])
    rows = pc.index_in(keys, table.keys).fill_null(-1).to_numpy() if table else np.full(len(keys), -1)
    given = {name: np.array(column.is_valid()) for name, column in table.properties.items()} if table else {}
    full = {name for name, valid in given.items() if valid.all()}
    for group, at in zip(groups, np.split(rows, np.cumsum([len(group["keys"]) for group in groups])), strict=False):
        counts.update({(f"the node label :{name}", ""): len(at) for name in group["labels"]})
        for name in group["names"]:
            if group["sure"] or name not in full:  # a column with no gaps is taken to have had none before
                kept = int(given[name][at[at >= 0]].sum()) if name in given else 0
                counts[f"`{name}`", "" if group["sure"] else _UNSURE] += len(at) - kept
    for (what, doubt), count in (+counts).most_common():
        yield f"{what} on {count:,} node(s){doubt}"


def _on_links(stored: Stored, record: Row, data: Dataset) -> Iterator[str]:
    loaded = dict(zip(record.get("columns", ()), record.get("filled", ()), strict=True))
    given = data.edges.properties if data.edges else {}
    for name, count in stored.link_properties(record["relationship"], record["number"]).items():
        replaced = name in given and (not given[name].null_count or "columns" not in record)
        if (added := count - loaded.get(name, 0)) > 0 and not replaced and not name.startswith("gv_"):
            yield f"`{name}` on {added:,} :{record['relationship']} link(s){'' if 'columns' in record else _UNSURE}"
