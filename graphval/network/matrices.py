"""From arrays, as SciPy and PyTorch Geometric hold a network, to tables and attributes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Array, Ints
from graphval.base.errors import InputError
from graphval.base.progress import log
from graphval.network.attributes import Attribute, from_counts, from_vectors, read_attribute

WEIGHT = "weight"


def per_node(values: Any, name: str, size: int | None = None) -> "pd.Series":
    """An array, list, tensor or Series with one value for each node, in the nodes' order."""
    # NumPy would turn the gap in ["a", nan] into the text "nan".
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim != 1 or size not in (None, len(array)):
        nodes = "node" if size is None else f"of the {size:,} nodes"
        raise InputError(f"`{name}` has the shape {array.shape}. Give one value for each {nodes}.")
    return pd.Series(array, name=name)


def node_mask(values: Any, name: str, size: int) -> "pd.Series":
    mask = per_node(values, name, size).infer_objects()
    if mask.dtype != bool:
        raise InputError(f"`{name}` must hold true or false for each node, and holds values of type {mask.dtype}.")
    return mask


def shown_classes(classes: Any, labelled: Any, unknown_given: bool) -> "pd.Series":
    """The class of each node, and a gap where it is not `labelled`."""
    column = per_node(classes, "classes")
    if labelled is not None:
        column = column.astype(object).where(node_mask(labelled, "labelled", len(column)))
    if not unknown_given and column.isin([-1]).any() and column.isin([0]).any():
        log.warning("Warning: -1 counts as a class. If it stands for no class, say so with `unknown=-1`.")
    return column


def edge_table(adjacency: Any, weights: Any, keys: Array, undirected: bool) -> "pd.DataFrame":
    """The links of a square matrix or of an array of edges. Where each is stored both ways, one way is kept."""
    size = len(keys)
    given = adjacency if sparse.issparse(adjacency) else np.asarray(adjacency)
    if given.shape == (size, size):
        if weights is not None:
            raise InputError("A matrix holds its own weights. Leave `weights` out, or give an array of edges.")
        matrix = sparse.coo_array(given)
        source, target, values = (each[matrix.data != 0] for each in (matrix.row, matrix.col, matrix.data))
    else:
        source, target = _ends(given, size)
        values = np.ones(len(source)) if weights is None else np.asarray(weights)
        if values.shape != source.shape:
            raise InputError(f"`weights` has the shape {values.shape}. Give one for each of the {len(source):,} edges.")
    values = values.astype(np.float64)
    if undirected and _is_symmetric(source, target, values, size):
        source, target, values = (each[source <= target] for each in (source, target, values))
    return pd.DataFrame({"source": keys[source], "target": keys[target], WEIGHT: values})


def _ends(edges: Any, size: int) -> tuple[Ints, Ints]:
    if sparse.issparse(edges) or edges.ndim != 2 or 2 not in edges.shape:
        raise InputError(
            f"`adjacency` has the shape {edges.shape}, and `classes` has {size:,} nodes. Give a matrix of shape "
            f"({size}, {size}), or an array of shape (2, edges) that holds the positions of each edge's ends."
        )
    if edges.size and (edges.dtype.kind not in "iu" or edges.min() < 0 or edges.max() >= size):
        raise InputError(
            f"An array of edges holds positions in `classes`: whole numbers from 0 to {size - 1:,}. For ends that "
            "are keys, use `Network.from_frames`."
        )
    source, target = (edges if len(edges) == 2 else edges.T).astype(np.int64)
    return source, target


def _is_symmetric(source: Ints, target: Ints, values: Array, size: int) -> bool:
    matrix = sparse.csr_array((values, (source, target)), shape=(size, size))
    return not (matrix != matrix.T).nnz


def feature_attributes(features: Any, order: Ints) -> dict[str, Attribute]:
    """A table's columns, or a matrix as one feature, with their rows in `order`."""
    features = features.to_pandas() if hasattr(features, "to_pandas") else features
    if not (isinstance(features, pd.DataFrame) or sparse.issparse(features)):
        features = np.asarray(features)
    if features.shape[:1] != order.shape or features.ndim > 2 or 0 in features.shape:
        raise InputError(f"`features` has the shape {features.shape}. Give a row for each of the {len(order):,} nodes.")
    if isinstance(features, pd.DataFrame) or features.ndim == 1:
        table = features if features.ndim == 2 else pd.DataFrame({"features": features})
        rows = table.iloc[order].reset_index(drop=True).rename(columns=str)
        return {name: read_attribute(rows[name]) for name in sorted(rows)}
    if features.dtype.kind not in "biuf":
        raise InputError(f"`features` is a matrix of type {features.dtype}. Give numbers, or a DataFrame of columns.")
    if sparse.issparse(features):
        counts = sparse.csr_array(features, dtype=np.float32)[order]
        if (np.isfinite(counts.data) & (counts.data >= 0)).all():
            counts.eliminate_zeros()
            counts.sum_duplicates()
            return {"features": from_counts(counts)}
        features = features.toarray()
    return {"features": from_vectors(features[order].astype(np.float32))}
