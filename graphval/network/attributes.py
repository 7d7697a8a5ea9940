"""Node attributes, kept raw: no scaling, filling or selection happens before a classifier is fitted."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, Sparse, frozen
from graphval.base.errors import InputError
from graphval.network.timeline import seconds_of
from graphval.network.times import to_times

_NUMERIC = {"integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty"}
_GAP = r"(?i:|na|n/a|nan|null|\(null\)|none|\\N)"
_NUMBER = r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+][0-9]+)?"
_DATE = r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}(?:[T ][0-9]{2}:.*)?"
_SHORTEST_COUNTS, _FULLEST = 20, 0.4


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
    """Numbers, booleans and dates, also those stored as text, as floats with NaN for gaps. None for anything else."""
    present = column.notna().to_numpy()
    values = column[present].astype(object) if column.dtype == "category" else column[present]
    kind = pd.api.types.infer_dtype(values)
    if kind in ("string", "mixed", "mixed-integer"):
        return _from_text(column)
    if kind in ("date", "datetime", "datetime64", "period"):
        return seconds_of(to_times(column))
    if kind not in _NUMERIC:
        return None
    numbers = np.full(len(column), np.nan)
    numbers[present] = values.to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def is_dates(column: "pd.Series") -> bool:
    values = column.dropna()
    temporal = pd.api.types.infer_dtype(values) in ("date", "datetime", "datetime64")
    return bool(len(values)) and (temporal or bool(values.astype(str).str.fullmatch(_DATE).all()))


def _from_text(column: "pd.Series") -> Floats | None:
    """Whole numbers with leading zeros, or long ones that are all of one length, are codes and no quantities."""
    for part in (column.dropna().iloc[:100], column):  # most text is known by its first values
        texts = part.astype(object).map(str, na_action="ignore").astype("string").str.strip()
        texts = texts.mask(texts.str.fullmatch(_GAP).fillna(False))
        if not (texts.str.fullmatch(_NUMBER).all() or texts.str.fullmatch(_DATE).all()):
            return None
    if not len(given := texts.dropna()):
        return None
    if given.str.fullmatch(_DATE).all():
        try:
            return seconds_of(to_times(texts.astype(object)))
        except InputError:
            return None
    lengths = given.str.len()
    if given.str.isdecimal().all() and (lengths.max() > 15 or lengths.min() == lengths.max() > 3):
        return None
    numbers = texts.astype(object).fillna(np.nan).to_numpy(np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def read_attribute(column: "pd.Series", kind: str | None = None) -> Attribute:
    """Work out a column's kind from its values. Booleans and dates become numbers.

    A few values say too little about their kind, so for those give the `kind` that the whole column had.
    """
    if kind == "number":
        numbers = to_numbers(column)
        return Attribute("number", to_weights(column) if numbers is None else numbers)
    if kind is None and (numbers := to_numbers(column)) is not None:
        return Attribute("number", frozen(numbers))
    present = column.notna().to_numpy()
    values = column[present].astype(object) if column.dtype == "category" else column[present]
    if pd.api.types.infer_dtype(values) == "string":
        if _is_running_text(values) if kind is None else kind == "tokens":
            from sklearn.feature_extraction.text import CountVectorizer

            return _tokens(list(map(CountVectorizer(token_pattern=r"\w+").build_analyzer(), values)), present)
        codes = np.full(len(column), -1, dtype=np.int32)
        codes[present], names = pd.factorize(values, sort=True)
        return Attribute("category", frozen(codes), tuple(names))
    if all(isinstance(value, list | tuple | np.ndarray) for value in values):
        return _from_lists(values.tolist(), present, column.name, kind)
    raise InputError(
        f"The feature `{column.name}` mixes types, or has one that graphval cannot use. A feature holds only "
        "numbers, only booleans, only dates, only text or only lists. Correct it, or leave it out."
    )


def _is_running_text(values: "pd.Series") -> bool:
    """Mostly different values of several words each would be useless as categories."""
    return bool(values.nunique() > len(values) / 2 and values.str.strip().str.contains(" ").mean() > 0.5)


def _from_lists(lists: list[Any], present: Mask, name: object, wanted: str | None) -> Attribute:
    lengths = {len(items) for items in lists} - {0}
    kind = pd.api.types.infer_dtype(list(chain.from_iterable(lists)))
    if len(lengths) == 1 and kind in _NUMERIC:
        vectors = np.full((len(present), lengths.pop()), np.nan, dtype=np.float32)
        rows = np.flatnonzero(present)[[len(items) > 0 for items in lists]]
        vectors[rows] = np.array([items for items in lists if len(items)], dtype=np.float32)
        return from_vectors(vectors, wanted)
    if kind in ("floating", "mixed-integer-float"):
        raise InputError(
            f"The feature `{name}` holds vectors of different lengths, from {min(lengths)} to {max(lengths)}. "
            "Give them one length, or leave it out."
        )
    return _tokens(lists, present)


def from_vectors(vectors: Floats, kind: str | None = None) -> Attribute:
    """Long vectors that are mostly 0 and never negative count things, such as words. So they become tokens."""
    vectors[np.isinf(vectors)] = np.nan
    if kind is None and vectors.shape[1] >= _SHORTEST_COUNTS and not (vectors < 0).any():
        whole = ~np.isnan(vectors[:, 0])
        kind = "tokens" if 0 < np.count_nonzero(vectors > 0) <= _FULLEST * whole.sum() * vectors.shape[1] else None
    if kind != "tokens":
        return Attribute("vector", frozen(vectors))
    return from_counts(sparse.csr_array(np.where(vectors > 0, vectors, 0)))


def from_counts(counts: Sparse) -> Attribute:
    frozen(counts.data)
    return Attribute("tokens", counts, tuple(map(str, range(counts.shape[1]))))


def to_weights(values: Any) -> Any:
    """Floats, with NaN for whatever is not a number."""
    return pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _tokens(lists: list[Any], present: Mask) -> Attribute:
    columns, names = pd.factorize(np.array(list(map(str, chain.from_iterable(lists))), dtype=object), sort=True)
    rows = np.repeat(np.flatnonzero(present), [len(items) for items in lists])
    positions = (rows.astype(np.int32), columns.astype(np.int32))
    counts = sparse.csr_array((np.ones(len(rows), np.float32), positions), shape=(len(present), len(names)))
    frozen(counts.data)
    return Attribute("tokens", counts, tuple(names))
