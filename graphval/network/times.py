"""Times, from years, Unix times, ISO dates or temporal values."""

import re

import numpy as np
import pandas as pd

from graphval.base.arrays import Array
from graphval.base.errors import InputError

_LAST_YEAR = 9999
_FINER_FROM = 1e11  # as seconds, this would be past the year 5000
_COMPACT = ("%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S")
_SECONDS_IN_1970 = 365 * 86_400
_EXCEL_DAYS = (20_000, 73_051)  # 1954 to 2099. As Unix times, all fall on 1 January 1970

UNDATED = np.datetime64(2**62, "s")  # for what should have a time and has none: it comes after every moment


def to_times(column: "pd.Series") -> Array:
    """`datetime64[s]` in UTC, with NaT for gaps. Whole numbers up to 9999 are years, and 20240331 is a date."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if pd.api.types.is_datetime64_any_dtype(column):
        return np.array(pd.to_datetime(column, utc=True).dt.tz_localize(None), dtype="datetime64[s]")
    present = (column.notna() & (column.astype(object) != "")).to_numpy()
    values = column[present]
    times = np.full(len(column), np.datetime64("NaT"), dtype="datetime64[s]")
    if not len(values):
        return times
    if isinstance(values.iloc[0], pd.Period):
        values = values.map(lambda value: getattr(value, "start_time", value))
    temporal = pd.api.types.infer_dtype(values) in ("date", "datetime", "datetime64")
    numeric = not temporal and pd.notna(pd.to_numeric(values.iloc[0], errors="coerce"))
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(np.float64) if numeric else np.nan
    if np.isfinite(numbers).all():
        if _EXCEL_DAYS[0] <= np.min(numbers) and np.max(numbers) < _EXCEL_DAYS[1]:
            raise InputError(
                f"`{column.name}` holds numbers such as {values.iloc[0]}, which look like Excel date serials (days "
                "since 1899-12-30). Format them as dates such as 2024-03-31 in the spreadsheet, and save it again."
            )
        times[present] = _from_numbers(np.asarray(numbers), column.name)
        return times
    texts = values.astype(str).str.removesuffix(" UTC").str.removesuffix(" GMT")
    parsed = pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce")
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
    if _compact(np.array([int(as_of) if re.fullmatch(r"\d{8}", as_of) else 0]), "%Y%m%d") is not None:
        units[as_of] = "D"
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


def _from_numbers(numbers: Array, name: object) -> Array:
    if ((numbers >= 0) & (numbers <= _LAST_YEAR) & (numbers % 1 == 0)).all():
        return (numbers.astype(np.int64) - 1970).astype("datetime64[Y]")
    for form in _COMPACT:
        if (times := _compact(numbers, form)) is not None:
            return times
    for form, written in (("%Y%m", "YYYYMM"), ("%y%m%d", "YYMMDD")):
        if _compact(numbers, form) is not None:
            raise InputError(
                f"`{name}` holds numbers such as {int(numbers[0])}, which look like dates of the form {written}. Six "
                "digits can be read in several ways, so write them as 2024-03-31, 2024-03 or 20240331."
            )
    while np.abs(numbers).max() >= _FINER_FROM:  # milliseconds, microseconds or nanoseconds
        numbers = numbers / 1000
    return np.floor(numbers).astype(np.int64).astype("datetime64[s]")


def _compact(numbers: Array, form: str) -> Array | None:
    """The times, if every number is one of this form without separators, from 1900 to 2099."""
    digits = len(form) + 2 * ("Y" in form)
    least, most = (19 * 10 ** (digits - 2), 21 * 10 ** (digits - 2)) if "Y" in form else (10**5, 10**6)
    if (numbers % 1).any() or numbers.min() < least or numbers.max() >= most:
        return None
    distinct, which = np.unique(numbers.astype(np.int64), return_inverse=True)
    parsed = pd.to_datetime(pd.Series(distinct.astype(str)), format=form, errors="coerce")
    exact = parsed.notna().all() and (parsed.dt.strftime(form) == distinct.astype(str)).all()
    return np.asarray(parsed.to_numpy("datetime64[s]")[which]) if exact else None
