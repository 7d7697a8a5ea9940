"""A target that holds a list of classes. It is predicted one class at a time: the list has that class, or not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Ints, Mask, Sparse
from graphval.network.classes import UNKNOWN, Class, Classes, encode_classes

_LISTS = (list, tuple, set, np.ndarray)


@dataclass(frozen=True, eq=False)
class ClassLists:
    holds: Sparse  # [node, class]

    @property
    def several(self) -> int:
        """How many nodes have more than one class."""
        return int(self.has_several.sum())

    @property
    def has_several(self) -> Mask:
        return np.asarray(np.diff(self.holds.indptr) > 1)

    def having(self, code: int) -> Mask:
        return np.asarray(self.holds[:, [code]].toarray()[:, 0] > 0)

    def of(self, kept: Mask) -> "ClassLists":
        return ClassLists(self.holds[kept])


def encode_target(column: "pd.Series", unknown: Any, declared: Any) -> tuple[Classes, Ints, ClassLists | None]:
    """As `encode_classes`. With lists, a node's code is that of any one item, and an empty list is a gap."""
    if column.dtype != object or not any(issubclass(kind, _LISTS) for kind in set(map(type, column))):
        return *encode_classes(column, unknown, declared), None
    items = column.reset_index(drop=True).explode()
    classes, found = encode_classes(items, unknown, declared)
    nodes, found = items.index.to_numpy()[found != UNKNOWN], found[found != UNKNOWN]
    codes = np.full(len(column), UNKNOWN, dtype=np.int32)
    codes[nodes] = found
    return (
        classes,
        codes,
        ClassLists(sparse.csr_array((np.ones(len(nodes)), (nodes, found)), (len(codes), len(classes)))),
    )


def name_for_the_rest(positive: Class) -> Class:
    return f"not_{positive}" if isinstance(positive, str) else type(positive)(not positive)
