"""Times, from years, Unix times, ISO dates or temporal values."""

import re

import numpy as np
import pandas as pd

from graphval.base.arrays import Array
from graphval.base.errors import InputError

_LAST_YEAR = 9999
_MILLISECONDS_FROM = 1e11  # as seconds, this would be past the year 5000
_SECONDS_IN_1970 = 365 * 86_400
_EXCEL_DAYS = (20_000, 73_051)  # 1954 to 2099. As Unix times, all fall on 1 January 1970

UNDATED = np.datetime64(2**62, "s")  # for what should have a time and has none: it comes after every moment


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
        if _EXCEL_DAYS[0] <= np.min(numbers) and np.max(numbers) < _EXCEL_DAYS[1]:
            raise InputError(
                f"`{column.name}` holds numbers such as {values.iloc[0]}, which look like Excel date serials (days "
                "since 1899-12-30). Format them as dates such as 2024-03-31 in the spreadsheet, and save it again."
            )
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


def end_of(as_of: str) -> np.datetime64:
    """The first moment after the year, month, day or second that --as-of names."""
    (time,) = to_times(pd.Series([as_of], name="--as-of", dtype=object))
    units = {r"\d{1,4}": "Y", r"\d{4}-\d\d?": "M", r"\d{4}\D\d\d?\D\d\d?": "D"}
    unit = next((unit for form, unit in units.items() if re.fullmatch(form, as_of)), "s")
    if np.isnat(time):
        raise InputError("--as-of is empty. Give a date such as 2024-03-31, or leave it out.")
    end: np.datetime64 = (time.astype(f"datetime64[{unit}]") + 1).astype("datetime64[s]")
    return end


def require_like(as_of: str, times: Array | None, option: str) -> None:
    """Refuse a small --as-of, which is read as a year, for a counter that grew large enough to be read as seconds."""
    if times is not None and re.fullmatch(r"\d{1,4}", as_of):
        seconds = times[times < UNDATED].astype(np.int64)
        if len(seconds) and seconds.min() >= 0 and _LAST_YEAR < seconds.max() < _SECONDS_IN_1970:
            raise InputError(
                f"--as-of {as_of} is read as a year, but the numbers of {option} pass {_LAST_YEAR} and so are read as "
                f"seconds. To cut them at {as_of}, give --as-of {np.datetime64(int(as_of), 's')}."
            )


def link_times(own: "pd.Series | None", far: Array | None = None) -> Array | None:
    """When links of one kind came to be: at their `own` times, but not before the nodes that they reach.

    A kind with no time at all was always there, and has NaT. A gap among times is UNDATED.
    """
    if own is None or np.isnat(times := to_times(own)).all():
        return far
    times[np.isnat(times)] = UNDATED
    return times if far is None else np.fmax(times, far)


def _from_numbers(numbers: Array) -> Array:
    if ((numbers >= 0) & (numbers <= _LAST_YEAR) & (numbers % 1 == 0)).all():
        return (numbers.astype(np.int64) - 1970).astype("datetime64[Y]")
    seconds = numbers / 1000 if np.abs(numbers).max() >= _MILLISECONDS_FROM else numbers
    return np.floor(seconds).astype(np.int64).astype("datetime64[s]")
