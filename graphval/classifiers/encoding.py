"""Raw attributes as columns of comparable scale. Nothing here reads a class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from graphval.base.arrays import Floats, Ints, Mask, Sparse
from graphval.base.memory import require_memory
from graphval.base.progress import log
from graphval.network.attributes import Attribute
from graphval.network.snapshot import View

MAX_VOCABULARY = 10_000
# A text or a vector is scaled to about this length, so that one penalty suits it and single numbers alike.
_LENGTH = 2.0


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of float32 features: dense measurements, and sparse columns for categories and tokens."""

    dense: Floats
    tokens: Sparse

    @staticmethod
    def beside(rows: int, dense: Sequence[Floats], tokens: Sequence[Sparse] = ()) -> "Table":
        joined = sparse.hstack(tokens, format="csr") if tokens else (rows, 0)
        return Table(
            np.hstack([np.empty((rows, 0)), *dense], dtype=np.float32), sparse.csr_array(joined, dtype=np.float32)
        )

    @staticmethod
    def stacked(tables: Sequence["Table"]) -> "Table":
        tokens = sparse.csr_array(sparse.vstack([each.tokens for each in tables]))
        return Table(np.vstack([each.dense for each in tables]), tokens)

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def width(self) -> int:
        return int(self.dense.shape[1] + self.tokens.shape[1])

    def of(self, rows: Ints | Mask | slice) -> "Table":
        return Table(self.dense[rows], self.tokens[rows])


@dataclass(frozen=True, eq=False)
class _Measurement:
    """A number or a vector, centred and scaled. A gap becomes the centre, and is flagged if the fit saw gaps."""

    kind: str
    centre: Floats
    scale: float
    gaps: bool

    @staticmethod
    def fit(attribute: Attribute) -> "_Measurement":
        values = attribute.values.reshape(len(attribute.values), -1)
        whole = np.flatnonzero(~np.isnan(values).any(axis=1))
        sample = values[whole[:: 1 + len(whole) // 50_000]] if len(whole) else np.zeros((1, values.shape[1]))
        limit = np.finfo(sample.dtype).max / 8  # or a median, which may add two values, would overflow
        sample = np.clip(sample, -limit, limit)
        centre = np.median(sample, axis=0)
        distances = np.abs(sample - centre)
        scale = float(np.median(distances[distances > 0])) * 1.5 if distances.any() else 1.0
        scale *= max(1.0, np.sqrt(values.shape[1]) / _LENGTH)
        return _Measurement(attribute.kind, centre, scale, gaps=len(whole) < len(values))

    def encode(self, attribute: Attribute | None, size: int) -> tuple[Floats, Mask]:
        width = len(self.centre)
        require_memory(4.0 * size * width * 2, "Scaling the features", "Use fewer or shorter features.")
        columns = np.full((size, width + self.gaps), np.nan, dtype=np.float32)
        scaled = columns[:, :width]
        if attribute is not None:
            with np.errstate(over="ignore"):
                np.divide(attribute.values.reshape(size, width) - self.centre, self.scale, out=scaled)
        present = np.asarray(~np.isnan(scaled).all(axis=1))
        # Nearly linear about the centre, so that outliers and heavy tails cannot swamp the rest.
        np.arcsinh(np.nan_to_num(scaled, copy=False), out=scaled)
        columns[:, width:] = ~present[:, None]
        return columns, present

    def matches(self, attribute: Attribute) -> bool:
        return attribute.kind == self.kind and attribute.values.size == len(attribute.values) * len(self.centre)


@dataclass(frozen=True, eq=False)
class _Vocabulary:
    """Categories one-hot, and tokens by tf-idf. Values that only one node has can teach nothing, and are dropped."""

    names: tuple[str, ...]
    rarity: Floats
    length: float

    @staticmethod
    def fit(attribute: Attribute) -> "_Vocabulary":
        counts = _counts(attribute)
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        commonest = np.sort(np.argsort(-holders, kind="stable")[:MAX_VOCABULARY])
        kept = commonest[holders[commonest] > 1]
        rarity = 1 + np.log(counts.shape[0] / holders[kept])
        return _Vocabulary(tuple(attribute.names[at] for at in kept), rarity, _LENGTH)

    def encode(self, attribute: Attribute | None, size: int) -> tuple[Sparse, Mask]:
        if attribute is None:
            return sparse.csr_array((size, len(self.names)), dtype=np.float32), np.zeros(size, dtype=bool)
        source = pd.Index(attribute.names, dtype=object).get_indexer(pd.Index(self.names, dtype=object))
        found = np.flatnonzero(source >= 0)
        positions = (source[found].astype(np.int32), found.astype(np.int32))
        aligned = sparse.csr_array((self.rarity[found], positions), shape=(len(attribute.names), len(self.names)))
        columns = _counts(attribute).sqrt() @ aligned
        lengths = np.sqrt(columns.power(2).sum(axis=1))
        columns.data *= self.length / np.repeat(lengths, np.diff(columns.indptr))
        return columns.astype(np.float32), lengths > 0

    def matches(self, attribute: Attribute) -> bool:
        return attribute.kind in ("category", "tokens")


@dataclass(frozen=True, eq=False)
class Encoding:
    """The scales and vocabularies of one network, which apply to another by name."""

    coders: Mapping[str, _Measurement | _Vocabulary]

    @staticmethod
    def fit(view: View) -> "Encoding":
        return Encoding(
            {
                name: (_Measurement if attribute.kind in ("number", "vector") else _Vocabulary).fit(attribute)
                for name, attribute in view.attributes.items()
            }
        )

    def encode(self, view: View) -> tuple[Table, Mask]:
        """Every node's columns, and which nodes have any value."""
        dense: list[Floats] = []
        tokens: list[Sparse] = []
        described = np.zeros(len(view), dtype=bool)
        for name, coder in self.coders.items():
            attribute = view.attributes.get(name)
            if attribute is None or not coder.matches(attribute):
                log.warning("Warning: the feature `%s` is absent here or of another kind, and counts as gaps.", name)
                attribute = None
            columns, present = coder.encode(attribute, len(view))
            (dense if isinstance(coder, _Measurement) else tokens).append(columns)
            described |= present
        return Table.beside(len(view), dense, tokens), described


def _counts(attribute: Attribute) -> Sparse:
    if attribute.kind == "tokens":
        return attribute.values
    rows = np.flatnonzero(attribute.values >= 0).astype(np.int32)
    shape = (len(attribute.values), len(attribute.names))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, attribute.values[rows])), shape=shape)
