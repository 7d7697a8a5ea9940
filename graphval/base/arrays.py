"""Names for the arrays that the numerical code passes around."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Mask: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = Any  # scipy.sparse.csr_array

A = TypeVar("A", bound=Array)


def frozen(array: A) -> A:
    """`array`, made read-only."""
    array.setflags(write=False)
    return array
