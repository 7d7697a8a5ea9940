"""What a load would change, worked out by reading only. Every refusal is made here, before any write."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, require_choice, some
from graphval.files.dataset import Dataset, digest
from graphval.files.edge_table import EdgeTable
from graphval.store.connection import Connection, Row
from graphval.store.load.additions import refuse_losses
from graphval.store.load.ends import by_ids, respelled
from graphval.store.load.links import Ends, Links, content_of, link_record, plan_links, rows_by_type
from graphval.store.load.nodes import Nodes
from graphval.store.load.records import read_records
from graphval.store.load.replace import Replaced
from graphval.store.load.stored import Stored
from graphval.store.queries import quote

DEFAULT_RELATIONSHIP = "LINKS_TO"


@dataclass(frozen=True, kw_only=True)
class Destination:
    """Where a load goes. The fields are named as the options of `graphval load`."""

    node_label: str
    relationship: str | None = None
    target_node_label: str | None = None
    key: str = "id"
    unknown_nodes: str | None = None
    replace: bool = False
    discard_added: bool = False
    append: bool = False
    add_to_existing: bool = False

    def __post_init__(self) -> None:
        for name in (self.node_label, self.relationship, self.target_node_label, self.key):
            if name is not None:
                quote(name)
                if name.startswith(("Graphval", "gv_")):
                    raise InputError(f"`{name}` starts like graphval's own names. Choose another.")
        if self.unknown_nodes is not None:
            require_choice("--unknown-nodes", self.unknown_nodes, ("refuse", "create", "skip"))
        if self.discard_added and not self.replace:
            raise InputError("--discard-added does nothing without --replace. Add --replace, or leave it out.")
        if self.replace and self.append:
            raise InputError("--replace and --append contradict each other. Give one.")


class Plan:
    """With no connection, the plan for an empty database."""

    def __init__(self, connection: Connection | None, data: Dataset, to: Destination) -> None:
        self._connection, self.data, self.to = connection, data, to
        everything = read_records(connection) if connection else []
        self.records = [record for record in everything if record["node_label"] == to.node_label]
        self._others = [record for record in everything if record not in self.records]
        self.replaced = self._replaced() if to.replace else None
        if self.replaced and connection:
            self.replaced.check(connection)
            if not to.discard_added:
                refuse_losses(Stored(connection, to.node_label, to.key), self.replaced, data)
            self.records = [record for record in self.records if record not in self.replaced.records]
        if other := {record["key"] for record in self.records} - {to.key}:
            raise InputError(
                f"Earlier loads gave :{to.node_label} the key {some(other)}. Use that --key, or --replace."
            )

        self.nodes: dict[str, Nodes] = {}
        self.own = self._nodes(to.node_label)
        self.node_record: Row | None = None
        if table := data.nodes:
            self.own.add(table.keys)
            names = sorted(table.properties)
            content = digest([to.node_label, to.key, *names], [table.keys, *(table.properties[name] for name in names)])
            about = {"node_label": to.node_label, "key": to.key, "source": table.cells.origin, "rows": len(table.keys)}
            self.node_record = {"id": content, **about} | ({"id_column": table.id_column} if table.id_column else {})

        self.ends: Ends | None = None
        self.links: list[Links] = []
        self.unknown_keys = self.skipped = 0
        if data.edges:
            self._plan_links(data.edges)

    def is_complete(self, record: Row) -> bool:
        return any(known["id"] == record["id"] and known["status"] == "complete" for known in self.records)

    def _replaced(self) -> Replaced:
        """New edges alone do not replace nodes that came from a file of their own."""
        links = [record for record in self.records if "relationship" in record]
        if self.data.nodes or len(links) == len(self.records):
            return Replaced(label=self.to.node_label, records=self.records, nodes_too=True)
        return Replaced(label=self.to.node_label, records=links, nodes_too=False)

    def _nodes(self, label: str) -> Nodes:
        if label not in self.nodes:
            own, stored = label == self.to.node_label, Stored(self._connection, label, self.to.key)
            doomed = bool(own and self.replaced and self.replaced.nodes_too)
            keys = stored.keys(without_loaded=doomed, add_to_existing=self.to.add_to_existing)
            replaced = stored.keys(without_loaded=False, add_to_existing=True) if doomed else ()
            self.nodes[label] = Nodes(stored, keys, text_keys=self.data.text_keys, replaced=replaced)
        return self.nodes[label]

    def _end_labels(self, edges: EdgeTable) -> tuple[str, str]:
        """Ends in another of neo4j-admin's groups of ids have that group's name as their node label."""
        label, (near, far) = self.to.node_label, edges.spaces
        if self.to.target_node_label or not near or not far or near == far:
            return label, self.to.target_node_label or label
        own = self.data.nodes.space if self.data.nodes else label
        return (near, label) if far == own else (label, far)

    def _plan_links(self, edges: EdgeTable) -> None:
        sides = [self._nodes(label) for label in self._end_labels(edges)]
        policy = self.to.unknown_nodes or ("refuse" if self.data.nodes else "create")
        found = []
        for side, end in zip(sides, edges.ends, strict=True):
            keys = respelled(self._keys_of(end.dictionary, side) if edges.by_id else end.dictionary, side)
            if policy == "create":
                self.unknown_keys += side.add(keys.drop_null())
            found.append(side.find(keys)[end.indices.to_numpy()])
        source, target = found
        self.ends = ends = Ends(near=sides[0], far=sides[1], source=source, target=target)
        self.skipped = int((~ends.known).sum())
        if self.skipped:
            strays = [
                end.filter(pa.array(at < 0)).unique().dictionary_decode()
                for end, at in zip(edges.ends, (source, target), strict=True)
            ]
            unknown = pc.unique(pa.concat_arrays(strays))
            self.unknown_keys = len(unknown)
            if policy != "skip":  # a node cannot be made for an id, which gives no key
                options = "--unknown-nodes create or " if policy == "refuse" else ""
                raise InputError(
                    f"{edges.cells.place(int(np.argmin(ends.known)))}: {self.skipped:,} of {len(source):,} links name "
                    f"{len(unknown):,} unknown node(s), such as {some(unknown[:3])}.{self._better_key(edges)} To load "
                    f"anyway, give {options}--unknown-nodes skip."
                )
        content = content_of(edges)
        for kind, wanted in rows_by_type(edges, self.to.relationship or DEFAULT_RELATIONSHIP).items():
            quote(kind)
            record = link_record(edges, content, kind, wanted, ends, self.to.node_label)
            self.links.append(plan_links(record, wanted, ends, look=not self.to.replace, append=self.to.append))

    def _keys_of(self, ids: Any, side: Nodes) -> Any:
        records = [record for record in (*self.records, *self._others) if record["node_label"] == side.label]
        return by_ids(ids, side, self.data.nodes if side is self.own else None, records)

    def _better_key(self, edges: EdgeTable) -> str:
        for name, column in self.data.nodes.properties.items() if self.data.nodes else ():
            if column.type in (pa.int64(), pa.large_string()):
                texts = column.cast(pa.large_string())
                if all(pc.all(pc.is_in(end.dictionary, texts)).as_py() for end in edges.ends):
                    return f" The column `{name}` has them all: try --key {name}."
        return ""
