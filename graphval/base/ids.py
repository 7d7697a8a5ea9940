"""Ids of runs and audits, and the times that they carry."""

import re
import secrets
from datetime import UTC, datetime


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
