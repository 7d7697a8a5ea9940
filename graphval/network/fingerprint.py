"""A network's contents as a short digest. Stored runs hold these, so a change of recipe needs a new version."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from graphval.base.arrays import Array, Sparse


def digest(contents: Iterable[Any]) -> str:
    hashed = hashlib.sha256()
    for part in contents:
        if isinstance(part, np.ndarray) and part.dtype != object:
            hashed.update(f"{part.dtype.str}{part.shape}".encode())
            hashed.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            hashed.update(json.dumps(part.tolist() if isinstance(part, np.ndarray) else part).encode())
    return f"v1:{hashed.hexdigest()[:32]}"


def parts_of(matrix: Sparse) -> tuple[Array, ...]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False), matrix.data
