"""A time per node, from years, Unix times, ISO dates or temporal values."""

import numpy as np
import pandas as pd

from graphval.base.arrays import Array
from graphval.base.errors import InputError

_LAST_YEAR = 9999
_MILLISECONDS_FROM = 1e11  # as seconds, this would be past the year 5000


def to_times(column: "pd.Series") -> Array:
    """`datetime64[s]` in UTC, with NaT for gaps. Whole numbers up to 9999 are years."""
    present = (column.notna() & (column.astype(object) != "")).to_numpy()
    values = column[present]
    times = np.full(len(column), np.datetime64("NaT"), dtype="datetime64[s]")
    if not len(values):
        return times
    temporal = pd.api.types.infer_dtype(values) in ("date", "datetime", "datetime64")
    numbers = np.nan if temporal else pd.to_numeric(values, errors="coerce").to_numpy(np.float64)
    if np.isfinite(numbers).all():
        times[present] = _from_numbers(np.asarray(numbers))
        return times
    parsed = pd.to_datetime(values.astype(str), format="ISO8601", utc=True, errors="coerce")
    if parsed.isna().any():
        raise InputError(
            f"`{column.name}` holds `{values[parsed.isna()].iloc[0]}`, which is not a time. Use years, Unix "
            "times, ISO dates such as 2024-03-31, or Neo4j dates."
        )
    times[present] = parsed.dt.tz_localize(None).to_numpy("datetime64[s]")
    return times


def _from_numbers(numbers: Array) -> Array:
    if ((numbers >= 0) & (numbers <= _LAST_YEAR) & (numbers % 1 == 0)).all():
        return (numbers.astype(np.int64) - 1970).astype("datetime64[Y]")
    seconds = numbers / 1000 if np.abs(numbers).max() >= _MILLISECONDS_FROM else numbers
    return np.floor(seconds).astype(np.int64).astype("datetime64[s]")
