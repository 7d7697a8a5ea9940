"""Ids of runs and audits, and the times that they carry."""

import re
import secrets
from datetime import UTC, datetime

_SECONDS_A_DAY = 86_400


def new_id() -> str:
    """Unique, safe as a file name, and ordered by time to the second."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def is_id(text: str) -> bool:
    return re.fullmatch(r"\d{8}-\d{6}-[0-9a-f]{6}", text) is not None


def moment(given: datetime | None = None) -> datetime:
    """`given`, or else the clock's time, in UTC and to the millisecond. A time with no zone is taken to be UTC."""
    at = given or datetime.now(UTC)
    at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    return at.replace(microsecond=at.microsecond // 1000 * 1000)


def now(given: datetime | None = None) -> str:
    """The same as text, as it is stored. Such texts sort by time."""
    return moment(given).isoformat(timespec="milliseconds")


def day_of(time: datetime | str) -> float:
    """A time as days since 1970, for arithmetic."""
    return moment(datetime.fromisoformat(time) if isinstance(time, str) else time).timestamp() / _SECONDS_A_DAY


def time_of(day: float) -> str:
    """The inverse of `day_of`, as text."""
    return now(datetime.fromtimestamp(round(day * _SECONDS_A_DAY, 3), UTC))
