"""Transactions as features: statistics of a property over each node's links, or over the nodes at their far ends."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphval.base.arrays import Array, Floats, Ints, frozen
from graphval.base.errors import InputError, some
from graphval.network.attributes import Attribute, to_numbers

OF_NUMBERS = ("count", "sum", "min", "mean", "max", "spread")
OF_TEXT = ("count", "distinct")

Statistics = Mapping[str, Floats]  # a value per node for each of OF_NUMBERS or OF_TEXT


class Side(NamedTuple):
    """What is aggregated. Features are in this order, which does not depend on how transactions are stored."""

    property: str
    direction: str  # "out" or "in"
    source: str  # TYPE, or TYPE_Label

    def feature(self, statistic: str) -> str:
        return f"{self.source}_{self.direction}_{self.property}_{statistic}"


@dataclass(frozen=True, eq=False)
class Rows:
    """The values to aggregate, each with its node."""

    nodes: Ints
    values: Floats  # for text, a number for each distinct value
    text: bool
    times: Array | None = None

    @staticmethod
    def read(nodes: Ints, column: "pd.Series", times: Array | None = None) -> "Rows":
        """Gaps, numbers that are not finite, and the rows of node -1 are left out."""
        values = to_numbers(column)
        text = values is None
        if values is None:
            if pd.api.types.infer_dtype(column.dropna().astype(object)) != "string":
                raise mixed_types(column.name)
            codes = pd.factorize(column.astype(object), sort=True)[0]
            values = np.where(codes < 0, np.nan, codes)
        return Rows(nodes, values + 0.0, text, times).of(~np.isnan(values) & (nodes >= 0))

    def of(self, rows: Array) -> "Rows":
        return Rows(self.nodes[rows], self.values[rows], self.text, None if self.times is None else self.times[rows])

    def statistics(self, size: int) -> Statistics:
        # Sums run from the smallest value up, here and in Cypher, which makes them the same to the last bit.
        order = np.lexsort((self.values, self.nodes))
        nodes, values = self.nodes[order], self.values[order]
        count = np.bincount(nodes, minlength=size)
        if self.text:
            new = (np.diff(nodes, prepend=-1) != 0) | (np.diff(values, prepend=-1) != 0)
            return {"count": count + 0.0, "distinct": np.bincount(nodes[new], minlength=size) + 0.0}
        ends, padded = np.cumsum(count), np.append(values, np.nan)
        least, most = (padded[np.where(count > 0, at, -1)] for at in (ends - count, ends - 1))
        with np.errstate(all="ignore"):
            total = np.bincount(nodes, values, size)
            mean = total / count
            spread = np.sqrt(np.bincount(nodes, np.square(values - mean[nodes]), size) / count)
        return dict(zip(OF_NUMBERS, (count.astype(np.float64), total, least, mean, most, spread), strict=True))


def as_features(sides: Mapping[Side, Statistics], taken: Iterable[str] = ()) -> dict[str, Attribute]:
    """A feature for each statistic. A direction in which no node has a value gives none."""
    found = [
        (side.feature(name), Attribute("number", frozen(np.where(np.isfinite(values), values, np.nan))))
        for side in sorted(sides)
        if (sides[side]["count"] > 0).any()
        for name, values in sides[side].items()
    ]
    names = pd.Index([*taken, *(name for name, _ in found)])
    if names.has_duplicates:
        raise InputError(
            f"--aggregate makes a feature called {some(names[names.duplicated()], 1)}, and another has that name. "
            "Leave one of them out."
        )
    return dict(found)


def mixed_types(name: object) -> InputError:
    return InputError(
        f"--aggregate cannot use `{name}`, which mixes types or holds lists. It takes only numbers, only booleans, "
        "only dates or only text. Correct it, or leave it out."
    )
