"""The file format: a NumPy `.npz` of plain arrays, with one JSON document that refers to them. Never a pickle."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from graphval.base.arrays import Array, frozen
from graphval.base.errors import InputError
from graphval.base.formats import FORMAT
from graphval.base.paths import drafting

Piece: TypeAlias = bytes | memoryview

_PIECE_BYTES = 1 << 20
_LARGE = 5_000  # values in an array that gets pieces of its own


def write(path: Path, document: dict[str, Any]) -> None:
    """Save `document`, which may hold arrays and sparse matrices. The file appears whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafting(path, 0o600) as draft:
            np.savez(draft, **_arrays(document))
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Free some space, or set GRAPHVAL_HOME.") from error


def to_bytes(document: dict[str, Any]) -> bytes:
    np.savez_compressed(buffer := io.BytesIO(), **_arrays(document))
    return buffer.getvalue()


def to_pieces(document: dict[str, Any]) -> tuple[bytes, dict[str, Piece]]:
    """The document without its large arrays, and the pieces of those by digest. Equal arrays give equal pieces."""
    pieces: dict[str, Piece] = {}
    np.savez_compressed(buffer := io.BytesIO(), **_arrays(document, pieces))
    return buffer.getvalue(), pieces


def split(data: Piece) -> list[tuple[str, Piece]]:
    """`data` in pieces, each with its digest."""
    parts = (memoryview(data)[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
    return [(digest_of(part), part) for part in parts]


def digest_of(piece: Piece) -> str:
    return hashlib.sha256(piece).hexdigest()[:32]


def _arrays(document: dict[str, Any], pieces: dict[str, Piece] | None = None) -> dict[str, Any]:
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if sparse.issparse(value):
            return {"$matrix": [value.data, value.indices, value.indptr, value.shape]}
        if isinstance(value, np.generic):
            return value.item()
        if pieces is not None and value.size >= _LARGE:
            parts = split(json.dumps(value.tolist()).encode() if value.dtype == object else value.tobytes())
            pieces.update(parts)
            return {"$pieces": [[digest for digest, _ in parts], value.dtype.str, value.shape]}
        if value.dtype == object:
            return {"$objects": value.tolist()}
        arrays[name := f"array{len(arrays)}"] = _smallest(value)
        return {"$array": [name, value.dtype.str]}

    text = json.dumps({"format": FORMAT} | document, default=set_aside)
    return {"document": np.frombuffer(text.encode(), dtype=np.uint8), **arrays}


def read(
    source: Path | bytes, fetch: Callable[[Sequence[str]], bytes] | None = None, name: str = "The stored state"
) -> dict[str, Any]:
    """`fetch` joins the pieces that have some digests, for a document that `to_pieces` made."""
    path = source if isinstance(source, Path) else name
    try:
        with np.load(source if isinstance(source, Path) else io.BytesIO(source), allow_pickle=False) as arrays:

            def bring_back(value: dict[str, Any]) -> Any:
                match value:
                    case {"$array": [name, dtype]}:
                        return frozen(arrays[name].astype(dtype, copy=False))
                    case {"$objects": list(items)}:
                        return frozen(np.array(items, dtype=object))
                    case {"$pieces": [digests, "|O", _]} if fetch:
                        return frozen(np.array(json.loads(fetch(digests)), dtype=object))
                    case {"$pieces": [digests, dtype, shape]} if fetch:
                        return np.frombuffer(fetch(digests), dtype=dtype).reshape(shape)
                    case {"$matrix": [data, indices, starts, shape]}:
                        return sparse.csr_array((data, indices, starts), shape=tuple(shape))
                return value

            document: dict[str, Any] = json.loads(arrays["document"].tobytes(), object_hook=bring_back)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not something that graphval saved.") from error
    if document["format"] > FORMAT:
        raise InputError(f"{path} was saved by a newer graphval. Upgrade to read it.")
    return document


def _smallest(array: Array) -> Array:
    """Link weights are mostly small whole numbers, which need a byte each."""
    if array.dtype == np.float64 and array.size and 0 <= array.min() <= array.max() < 256:
        small = array.astype(np.uint8)
        return small if np.array_equal(small, array) and not np.signbit(array).any() else array
    return array
