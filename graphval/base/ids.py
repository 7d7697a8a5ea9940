"""Ids of runs and audits."""

import re
import secrets
from datetime import UTC, datetime


def new_id() -> str:
    """Unique, safe as a file name, and ordered by time to the second."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def is_id(text: str) -> bool:
    return re.fullmatch(r"\d{8}-\d{6}-[0-9a-f]{6}", text) is not None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
