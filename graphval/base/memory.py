"""Refusing work that cannot fit in memory, before it starts."""

from pathlib import Path

import psutil

from graphval.base.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_ALWAYS_FITS = 50e6


def available() -> int:
    """Bytes that this process may still take, within a container's limit if there is one."""
    free = int(psutil.virtual_memory().available)
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        return min(free, int(limit) - int(psutil.Process().memory_info().rss))
    return free


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Raise InputError, with the estimate, if `work` needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (free := available()):
        raise InputError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
