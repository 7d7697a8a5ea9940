// Some of an owner's pieces.
MATCH (piece:GraphvalPiece {owner: $owner})
WHERE piece.digest IN $digests
RETURN piece.digest AS digest, piece.data AS data
