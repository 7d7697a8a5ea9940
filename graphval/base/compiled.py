"""Compiled loops: cached between runs, and free of the GIL so that threads can share the cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import joblib
import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from graphval.base.progress import log

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")


def kernel(function: F) -> F:
    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # numba found no folder that it can write to
        _warn_of_no_cache()
        return cast(F, numba.njit(nogil=True)(function))


@cache
def _warn_of_no_cache() -> None:
    log.warning("Warning: every run compiles its code anew. Set NUMBA_CACHE_DIR to a folder that this user can write.")


def start_compiler() -> None:
    """The first call of any kernel, even a cached one, spends most of a second on setting numba up."""
    _nothing()


@kernel
def _nothing() -> None:
    pass


def _prefetch(_: Any, array: Any, at: Any) -> Any:
    """In a kernel: start to bring `array[at]` into the cache. A position outside the array is harmless."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        place = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        hints = [flag(0), flag(3), flag(1)]  # for reading, into the nearest cache, as data
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        builder.call(function, [builder.bitcast(place, pointer), *hints])

    return numba.types.void(array, numba.types.intp), generate


prefetch = intrinsic(_prefetch)


def in_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`work` of each item, in order. No result may depend on which thread takes which item."""
    pieces = list(items)
    if len(pieces) <= 1:
        return [work(piece) for piece in pieces]
    with ThreadPoolExecutor(min(len(pieces), joblib.cpu_count())) as pool:
        return list(pool.map(work, pieces))
