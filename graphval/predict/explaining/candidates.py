"""What might explain one node: each feature, token and linked node, and some groups of them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphval.base.arrays import Ints
from graphval.network.snapshot import Network, View
from graphval.predict.explaining import hiding, wording
from graphval.predict.explaining.hiding import Hidden
from graphval.predict.explaining.neighbours import neighbours_of, row_of

_MOST_NODES, _MOST_TOKENS = 60, 60
_MOST_GROUPS, _KEYS_KEPT = 3, 20  # groups by class, and as many by the kind of link


@dataclass(frozen=True)
class Candidate:
    hidden: Hidden
    facts: dict[str, Any]  # kind and text; feature, or keys and links


@dataclass
class Candidates:
    network: Network
    view: View
    node: int
    singles: list[Candidate] = field(default_factory=list)
    groups: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what there was too much of

    def __post_init__(self) -> None:
        self._add_features()
        self._add_linked_nodes()

    def _add_features(self) -> None:
        for name, attribute in self.view.attributes.items():
            if not hiding.differing(attribute, np.array([self.node]), hiding.usual(attribute))[0]:
                continue
            if attribute.kind != "tokens":
                text = wording.feature(name, attribute, self.node)
                self.singles.append(Candidate(Hidden(features=(name,)), _facts("feature", text, feature=name)))
                continue
            for token in self._first(_MOST_TOKENS, row_of(attribute.values, self.node), f"tokens in `{name}`").tolist():
                facts = _facts("feature", f"{name} has {attribute.names[token]}", feature=name)
                self.singles.append(Candidate(Hidden(tokens=((name, token),)), facts))
        if len(self.singles) > 1:
            everything = Hidden(features=tuple(self.view.attributes))
            self.groups.append(Candidate(everything, _facts("group", "all its features")))

    def _add_linked_nodes(self) -> None:
        network, codes = self.network, self.view.codes
        linked = neighbours_of(network.links, self.node)
        linked = linked[np.argsort(codes[linked] < 0, kind="stable")]
        kinds = {name: row.indices for name, row in network.links.around_by_type(np.array([self.node])).items()}

        def candidate(kind: str, nodes: Ints, text: str) -> Candidate:
            links = [name for name, members in kinds.items() if np.isin(nodes, members).any()]
            facts = _facts(kind, text, keys=network.keys[nodes[:_KEYS_KEPT]].tolist(), links=links)
            return Candidate(Hidden(nodes=tuple(nodes.tolist())), facts)

        for one in self._first(_MOST_NODES, linked, "linked nodes").reshape(-1, 1):
            text = f"linked node {network.keys[one[0]]}, {wording.standing(network, self.view, one)}"
            self.singles.append(candidate("node", one, text))
        alike = _largest([linked[codes[linked] == code] for code in np.unique(codes[linked])])
        groups = [(nodes, wording.standing(network, self.view, nodes)) for nodes in alike]
        by_kind = _largest([linked[np.isin(linked, members)] for members in kinds.values()])
        groups += [(nodes, "by one kind of link") for nodes in by_kind if len(nodes) < len(linked)]
        seen = set()
        for nodes, what in [*groups, (linked, "all that it has")]:
            if len(nodes) > 1 and nodes.tobytes() not in seen:
                seen.add(nodes.tobytes())
                self.groups.append(candidate("group", nodes, wording.linked(network, nodes, what)))

    def _first(self, most: int, things: Ints, what: str) -> Ints:
        if len(things) > most:
            self.notes.append(f"Only {most} of its {len(things):,} {what} were hidden one at a time.")
        return things[:most]


def _facts(kind: str, text: str, **more: Any) -> dict[str, Any]:
    return {"kind": kind, "text": text, "feature": None, "keys": [], "links": []} | more


def _largest(groups: list[Ints]) -> list[Ints]:
    return sorted(groups, key=len, reverse=True)[:_MOST_GROUPS]
