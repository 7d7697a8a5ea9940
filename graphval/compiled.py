"""Compiled loops: cached between runs, and free of the GIL so that threads can share the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import joblib
import numba

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")


def kernel(function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True)(function))


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work` of each item, in order. No result may depend on which thread takes which item."""
    pieces = list(items)
    if len(pieces) <= 1:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(min(len(pieces), joblib.cpu_count())) as pool:
        return list(pool.map(work, pieces))
