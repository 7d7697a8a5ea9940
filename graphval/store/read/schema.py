"""The shape of a database, from samples: which relationship types join which node labels, and what they hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from graphval.network.keys import NAMES_A_KEY
from graphval.network.patterns import Step
from graphval.network.task import WRITTEN_PREFIX
from graphval.store.connection import Connection, Row
from graphval.store.names import OWN_LABEL_PREFIXES, read_names
from graphval.store.queries import query
from graphval.store.read.hops import count_links
from graphval.store.read.nodes import count_nodes

_SAMPLE, _FEW = 20_000, 200


@dataclass
class Way:
    """A step that some nodes can take, and the properties along it that are worth aggregating."""

    step: Step
    link_properties: set[str] = field(default_factory=set)
    far_properties: set[str] = field(default_factory=set)


class Schema:
    def __init__(self, connection: Connection, ignored: Iterable[str] = ()) -> None:
        """The node labels in `ignored` are never used to name a node."""
        self._connection, self._ignored, self.names = connection, set(ignored), read_names(connection)
        self._count = cache(partial(count_nodes, connection))

    def joins(self) -> list[Row]:
        """A row for each relationship type and pair of node labels, with the properties of the relationships."""
        found: dict[tuple[str | None, str, str | None], set[str]] = defaultdict(set)
        for kind in sorted(self.names.types):
            for row in self._sample(None, kind, "out"):
                names = (name for link in row["properties"][0] for name, _ in link)
                found[self._main(row["near"]), kind, self._main(row["far"])].update(names)
        return [
            {"from": near, "type": kind, "to": far, "properties": sorted(filter(_is_users, names))}
            for (near, kind, far), names in found.items()
        ]

    def ways(self, label: str, preferred: str) -> list[Way]:
        """The steps from nodes with `label`, busiest first. A far node that has the label `preferred` goes by it."""
        ways: dict[Step, Way] = {}
        counts: Counter[Step] = Counter()
        for kind in sorted(self.names.types):
            for direction in (side for side, count in count_links(self._connection, label, kind).items() if count):
                for row in self._sample(label, kind, direction):
                    if far := preferred if preferred in row["far"] else self._main(row["far"]):
                        way = ways.setdefault(step := Step(kind, direction, far), Way(step))
                        way.link_properties |= _measures(row["properties"][0])
                        way.far_properties |= _measures(row["properties"][1])
                        counts[step] += row["count"]
        return [ways[step] for step, _ in counts.most_common()]

    def _sample(self, label: str | None, kind: str, direction: str) -> list[Row]:
        text = query("names/schema", label=label, type=kind, direction=direction)
        return self._connection.read(text, most=_SAMPLE, few=_FEW)

    def _main(self, labels: list[str]) -> str | None:
        """Of a node's labels, the one that most nodes have."""
        users = [label for label in sorted(set(labels) - self._ignored) if not label.startswith(OWN_LABEL_PREFIXES)]
        return max(users, key=self._count, default=None)


def _is_users(name: str) -> bool:
    return not name.startswith(WRITTEN_PREFIX)


def _measures(holders: list[list[tuple[str, str | None]]]) -> set[str]:
    """The properties that are not identifiers. Each comes with its value if that is text."""
    texts = defaultdict(list)
    for name, text in (pair for holder in holders for pair in holder):
        texts[name].append(text)
    return {
        name
        for name, values in texts.items()
        if _is_users(name) and not NAMES_A_KEY.fullmatch(name) and (None in values or len(set(values)) < len(values))
    }
