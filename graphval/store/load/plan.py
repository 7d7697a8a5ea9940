"""What a load would change, worked out by reading only. Every refusal is made here, before any write."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphval.base.errors import InputError, require_choice, some, suggest
from graphval.base.progress import log
from graphval.files.dataset import Dataset, digest
from graphval.files.edge_table import EdgeTable
from graphval.files.flat import as_key_text, link_type
from graphval.files.values import type_of
from graphval.network.classes import names_a_class
from graphval.network.keys import NAMES_A_KEY
from graphval.store.connection import Connection, Row
from graphval.store.load.additions import refuse_losses
from graphval.store.load.ends import by_ids, respelled
from graphval.store.load.links import Ends, Links, content_of, link_record, plan_column_links, plan_links, rows_by_type
from graphval.store.load.nodes import Nodes
from graphval.store.load.records import read_records
from graphval.store.load.replace import Replaced
from graphval.store.load.stored import Stored
from graphval.store.names import users_properties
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
    link: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in (self.node_label, self.relationship, self.target_node_label, self.key, *self.link.values()):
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
        for column, label in to.link.items():
            self._plan_column(column, label)

    def is_complete(self, record: Row) -> bool:
        return any(known["id"] == record["id"] and known["status"] == "complete" for known in self.records)

    def _replaced(self) -> Replaced:
        """New edges alone do not replace nodes that came from a file of their own."""
        links = [record for record in self.records if "relationship" in record]
        if self.data.nodes or len(links) == len(self.records):
            return Replaced(label=self.to.node_label, records=self.records, nodes_too=True)
        return Replaced(label=self.to.node_label, records=links, nodes_too=False)

    def _key_of(self, label: str, column: str | None) -> str:
        """Nodes of another kind keep the key that they have: from their own load, or else named as `column` is."""
        if label == self.to.node_label or self._connection is None:
            return self.to.key
        keys = [record["key"] for record in self._others if record["node_label"] == label]
        keys += [each["target_key"] for each in (*self.records, *self._others) if each.get("target_label") == label]
        if keys or not (stored := users_properties(self._connection, label)):
            return str(next(iter(keys), self.to.key))
        for name in (column, self.to.key):
            if name in stored:
                return name
        raise InputError(
            f"The stored :{label} nodes have no property `{column}` or `{self.to.key}` to find them by. Name the "
            f"file's column as their key is named: one of {some(stored)}."
        )

    def _nodes(self, label: str, column: str | None = None) -> Nodes:
        if label not in self.nodes:
            own, stored = label == self.to.node_label, Stored(self._connection, label, self._key_of(label, column))
            doomed = bool(own and self.replaced and self.replaced.nodes_too)
            keys = stored.keys(without_loaded=doomed, add_to_existing=self.to.add_to_existing)
            replaced = stored.keys(without_loaded=False, add_to_existing=True) if doomed else ()
            text_keys = self.data.text_keys and label not in self.to.link.values()
            self.nodes[label] = Nodes(stored, keys, text_keys=text_keys, replaced=replaced)
        return self.nodes[label]

    def _end_labels(self, edges: EdgeTable) -> tuple[str, str]:
        """Ends in another of neo4j-admin's groups of ids have that group's name as their node label."""
        label, (near, far) = self.to.node_label, edges.spaces
        if self.to.target_node_label or not near or not far or near == far:
            return label, self.to.target_node_label or label
        own = self.data.nodes.space if self.data.nodes else label
        return (near, label) if far == own else (label, far)

    def _plan_links(self, edges: EdgeTable) -> None:
        sides = list(map(self._nodes, self._end_labels(edges), edges.end_columns))
        if sides[0] is sides[1]:
            self._warn_of_two_kinds(*edges.end_columns)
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
            links = plan_links(record, wanted, ends, look=not self.to.replace, append=self.to.append)
            self.links.append(replace(links, properties=edges.properties))

    def _warn_of_two_kinds(self, near: str, far: str) -> None:
        theirs = [record["node_label"] for record in self._others if record["key"] == far != self.to.key]
        if theirs or (near == self.to.key and NAMES_A_KEY.fullmatch(far)):
            log.warning(
                "Warning: `%s` may name another kind of node, but both ends are taken to be :%s. If so, load again "
                "with --replace --target-node-label %s.",
                *(far, self.to.node_label, theirs[0] if theirs else "LABEL"),
            )

    def _plan_column(self, column: str, label: str) -> None:
        table = self.data.nodes
        if table is None or column not in table.properties:
            near = suggest(column, table.properties) if table else " It is for a file of nodes."
            raise InputError(f"--link names `{column}`, which is not a column.{near}")
        if names_a_class(column) or type_of(table.properties[column]) in ("tokens", "vector"):
            raise InputError(f"--link cannot use `{column}`, which holds lists or the class. Leave it out.")
        values, far = as_key_text(table.properties[column]), self._nodes(label, column)
        far.add(pc.unique(values).drop_null())
        ends = Ends(near=self.own, far=far, source=self.own.find(table.keys), target=far.find(values))
        about = {"node_label": self.own.label, "key": self.own.key, "relationship": link_type(column), "column": column}
        about |= {"target_label": label, "target_key": far.key, "source": table.cells.origin}
        links = plan_column_links(about, ends, look=not self.to.replace)
        earlier = [each["id"] for each in self.records if each.get("column") == column]
        # With none, links that are there already come from an offline import that was interrupted before its record.
        if len(links.rows) or links.record["id"] in earlier or not earlier:
            self.links.append(links)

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
