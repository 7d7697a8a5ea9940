"""Node attributes, kept raw: no scaling, filling or selection happens before a classifier is fitted."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, frozen
from graphval.base.errors import InputError
from graphval.network.times import to_times

_NUMERIC = {"integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty"}


@dataclass(frozen=True, eq=False)
class Attribute:
    """One property of every node.

    | kind     | values                             | gap         |
    |----------|------------------------------------|-------------|
    | number   | float64, one per node              | NaN         |
    | category | int32 positions in `names`         | -1          |
    | vector   | float32, a row per node            | a NaN row   |
    | tokens   | sparse counts, a column per `names`| an empty row|
    """

    kind: Literal["number", "category", "vector", "tokens"]
    values: Any
    names: tuple[str, ...] = ()

    def of(self, nodes: Ints | Mask) -> "Attribute":
        return replace(self, values=self.values[nodes])


def to_numbers(column: "pd.Series") -> Floats | None:
    """Numbers, booleans and dates as floats, with NaN for gaps and infinities. None for any other column."""
    present = column.notna().to_numpy()
    values = column[present].astype(object) if column.dtype == "category" else column[present]
    kind = pd.api.types.infer_dtype(values)
    if kind in ("date", "datetime", "datetime64"):
        seconds: Floats = (to_times(column) - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        return seconds
    if kind not in _NUMERIC:
        return None
    numbers = np.full(len(column), np.nan)
    numbers[present] = values.to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def read_attribute(column: "pd.Series") -> Attribute:
    """Work out a column's kind from its values. Booleans and dates become numbers."""
    if (numbers := to_numbers(column)) is not None:
        return Attribute("number", frozen(numbers))
    present = column.notna().to_numpy()
    values = column[present].astype(object) if column.dtype == "category" else column[present]
    if pd.api.types.infer_dtype(values) == "string":
        if _is_running_text(values):
            return _tokens([text.split() for text in values], present)
        codes = np.full(len(column), -1, dtype=np.int32)
        codes[present], names = pd.factorize(values, sort=True)
        return Attribute("category", frozen(codes), tuple(names))
    if all(isinstance(value, list | tuple | np.ndarray) for value in values):
        return _from_lists(values.tolist(), present, column.name)
    raise InputError(
        f"The feature `{column.name}` mixes types, or has one that graphval cannot use. A feature holds only "
        "numbers, only booleans, only dates, only text or only lists. Correct it, or leave it out."
    )


def _is_running_text(values: "pd.Series") -> bool:
    """Mostly different values of several words each would be useless as categories."""
    return bool(values.nunique() > len(values) / 2 and values.str.strip().str.contains(" ").mean() > 0.5)


def _from_lists(lists: list[Any], present: Mask, name: object) -> Attribute:
    lengths = {len(items) for items in lists} - {0}
    kind = pd.api.types.infer_dtype(list(chain.from_iterable(lists)))
    if len(lengths) == 1 and kind in _NUMERIC:
        vectors = np.full((len(present), lengths.pop()), np.nan, dtype=np.float32)
        rows = np.flatnonzero(present)[[len(items) > 0 for items in lists]]
        vectors[rows] = np.array([items for items in lists if len(items)], dtype=np.float32)
        vectors[np.isinf(vectors)] = np.nan
        return Attribute("vector", frozen(vectors))
    if kind in ("floating", "mixed-integer-float"):
        raise InputError(
            f"The feature `{name}` holds vectors of different lengths, from {min(lengths)} to {max(lengths)}. "
            "Give them one length, or leave it out."
        )
    return _tokens(lists, present)


def _tokens(lists: list[Any], present: Mask) -> Attribute:
    columns, names = pd.factorize(np.array(list(map(str, chain.from_iterable(lists))), dtype=object), sort=True)
    rows = np.repeat(np.flatnonzero(present), [len(items) for items in lists])
    positions = (rows.astype(np.int32), columns.astype(np.int32))
    counts = sparse.csr_array((np.ones(len(rows), np.float32), positions), shape=(len(present), len(names)))
    frozen(counts.data)
    return Attribute("tokens", counts, tuple(names))
