"""Where things go in the pages' pictures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from graphval.network.classes import as_text
from graphval.store.read.details import Neighbour

_MOST_DRAWN = 28
_COLOURS = (
    "#d55e00",
    "#0072b2",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#6b4c9a",
    "#7a6a00",
)  # Okabe and Ito's six first


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    neighbour: Neighbour


def colour(name: str | None, classes: Sequence[object]) -> str:
    names = list(map(as_text, classes))
    return "#fff" if name is None else _COLOURS[names.index(name) % len(_COLOURS)] if name in names else "#566170"


def around(neighbours: Sequence[Neighbour]) -> list[Dot]:
    """On a circle about the origin, like with like. If there are too many, each class keeps its share of the room."""
    ordered = sorted(neighbours, key=lambda each: (each.known_class is None, each.known_class or ""))
    count = min(len(ordered), _MOST_DRAWN)
    drawn = [ordered[at * len(ordered) // count] for at in range(count)]
    present = {each.known_class for each in drawn}
    drawn += {each.known_class: each for each in ordered if each.known_class not in present}.values()
    drawn.sort(key=ordered.index)
    angles = (2 * math.pi * at / len(drawn) for at in range(len(drawn)))
    return [
        Dot(round(96 * math.sin(a), 1), round(-96 * math.cos(a), 1), each)
        for a, each in zip(angles, drawn, strict=True)
    ]


def by_class(neighbours: Sequence[Neighbour]) -> list[tuple[str | None, list[Neighbour]]]:
    names = sorted({each.known_class for each in neighbours}, key=lambda name: (name is None, name or ""))
    return [(name, [each for each in neighbours if each.known_class == name]) for name in names]


def chart(nights: Sequence[dict[str, Any]], *figures: str) -> dict[str, Any] | None:
    """Positions in percent: for each figure its points and the lines between neighbouring ones, and the events."""
    values = [night[name] for night in nights for name in figures if night[name] is not None]
    if not values:
        return None
    step = 10 ** math.floor(math.log10(max(values) or 1))
    top = step * next(size for size in (1, 2, 4, 6, 8, 10) if size * step >= max(values))
    times = [datetime.fromisoformat(night["at"]).timestamp() for night in nights]
    span = times[-1] - times[0]
    places = [round(3 + 94 * ((time - times[0]) / span if span else 0.5), 2) for time in times]
    series = []
    for name in figures:
        points = [
            None if night[name] is None else (x, round(100 - 100 * night[name] / top, 2), night)
            for x, night in zip(places, nights, strict=True)
        ]
        lines = [(a, b) for a, b in pairwise(points) if a and b]
        series.append({"name": name, "points": [point for point in points if point], "lines": lines})
    events = [(x, night) for x, night in zip(places, nights, strict=True) if night["events"]]
    return {"series": series, "ticks": [(100 - 50 * at, top * at / 2) for at in range(3)], "events": events}
