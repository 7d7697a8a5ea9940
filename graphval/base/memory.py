"""Refusing work that cannot fit in memory, before it starts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from graphval.base.errors import InputError

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # by controller: version 2, and version 1
_ALWAYS_FITS = 50e6


def available() -> int:
    """Bytes that this process may still take, within the limits of its container, service and shell."""
    room = [psutil.virtual_memory().available]
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        room += [limit - used.rss for limit in _group_limits()]
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):  # ulimit -v and -d
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
    return max(0, int(min(room)))


def _group_limits() -> Iterator[int]:
    """The limits of this process's control group, and of those above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller in _LIMIT_FILES:
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((_GROUPS / controller / folder / _LIMIT_FILES[controller]).read_text())


def require_memory(needed: float, work: str, remedy: str) -> None:
    """Raise InputError, with the estimate, if `work` needs more bytes than are free."""
    if needed > _ALWAYS_FITS and needed > (free := available()):
        raise InputError(
            f"{work} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. {remedy}"
        )
