"""The transactions that links and aggregates are made of, from which they can be made again for an earlier time."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphval.base.arrays import Array, Ints, Mask
from graphval.network.aggregates import OF_NUMBERS, OF_TEXT, Rows, Side, as_features
from graphval.network.attributes import Attribute
from graphval.network.links import Links, require_room
from graphval.network.routes import Hop, Route, Rules
from graphval.network.times import UNDATED, end_of, require_like


class Present(np.ndarray[Any, Any]):
    """A mask of the nodes that exist just `before` a moment. `Network._among` drops later transactions with it."""

    before: np.datetime64 | None = None


def present(nodes: Mask, before: np.datetime64) -> Mask:
    marked = nodes.view(Present)
    marked.before = before
    return marked


@dataclass(frozen=True, kw_only=True, eq=False)
class History:
    """In the times of hops and rows, NaT means always, and UNDATED that the time should be there and is not."""

    size: int
    rules: Rules
    routes: Mapping[str, Route]  # by the name of their links
    rows: Mapping[Side, Rows]

    def links(self, room: Callable[[int], None] = require_room) -> tuple[Links, list[str]]:
        """The links, and notes on what was left out."""
        made = {name: route.ends(name, self.size, self.rules, room) for name, route in self.routes.items()}
        links = Links.build(
            self.size,
            {name: ends for name, (ends, _) in made.items()},
            direction=self.rules.direction,
            count_once=self.rules.count_once,
            default_weight=self.rules.default_weight,
        )
        return links, [note for _, notes in made.values() for note in notes]

    def features(self, own: Mapping[str, Attribute]) -> dict[str, Attribute]:
        """The nodes' `own` features, and then the aggregates."""
        return {**own, **as_features({side: rows.statistics(self.size) for side, rows in self.rows.items()}, own)}

    def own(self, features: Mapping[str, Attribute]) -> dict[str, Attribute]:
        """`features` without the aggregates."""
        made = {side.feature(name) for side in self.rows for name in (*OF_NUMBERS, *OF_TEXT)}
        return {name: feature for name, feature in features.items() if name not in made}

    @property
    def is_dated(self) -> bool:
        """Whether any link or aggregate came about at a time of its own."""
        times = (part.times for _, parts in self._parts() for part in parts)
        return bool(self.rows) or any(each is not None and not np.isnat(each).all() for each in times)

    def as_of(self, date: str) -> "History":
        for part in (part for _, parts in self._parts() for part in parts):
            require_like(date, part.times, "--link-time")
        return self.before(end_of(date))

    def before(self, moment: np.datetime64) -> "History":
        def earlier(part: Any) -> Any:
            return part if part.times is None else part.of(~(part.times >= moment))

        return replace(
            self,
            routes={name: route.changed(earlier) for name, route in self.routes.items()},
            rows={side: earlier(rows) for side, rows in self.rows.items()},
        )

    def moved(self, positions: Ints, size: int) -> "History":
        """With node i at `positions[i]` among `size`, and without the nodes at -1."""
        rows = {side: replace(rows, nodes=positions[rows.nodes]) for side, rows in self.rows.items()}
        return replace(
            self,
            size=size,
            routes={name: route.moved(positions) for name, route in self.routes.items()},
            rows={side: each.of(each.nodes >= 0) for side, each in rows.items()},
        )

    def among(self, kept: Mask) -> "History":
        return self.moved(np.where(kept, np.cumsum(kept) - 1, -1), int(kept.sum()))

    def gaps(self, option: str) -> list[str]:
        """Notes on what has no time, and so cannot be placed by `option`."""
        notes, undated, timeless = [], [], []
        for name, parts in self._parts():
            times = [part.times for part in parts if part.times is not None]
            if any((each == UNDATED).any() for each in times):
                undated.append(name)
            if all(np.isnat(each).all() for each in times):
                timeless.append(name)
        if undated:
            notes.append(f"Some of {_listed(undated)} have no time, and {option} leaves those out.")
        if timeless:
            notes.append(
                f"No time is known for {_listed(timeless)}, so {option} takes them to have always been there. If they "
                "were not, the future reaches the past: name their time with --link-time."
            )
        return notes

    def contents(self) -> Iterator[Any]:
        """For a fingerprint: the same whatever the order of the rows, or the numbers of the nodes on a path."""
        for name, route in sorted(self.routes.items()):
            yield name
            for hops in (route.left, route.right):
                for layer, hop in enumerate(hops):
                    ends = (hop.source, hop.target) if route.kind in ("direct", "query") else (hop.source,)
                    yield from _sorted(*(() if layer else (end.astype(np.int64) for end in ends)), *hop[2:])
        for side, rows in sorted(self.rows.items()):
            yield from (side, *_sorted(rows.nodes.astype(np.int64), rows.values, rows.times))

    def _parts(self) -> Iterator[tuple[str, list[Hop | Rows]]]:
        for name, route in self.routes.items():
            if len(route.left[0].source) and not name.startswith("same "):  # a node has its values from the start
                yield f"the links of `{name}`", [*route.left, *route.right]
        for side, rows in self.rows.items():
            if len(rows.nodes):
                yield f"the values of `{side.source}.{side.property}`", [rows]


def _listed(names: Iterable[str]) -> str:
    return " and ".join(dict.fromkeys(names))


def _sorted(*columns: Array | None) -> list[Array]:
    given = [column for column in columns if column is not None]
    order = np.lexsort(given) if given else None
    return [column[order] for column in given]
