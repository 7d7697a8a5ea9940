"""Loading files or DataFrames into Neo4j: read everything, plan, and only then write."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from graphval.base.progress import log
from graphval.files.dataset import read_dataset
from graphval.files.keeping import note_loaded
from graphval.files.sources import Reading, Source
from graphval.store.connection import Connection
from graphval.store.lease import Lease, LoadLease
from graphval.store.load import offline
from graphval.store.load.batches import create_links
from graphval.store.load.nodes import create_nodes, make_key_unique, update_nodes
from graphval.store.load.plan import Destination, Plan
from graphval.store.load.records import begin, set_status
from graphval.store.load.report import LoadReport, table_report


def load(
    connection: Connection | Callable[[], Connection],
    nodes: "Source | None" = None,
    edges: "Source | None" = None,
    *,
    node_label: str,
    relationship: str | None = None,
    key: str = "id",
    replace: bool = False,
    discard_added: bool = False,
    append: bool = False,
    add_to_existing: bool = False,
    unknown_nodes: str | None = None,
    target_node_label: str | None = None,
    link: Mapping[str, str] | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    node_columns: Sequence[str] | None = None,
    edge_columns: Sequence[str] | None = None,
    column_type: Mapping[str, str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    dry_run: bool = False,
) -> LoadReport:
    """Load nodes and edges, each a path or a DataFrame; or one graph file; or edges alone.

    A function given for `connection` is called only once the files are known to be readable.
    """
    to = Destination(
        node_label=node_label,
        relationship=relationship,
        target_node_label=target_node_label,
        key=key,
        unknown_nodes=unknown_nodes,
        replace=replace,
        discard_added=discard_added,
        append=append,
        add_to_existing=add_to_existing,
        link=link or {},
    )
    reading = Reading(
        key=key,
        source_column=source_column,
        target_column=target_column,
        node_columns=node_columns,
        edge_columns=edge_columns,
        column_type=column_type or {},
        decimal=decimal,
        encoding=encoding,
        link=list(link or ()),
    )
    data = read_dataset(nodes, edges, reading, needs_types=relationship is None)
    if dry_run:
        return _report(Plan(None, data, to), "checked")
    connection = connection if isinstance(connection, Connection) else connection()
    links = (len(data.edges.ends[0]) if data.edges else 0) + len(to.link) * (len(data.nodes.keys) if data.nodes else 0)
    first = Plan(None, data, to) if offline.may_import(connection, links) else None
    first = first if first and offline.imported(connection, first) else None
    with LoadLease(connection) as lease:
        plan = first or Plan(connection, data, to)
        for source in (nodes, edges):
            if isinstance(source, str | Path):
                note_loaded(Path(source))
        return _record_import(lease, plan) if first else _apply(lease, plan)


def _record_import(lease: Lease, plan: Plan) -> LoadReport:
    """If this is interrupted, the same load again finds the nodes and links there, and records them."""
    for nodes in plan.nodes.values():
        make_key_unique(lease.connection, nodes.label, nodes.key)
    for record in filter(None, [plan.node_record, *(links.record for links in plan.links)]):
        begin(lease, record)
        set_status(lease, [record["id"]], "complete")
    return _report(plan, "loaded")


def _apply(lease: Lease, plan: Plan) -> LoadReport:
    deleted = plan.replaced.delete(lease, plan.to.key) if plan.replaced else (0, 0)
    if plan.own.old and plan.unknown_keys and not plan.data.nodes and not plan.to.unknown_nodes:
        log.warning("Warning: %s end(s) of links match no stored node, and become nodes.", f"{plan.unknown_keys:,}")
    for nodes in plan.nodes.values():
        make_key_unique(lease.connection, nodes.label, nodes.key)
    updated = _write_nodes(lease, plan)
    for links in plan.links:
        if len(links.rows) or not plan.is_complete(links.record):
            begin(lease, links.record)
            create_links(lease, links)
            set_status(lease, [links.record["id"]], "complete")
    created = any(len(nodes.texts) > nodes.old for nodes in plan.nodes.values())
    changed = created or updated or any(deleted) or any(len(links.rows) for links in plan.links)
    return _report(plan, "loaded" if changed else "unchanged", updated, deleted)


def _write_nodes(lease: Lease, plan: Plan) -> int:
    """Create the missing nodes, and return how many stored ones changed."""
    own, table, record, updated, listed = plan.own, plan.data.nodes, plan.node_record, 0, 0
    if table and record:
        at, keys = own.find(table.keys), own.keys()
        new, old = np.flatnonzero(at >= own.old), np.flatnonzero(at < own.old)
        listed, repeat = len(new), plan.is_complete(record)
        if listed or not repeat:
            begin(lease, record)
            create_nodes(lease, own, keys[at[new]], table.properties, new)
            updated = 0 if repeat else update_nodes(lease, own, keys[at[old]], table.properties, old)
            if updated:  # so that loading an earlier file again brings its values back
                earlier = [known["id"] for known in plan.records if "relationship" not in known]
                set_status(lease, earlier, "superseded")
            set_status(lease, [record["id"]], "complete")
    for nodes in plan.nodes.values():
        bare = nodes.keys()[nodes.old + (listed if nodes is own else 0) :]
        create_nodes(lease, nodes, bare, {}, np.arange(len(bare)))
    return updated


def _report(plan: Plan, status: str, updated: int = 0, deleted: tuple[int, int] = (0, 0)) -> LoadReport:
    nodes, edges = plan.data.nodes, plan.data.edges
    named = {label: np.zeros(len(group.texts), bool) for label, group in plan.nodes.items()}
    if nodes:
        named[plan.own.label][plan.own.find(nodes.keys)] = True
    for ends in {id(links.ends): links.ends for links in plan.links}.values():
        named[ends.near.label][ends.source[ends.known]] = named[ends.far.label][ends.target[ends.known]] = True
    return LoadReport(
        status=status,
        node_label=plan.to.node_label,
        relationships=tuple(links.record["relationship"] for links in plan.links),
        key=plan.to.key,
        key_type="text" if any(isinstance(key, str) for key in plan.own.keys()[-1:]) else "integer",
        nodes=sum(int(mask.sum()) for mask in named.values()),
        links=(len(edges.ends[0]) - plan.skipped if edges else 0)
        + sum(links.record["rows"] for links in plan.links if "column" in links.record),
        nodes_created=sum(len(group.texts) - group.old for group in plan.nodes.values()),
        nodes_updated=updated,
        nodes_deleted=deleted[0],
        links_created=sum(len(links.rows) for links in plan.links),
        links_deleted=deleted[1],
        links_skipped=plan.skipped,
        unknown_nodes=plan.unknown_keys,
        node_table=table_report(nodes.cells, len(nodes.keys), (nodes.key_column,), nodes.properties) if nodes else None,
        edge_table=table_report(edges.cells, len(edges.ends[0]), edges.end_columns, edges.properties)
        if edges
        else None,
    )
