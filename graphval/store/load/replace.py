"""`load --replace`: deleting what earlier loads created under a node label, and nothing else."""

from dataclasses import dataclass

from graphval.base.errors import InputError, some
from graphval.base.progress import stage
from graphval.store.connection import BatchTooLargeError, Connection, Row
from graphval.store.lease import Lease
from graphval.store.load.nodes import constraint_name
from graphval.store.load.records import ROWS_PER_LOAD
from graphval.store.queries import query

_BATCH = 20_000


@dataclass(frozen=True, kw_only=True)
class Replaced:
    label: str
    records: list[Row]
    nodes_too: bool

    def check(self, connection: Connection) -> None:
        if self.nodes_too and (others := connection.read(query("load/other_links", label=self.label), **self._values)):
            raise InputError(
                f"--replace would delete :{self.label} nodes that have other links, of type "
                f"{some(row['type'] for row in others)}, which their load did not create. Delete those links first, "
                "or load under another node label."
            )

    def delete(self, lease: Lease, key: str) -> tuple[int, int]:
        """How many nodes and links were deleted. The records go last, so that an interruption can be repaired."""
        kinds = {record["relationship"] for record in self.records if "relationship" in record}
        links = sum(self._drain(lease, query("load/delete_links", type=kind)) for kind in sorted(kinds))
        nodes = self._drain(lease, query("load/delete_nodes", label=self.label)) if self.nodes_too else 0
        for old in {record["key"] for record in self.records} - {key}:
            lease.connection.write(query("load/drop_constraint", name=constraint_name(self.label, old)))
        lease.write(query("load/forget"), ids=[record["id"] for record in self.records])
        return nodes, links

    @property
    def _values(self) -> Row:
        numbers = [record["number"] for record in self.records if "number" in record]
        return {"label": self.label, "numbers": numbers, "rows_per_load": ROWS_PER_LOAD}

    def _drain(self, lease: Lease, text: str) -> int:
        total, size = 0, _BATCH
        with stage("Deleting the earlier load"):
            while True:
                try:
                    deleted: int = lease.write(text, size=size, **self._values)[0]["deleted"]
                except BatchTooLargeError:
                    if size == 1:
                        raise
                    size //= 2
                    continue
                total += deleted
                if deleted < size:
                    return total
