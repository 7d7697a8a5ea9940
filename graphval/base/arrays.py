"""Names for the arrays that the numerical code passes around."""

from dataclasses import fields
from typing import Any, Self, TypeAlias, TypeVar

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


class Columns:
    """For a dataclass whose fields are all arrays with the same rows."""

    def then(self, later: Self) -> Self:
        """These rows, and then those of `later`."""
        names = (each.name for each in fields(self))  # type: ignore[arg-type]
        return type(self)(**{name: np.concatenate([getattr(self, name), getattr(later, name)]) for name in names})
