"""What a load understood, and what it changed."""

from dataclasses import asdict, dataclass
from typing import Any

from graphval.base.errors import printable
from graphval.files.tables import Cells
from graphval.files.values import type_of

_COLUMNS_SHOWN = 30


@dataclass(frozen=True, kw_only=True)
class TableReport:
    source: str
    form: str
    rows: int
    keys: tuple[str, ...]  # the column of keys, or the two of the ends
    columns: dict[str, str]  # each property's type
    empty: dict[str, int]  # for the properties that have empty cells, how many
    notes: tuple[str, ...]

    def lines(self, what: str, keys: str) -> list[str]:
        shown = [
            f"  {name}: {kind}" + (f", {self.empty[name]:,} empty" if name in self.empty and kind != "empty" else "")
            for name, kind in self.columns.items()
        ]
        if len(shown) > _COLUMNS_SHOWN:
            shown[_COLUMNS_SHOWN:] = [f"  and {len(shown) - _COLUMNS_SHOWN:,} more columns"]
        return [
            f"{self.source} ({self.form}): {self.rows:,} {what}",
            f"  {keys}",
            *shown,
            *(f"  {n}" for n in self.notes),
        ]


def table_report(cells: Cells, rows: int, keys: tuple[str, ...], properties: dict[str, Any]) -> TableReport:
    return TableReport(
        source=cells.origin,
        form=cells.form,
        rows=rows,
        keys=keys,
        columns={name: type_of(column) for name, column in properties.items()},
        empty={name: column.null_count for name, column in properties.items() if column.null_count},
        notes=cells.notes,
    )


@dataclass(frozen=True, kw_only=True)
class LoadReport:
    """The attributes are the keys of `graphval load --json`."""

    status: str  # loaded, unchanged, or checked by a dry run, whose counts are for an empty database
    node_label: str
    relationships: tuple[str, ...]
    key: str
    key_type: str
    nodes: int  # in the files, with those that unknown ends became
    links: int  # in the files, less those skipped
    nodes_created: int
    nodes_updated: int
    nodes_deleted: int
    links_created: int
    links_deleted: int
    links_skipped: int
    unknown_nodes: int  # keys that links name, and that no node had
    node_table: TableReport | None
    edge_table: TableReport | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lines = []
        if table := self.node_table:
            renamed = "" if table.keys[0] == self.key else f", stored as {self.key}"
            lines += table.lines("nodes", f"{table.keys[0]}: the key, {self.key_type}{renamed}")
        if table := self.edge_table:
            lines += table.lines("links", f"{table.keys[0]} -> {table.keys[1]}: the ends")
        if self.links_skipped:
            lines.append(f"Skipped {self.links_skipped:,} link(s) to {self.unknown_nodes:,} unknown node(s).")
        elif self.unknown_nodes:
            lines.append(f"{self.unknown_nodes:,} node(s) appear only as ends of links, and have only a key.")
        if self.nodes_deleted or self.links_deleted:
            lines.append(f"Deleted the {self.nodes_deleted:,} nodes and {self.links_deleted:,} links of earlier loads.")
        return "\n".join(map(printable, [*lines, self._outcome()]))

    def _outcome(self) -> str:
        if self.status == "unchanged":
            return f"Already loaded as :{self.node_label}. Nothing changed."
        made = f"{self.nodes_created:,} nodes" + (f" and {self.links_created:,} links" if self.relationships else "")
        names = ", ".join(f":{name}" for name in (self.node_label, *self.relationships))
        if self.status == "checked":
            return f"A load into an empty database would create {made} ({names}). Nothing was written."
        return f"Created {made} ({names})." + (f" Updated {self.nodes_updated:,} nodes." if self.nodes_updated else "")
