"""Large data in the database, as `(:GraphvalPiece)` nodes that are each small enough for any heap and any line.

A piece belongs to an owner, such as an audit or a run, and is known by its digest. So storing data again sends only the
pieces that changed. Pieces count once a record names them, so write them first and that record last.
"""

import zlib
from collections.abc import Collection, Mapping, Sequence

from graphval.base.errors import InputError
from graphval.saved.archive import Piece, digest_of, split
from graphval.store.queries import query
from graphval.store.transaction import Reader, Writer

_PER_TRANSACTION = 2


class MissingPieceError(InputError):
    """A piece was deleted or damaged, perhaps by a writer that replaced it just now."""


def model_owner(run_id: str) -> str:
    """A run's model goes long before its other pieces do, so it has an owner of its own."""
    return f"model of {run_id}"


def put_bytes(writer: Writer, owner: str, data: bytes) -> list[str]:
    """Store `data`, and return the digests that `get_bytes` needs."""
    parts = split(data)
    put(writer, owner, dict(parts))
    return [digest for digest, _ in parts]


def get_bytes(reader: Reader, owner: str, digests: Sequence[str]) -> bytes:
    found: dict[str, bytes] = {}
    for batch in _batches(list(dict.fromkeys(digests))):
        for row in reader.read(query("pieces/get"), owner=owner, digests=batch):
            try:
                found[row["digest"]] = zlib.decompress(row["data"])
            except (zlib.error, TypeError):
                continue
    if any(digest not in found or digest_of(found[digest]) != digest for digest in digests):
        raise MissingPieceError("One of its GraphvalPiece nodes is missing or damaged. Restore it from a backup.")
    return b"".join(found[digest] for digest in digests)


def put(writer: Writer, owner: str, pieces: Mapping[str, Piece]) -> None:
    """Store those of `pieces`, by digest, that the owner does not have yet."""
    missing = sorted(pieces.keys() - digests_of(writer, owner)) if pieces else []
    for batch in _batches(missing):
        packed = [[digest, zlib.compress(pieces[digest], 1)] for digest in batch]
        writer.write(query("pieces/put"), owner=owner, pieces=packed)


def digests_of(reader: Reader, owner: str) -> set[str]:
    return {row["digest"] for row in reader.read(query("pieces/list"), owners=[owner])}


def drop(writer: Writer, owners: Collection[str], keep: Collection[str] = ()) -> None:
    """Delete the owners' pieces, except those to `keep`."""
    spare: dict[str, list[str]] = {}
    for row in writer.read(query("pieces/list"), owners=list(owners)) if owners else ():
        if row["digest"] not in keep:
            spare.setdefault(row["owner"], []).append(row["digest"])
    for owner, digests in spare.items():
        for batch in _batches(digests):
            writer.write(query("pieces/drop"), owner=owner, digests=batch)


def _batches(digests: list[str]) -> list[list[str]]:
    return [digests[at : at + _PER_TRANSACTION] for at in range(0, len(digests), _PER_TRANSACTION)]
