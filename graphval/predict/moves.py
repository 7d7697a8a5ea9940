"""Noticing that the world has moved: a short profile of each run's unlabelled nodes, compared with recent ones.

A move must be both large and beyond chance to be named. No bound depends on any of this.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphval.base.arrays import Floats, Ints
from graphval.base.notices import Notice
from graphval.network.attributes import Attribute
from graphval.network.classes import as_text
from graphval.network.snapshot import Network

Profile = Mapping[str, Any]

RECENT = 14  # runs
_LARGE, _DEVIATIONS = 0.1, 4.5
_ENOUGH_NODES = 50_000
_COMMONEST = 10
_FEWEST_NEW = 20
_MOST_NAMED = 4


class Observed:
    """Tonight's unlabelled nodes."""

    def __init__(self, network: Network, predicted: Ints) -> None:
        working = np.flatnonzero(network.working)
        self._count, some = len(working), slice(None, None, 1 + len(working) // _ENOUGH_NODES)
        self._gaps, self._numbers, self._shares = dict[str, int](), dict[str, Floats](), dict[str, dict[str, float]]()
        for name, attribute in network.attributes.items():
            numbers = _as_numbers(attribute, working)
            self._gaps[f"`{name}`"] = int(np.isnan(numbers).sum())
            if len(present := numbers[some][~np.isnan(numbers[some])]) and attribute.kind == "category":
                self._shares[f"`{name}`"] = _shares_of(present.astype(int), attribute.names)
            elif len(present):
                self._numbers[f"`{name}`"] = np.sort(present)
        self._numbers["the number of links"] = np.sort(network.links.degrees[working[some]]).astype(float)
        self._predicted = _shares_of(predicted[working] + 1, ["nothing", *map(as_text, network.classes)])

    def profile(self) -> dict[str, Any]:
        cuts = {
            name: np.quantile(values, np.arange(1, 10) / 10, method="lower") for name, values in self._numbers.items()
        }
        return {
            "nodes": self._count,
            "gaps": self._gaps,
            "deciles": {
                name: [each.tolist(), self._up_to(name, each).round(4).tolist()] for name, each in cuts.items()
            },
            "shares": {name: dict(list(shares.items())[:_COMMONEST]) for name, shares in self._shares.items()},
            "predicted": dict(list(self._predicted.items())[: 10 * _COMMONEST]),
        }

    def moves_since(self, earlier: Profile) -> Iterator[tuple[str, str]]:
        """What has moved, each with a phrase that says how."""
        nodes, new = min(self._count, earlier["nodes"], _ENOUGH_NODES), self._count - earlier["nodes"]
        for name in self._gaps.keys() & earlier["gaps"].keys():
            was, now = earlier["gaps"][name] / earlier["nodes"], self._gaps[name] / self._count
            if _differ(was, now, nodes):
                yield name, f"{name} is missing on {now:.0%} of them, where it was on {was:.0%}"
            elif new >= _FEWEST_NEW and self._gaps[name] - earlier["gaps"][name] > (was + 0.5) * new:
                yield name, f"{name} is missing on most of the new ones"
        for name in self._numbers.keys() & earlier["deciles"].keys():
            cuts, below = map(np.array, earlier["deciles"][name])
            tonight = self._up_to(name, cuts)
            at = int(np.abs(tonight - below).argmax())
            if _differ(below[at], tonight[at], min(nodes, len(self._numbers[name]))):
                yield (
                    name,
                    f"{name} is over {cuts[at]:,.6g} on {1 - tonight[at]:.0%}, where it was on {1 - below[at]:.0%}",
                )
        for name in self._shares.keys() & earlier["shares"].keys():
            for value, was in earlier["shares"][name].items():
                if _differ(was, now := self._shares[name].get(value, 0), nodes):
                    yield name, f"{name} is `{value[:40]}` on {now:.0%}, where it was on {was:.0%}"
        for value in sorted({*earlier["predicted"], *list(self._predicted)[:_COMMONEST]}):
            was, now = earlier["predicted"].get(value, 0), self._predicted.get(value, 0)
            if _differ(was, now, nodes, min(_LARGE, max(was, now) / 2)):
                yield value, f"{now:.1%} are predicted as `{value}`, where {was:.1%} were"

    def _up_to(self, name: str, cuts: Floats) -> Floats:
        return np.searchsorted(self._numbers[name], cuts, side="right") / len(self._numbers[name])


def what_moved(tonight: Observed, recent: Sequence[Profile]) -> list[Notice]:
    """`recent` is newest first. Tonight is held against the last of them and, for slow moves, the oldest."""
    found: dict[str, str] = {}
    for earlier in (*recent[:1], *recent[1:][-1:]):
        found = dict(sorted(tonight.moves_since(earlier))) | found
    named = list(found.values())[:_MOST_NAMED]
    if rest := list(found)[_MOST_NAMED:]:
        named.append(f"and {len(rest):,} more moved, such as {rest[-1]}")
    text = (
        f"The unlabelled nodes differ from those of recent runs: {'; '.join(named)}. If that is no real change, check "
        "what fills the database."
    )
    return [Notice("world_moved", text)] if found else []


def _differ(was: float, now: float, nodes: int, large: float = _LARGE) -> bool:
    middle = (was + now) / 2
    return abs(now - was) > max(large, _DEVIATIONS * math.sqrt(2 * middle * (1 - middle) / nodes))


def _as_numbers(attribute: Attribute, nodes: Ints) -> Floats:
    """A number for each of the nodes, or NaN for a gap: a category's code, or the sum of a vector or of tokens."""
    values = attribute.values
    numbers = np.asarray(values if values.ndim == 1 else values.sum(axis=1), dtype=np.float64)[nodes]
    least = {"category": 0, "tokens": 1e-9}.get(attribute.kind, -np.inf)
    return np.where(numbers >= least, numbers, np.nan)


def _shares_of(codes: Ints, names: Sequence[str]) -> dict[str, float]:
    """The commonest first."""
    counts = np.bincount(codes)
    return {names[code]: float(counts[code] / len(codes)) for code in np.argsort(-counts)[:1000] if counts[code]}
