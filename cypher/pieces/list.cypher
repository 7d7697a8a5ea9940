// The digests of the pieces that these owners have.
MATCH (piece:GraphvalPiece)
WHERE piece.owner IN $owners
RETURN piece.owner AS owner, piece.digest AS digest
